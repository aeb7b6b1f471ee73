#include <cmath>

#include "physics.hpp"
#include "space/tables.hpp"
#include "support.hpp"

namespace test {
namespace {

const char* const square = "-dm_plex_dim 2 -dm_plex_box_faces 5,4 -mesh_distort 0.3";

Handle<Mat> assembled(Mat shell) {
  Handle<Mat> sparse;
  call(MatConvert(shell, MATAIJ, MAT_INITIAL_MATRIX, sparse.out()));
  return sparse;
}

/// An unsymmetric nonlinear form, clamped on one side and sliding on another, linearised at a random state.
class Shell : public testing::Test {
 protected:
  Shell() { form.linearize(state); }

  Handle<Vec> times(Mat matrix, Vec v, decltype(&MatMult) product = MatMult) const {
    Handle<Vec> y = random_vector(space);
    call(product(matrix, v, y));
    return y;
  }

  void expect_same_as(Mat sparse) const {
    Mat shell = form.jacobian();
    EXPECT_LT(distance(times(shell, x), times(sparse, x)), 1e-13);
    EXPECT_LT(distance(times(shell, x, MatMultTranspose), times(sparse, x, MatMultTranspose)), 1e-13);
    const Handle<Vec> a = random_vector(space), b = space.create_vector();
    call(MatGetDiagonal(shell, a));
    call(MatGetDiagonal(sparse, b));
    EXPECT_LT(distance(a, b), 1e-13);
    for (const auto& [matrix, result] : {std::pair<Mat, Vec>(shell, a), std::pair<Mat, Vec>(sparse, b)}) {
      Handle<PC> pc;
      call(PCCreate(PETSC_COMM_WORLD, pc.out()));
      call(PCSetType(pc, PCPBJACOBI));
      call(PCSetOperators(pc, matrix, matrix));
      call(PCApply(pc, x, result));
    }
    EXPECT_LT(distance(a, b), 1e-13);
  }

