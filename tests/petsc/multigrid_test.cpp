#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "physics.hpp"
#include "support.hpp"

namespace test {
namespace {

const char* const square = "-dm_plex_dim 2 -dm_plex_box_faces 9,8 -mesh_distort 0.3";
const char* const cube = "-dm_plex_box_faces 10,10,10";

/// CG with p-multigrid, set up from options as in a user's program that does not call Form::attach.
class Solver {
 public:
  explicit Solver(const Form& form, const std::string& options = "") : form_(form) {
    static int count = 0;
    const std::string prefix = "solver" + std::to_string(count++) + "_";
    call(PetscOptionsPrefixPush(nullptr, prefix.c_str()));
    const std::string all = "-ksp_type cg -pc_type pmg -ksp_rtol 1e-8 -ksp_max_it 200 " + options;
    call(PetscOptionsInsertString(nullptr, all.c_str()));
    call(PetscOptionsPrefixPop(nullptr));
    call(KSPCreate(PETSC_COMM_WORLD, ksp_.out()));
    call(KSPSetOptionsPrefix(ksp_, prefix.c_str()));
    call(KSPSetFromOptions(ksp_));
    call(KSPSetOperators(ksp_, form.jacobian(), form.jacobian()));
  }

  [[nodiscard]] PC pc() const {
    PC pc = nullptr;
    call(KSPGetPC(ksp_, &pc));
    call(PCSetUp(pc));
    return pc;
  }
  [[nodiscard]] PetscInt levels() const {
    PetscInt count = 0;
    call(PCMGGetLevels(pc(), &count));
    return count;
  }
  [[nodiscard]] KSP smoother(int level) const {
    KSP ksp = nullptr;
    call(PCMGGetSmoother(pc(), level, &ksp));
    return ksp;
  }
  [[nodiscard]] Mat matrix(int level) const {
    Mat matrix = nullptr;
    call(KSPGetOperators(smoother(level), &matrix, nullptr));
    return matrix;
  }
  [[nodiscard]] Mat prolongation(int level) const {
    Mat matrix = nullptr;
    call(PCMGGetInterpolation(pc(), level, &matrix));
    return matrix;
  }

  /// The iterations that it takes to solve for a load, by default the form's own.
  [[nodiscard]] PetscInt iterations(Vec given = nullptr) const {
    Handle<Vec> u, load, product;
    call(MatCreateVecs(form_.jacobian(), u.out(), load.out()));
    call(VecDuplicate(u, product.out()));
    if (given == nullptr) form_.residual(nullptr, load);
    if (given != nullptr) call(VecCopy(given, load));
    call(KSPSolve(ksp_, load, u));
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    PetscInt count = 0;
    call(KSPGetConvergedReason(ksp_, &reason));
    call(KSPGetIterationNumber(ksp_, &count));
    EXPECT_GT(reason, 0);
    call(MatMult(form_.jacobian(), u, product));
    EXPECT_LT(distance(product, load), 1e-4);
    return count;
  }

