// The laws of plasticity, contact and the principal stretches, at one point.
#include <cmath>
#include <sinter/physics/contact.hpp>
#include <sinter/physics/plasticity.hpp>
#include <sinter/physics/stretch_energy.hpp>

#include "models.hpp"

namespace sinter::testing {
namespace {

using Number = Dual<double>;
using Tensor = Matrix<double, 3>;
using physics::FinitePlasticity, physics::SmallPlasticity;

Tensor random_tensor(int seed) {
  const Values all = random_values(9, seed);
  return generate<3>([&](int i) { return generate<3>([&](int j) { return all[3 * i + j]; }); });
}

Tensor diagonal(double a, double b, double c) {
  return {Vec<double, 3>{a, 0, 0}, Vec<double, 3>{0, b, 0}, Vec<double, 3>{0, 0, c}};
}

double distance(const Tensor& a, const Tensor& b) { return std::sqrt(sinter::dot(a - b, a - b) / sinter::dot(b, b)); }

Matrix<Number, 3> with_slopes(const Tensor& value, const Tensor& slope) {
  return generate<3>([&](int i) { return generate<3>([&](int j) { return Number(value[i][j], slope[i][j]); }); });
}

Tensor slopes(const Matrix<Number, 3>& a) {
  return generate<3>([&](int i) { return generate<3>([&](int j) { return a[i][j].slope; }); });
}

/// Displacement gradients with no, two and three stretches that differ, and with two that nearly agree.
std::vector<Tensor> gradients() {
  return {Tensor{},
          diagonal(0.3, -0.1, -0.1),
          diagonal(0.2, 0.2, 0.2),
          diagonal(0.3, -0.1, -0.1 + 1e-9),
          1e-4 * random_tensor(1),
          0.3 * random_tensor(2)};
}

TEST(Spectrum, GivesBackItsMatrix) {
  for (int seed = 0; seed < 2000; seed++) {
    // Some have a cluster, and some have entries of very different sizes.
    const Tensor grades = diagonal(1, std::pow(10, -(seed % 5)), std::pow(10, -(seed % 7)));
    const Tensor a =
        grades * symmetric(random_tensor(seed)) * grades + (seed % 3 == 0 ? 1.0 : 0.0) * identity<double, 3>();
    const Spectrum<double> spectrum(a);
    ASSERT_LT(distance(spectrum.with(spectrum.values), a), 1e-14) << seed;
    ASSERT_LT(distance(spectrum.axes * sinter::transpose(spectrum.axes), identity<double, 3>()), 1e-14) << seed;
  }
}

TEST(Spectrum, HasTheSlopesOfACubeWhereEigenvaluesMeet) {
  for (const Tensor& h : gradients()) {
    const Matrix<Number, 3> a = with_slopes(symmetric(h) + identity<double, 3>(), symmetric(random_tensor(3)));
    const auto cubes = [](const Vec<Number, 3>& x) { return generate<3>([&](int i) { return power<3>(x[i]); }); };
    EXPECT_LT(distance(slopes(Spectrum<Number>(a).map(cubes)), slopes(a * a * a)), 1e-10);
  }
}

template <class T>
Site<T, 3> steel() {
  using At = physics::PlasticCoefficient;
  Site<T, 3> at{};
  for (const auto& [index, value] : {std::pair(At::weight, 1.0),
                                     {At::moduli, 160.0},
                                     {At::moduli + 1, 80.0},
                                     {At::yield, 0.4},
                                     {At::hardening, 0.1},
                                     {At::saturation, 0.3},
                                     {At::rate, 8000.0},
                                     {At::kinematic, 2.0}})
    at.coefficient[index] = value;
  return at;
}

template <class Law>
void expect_consistent_tangent() {
  const physics::PlasticSolid<Law, physics::SolidPart::equations> solid;
  const Tensor dh = random_tensor(4);
  for (const Tensor& earlier : {Tensor{}, 0.1 * random_tensor(5)}) {
    const auto past = solid(State<double, 3, 3>{.gradient = earlier}, {}, steel<double>()).more.first;
    for (const Tensor& h : gradients()) {
      const auto stress = [&](double step) {
        return solid(State<double, 3, 3>{.gradient = h + step * dh}, past, steel<double>()).first.gradient;
      };
      const auto stored = solid.linearize(State<double, 3, 3>{.gradient = h}, past, steel<double>());
      const Tensor own =
          solid.tangent(stored, State<double, 3, 3>{.gradient = dh}, past, steel<double>()).first.gradient;
      EXPECT_LT(distance(own, (stress(1e-6) - stress(-1e-6)) / 2e-6), 1e-6);
      const History<Number, 7> constant{generate<7>([&](int i) { return Number(past[i]); })};
      EXPECT_LT(
          distance(own, slopes(solid(State<Number, 3, 3>{.gradient = with_slopes(h, dh)}, constant, steel<Number>())
                                   .first.gradient)),
          1e-9);
    }
  }
}

TEST(Plasticity, TangentsAreConsistent) {
  expect_consistent_tangent<SmallPlasticity>();
  expect_consistent_tangent<FinitePlasticity>();
}

// The hardening here is the steepest that the app takes.
TEST(Plasticity, FlowKeepsTheVolumeAndEndsOnTheYieldSurface) {
  Site<double, 3> at = steel<double>();
  at.coefficient[physics::PlasticCoefficient::kinematic] = 0;
  for (const double size : {0.005, 0.01, 0.03, 0.3}) {
    physics::PlasticHistory<double> past{};
    for (int seed = 0; seed < 20; seed++) {
      const auto [stress, next] = FinitePlasticity::step(size * random_tensor(seed), past, at.coefficient.entry);
      const double radius = 0.4 + 0.1 * next[6] - 0.3 * std::expm1(-8000 * next[6]),
                   mises = std::sqrt(1.5 * sinter::dot(stress, stress));
      EXPECT_NEAR(next[6] > past[6] ? mises : std::max(mises, radius), radius, 1e-11);
      EXPECT_NEAR(det(identity<double, 3>() + physics::tensor_of(next)), 1, 1e-12);
      past = next;
    }
  }
}

TEST(Stretches, AnEnergyOfThemIsThatOfItsInvariants) {
  const detail::HostPotential potential(Potential{
      Formula("(a^2 + b^2 + c^2 - 3)/2 - log(a*b*c) + 2*log(a*b*c)^2", {"a", "b", "c"}), {}, {true, true, true}});
  const auto at = detail::load_site<3, Number, const detail::HostPotential&>(
      std::vector<Number>(detail::site_size, 0.0).data(), potential);
  const physics::StretchEnergy<false> law;
  for (const Tensor& h : gradients()) {
    const State<Number, 3, 3> u{.gradient = with_slopes(h, random_tensor(6))};
    const Tensor exact = slopes(physics::Hyperelastic<physics::NeoHookean>{{4, 1}}(u, at).gradient);
    EXPECT_LT(distance(slopes(law(u, at).gradient), exact), 1e-9);
    const State<Number, 3, 3> still{.gradient = with_slopes(h, {})}, du{.gradient = with_slopes({}, random_tensor(6))};
    EXPECT_LT(distance(slopes(law.tangent(law.linearize(still, at), du, at).gradient), exact), 1e-9);
  }
}

TEST(Contact, TheStiffnessIsTheDerivativeOfTheForce) {
  using physics::Obstacle;
  Site<double, 3> at{.x = {0.3, 0.1, 0.2}, .normal = {0, 0, 1}};
  at.coefficient[physics::ContactCoefficient::weight] = 1;
  at.coefficient[physics::ContactCoefficient::penalty] = 10;
  const History<double, 8> past{{2, 0.1, -0.2, 0.05, 0.01, 0, 0.02}};
  const Vec<double, 3> u{0.02, -0.01, 0.03}, du{0.3, -0.7, 0.5};
  // The first slides, and the second sticks.
  for (const double friction : {0.01, 5.0}) {
    for (const Obstacle& obstacle :
         {Obstacle{{0, 0, 1}, {0, 0.6, 0.8}, 0, friction}, Obstacle{{0, 0, 1}, {0, 1, 0}, 1, friction},
          Obstacle{{0, 0, 1}, {}, 1, friction}}) {
      const physics::Contact<true> contact{obstacle};
      const auto force = [&](double step) { return contact(State<double, 3, 3>{u + step * du}, past, at).first.value; };
      const Vec<double, 3> own =
          contact.tangent(contact.linearize(State<double, 3, 3>{u}, past, at), State<double, 3, 3>{du}, past)
              .first.value;
      const Vec<double, 3> error = own - (force(1e-6) - force(-1e-6)) / 2e-6;
      EXPECT_LT(sinter::dot(error, error), 1e-15 * sinter::dot(own, own));
    }
  }
}

}  // namespace
}  // namespace sinter::testing
