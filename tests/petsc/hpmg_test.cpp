// The levels on a mesh's ancestors, and -pc_type hpmg.
#include <fmt/format.h>

#include <numbers>

#include "blocks.hpp"
#include "physics.hpp"
#include "solvers/galerkin.hpp"
#include "solvers/hpmg.hpp"
#include "solvers/levels.hpp"
#include "solvers/line_blocks.hpp"
#include "solvers/smoother.hpp"

namespace test {
namespace {

using sinter::Precision;
using sinter::petsc::Levels;
using sinter::petsc::Smoother;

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

sinter::Mesh box(const std::string& options) {
  const Options pushed(options);
  return sinter::Mesh::from_options(PETSC_COMM_WORLD);
}

/// CG with the default preconditioner.
struct Solver {
  explicit Solver(Form given) : form(std::move(given)) {
    call(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
    call(KSPSetType(ksp, KSPCG));
    call(KSPSetTolerances(ksp, 1e-8, 0, PETSC_CURRENT, 400));
    form.attach(ksp);
    call(KSPGetPC(ksp, &pc));
  }

  /// Of a solve for a random solution, which must come back.
  [[nodiscard]] PetscInt iterations(double tolerance = 1e-5) const {
    const Handle<Vec> x = random_vector(form.space()), load = times(form.jacobian(), x),
                      u = form.space().create_vector();
    PetscInt count = 0;
    call(KSPSolve(ksp, load, u));
    call(KSPGetIterationNumber(ksp, &count));
    EXPECT_LT(distance(times(form.jacobian(), u), load), tolerance);
    return count;
  }

  [[nodiscard]] std::string view() const {
    std::string text(4096, '\0');
    Handle<PetscViewer> viewer;
    call(PetscViewerStringOpen(PETSC_COMM_WORLD, text.data(), text.size(), viewer.out()));
    call(PCView(pc, viewer));
    return text;
  }

  Form form;
  Handle<KSP> ksp;
  PC pc = nullptr;
};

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

// On n linear cells of a line, the eigenvalues under Jacobi's method are 1 - cos(k pi / n).
TEST(Hpmg, FindsTheTopOfTheSpectrumAtAnyContrast) {
  const Space space(plain(), box("-dm_plex_dim 1 -dm_plex_box_faces 300"), {.dirichlet = {"boundary"}});
  for (const char* k : {"1", "1e-30", "1 + 1e20*(x > 0.9)"}) {
    const Form form(space, diffusion(Formula(k)));
    for (const Precision precision : {Precision::full, Precision::single}) {
      Smoother smoother(plain(), form.jacobian(), precision, 3, 0.1);
      smoother.refresh(true);
      EXPECT_NEAR(smoother.largest_eigenvalue(), 1.98, 0.03) << k;
    }
  }
}

TEST(Hpmg, KeepsItsBoundWhileTheDiagonalChangesLittle) {
  Form form(Space(plain(), box("-dm_plex_dim 1 -dm_plex_box_faces 30"), {}), diffusion(1.0));
  Smoother smoother(plain(), form.jacobian(), Precision::full, 3, 0.1);
  for (const auto& [k, kept] :
       {std::pair("1", false), {"1.04", true}, {"1.08", true}, {"1.12", false}, {"1.12 + (x > 0.9)", false}}) {
    form.set(0, diffusion(Formula(k)));
    EXPECT_EQ(smoother.refresh(true), kept) << k;
  }
}

TEST(Hpmg, IterationsDoNotGrowWithRefinement) {
  std::vector<PetscInt> counts;
  for (const int refinements : {2, 5}) {
    const sinter::Mesh cells = shaped_mesh(square_cells(4), {.refinements = refinements});
    counts.push_back(
        Solver(Form(Space(fused(), cells, {.degree = 2, .dirichlet = {"x0"}}), diffusion(1.0))).iterations());
  }
  EXPECT_LE(counts[1], 8);
  EXPECT_LE(4 * counts[1], 5 * counts[0]);
}

// This mesh has no ancestors, and is too large to factor.
TEST(Hpmg, AlgebraicLevelsFollowNewValuesAtAnyContrast) {
  Form form(Space(fused(), shaped_mesh(cube_cells(17, Cut::hexahedron)), {.degree = 2, .dirichlet = {"z0"}}));
  form.add(diffusion(1.0));
  const Solver solver(form);
  for (const char* k : {"1 + 1e-9*(x < 9/17)", "1 + 1e9*(x < 9/17)"}) {
    form.set(0, diffusion(Formula(k)));
    EXPECT_LE(solver.iterations(), 12) << k;
  }
}

TEST(Hpmg, ASolidsAlgebraicLevelsFollowAScale) {
  const Space space(fused(), shaped_mesh(cube_cells(11, Cut::hexahedron)), {.components = 3, .dirichlet = {"z0"}});
  const Solver solver(Form(space, {Hooke{}, {1.0, 0.0}}));
  const PetscInt before = solver.iterations();
  EXPECT_LE(before, 12);
  call(MatScale(solver.form.jacobian(), 1e6));
  EXPECT_LE(solver.iterations(), before + 1);
}

TEST(Hpmg, IsSymmetricAndHasATranspose) {
  const sinter::Mesh cells = box("-dm_plex_dim 2 -dm_plex_box_faces 3,3 -dm_refine 3 -mesh_distort 0.2");
  const Space space(plain(), cells, {.degree = 2, .components = 2, .dirichlet = {{"boundary", {}, {1}}}});
  Form coupled(space, {Coupled{}, {8.0}});
  coupled.linearize(values(space, {2.0, 1.0}));
  for (const bool symmetric : {true, false}) {
    const Solver solver(symmetric ? Form(space, {Hooke{}, {0.0, 1.0}}) : coupled);
    const Handle<Vec> x = random_vector(space), y = random_vector(space), result = space.create_vector();
    std::array<double, 2> products{};
    call(PCApply(solver.pc, x, result));
    call(VecDot(result, y, products.data()));
    call((symmetric ? PCApply : PCApplyTranspose)(solver.pc, y, result));
    call(VecDot(result, x, &products[1]));
    EXPECT_NEAR(products[0] / products[1], 1, 1e-10);
  }
}

/// The cycle's result for a load, with -pc_hpmg_precision, and whether it has kept that precision.
std::pair<Handle<Vec>, bool> cycled(const Form& form, Vec load, const std::string& precision) {
  const Options pushed("-pc_hpmg_precision " + precision);
  const Solver solver(form);
  Handle<Vec> result = form.space().create_vector();
  call(PCApply(solver.pc, load, result));
  return {std::move(result), solver.view().find(precision) != std::string::npos};
}

void expect_alike_in_both_precisions(const Form& form, std::optional<bool> stays_single = true) {
  const Handle<Vec> load = times(form.jacobian(), random_vector(form.space()));
  const auto [result, is_single] = cycled(form, load, "single");
  EXPECT_EQ(is_single, stays_single.value_or(is_single));
  EXPECT_LT(distance(result, cycled(form, load, "double").first), 1e-4);
}

TEST(Hpmg, SinglePrecisionServesAllKindsOfConstraints) {
  const Space space(fused(), shaped_mesh(square_cells(3), {.refinements = 3}),
                    {.degree = 2, .components = 2, .dirichlet = {{"x0", {1.0}, {0}}, sinter::Dirichlet::roller("y0")}});
  expect_alike_in_both_precisions(Form(space, {Hooke{}, {1.0, 0.0}}));
}

TEST(Hpmg, SinglePrecisionHoldsInAnyUnitsOrGivesWay) {
  struct Case {
    const char* corners;
    double conductivity;
    /// Empty where it depends on whether the processor keeps numbers that underflow.
    std::optional<bool> stays_single;
  };
  for (const auto& [corners, conductivity, stays_single] :
       {Case{"-dm_plex_box_upper 1e-7,1e-7", 1e-12, true}, Case{"-dm_plex_box_upper 1e5,1e5", 1e20, true},
        Case{"", 1e-40, {}}, Case{"", 1e-60, false},
        Case{"-dm_plex_box_lower 5e6,0 -dm_plex_box_upper 5000001,1", 1, false}}) {
    SCOPED_TRACE(fmt::format("{} {}", corners, conductivity));
    const Space space(fused(), box(fmt::format("-dm_plex_dim 2 -dm_plex_box_faces 30,30 {}", corners)),
                      {.degree = 2, .dirichlet = {"4"}});
    expect_alike_in_both_precisions(Form(space, diffusion(conductivity)), stays_single);
  }
}

// A stiff part that floats is almost a mode of no energy, which the rounding of floats drowns.
TEST(Hpmg, ASolveThatSinglePrecisionSpoilsEndsRight) {
  const Options pushed("-pc_hpmg_precision single");
  const Space space(fused(), box("-dm_plex_dim 2 -dm_plex_box_faces 8,8 -dm_refine 3"),
                    {.degree = 2, .dirichlet = {"4"}});
  const Solver solver(Form(space, diffusion(Formula("1 + 1e9*(x > 0.5)"), 0.0, 1.0)));
  const Handle<Vec> load = space.create_vector(), u = space.create_vector();
  solver.form.residual(u, load);
  call(KSPSolve(solver.ksp, load, u));
  call(VecScale(u, -1));
  EXPECT_LT(distance(u, values(space, {Formula("min(x, 0.5) - min(x, 0.5)^2/2")})), 1e-2);
}

// Cells that are long in one direction are thin in two, and no line helps there.
TEST(Hpmg, LongCellsGetMoreSmoothing) {
  const auto stretched = [](const Place& x) { return Place{x[0], x[1] / 25, x[2] / 25}; };
  const Space space(fused(), shaped_mesh(cube_cells(3, Cut::hexahedron), {.map = stretched, .refinements = 1}),
                    {.degree = 2, .dirichlet = {"boundary"}});
  const Solver solver(Form(space, diffusion(1.0)));
  EXPECT_LE(solver.iterations(), 20);
  EXPECT_NE(solver.view().find("12 steps of smoothing\n"), std::string::npos) << solver.view();
}

// The middles of one stack of cells are the only line here.
TEST(Hpmg, TheBlocksOfLinesAreThoseOfTheMatrix) {
  for (const char* more : {"", "-dm_plex_box_bd none,periodic"}) {
    const Space space(plain(),
                      box(fmt::format("-dm_plex_dim 2 -dm_plex_box_faces 1,9 -dm_plex_box_upper 1,0.1 {}", more)),
                      {.degree = 2, .components = 2, .dirichlet = {"2", "4"}});
    const Form form(space, {Hooke{}, {0.0, Formula("1e4*(1 + sin(90*y))")}});
    const sinter::petsc::Lines lines(*space.discretization());
    const auto blocks = sinter::petsc::LineBlocks::of(*space.discretization());
    blocks->refresh(form.jacobian());
    // A vector on one of the pieces that the ranks and the seam leave comes back there.
    const Handle<Vec> piece = space.create_vector(), diagonal = space.create_vector();
    double* entries = nullptr;
    call(VecGetArray(piece, &entries));
    for (int i = 0; sinter::petsc::rank_in(PETSC_COMM_WORLD) == 0 && i < lines.starts.at(1); i++)
      std::fill_n(entries + lines.nodes[i], 2, 1.0);
    call(VecRestoreArray(piece, &entries));
    const Handle<Vec> x = random_vector(space);
    call(VecPointwiseMult(x, x, piece));
    const Handle<Vec> result = times(form.jacobian(), x);
    blocks->solve(result);
    call(MatGetDiagonal(form.jacobian(), diagonal));
    call(VecPointwiseDivide(result, result, diagonal));
    call(VecPointwiseMult(result, result, piece));
    EXPECT_LT(distance(result, x), 1e-11) << more;
  }
}

TEST(Hpmg, ThinCellsAreSmoothedAlongLines) {
  // The layers grow thicker away from a wall, as in a boundary layer.
  const auto layered = [](const Place& x) { return Place{x[0], x[1], 1e-3 * std::expm1(4 * x[2])}; };
  for (const Cut cut : {Cut::hexahedron, Cut::prisms}) {
    const Space space(fused(), shaped_mesh(cube_cells(4, cut), {.map = layered, .refinements = 1}),
                      {.degree = 2, .dirichlet = {"x0"}});
    const Solver solver(Form(space, diffusion(1.0)));
    EXPECT_LE(solver.iterations(), 9);
    EXPECT_NE(solver.view().find("3 steps of smoothing along lines"), std::string::npos) << solver.view();
  }
}

TEST(Hpmg, AStalledSolveEndsWithADirectSolver) {
  // Triangles have no lines.
  const Space space(
      fused(), box("-dm_plex_dim 2 -dm_plex_simplex -dm_plex_box_faces 10,10 -dm_plex_box_upper 1,1e-3 -dm_refine 2"),
      {.degree = 2, .dirichlet = {"4"}});
  Form form(space, diffusion(1.0, 1.0));
  const Solver solver(form);
  const Handle<Vec> u = space.create_vector(), exact = values(space, {Formula("x*sin(20*x)")});
  PetscInt count = 0;
  call(KSPSolve(solver.ksp, times(form.jacobian(), exact), u));
  call(KSPGetIterationNumber(solver.ksp, &count));
  EXPECT_LE(count, 42);
  EXPECT_LT(distance(u, exact), 1e-5);
  EXPECT_LE(solver.iterations(), 2);

  // The least eigenvalue of the Laplacian here is (pi/2)^2.
  for (const double reaction : {-2.4, -2.5}) {
    form.set(0, diffusion(1.0, reaction));
    call(PCSetUp(solver.pc));
    EXPECT_EQ(sinter::petsc::is_known_to_be_indefinite(solver.pc), reaction == -2.5);
  }
}

TEST(Hpmg, OptionsForLevelsChoosePmg) {
  const Space space(plain(), box("-dm_plex_dim 1"), {});
  for (const auto& [options, type] : {std::pair("-other_mg_levels_ksp_max_it 2", "hpmg"),
                                      {"-mg_levels_ksp_max_it 2", "pmg"},
                                      {"-pc_pmg_degrees 1", "pmg"}}) {
    const Options pushed(options);
    const Solver solver(Form(space, diffusion(1.0, 1.0)));
    PCType chosen = nullptr;
    call(PCGetType(solver.pc, &chosen));
    EXPECT_STREQ(chosen, type);
  }
}

/// Of Poisson's equation with f = 1 and u = 0 on the boundary.
PetscInt poisson_iterations(const sinter::Mesh& cells, int degree) {
  const Space space(fused(), cells, {.degree = degree, .dirichlet = {"boundary"}});
  const Solver solver(Form(space, diffusion(1.0, 0.0, 1.0)));
  const Handle<Vec> load = space.create_vector(), u = space.create_vector();
  PetscInt count = 0;
  solver.form.residual(u, load);
  call(KSPSolve(solver.ksp, load, u));
  call(KSPGetIterationNumber(solver.ksp, &count));
  EXPECT_LT(distance(times(solver.form.jacobian(), u), load), 1e-4);
  call(PetscPrintf(PETSC_COMM_WORLD, "%s\n", fmt::format("{} unknowns: {} iterations", space.dofs(), count).c_str()));
  return count;
}

TEST(LongHpmg, IterationsDoNotGrowOverThreeRefinements) {
  const auto expect_at_most = [](int most, const auto& refined) {
    const PetscInt first = poisson_iterations(refined(0), 2), last = poisson_iterations(refined(3), 2);
    EXPECT_LE(last, most);
    EXPECT_LE(4 * last, 5 * first);
  };
  expect_at_most(6,
                 [](int n) { return box(fmt::format("-dm_plex_box_faces 7,7,7 -mesh_distort 0.3 -dm_refine {}", n)); });
  expect_at_most(7,
                 [](int n) { return box(fmt::format("-dm_plex_box_faces 5,5,5 -dm_plex_simplex -dm_refine {}", n)); });
  expect_at_most(10,
                 [](int n) { return box(fmt::format("-dm_plex_filename yaml/meshes/mount.msh -dm_refine {}", n)); });
  expect_at_most(6, [](int n) { return shaped_mesh(cube_cells(2, Cut::mixed), {.refinements = 1 + n}); });
}

/// Kershaw's map of the unit cube, whose cells are stretched and skewed the more, the smaller `epsilon` is.
Place kershaw(const Place& x, double epsilon) {
  const auto right = [&](double t) { return t <= 0.5 ? (2 - epsilon) * t : 1 + epsilon * (t - 1); };
  constexpr std::array shares{0.0, 0.0, 1.0, 0.5, 0.0, 1.0, 1.0};
  const int layer = std::min(static_cast<int>(6 * x[0]), 5);
  const double share = std::lerp(shares[layer], shares[layer + 1], 6 * x[0] - layer);
  const auto moved = [&](double t) { return std::lerp(1 - right(1 - t), right(t), share); };
  return {x[0], moved(x[1]), moved(x[2])};
}

TEST(LongHpmg, IterationsDoNotGrowAsCellsGetThinner) {
  for (const double thickness : {1e-1, 1e-2, 1e-4}) {
    const auto map = [=](const Place& x) { return Place{x[0], x[1], thickness * x[2]}; };
    // The second mesh has no ancestors.
    for (const int refinements : {2, 0}) {
      const sinter::Mesh cells =
          shaped_mesh(cube_cells(20 >> refinements, Cut::hexahedron), {.map = map, .refinements = refinements});
      const PetscInt count =
          Solver(Form(Space(fused(), cells, {.degree = 3, .dirichlet = {"x0"}}), diffusion(1.0))).iterations();
      call(PetscPrintf(PETSC_COMM_WORLD, "%s\n", fmt::format("thickness {}: {} iterations", thickness, count).c_str()));
      EXPECT_LE(count, 8);
    }
  }
}

TEST(LongHpmg, SolvesOnKershawsMeshes) {
  for (const auto& [epsilon, most] : {std::pair(0.3, 36), {0.05, 49}}) {
    const auto map = [stretch = epsilon](const Place& x) { return kershaw(x, stretch); };
    EXPECT_LE(poisson_iterations(shaped_mesh(cube_cells(18, Cut::hexahedron), {.map = map}), 7), most);
  }
}

}  // namespace
}  // namespace test
