// The levels of multigrid on a mesh's ancestors.
#include <fmt/format.h>

#include <numbers>

#include "blocks.hpp"
#include "hpmg.hpp"
#include "physics.hpp"
#include "solvers/galerkin.hpp"
#include "solvers/levels.hpp"

namespace test {
namespace {

using sinter::petsc::Levels;

Handle<Vec> random_column(Mat matrix) {
  Handle<Vec> x;
  call(MatCreateVecs(matrix, x.out(), nullptr));
  call(VecSetRandom(x, nullptr));
  return x;
}

Handle<Vec> restricted(Mat prolongation, Vec y) {
  Handle<Vec> x = random_column(prolongation);
  call(MatMultTranspose(prolongation, y, x));
  return x;
}

/// Where each level's rule is exact, its matrix is P^T A P.
void expect_galerkin(Levels& levels) {
  levels.refresh();
  for (std::size_t i = 1; i < levels.size(); i++) {
    const Handle<Mat> up = levels.prolongation(i);
    // This has zeros at the prescribed entries.
    const Handle<Vec> x = restricted(up, random_column(levels.matrix(i)));
    EXPECT_LT(distance(restricted(up, times(levels.matrix(i), times(up, x))), times(levels.matrix(i - 1), x)), 1e-12)
        << i;
  }
}

void expect_galerkin(const Form& form, std::size_t count) {
  Levels levels(form.jacobian(), {1}, true);
  EXPECT_EQ(levels.size(), count);
  expect_galerkin(levels);
}

TEST(Hpmg, AncestorsHaveGalerkinLevelsOnEveryShape) {
  for (const Cut cut : {Cut::hexahedron, Cut::prisms}) {
    const Space space(plain(), shaped_mesh(cube_cells(2, cut), {.refinements = 1}), {.degree = 2, .dirichlet = {"x0"}});
    Form form(space, diffusion(2.0, 3.0));
    form.add(diffusion(0.0, 5.0), Region::faces("y1"));
    expect_galerkin(form, 3);
  }
  for (const char* options : {"-dm_plex_dim 1 -dm_plex_box_faces 3", "-dm_plex_box_faces 1,1,1 -dm_plex_simplex",
                              "-dm_plex_dim 2 -dm_plex_box_faces 3,1 -dm_plex_box_bd periodic,periodic"})
    expect_galerkin(Form(Space(plain(), box(fmt::format("{} -dm_refine 2", options)), {}), diffusion(1.0, 1.0)), 3);
  const Space solid(plain(), shaped_mesh(square_cells(3), {.refinements = 2}),
                    {.components = 2, .dirichlet = {{"x0", {1.0}, {0}}, sinter::Dirichlet::roller("y0")}});
  expect_galerkin(Form(solid, {Hooke{}, {1.0, 0.0}}), 3);
}

// The first coarser box has the functions that the finer one gives it, whether or not all its cells are cut.
TEST(Hpmg, BoxesOfAnyCountsHaveAncestors) {
  for (const char* options : {"-dm_plex_dim 1 -dm_plex_box_faces 601", "-dm_plex_box_faces 15,13,12",
                              "-dm_plex_dim 2 -dm_plex_box_faces 35,36 -dm_plex_box_bd periodic,none",
                              "-dm_plex_dim 2 -dm_plex_box_faces 25,25 -dm_plex_box_upper 1,0.1",
                              "-dm_plex_box_faces 14,14,14 -dm_plex_simplex"}) {
    SCOPED_TRACE(options);
    const Form form(Space(plain(), box(options), {.dirichlet = {"1"}}), diffusion(1.0, 1.0));
    Levels levels(form.jacobian(), {}, true);
    ASSERT_GT(levels.size(), 1);
    levels.start_at(levels.size() - 2);
    expect_galerkin(levels);
  }
  const Space fine(plain(), box("-dm_plex_box_faces 13,14,15 -dm_plex_simplex"), {});
  const Levels levels(Form(fine, diffusion(1.0, 1.0)).jacobian(), {}, true);
  const std::vector linear{Formula("1 + 2*x - 3*y + 4*z")};
  const Handle<Vec> coarse = values(Space(levels[levels.size() - 2].jacobian->space()), linear);
  EXPECT_LT(distance(times(levels.prolongation(levels.size() - 1), coarse), values(fine, linear)), 1e-14);
}

/// On affine cells, the products of the entries are the same physics on each ancestor, with the same identity rows.
/// Under the `nested` ones, an odd box has its vertices elsewhere than its interpolation assumes.
void expect_same_products(const Space& space, const std::function<sinter::Physics(double)>& physics,
                          std::size_t nested = 2) {
  Form form(space, physics(1));
  Levels posed(form.jacobian(), {}, true);
  const sinter::petsc::Discretization& finest = posed.finest().space();
  sinter::petsc::GalerkinLevels products(finest, finest.layout().matrix_type.c_str(), 0);
  ASSERT_GE(products.levels().size(), nested);
  ASSERT_EQ(products.levels().size() + 1, posed.size());
  const Handle<Mat> entries = posed.finest().jacobian->create_sparse();
  for (const double factor : {1.0, 3.0}) {
    form.set(0, physics(factor));
    posed.refresh();
    posed.finest().jacobian->assemble(entries);
    products.refresh(entries);
    for (std::size_t i = 0; i < nested; i++)
      expect_same_matrix(products.levels()[i].matrix, posed.matrix(posed.size() - 2 - i));
  }
}

TEST(Hpmg, ProductsOfEntriesGiveTheAncestorsOwnMatrices) {
  const auto heat = [](double k) { return diffusion(k, 1.0); };
  const auto solid = [](double k) { return sinter::Physics(Hooke{}, {k, 0.0}); };
  for (const char* options : {"-dm_plex_dim 1 -dm_plex_box_faces 3", "-dm_plex_box_faces 1,1,1 -dm_plex_simplex",
                              "-dm_plex_dim 2 -dm_plex_box_faces 3,1 -dm_plex_box_bd periodic,periodic"})
    expect_same_products(Space(plain(), box(fmt::format("{} -dm_refine 2", options)), {}), heat);
  expect_same_products(
      Space(plain(), shaped_mesh(cube_cells(2, Cut::prisms), {.refinements = 1}), {.dirichlet = {"x0"}}), heat, 1);
  expect_same_products(Space(plain(), box("-dm_plex_dim 2 -dm_plex_box_faces 51,50"), {.dirichlet = {"1"}}), heat, 1);
  expect_same_products(Space(plain(), box("-dm_plex_box_faces 2,2,2 -dm_refine 2"),
                             {.components = 3, .dirichlet = {"1", {"3", {0.0}, {1}}, {"5", {0.0, 0.0}, {0, 2}}}}),
                       solid);
  expect_same_products(Space(plain(), box("-dm_plex_box_faces 2,2,2 -dm_refine 2"),
                             {.components = 3, .dirichlet = {sinter::Dirichlet::roller("boundary")}}),
                       solid);
  const auto skewed = [](const Place& p) { return Place{p[0] + 0.3 * p[1], p[1] + 0.4 * p[0], 0}; };
  expect_same_products(Space(plain(), shaped_mesh(square_cells(3), {.map = skewed, .refinements = 2}),
                             {.components = 2, .dirichlet = {"x0", sinter::Dirichlet::roller("y0")}}),
                       solid);
  expect_same_products(Space(plain(), shaped_mesh(square_cells(3), {.refinements = 2, .sector = std::numbers::pi / 2}),
                             {.components = 2, .dirichlet = {sinter::Dirichlet::roller("x1")}}),
                       solid);
}

// A coefficient of both data and the unknown cannot be posed on a coarser mesh.
TEST(Hpmg, OtherPhysicsReachesTheAncestorsByItsEntries) {
  for (const int refinements : {3, 4}) {
    const Space space(fused(), box(fmt::format("-dm_plex_dim 2 -dm_plex_box_faces 19,19 -dm_refine {}", refinements)),
                      {.degree = 2, .dirichlet = {"1"}});
    const sinter::PointData k = sinter::PointData::on_cells(space);
    call(VecSet(k.values(), 2));
    const Formula law("k*(1 + u^2)", {"x", "y", "z", "t", "k", "u"});
    Form form(space, {sinter::physics::Diffusion{}, {{law, {sinter::Given(k), sinter::Unknown()}}, 0.0, 0.0}});
    form.linearize(space.create_vector());
    const Solver solver(form);
    EXPECT_LE(solver.iterations(), 9);
    // The mesh of 19 by 19 cells, less one side.
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, " 380 rows, factored", solver.view());
  }
}

// The cycle of a multiple of a matrix is the same multiple of its cycle, unless some levels are those of the old one.
TEST(Hpmg, KeepsGalerkinLevelsWhileTheDiagonalChangesLittle) {
  const Space space(fused(), box("-dm_plex_dim 2 -dm_plex_box_faces 19,19 -dm_refine 3"),
                    {.degree = 2, .dirichlet = {"1"}});
  const sinter::PointData k = sinter::PointData::on_cells(space);
  const Formula law("k*(1 + u^2)", {"x", "y", "z", "t", "k", "u"});
  Form form(space, {sinter::physics::Diffusion{}, {{law, {sinter::Given(k), sinter::Unknown()}}, 0.0, 0.0}});
  const Solver solver(form);
  const Handle<Vec> load = values(space, {1.0});
  const auto scaled_cycle = [&](double factor) {
    call(VecSet(k.values(), factor));
    form.linearize(space.create_vector());
    EXPECT_LE(solver.iterations(), 9);
    Handle<Vec> result = space.create_vector();
    call(PCApply(solver.pc, load, result));
    call(VecScale(result, factor));
    return result;
  };
  const Handle<Vec> first = scaled_cycle(1);
  EXPECT_NEAR(distance(scaled_cycle(1.02), first), 0.02, 0.002);
  EXPECT_LT(distance(scaled_cycle(1.04), first), 1e-4);
}

TEST(Hpmg, AnOddBoxTakesNoMoreIterationsThanAnEvenOne) {
  const auto iterations = [](int n) {
    const sinter::Mesh cells = box(fmt::format("-dm_plex_dim 2 -dm_plex_box_faces {0},{0}", n));
    return Solver(Form(Space(fused(), cells, {.components = 2, .dirichlet = {"4"}}), {Hooke{}, {1.0, 0.0}}))
        .iterations();
  };
  EXPECT_LE(iterations(129), iterations(128) + 1);
}

// A pyramid's functions are not among those of its children, but linear ones are.
TEST(Hpmg, ProlongsLinearFunctionsOnAMixedMesh) {
  const Space fine(plain(), shaped_mesh(cube_cells(2, Cut::mixed), {.refinements = 1}), {});
  const Levels levels(Form(fine, diffusion(1.0, 1.0)).jacobian(), {}, true);
  const std::vector linear{Formula("1 + 2*x - 3*y + 4*z")};
  const Handle<Vec> coarse = values(Space(levels[0].jacobian->space()), linear);
  EXPECT_LT(distance(times(levels.prolongation(1), coarse), values(fine, linear)), 1e-14);
}

TEST(Hpmg, AncestorsFollowTheStateAndTheParameters) {
  const Formula state("1 + 3*x - y");
  const std::string square = "-dm_plex_dim 2 -dm_plex_box_faces 3,2";
  const Space fine(plain(), box(square + " -dm_refine 2"), {.degree = 2, .dirichlet = {{"4", {state}}}});
  const Space coarse(plain(), box(square), {.dirichlet = {{"4", {state}}}});
  Form form(fine, {Reaction{}, {1.0}});
  Levels levels(form.jacobian(), {1}, true);
  for (const Reaction physics : {Reaction{.sigma = 1}, Reaction{.kappa = 3, .sigma = 400}}) {
    Form lower(coarse, {physics, {1.0}});
    lower.linearize(values(coarse, {state}));
    form.set(0, {physics, {1.0}});
    form.linearize(values(fine, {state}));
    levels.refresh();
    expect_same_matrix(levels.matrix(0), lower.jacobian());
  }
  const sinter::Given k(sinter::PointData::on_cells(fine));
  EXPECT_TRUE(Levels::reach_ancestors(form.jacobian()));
  form.set(0, {Reaction{}, {{Formula("k*u", {"x", "y", "z", "t", "k", "u"}), {k, sinter::Unknown()}}}});
  EXPECT_FALSE(Levels::reach_ancestors(form.jacobian()));
}

// Gradients are constant in a triangle, and so is the coarser function's in a line. A mean is then all that counts.
TEST(Hpmg, TakesTheMeansOfDataToCoarserMeshes) {
  for (const char* options : {"-dm_plex_dim 2 -dm_plex_simplex -dm_plex_box_faces 3,3 -dm_refine 2",
                              "-dm_plex_dim 1 -dm_plex_box_faces 7 -dm_refine 3"}) {
    const sinter::Mesh cells = box(options);
    const Space space(plain(), cells, {.dirichlet = {"boundary"}}), nodal(plain(), cells, {});
    const sinter::PointData k = sinter::PointData::on_cells(space);
    const Handle<Vec> field = random_vector(nodal);
    const Formula product("k^3 * (1 + f^2)", {"x", "y", "z", "t", "k", "f"});
    Form form(space, {sinter::physics::Diffusion{},
                      {{product, {sinter::Given(k), sinter::Given(nodal, field)}}, 0.0, sinter::Given(k)}});
    Levels levels(form.jacobian(), {1}, true);
    EXPECT_GT(levels.coarser_meshes(), 0);
    for (int round = 0; round < 2; round++) {
      call(VecSetRandom(k.values(), nullptr));
      call(VecShift(k.values(), round));
      form.linearize(nullptr);
      expect_galerkin(levels);
    }
  }
}

TEST(Hpmg, KeepsItsPaceWithRoughDataInABox) {
  const Space space(plain(), box("-dm_plex_dim 2 -dm_plex_box_faces 75,61"), {.dirichlet = {"boundary"}});
  const sinter::PointData k = sinter::PointData::on_cells(space);
  k.interpolate({Formula("1 + 1000*(sin(20*x)*sin(17*y) > 0.3)")});
  const Solver solver(Form(space, {sinter::physics::Diffusion{}, {sinter::Given(k), 0.0, 0.0}}));
  EXPECT_LE(solver.iterations(), 50);
  EXPECT_NE(solver.view().find("on 1178 cells"), std::string::npos) << solver.view();
}

}  // namespace
}  // namespace test
