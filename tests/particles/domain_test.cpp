// Forms on particles, against the same forms on cells.
#include <sinter/physics/diffusion.hpp>
#include <sinter/physics/hyperelastic.hpp>
#include <sinter/physics/materials.hpp>

#include "particles.hpp"

namespace test {
namespace {

using sinter::physics::Diffusion;

/// Puts particles at the two Gauss points a direction of a unit square of n by n cells.
void add_gauss_points(Particles& particles, int n) {
  Values x, weights;
  for (int i = 0; i < 4 * n * n; i++) {
    for (const int k : {i % (2 * n), i / (2 * n)})
      x.push_back((std::floor(k / 2.0) + 0.5 + (k % 2 - 0.5) / std::sqrt(3.0)) / n);
    weights.push_back(0.25 / n / n);
  }
  add_from_root(particles, x, 2, {{"weight", weights}});
}

double gap_between(Vec a, Vec b) {
  double gap = 0, size = 0;
  call(VecNorm(b, NORM_INFINITY, &size));
  call(VecAXPY(a, -1, b));
  call(VecNorm(a, NORM_INFINITY, &gap));
  return gap / size;
}

TEST(Domain, GaussPointsGiveTheFiniteElementSolid) {
  const sinter::Physics rubber = sinter::physics::Hyperelastic<sinter::physics::NeoHookean>{{1.5, 1}};
  for (const sinter::Context& context : {fused(), plain()}) {
    const Space space(context, mesh("-dm_plex_dim 2 -dm_plex_box_faces 4,4"),
                      {.components = 2, .dirichlet = {"4", {"2", {0.1, 0.05}}}});
    Particles points(space, {.material = true});
    add_gauss_points(points, 4);
    std::array forms{sinter::Form(space, rubber), sinter::Form(space)};
    forms[1].add(rubber, points.region());
    std::array<Handle<Vec>, 2> u, diagonal, product;
    for (const int i : {0, 1}) {
      Handle<SNES> snes;
      Handle<Mat> sparse;
      call(SNESCreate(PETSC_COMM_WORLD, snes.out()));
      call(SNESSetTolerances(snes, 0, 1e-13, 0, PETSC_CURRENT, PETSC_CURRENT));
      forms[i].attach(snes);
      for (auto* each : {&u, &diagonal, &product}) (*each)[i] = space.create_vector();
      call(SNESSolve(snes, nullptr, u[i]));
      forms[i].linearize(u[i]);
      call(MatGetDiagonal(forms[i].jacobian(), diagonal[i]));
      call(MatConvert(forms[i].jacobian(), MATAIJ, MAT_INITIAL_MATRIX, sparse.out()));
      call(MatMult(sparse, u[i], product[i]));
    }
    for (auto* each : {&u, &diagonal, &product}) EXPECT_LT(gap_between((*each)[1], (*each)[0]), 1e-10);
  }
}

TEST(Domain, AFormFollowsItsParticlesWithNoCompilation) {
  const Space space(fused(), mesh("-dm_plex_dim 2 -dm_plex_simplex 1 -dm_plex_box_faces 3,3"), {.degree = 2});
  Particles particles(space, {{{"weight", 1}, {"k", 1}}});
  sinter::Form form(space);
  form.add({Diffusion{}, {particles.given("k"), 1.0, 0.0}}, particles.region());
  const Handle<Vec> u = function(space, "x*y"), f = space.create_vector();
  std::int64_t compilations = 0;
  for (const unsigned round : {1, 2, 3}) {
    compilations = fused().compilations();
    const Values x = uniform(200, 0, 1, round), weights = uniform(100, 1, 2, round + 10);
    add_from_root(particles, x, 2, {{"weight", weights}, {"k", weights}});
    Values moved = particles.get("position");
    for (double& entry : moved) entry *= entry;
    particles.set("position", moved);
    const Values at = particles.get("position"), w = particles.get("weight");
    double energy = 0, of_residual = 0, of_jacobian = 0;
    for (std::size_t i = 0; i < w.size(); i++)
      energy +=
          w[i] * (w[i] * std::pow(std::hypot(at[2 * i], at[2 * i + 1]), 2) + std::pow(at[2 * i] * at[2 * i + 1], 2));
    form.residual(u, f);
    call(VecDot(u, f, &of_residual));
    call(MatMult(form.jacobian(), u, f));
    call(VecDot(u, f, &of_jacobian));
    EXPECT_NEAR(of_residual / over_ranks(energy), 1, 1e-12);
    EXPECT_NEAR(of_jacobian / of_residual, 1, 1e-12);
  }
  EXPECT_EQ(fused().compilations(), compilations);
}

TEST(Domain, DeterministicRunsAgreeInEveryBit) {
  const sinter::Context context(fused().backend() + ":deterministic");
  std::array<Values, 2> results;
  for (Values& result : results) {
    const Space space(context, mesh("-dm_plex_dim 2 -dm_plex_box_faces 3,3 -dm_plex_box_bd periodic,periodic"),
                      {.degree = 2});
    Particles particles(space, {{{"velocity", 3}, {"weight", 1}}});
    particles.fill(context.backend() == "/gpu/emulator" ? 20 : 5000);
    particles.distribute({Formula("2 + sin(2*pi*x)"), 1});
    sinter::Form form(space);
    form.add({Diffusion{}, {0.01, 0.0, 1.0}}, particles.region());
    const Handle<Vec> load = space.create_vector(), potential = space.create_vector();
    for (int step = 0; step < 4; step++) {
      particles.deposit(space, load, "weight");
      form.residual(load, potential);
      particles.push(space, potential, {.kick = 0.1, .drift = 0.1});
    }
    result = by_id(particles, "velocity", 3);
  }
  EXPECT_EQ(largest_gap(results[0], results[1]), 0);
}

}  // namespace
}  // namespace test
