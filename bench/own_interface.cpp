#include <algorithm>
#include <cmath>
#include <sinter/physics/diffusion.hpp>
#include <sinter/physics/materials.hpp>

#include "operator/algebra.hpp"
#include "stokes.hpp"
#include "workload.hpp"

namespace sinter::bench {
namespace {

/// The operator that sinter-poisson builds, and its like for three components.
Physics diffusion_of(const Workload& workload) {
  const bool mass = workload.equation == Workload::Equation::mass;
  const double conductivity = mass ? 0 : 1, reaction = mass ? 1 : 0;
  if (workload.components == 1) return {physics::Diffusion(), {conductivity, reaction, 0.0}};
  return {physics::VectorDiffusion<3>(), {conductivity, reaction}};
}

/// A uniform deformation at which sinter-elasticity's neo-Hookean Jacobian is the one that qfunctions.h stores. The
/// workload's mesh is the deformed one. The engine does not know that the state is uniform.
struct Deformation {
  Matrix<double, 3> f{};
  physics::NeoHookean model;

  Deformation() {
    constexpr double lambda = 1.5, shear = 0.98;
    const Matrix<double, 3> tau{{{{0.01, 0.06, 0.05}}, {{0.06, 0.02, 0.04}}, {{0.05, 0.04, 0.03}}}};
    // tau = mu (b - I) + lambda ln J, with mu = shear + lambda ln J and det b = J^2.
    double log_j = 0;
    Matrix<double, 3> b{};
    for (int step = 0; step < 50; step++) {
      b = (tau + shear * identity<double, 3>()) / (shear + lambda * log_j);
      log_j += 0.3 * (0.5 * std::log(det(b)) - log_j);
    }
    for (int i = 0; i < 3; i++) {
      for (int j = 0; j <= i; j++) {
        const double rest = b[i][j] - dot(f[i], f[j]);
        f[i][j] = i == j ? std::sqrt(rest) : rest / f[j][j];
      }
    }
    // The workload integrates over the deformed volume.
    model = {std::exp(log_j) * lambda, std::exp(log_j) * (shear + lambda * log_j)};
  }

  [[nodiscard]] std::vector<double> undeformed(std::vector<double> x) const {
    const Matrix<double, 3> back = inverse(f);
    for (std::size_t i = 0; i < x.size(); i += 3) {
      const Vec<double, 3> at = back * Vec<double, 3>{x[i], x[i + 1], x[i + 2]};
      std::copy_n(at.entry, 3, &x[i]);
    }
    return x;
  }

  [[nodiscard]] std::vector<double> displacement(const Workload& w) const {
    const Basis table = tabulate(*w.map.basis, lagrange_nodes(w.shape, w.degree));
    const std::vector<double> before = undeformed(w.coordinates);
    std::vector<double> u(w.unknowns());
    for (std::int64_t cell = 0; cell < w.field.restriction->cells; cell++) {
      for (int entry = 0; entry < 3 * table.points; entry++) {
        double sum = 0;
        for (int corner = 0; corner < table.nodes; corner++) {
          const std::int64_t i = w.map.restriction->offsets[cell * table.nodes + corner] + entry % 3;
          sum += table.value[entry / 3 * table.nodes + corner] * (w.coordinates[i] - before[i]);
        }
        u[w.field.restriction->index(cell, entry % 3, entry / 3)] = sum;
      }
    }
    return u;
  }
};

class Own final : public Contender {
 public:
  Own(const Context& context, const Workload& workload)
      : action_(workload.action),
        in_(context, workload.input),
        out_(context, workload.result_size()),
        op_{{Posed(workload).on(context)}} {}

  void rebuild() override {
    op_.parts = {std::make_shared<Operator>(in_.context(), op_.parts[0]->spec(), op_.parts[0]->passive())};
  }
  void run() override { op_.overwrite(action_, &in_, &out_); }
  double checksum() override { return algebra::norm(out_, algebra::Norm::two); }
  double flops() override { return op_.flops(action_); }

 private:
  Action action_;
  Vector in_, out_;
  Composite op_;
};

}  // namespace

Posed::Posed(const Workload& workload) : passive{workload.coordinates, {}, workload.positions} {
  spec::Integral integral{.name = "benchmark",
                          .physics = diffusion_of(workload),
                          .tangent = true,
                          .coordinates = workload.map,
                          .trial = {workload.field},
                          .state = {workload.field.in(1)},
                          .test = {workload.field}};
  if (workload.equation == Workload::Equation::solid) {
    const Deformation deformation;
    integral.physics = physics::Hyperelastic<physics::NeoHookean>{deformation.model};
    passive[0] = deformation.undeformed(workload.coordinates);
    passive[1] = deformation.displacement(workload);
  }
  if (workload.equation == Workload::Equation::stokes) {
    integral.physics = Stokes();
    integral.trial = integral.test = {workload.field, workload.pressure};
  }
  if (is_tensor(workload.shape)) integral.cell_map = spec::simplest_map(3, *workload.map.restriction, passive[0]);
  if (workload.particles) integral.points = {workload.particles, 2};
  spec = spec::weak_form(integral);
}

std::shared_ptr<Operator> Posed::on(const Context& context) const {
  std::vector<std::shared_ptr<Vector>> vectors;
  vectors.reserve(passive.size());
  for (const std::vector<double>& values : passive) vectors.push_back(std::make_shared<Vector>(context, values));
  return std::make_shared<Operator>(context, spec, vectors);
}

std::unique_ptr<Contender> through_own_interface(const Context& context, const Workload& workload) {
  return std::make_unique<Own>(context, workload);
}

}  // namespace sinter::bench
