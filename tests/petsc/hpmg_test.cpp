// The cycle of -pc_type hpmg: its smoothers, its precision, its remedies and its iterations.
#include <fmt/format.h>

#include <numbers>

#include "blocks.hpp"
#include "hpmg.hpp"
#include "physics.hpp"
#include "solvers/hpmg.hpp"
#include "solvers/line_blocks.hpp"
#include "solvers/smoother.hpp"

namespace test {
namespace {

using sinter::Precision;
using sinter::petsc::Smoother;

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