 private:
  Form form_;
  Handle<KSP> ksp_;
};

Handle<Vec> transpose_times(Mat matrix, Vec y) {
  Handle<Vec> x;
  call(MatCreateVecs(matrix, x.out(), nullptr));
  call(MatMultTranspose(matrix, y, x));
  return x;
}

void expect_transposes(Mat prolongation, const Space& coarse, const Space& fine) {
  const Handle<Vec> x = random_vector(coarse), y = random_vector(fine), sum = fine.create_vector();
  double above = 0, below = 0;
  call(VecDot(times(prolongation, x), y, &above));
  call(VecDot(x, transpose_times(prolongation, y), &below));
  EXPECT_NEAR(above / below, 1, 1e-13);
  call(MatMultAdd(prolongation, x, y, sum));
  call(VecAXPY(y, 1, times(prolongation, x)));
  EXPECT_LT(distance(sum, y), 1e-14);
}

TEST(Multigrid, ProlongsOnesToOnesAcrossMaterials) {
  const Handle<DM> dm = mesh("-dm_plex_filename yaml/poisson/wall.msh -dm_refine 2");
  const Space fine(fused(), dm, {.degree = 2}), coarse(fused(), dm, {.degree = 1});
  Form form(fine);
  form.add(diffusion(1.0, 1.0, 1.0), Region::cells("brick"));
  form.add(diffusion(1e3, 1.0, 1.0), Region::cells("insulation"));
  const Solver solver(form);
  EXPECT_LT(distance(times(solver.prolongation(1), values(coarse, {1.0})), values(fine, {1.0})), 1e-15);
  expect_transposes(solver.prolongation(1), coarse, fine);
}

TEST(Multigrid, ProlongsPolynomialsOnEveryShape) {
  for (const char* box : {"-dm_plex_dim 1 -dm_plex_box_faces 2", "-dm_plex_dim 2 -dm_plex_box_faces 3,2",
                          "-dm_plex_dim 2 -dm_plex_box_faces 3,2 -dm_plex_simplex -dm_distribute_overlap 1",
                          "-dm_plex_box_faces 2,1,2", "-dm_plex_box_faces 1,2,1 -dm_plex_simplex"}) {
    SCOPED_TRACE(box);
    const Handle<DM> dm = mesh(box);
    const Space fine(plain(), dm, {.degree = 4}), coarse(plain(), dm, {.degree = 3});
    const Solver solver(Form(fine, diffusion(1.0, 1.0, 1.0)), "-pc_pmg_degrees 1,3,7");
    ASSERT_EQ(solver.levels(), 3);
    const Formula cubic("x^3 + x*y*z - 2*y^2*z + z + 1");
    EXPECT_LT(distance(times(solver.prolongation(2), values(coarse, {cubic})), values(fine, {cubic})), 1e-13);
    expect_transposes(solver.prolongation(2), coarse, fine);
    EXPECT_LE(solver.iterations(), 12);
  }
}

// On straight cells each level's quadrature is exact, so its matrix is P^T A P.
TEST(Multigrid, HasGalerkinLevelsUnderSlipAndWithFaceTerms) {
  for (const char* shape : {"", " -dm_plex_simplex"}) {
    const Handle<DM> dm = mesh(std::string("-dm_plex_dim 2 -dm_plex_box_faces 6,5") + shape);
    const Space space(plain(), dm, {.degree = 4, .components = 2, .dirichlet = {"4", {"1", {}, {1}}}});
    Form form(space, {Hooke{}, {1.0, 0.0}});
    form.add({Hooke{.mu = 0}, {0.0, 5.0}}, Region::faces("3"));
    const Solver solver(form);
    Handle<Vec> y = random_vector(space);
    for (const int level : {2, 1}) {
      Mat up = solver.prolongation(level);
      Handle<Vec> x = transpose_times(up, y);
      EXPECT_LT(
          distance(transpose_times(up, times(solver.matrix(level), times(up, x))), times(solver.matrix(level - 1), x)),
          1e-12);
      y = std::move(x);
    }
    PetscInt block = 0, count = 0;
    MatNullSpace modes = nullptr;
    call(MatGetBlockSize(solver.matrix(0), &block));
    call(MatGetNearNullSpace(solver.matrix(0), &modes));
    call(MatNullSpaceGetVecs(modes, nullptr, &count, nullptr));
    EXPECT_EQ(block, 2);
    EXPECT_EQ(count, 3);
    EXPECT_LE(solver.iterations(), 20);
  }
}

TEST(Multigrid, PassesNullSpacesToEveryLevel) {
  const Space space(plain(), mesh(square), {.degree = 4, .components = 2, .dirichlet = {{"1", {}, {1}}}});
  const Form form(space, {Hooke{}, {1.0, 0.0}});
  const Handle<Vec> sliding = values(space, {1.0, 0.0});
  Vec vector = sliding;
  Handle<MatNullSpace> modes;
  call(VecNormalize(sliding, nullptr));
  call(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 1, &vector, modes.out()));
  call(MatSetNullSpace(form.jacobian(), modes));
  const Solver solver(form);
  for (const int level : {0, 1}) {
    MatNullSpace passed = nullptr;
    PetscBool null = PETSC_FALSE;
    call(MatGetNullSpace(solver.matrix(level), &passed));
    ASSERT_NE(passed, nullptr);
    call(MatNullSpaceTest(passed, solver.matrix(level), &null));
    EXPECT_TRUE(null);
  }
  EXPECT_LE(solver.iterations(), 20);
}

TEST(Multigrid, FollowsTheStateAndTheParameters) {
  const Handle<DM> dm = mesh(square);
  // The lower space holds the state exactly, so a form on it is an independent account of that level.
  const Formula state("1 + 3*x - y");
  const Space fine(fused(), dm, {.degree = 2, .dirichlet = {{"4", {state}}}});
  const Space coarse(plain(), dm, {.degree = 1, .dirichlet = {{"4", {state}}}});
  Form form(fine, {Reaction{.sigma = 1}, {1.0}});
  const std::string exact = "-mg_coarse_pc_type redundant";
  const Solver solver(form, exact);
  Mat assembled = solver.matrix(0);
  const std::int64_t compiled = fused().compilations();

  const auto expect_current = [&](const Reaction& physics, double scale = 1) {
    Form lower(coarse, {physics, {1.0}});
    lower.linearize(values(coarse, {state}));
    call(MatScale(lower.jacobian(), scale));
    const Handle<Vec> x = random_vector(coarse), y = random_vector(fine), a = fine.create_vector(),
                      b = fine.create_vector();
    EXPECT_LT(distance(times(solver.matrix(0), x), times(lower.jacobian(), x)), 1e-13);
    call(PCApply(solver.pc(), y, a));
    call(PCApply(Solver(form, exact).pc(), y, b));
    EXPECT_LT(distance(a, b), 1e-10);
  };
  form.linearize(values(fine, {state}));
  expect_current({.sigma = 1});
  const Reaction stiff{.kappa = 3, .sigma = 400};
  form.set(0, {stiff, {1.0}});
  expect_current(stiff);
  form.linearize(values(fine, {state}));
  call(MatScale(form.jacobian(), 5));
  expect_current(stiff, 5);

  // A state at which the physics fails leaves no trace.
  const Handle<Vec> bad = fine.create_vector(), result = fine.create_vector();
  call(VecSet(bad, 1e200));
  form.linearize(bad);
  call(PCApply(solver.pc(), values(fine, {1.0}), result));
  form.linearize(values(fine, {state}));
  expect_current(stiff);
  EXPECT_EQ(solver.matrix(0), assembled);
  EXPECT_EQ(fused().compilations(), compiled);
}

TEST(Multigrid, KeepsTheBuffersOfGamgOnlyOnceValuesChange) {
  Form form(Space(fused(), mesh(cube), {.degree = 2, .dirichlet = {"boundary"}}), diffusion(1.0, 0.0, 1.0));
  // On fewer ranks, a level would be a copy of the product.
  const Solver solver(form, "-mg_coarse_pc_gamg_process_eq_limit 1 -mg_coarse_pc_gamg_parallel_coarse_grid_solver");
  for (const double reaction : {0.0, 1e2, 1e3}) {
    form.set(0, diffusion(1.0, reaction, 1.0));
    EXPECT_LE(solver.iterations(), 12);
    PC gamg = nullptr;
    KSP below = nullptr;
    PetscInt levels = 0;
    Mat prolongation = nullptr, product = nullptr, factor = nullptr;
    call(KSPGetPC(solver.smoother(0), &gamg));
    call(PCMGGetLevels(gamg, &levels));
    ASSERT_GE(levels, 2);
    call(PCMGGetInterpolation(gamg, levels - 1, &prolongation));
    call(PCMGGetSmoother(gamg, levels - 2, &below));
    call(KSPGetOperators(below, nullptr, &product));
    call(MatProductGetMats(product, &factor, nullptr, nullptr));
    EXPECT_EQ(factor, reaction == 0 ? nullptr : solver.matrix(0));

    Handle<Vec> x;
    call(MatCreateVecs(product, x.out(), nullptr));
    call(VecSetRandom(x, nullptr));
    const Handle<Vec> galerkin = transpose_times(prolongation, times(solver.matrix(0), times(prolongation, x)));
    EXPECT_LT(distance(times(product, x), galerkin), 1e-12);
  }
}

TEST(Multigrid, IsTheDefaultOfNewtonsMethod) {
  const Space space(plain(), mesh(square), {.degree = 3, .components = 2, .dirichlet = {{"boundary", {-0.5}, {1}}}});
  Form form(space, {Coupled{}, {8.0}});
  Handle<SNES> snes;
  KSP ksp = nullptr;
  PC pc = nullptr;
  PCType type = nullptr;
  call(SNESCreate(PETSC_COMM_WORLD, snes.out()));
  call(SNESSetDM(snes, space.dm()));
  call(SNESSetTolerances(snes, 1e-11, 0, 0, 20, PETSC_CURRENT));
  call(SNESSetErrorIfNotConverged(snes, PETSC_TRUE));
  form.attach(snes);
  call(SNESGetKSP(snes, &ksp));
  call(KSPGetPC(ksp, &pc));
  call(PCGetType(pc, &type));
  EXPECT_STREQ(type, "hpmg");
  // With u = (2, -0.5), the first equation is 2^3 = f and the second is 2 (-0.5) + 0.5 * 2 = 0.
  const Handle<Vec> u = values(space, {1.0, 1.0});
  call(SNESSolve(snes, nullptr, u));
  EXPECT_LT(distance(u, values(space, {2.0, -0.5})), 1e-10);
  PetscInt steps = 0, iterations = 0;
  call(SNESGetIterationNumber(snes, &steps));
  call(SNESGetLinearSolveIterations(snes, &iterations));
  EXPECT_LE(iterations, 10 * steps);
}

TEST(Multigrid, TakesPetscsOptions) {
  const Handle<DM> dm = mesh(square);
  for (const int degree : {1, 2}) {
    const Space space(plain(), dm, {.degree = degree, .dirichlet = {"boundary"}});
    Form form(space, diffusion(1.0, 0.0, 1.0));
    EXPECT_LE(Solver(form).iterations(), 12);
    const Solver solver(form, "-mg_coarse_pc_type redundant -pc_mg_distinct_smoothup" +
                                  std::string(degree > 1 ? " -mg_levels_ksp_max_it 5" : ""));
    ASSERT_EQ(solver.levels(), degree);
    EXPECT_LE(solver.iterations(), degree == 1 ? 1 : 8);
    form.add(diffusion(0.0, 1e3), Region::faces("boundary"));
    form.add(diffusion(0.0, 1e3));
    EXPECT_LE(solver.iterations(), degree == 1 ? 1 : 8);
    if (degree == 1) continue;
    PetscInt steps = 0;
    call(KSPGetTolerances(solver.smoother(1), nullptr, nullptr, nullptr, &steps));
    EXPECT_EQ(steps, 5);
    EXPECT_ERROR((void)Solver(form, "-pc_pmg_degrees 1,0").pc(), "degrees of 1 or more");
    EXPECT_ERROR((void)Solver(form, "-pc_mg_levels 4").pc(), "choose them with -pc_pmg_degrees");
    Handle<Mat> sparse;
    call(MatConvert(form.jacobian(), MATAIJ, MAT_INITIAL_MATRIX, sparse.out()));
    PC pc = solver.pc();
    call(PCSetOperators(pc, sparse, sparse));
    EXPECT_ERROR(call(PCSetUp(pc)), "needs the Jacobian of a sinter::Form");
  }
}

TEST(Multigrid, ProductsOnADeviceStartFromZeros) {
  const Form form(Space(sinter::Context("/gpu/emulator"), mesh("-dm_plex_dim 1"), {}));
  constexpr std::size_t count = 100;
  // Each round gets the memory that the last one dirtied.
  for (int round = 0; round < 4; round++) {
    int* values = nullptr;
    call(PetscMallocA(1, PETSC_FALSE, 0, "MatProductSymbolic_SeqAIJCUSPARSE_SeqAIJCUSPARSE", "", count * sizeof(int),
                      static_cast<void*>(&values)));
    EXPECT_EQ(std::count(values, values + count, 0), count);
    std::fill_n(values, count, -1);
    call(PetscFree(values));
  }
}

TEST(Multigrid, LeavesOutLevelsWithNoUnknowns) {
  const Space space(plain(), mesh("-dm_plex_dim 2 -dm_plex_box_faces 2,1"), {.degree = 4, .dirichlet = {"boundary"}});
  const Solver solver(Form(space, diffusion(1.0, 0.0, 1.0)));
  EXPECT_EQ(solver.levels(), 2);
  EXPECT_LE(solver.iterations(), 12);
}

PetscInt reported(const Space& space, const Form& form, int degree) {
  const PetscInt count = Solver(form).iterations();
  if (PetscGlobalRank == 0)
    std::cout << space.cells() << " cells, degree " << degree << ": " << count << " iterations\n" << std::flush;
  return count;
}

PetscInt poisson(const std::string& options, int degree) {
  const Space space(fused(), mesh(options), {.degree = degree, .dirichlet = {"boundary"}});
  return reported(space, Form(space, diffusion(1.0, 0.0, 1.0)), degree);
}

PetscInt clamped(const std::string& options, int degree) {
  const Space space(fused(), mesh(options), {.degree = degree, .components = 3, .dirichlet = {"6"}});
  return reported(space, Form(space, {Hooke{}, {1.0, 0.0}}), degree);
}

/// The options of a mesh from another project; empty if it is absent.
std::string sphere() {
  const std::string file = shared_mesh("hex_sphere_cut");
  return file.empty() ? "" : "-dm_plex_filename " + file;
}

TEST(Iterations, Box) {
  for (const int degree : {2, 4}) EXPECT_LE(poisson(cube, degree), 8);
}

TEST(Iterations, Sphere) {
  if (sphere().empty()) GTEST_SKIP() << "the folder of other projects' meshes is absent";
  for (const int degree : {2, 4}) EXPECT_LE(poisson(sphere(), degree), degree == 2 ? 10 : 12);
}

TEST(Iterations, Cube) { EXPECT_LE(clamped(cube, 2), 10); }

/// The parameter is the degree. SINTER_TEST_REFINEMENTS replaces the two refinements, for a machine that is too small.
class Refined : public testing::TestWithParam<int> {
 protected:
  static void expect_at_most(int limit, decltype(&poisson) problem, const std::string& options) {
    const char* asked = std::getenv("SINTER_TEST_REFINEMENTS");
    const std::string refinements = asked != nullptr ? asked : "2";
    const PetscInt first = problem(options, GetParam());
    EXPECT_LE(first, limit);
    if (refinements == "0") return;
    const PetscInt last = problem(options + " -dm_refine " + refinements, GetParam());
    EXPECT_LE(last, limit);
    EXPECT_LE(4 * last, 5 * first);
  }
};

TEST_P(Refined, Box) { expect_at_most(9, poisson, cube); }

TEST_P(Refined, Sphere) {
  if (sphere().empty()) GTEST_SKIP() << "the folder of other projects' meshes is absent";
  expect_at_most(std::array{12, 13, 14, 18, 16}[GetParam() - 2], poisson, sphere());
}

TEST_P(Refined, Cube) { expect_at_most(std::array{10, 10, 10, 14, 12}[GetParam() - 2], clamped, cube); }

INSTANTIATE_TEST_SUITE_P(Long, Refined, testing::Range(2, 7), testing::PrintToStringParamName());

}  // namespace
}  // namespace test
