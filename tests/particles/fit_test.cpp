// The projection of particles' values into a space.
#include "particles.hpp"

namespace test {
namespace {

/// Sets the field "value" to a formula.
void sample(Particles& particles, const std::string& text, std::size_t dim) {
  const Formula formula(text);
  const Values x = particles.get("position");
  Values values;
  for (std::size_t i = 0; i < x.size(); i += dim) {
    std::array<double, 4> at{};
    std::copy_n(&x[i], dim, at.begin());
    values.push_back(formula(at));
  }
  particles.set("value", values);
}

void expect_fit(const Space& space, sinter::Projection& projection, const std::string& formula) {
  for (const PCType type : {PCJACOBI, PCGAMG}) {
    PC pc = nullptr;
    call(KSPGetPC(projection.solver(), &pc));
    call(PCSetType(pc, type));
    const Handle<Vec> u = space.create_vector();
    projection.project("value", 0, u);
    call(VecAXPY(u, -1, function(space, formula)));
    double error = 0;
    call(VecNorm(u, NORM_INFINITY, &error));
    EXPECT_LT(error, 1e-9) << type;
  }
}

TEST(Fit, PolynomialsAreReproduced) {
  const std::string polynomial = "1 + x - 2 * x * y + y^2 - 3 * z * x";
  for (const auto& [dim, options] :
       {std::pair{3, "-dm_plex_box_faces 3,3,3"}, {2, "-dm_plex_dim 2 -dm_plex_simplex 1 -dm_plex_box_faces 5,5"}}) {
    const Space space(fused(), mesh(options), {.degree = 2});
    Particles particles(space, {{{"value", 1}}});
    sinter::Projection projection(particles, space);
    std::int64_t compilations = 0;
    // Other particles change the matrix and the preconditioner, and compile nothing.
    for (const int per_cell : {64, 150}) {
      compilations = fused().compilations();
      particles.fill(per_cell);
      sample(particles, polynomial, dim);
      expect_fit(space, projection, polynomial);
    }
    EXPECT_EQ(fused().compilations(), compilations);
  }
}

TEST(Fit, WithoutAKeptMatrixItFollowsTheParticles) {
  const Space space(fused(), mesh("-dm_plex_dim 2 -dm_plex_simplex 1 -dm_plex_box_faces 3,3"), {.degree = 2});
  Particles particles(space, {{{"value", 1}}});
  sinter::Projection projection(particles, space, {.keep_matrix = false});
  const Handle<Vec> u = space.create_vector();
  for (const int per_cell : {64, 150}) {
    particles.fill(per_cell);
    sample(particles, "1 + x * y", 2);
    projection.project("value", 0, u);
    call(VecAXPY(u, -1, function(space, "1 + x * y")));
    double error = 0;
    call(VecNorm(u, NORM_INFINITY, &error));
    EXPECT_LT(error, 1e-9);
  }
  EXPECT_THROW((void)projection.matrix(), sinter::Error);
}

TEST(Fit, TheMatrixSumsOverTheParticlesOfUnevenCells) {
  for (const sinter::Context& context : {fused(), plain()}) {
    const Space space(context, mesh("-dm_plex_dim 2 -dm_plex_simplex 1 -dm_plex_box_faces 3,3"), {.degree = 2});
    Particles particles(space, {{{"value", 1}}});
    particles.fill(6);
    Values x = uniform(1000, 0, 1);
    for (double& entry : x) entry *= entry * entry;
    add_from_root(particles, x, 2);
    sample(particles, "(1 + x * y)^2", 2);
    const sinter::Projection projection(particles, space);
    const Handle<Vec> u = function(space, "1 + x * y"), image = space.create_vector();
    double found = 0;
    call(MatMult(projection.matrix(), u, image));
    call(VecDot(u, image, &found));
    EXPECT_NEAR(found, particles.sum("value"), 1e-10);
  }
}

TEST(Fit, EmptyCellsAreRegularised) {
  const Space space(fused(), mesh("-dm_plex_dim 2 -dm_plex_simplex 1 -dm_plex_box_faces 3,3"), {.degree = 2});
  Particles particles(space, {{{"value", 1}}});
  sinter::Projection projection(particles, space);
  expect_fit(space, projection, "0");
  add_from_root(particles, uniform(60, 0, 0.4), 2);
  sample(particles, "2.5", 2);
  expect_fit(space, projection, "2.5");
}

const std::string triangles = "-dm_plex_dim 2 -dm_plex_simplex 1 -dm_plex_box_faces 3,3";

TEST(Fit, ParticlesCountByTheirWeights) {
  for (const sinter::Context& context : {fused(), plain()}) {
    const Space space(context, mesh(triangles), {.degree = 2});
    Particles particles(space, {{{"value", 1}, {"weight", 1}}});
    sinter::Projection projection(particles, space);
    particles.fill(100);
    // At each place there is a twin with another value. The weights change, with no move, and have any unit or sign.
    const Values x = by_id(particles, "position", 2);
    std::vector<std::int64_t> ids(PetscGlobalRank == 0 ? x.size() / 2 : 0, -1);
    particles.add(ids, std::span(x).first(2 * ids.size()));
    for (const auto& [own, twins] : {std::pair{3.0, 1.0}, {-1e-100, -7e-100}}) {
      sample(particles, "x * y", 2);
      Values values = particles.get("value"), weights;
      for (std::size_t i = 0; const std::int64_t id : particles.ids()) {
        weights.push_back(id < 0 ? twins : own);
        values[i++] += id < 0 ? 1 : 0;
      }
      particles.set("value", values);
      particles.set("weight", weights);
      expect_fit(space, projection, fmt::format("x * y + {}", twins / (own + twins)));
    }
  }
}

TEST(Fit, AStreamingCloudHasItsFluidVelocity) {
  // A Gaussian cloud of width 1 and thermal speed 1 has the fluid velocity x t / (1 + t^2).
  const Space space(fused(), mesh("-dm_plex_dim 1 -dm_plex_box_faces 20 -dm_plex_box_lower -10 -dm_plex_box_upper 10"),
                    {.degree = 2});
  Particles gas(space, {{{"velocity", 3}, {"weight", 1}}, {{"boundary"}}});
  gas.fill(4096);
  gas.distribute({Formula("exp(-x^2 / 2)"), 1});
  gas.push(space, nullptr, {.drift = 1});
  const Handle<Vec> u = space.create_vector();
  sinter::Projection(gas, space).project("velocity", 0, u);
  double largest = 0, error = 0;
  call(VecNorm(u, NORM_INFINITY, &largest));
  EXPECT_LT(largest, 5) << "faster than any particle";
  call(VecAXPY(u, -1, function(space, "x / 2")));
  call(VecPointwiseMult(u, u, function(space, "abs(x) < 3.1")));
  call(VecNorm(u, NORM_INFINITY, &error));
  EXPECT_LT(error, 0.03);
}

TEST(Fit, WeightsMaySpanHundredsOfDecades) {
  const Space space(fused(), mesh("-dm_plex_dim 2 -dm_plex_simplex 1 -dm_plex_box_faces 40,2"), {.degree = 2});
  Particles particles(space, {{{"value", 1}, {"weight", 1}}});
  particles.fill(200);
  sample(particles, "exp(-700 * x^2)", 2);
  particles.set("weight", particles.get("value"));
  sample(particles, "1 + x", 2);
  const Handle<Vec> u = space.create_vector();
  sinter::Projection(particles, space).project("value", 0, u);
  // Where a few particles outweigh the rest of their cell, the fit may be off by what the values change in a cell.
  call(VecAXPY(u, -1, function(space, "1 + x")));
  double error = 0;
  call(VecNorm(u, NORM_INFINITY, &error));
  EXPECT_LT(error, 1.0 / 40);
}

TEST(Fit, NoiseIsNotMagnifiedWhereParticlesAreFewOrHuddled) {
  const Space space(fused(), mesh(triangles), {.degree = 2});
  // A thin gas, and beams whose fronts have just entered a column of cells.
  for (const auto& [count, front] :
       {std::pair{5, 1.0}, {40, 1.0}, {120, 1.0}, {300, 0.02}, {3000, 0.36}, {600, 0.45}}) {
    Particles particles(space, {{{"value", 1}}});
    Values x = uniform(2 * count, 0, 1);
    for (std::size_t i = 0; i < x.size(); i += 2) x[i] *= front;
    const Values values = uniform(count, 4, 6, 2);
    add_from_root(particles, x, 2, {{"value", values}});
    const Handle<Vec> u = space.create_vector();
    sinter::Projection(particles, space).project("value", 0, u);
    call(VecShift(u, -5));
    double error = 0;
    call(VecNorm(u, NORM_INFINITY, &error));
    EXPECT_LT(error, 2) << count << " particles up to " << front;
  }
}

}  // namespace
}  // namespace test