  Space space{fused(),
              mesh(square),
              {.degree = 3, .components = 2, .dirichlet = {{"4", {0.5, Formula("y")}}, {"1", {Formula("x")}, {1}}}}};
  Form form{space, {Coupled{}, {1.0}}};
  Handle<Vec> state = random_vector(space), x = random_vector(space);
};

TEST_F(Shell, EqualsItsAssembledMatrix) {
  const Handle<Mat> sparse = assembled(form.jacobian());
  PetscInt block = 0;
  call(MatGetBlockSize(sparse, &block));
  EXPECT_EQ(block, 2);
  expect_same_as(sparse);
  EXPECT_GT(distance(times(sparse, x), times(sparse, x, MatMultTranspose)), 1e-3);
}

TEST_F(Shell, IsTheDerivativeOfTheResidual) {
  constexpr double step = 1e-5;
  const Handle<Vec> ahead = space.create_vector(), behind = space.create_vector();
  call(VecAXPY(state, step, x));
  form.residual(state, ahead);
  call(VecAXPY(state, -2 * step, x));
  form.residual(state, behind);
  call(VecAXPBY(ahead, -0.5 / step, 0.5 / step, behind));
  EXPECT_LT(distance(times(form.jacobian(), x), ahead), 1e-8);
}

TEST_F(Shell, FollowsParametersAndStateWithoutCompiling) {
  Handle<KSP> ksp;
  PC pc = nullptr;
  Mat sparse = nullptr;
  call(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
  call(KSPGetPC(ksp, &pc));
  call(PCSetType(pc, PCGAMG));
  form.attach(ksp);
  call(KSPGetOperators(ksp, nullptr, &sparse));
  expect_same_as(sparse);
  const std::int64_t compiled = fused().compilations();

  const Handle<Vec> first = times(form.jacobian(), x);
  form.set(0, {Coupled{.speed = 7}, {1.0}});
  const Handle<Vec> second = times(form.jacobian(), x);
  EXPECT_GT(distance(first, second), 1e-3);
  expect_same_as(sparse);
  form.linearize(x);
  EXPECT_GT(distance(second, times(form.jacobian(), x)), 1e-3);
  expect_same_as(sparse);
  EXPECT_EQ(fused().compilations(), compiled);
}

TEST_F(Shell, TakesShiftsAndScales) {
  const Handle<Mat> sparse = assembled(form.jacobian());
  for (Mat matrix : {form.jacobian(), static_cast<Mat>(sparse)}) {
    call(MatScale(matrix, -2));
    call(MatShift(matrix, 30));
  }
  expect_same_as(sparse);
  expect_same_as(assembled(form.jacobian()));
}

TEST_F(Shell, OutlivesItsFormAndReportsErrors) {
  Handle<Mat> kept;
  *kept.out() = form.jacobian();
  call(PetscObjectReference(reinterpret_cast<PetscObject>(form.jacobian())));
  const Handle<Vec> before = times(kept, x);
  EXPECT_ERROR(form.add(diffusion(1.0)), "takes 1 components, but the space has 2");
  form = Form(space);
  EXPECT_LT(distance(times(kept, x), before), 1e-14);
  Mat itself = kept;
  EXPECT_ERROR(call(MatConvert(kept, MATAIJ, MAT_INPLACE_MATRIX, &itself)), "cannot be converted in place");
}

/// The residual's norm at each step.
std::vector<double> newton(Form form, Vec u, PCType preconditioner) {
  Handle<SNES> snes;
  KSP ksp = nullptr;
  PC pc = nullptr;
  call(SNESCreate(PETSC_COMM_WORLD, snes.out()));
  call(SNESGetKSP(snes, &ksp));
  call(KSPGetPC(ksp, &pc));
  call(PCSetType(pc, preconditioner));
  call(KSPSetTolerances(ksp, 1e-11, PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT));
  call(SNESSetTolerances(snes, 1e-11, 0, 0, 20, PETSC_CURRENT));
  call(SNESSetErrorIfNotConverged(snes, PETSC_TRUE));
  std::vector<double> history(21);
  call(SNESSetConvergenceHistory(snes, history.data(), nullptr, static_cast<PetscInt>(history.size()), PETSC_TRUE));
  form.attach(snes);
  call(SNESSolve(snes, nullptr, u));
  PetscInt steps = 0;
  call(SNESGetIterationNumber(snes, &steps));
  return {history.begin(), history.begin() + steps + 1};
}

// The residual keeps the space's rule, and for linear physics it is the product with the Jacobian.
TEST(Shapes, SimplicesTakeFewerPointsOnlyWhereThoseAreExact) {
  for (const int dim : {2, 3}) {
    const Options pushed(std::string("-dm_plex_simplex -mesh_distort 0.3 -dm_plex_box_faces ") +
                         (dim == 2 ? "2,2 -dm_plex_dim 2" : "2,2,2"));
    const sinter::Mesh cells = sinter::Mesh::from_options(PETSC_COMM_WORLD);
    for (int degree = 1; degree <= 3; degree++) {
      const Space space(plain(), cells, {.degree = degree});
      const Handle<Vec> u = random_vector(space), f = space.create_vector();
      for (const sinter::Physics& physics : {diffusion(2.0), diffusion(2.0, 3.0), diffusion(Formula("1 + x*x"))}) {
        const Form form(space, physics);
        form.residual(u, f);
        EXPECT_LT(distance(times(form.jacobian(), u), f), 1e-13) << dim << ", degree " << degree;
      }
    }
  }
  const sinter::petsc::Tables tables(3);
  sinter::petsc::Batch batch;
  batch.shape = batch.cell_shape = sinter::Shape::tetrahedron;
  EXPECT_EQ(tables.for_polynomial(batch.shape, 2).basis(batch, 2)->points, 4);
  EXPECT_EQ(&tables.for_polynomial(batch.shape, 4), &tables);
}

TEST(Newton, ConvergesQuadraticallyToAKnownSolution) {
  const Formula exact("t * (x^2 + y)");
  const Space space(fused(), mesh("-dm_plex_dim 2 -dm_plex_box_faces 3,4"),
                    {.degree = 2, .dirichlet = {{"boundary", {exact}}}});
  const Form form(space, {Reaction{.kappa = 2, .sigma = 30}, {Formula("30 * (t * (x^2 + y))^3 - 4*t")}});
  double time = 0;
  for (PCType type : {PCJACOBI, PCGAMG, PCLU}) {
    space.set_time(time += 0.5);
    const Handle<Vec> u = space.create_vector();
    const std::vector<double> history = newton(form, u, type);
    EXPECT_LT(norms(space, u, exact)[2], 1e-20) << type;
    EXPECT_GE(history.size(), 4U);
    for (std::size_t i = 1; i < history.size(); i++) {
      if (history[i - 1] < 0.1) {
        EXPECT_LT(history[i], 10 * history[i - 1] * history[i - 1] + 1e-11) << type;
      }
    }
  }
}

TEST(Newton, HoldsOneComponent) {
  const Space space(fused(), mesh(square), {.degree = 3, .components = 2, .dirichlet = {{"boundary", {-0.5}, {1}}}});
  // With u = (2, -0.5), the first equation is 2^3 = f and the second is 2 (-0.5) + 0.5 * 2 = 0.
  const Handle<Vec> u = space.create_vector(), exact = space.create_vector();
  call(VecSet(u, 1));
  newton(Form(space, {Coupled{}, {8.0}}), u, PCLU);
  space.interpolate({2.0, -0.5}, exact);
  EXPECT_LT(distance(u, exact), 1e-10);
}

}  // namespace
}  // namespace test
