// Work that fails on the last rank alone. A test that gets this wrong hangs, until its time runs out.
#include <petscdmda.h>
#include <sinter/mat_ceed.h>

#include <cmath>

#include "support.hpp"

namespace test {
namespace {

/// -div grad u + u' + u = 1, until it has been evaluated `*calls_left` times. It runs on the reference backend only.
struct Tiring {
  static constexpr const char* header = __FILE__;
  int* calls_left;

  template <class T, int dim>
  sinter::Flux<T, dim> operator()(const sinter::State<T, dim>& u) const {
    if (*calls_left == 0) throw std::runtime_error("the physics gives up");
    if (*calls_left > 0) --*calls_left;
    return {.value = u.gradient[0] + u.value - 1.0, .gradient = u.gradient};
  }
};

int ranks() {
  int size = 0;
  MPI_Comm_size(PETSC_COMM_WORLD, &size);
  return size;
}

bool is_last() { return PetscGlobalRank == ranks() - 1; }

double norm_of(Vec x) {
  double norm = 0;
  call(VecNorm(x, NORM_2, &norm));
  return norm;
}

class OneRank : public ::testing::Test {
 protected:
  OneRank() {
    context.on_notice([&](const std::string& notice) { notices += notice; });
  }

  /// Runs a product that fails. Alone, a rank gets the error. Together, all get NaN, and the error next.
  template <class Product>
  void expect_failure(const Product& product) {
    const char* const cause = "the physics gives up";
    const std::string error = error_of(product);
    calls_left = -1;
    if (ranks() == 1) {
      EXPECT_PRED_FORMAT2(::testing::IsSubstring, cause, error);
      return;
    }
    EXPECT_EQ(error, "no error");
    EXPECT_EQ(notices.find(cause) != std::string::npos, is_last()) << notices;
    EXPECT_ERROR(form.residual(x, y), cause);
  }
  void fail_after(int calls) { calls_left = is_last() ? calls : -1; }

  int calls_left = -1;
  std::string notices;
  sinter::Context context{"/cpu/self/ref"};
  Space space{context, mesh("-dm_plex_dim 2 -dm_plex_box_faces 9,8"), {.degree = 2, .dirichlet = {"1"}}};
  Form form{space, Tiring{&calls_left}};
  Handle<Vec> x = random_vector(space), y = space.create_vector();
};

TEST_F(OneRank, FailsAtAnyStageOfAProduct) {
  for (const auto product : {MatMult, MatMultTranspose}) {
    const Handle<Vec> expected = space.create_vector();
    call(product(form.jacobian(), x, expected));
    constexpr int plenty = 1 << 30;
    fail_after(plenty);
    call(product(form.jacobian(), x, y));
    const int calls = plenty - calls_left;
    // The stages are half of the inner cells, the outer ones, and the rest.
    for (const double share : {0.0, 0.3, 0.5, 0.7, 0.99}) {
      fail_after(static_cast<int>(share * calls));
      expect_failure([&] {
        call(product(form.jacobian(), x, y));
        EXPECT_TRUE(std::isnan(norm_of(y)));
      });
      call(product(form.jacobian(), x, y));
      EXPECT_LT(distance(y, expected), 1e-14);
    }
  }
}

TEST_F(OneRank, EndsASolveOnAllRanks) {
  for (const auto& [method, preconditioner] :
       {std::pair(KSPGMRES, PCNONE), {KSPBCGS, PCJACOBI}, {KSPCG, PCJACOBI}, {KSPFGMRES, "pmg"}, {KSPCG, "hpmg"}}) {
    // PCMG frees a vector twice after a cycle that returned an error.
    if (ranks() == 1 && std::string_view(preconditioner) == "pmg") continue;
    Handle<KSP> ksp;
    PC pc = nullptr;
    call(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
    call(KSPSetType(ksp, method));
    call(KSPSetTolerances(ksp, PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT, 10));
    call(KSPGetPC(ksp, &pc));
    call(PCSetType(pc, preconditioner));
    form.attach(ksp);
    call(KSPSolve(ksp, x, y));
    // PETSc leaves the vectors of a solve that returns an error locked.
    const Handle<Vec> load = random_vector(space), solution = space.create_vector();
    fail_after(1000);
    expect_failure([&] {
      KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
      call(KSPSolve(ksp, load, solution));
      call(KSPGetConvergedReason(ksp, &reason));
      EXPECT_TRUE(reason == KSP_DIVERGED_NANORINF || reason == KSP_DIVERGED_PC_FAILED) << method << " " << reason;
    });
  }
}

TEST_F(OneRank, FailsAllRanksOutsideProducts) {
  Handle<Mat> sparse;
  call(MatGetDiagonal(form.jacobian(), y));
  form.residual(x, y);
  fail_after(0);
  EXPECT_ERROR(call(MatGetDiagonal(form.jacobian(), y)), "the physics gives up");
  EXPECT_ERROR(form.residual(x, y), "the physics gives up");
  EXPECT_ERROR(call(MatConvert(form.jacobian(), MATAIJ, MAT_INITIAL_MATRIX, sparse.out())), "the physics gives up");
  calls_left = -1;

  PetscInt size = 0;
  Handle<Vec> longer;
  call(VecGetLocalSize(x, &size));
  call(VecCreateMPI(PETSC_COMM_WORLD, size + (is_last() ? 1 : 0), PETSC_DETERMINE, longer.out()));
  EXPECT_ERROR(form.residual(longer, y), "entries on this rank");
  EXPECT_ERROR(form.residual(x, longer), "entries on this rank");
  EXPECT_EQ(error_of([&] { form.residual(x, y); }), "no error");
}

bool doubling_fails = false;

int doubling(void* /*context*/, CeedInt count, const CeedScalar* const* in, CeedScalar* const* out) {
  for (CeedInt i = 0; i < count; i++) out[0][i] = 2 * in[0][i];
  return doubling_fails ? 7 : 0;
}

TEST_F(OneRank, FailsInAMatrixOfTheCInterface) {
  Handle<DM> line;
  PetscInt size = 0;
  call(DMDACreate1d(PETSC_COMM_WORLD, DM_BOUNDARY_PERIODIC, 30, 1, 1, nullptr, line.out()));
  call(DMSetUp(line));
  call(DMDAGetGhostCorners(line, nullptr, nullptr, nullptr, &size, nullptr, nullptr));
  Ceed ceed = nullptr;
  CeedElemRestriction entries = nullptr;
  CeedQFunction function = nullptr;
  CeedOperator op = nullptr;
  CeedInit("/cpu/self/ref", &ceed);
  CeedElemRestrictionCreateStrided(ceed, static_cast<CeedInt>(size), 1, 1, size, CEED_STRIDES_BACKEND, &entries);
  CeedQFunctionCreateInterior(ceed, 1, doubling, "", &function);
  CeedQFunctionAddInput(function, "x", 1, CEED_EVAL_NONE);
  CeedQFunctionAddOutput(function, "y", 1, CEED_EVAL_NONE);
  CeedOperatorCreate(ceed, function, nullptr, nullptr, &op);
  for (const char* field : {"x", "y"}) CeedOperatorSetField(op, field, entries, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  Handle<Mat> matrix;
  Handle<Vec> ones, product;
  call(MatCreateCeed(line, nullptr, op, nullptr, matrix.out()));
  call(MatCreateVecs(matrix, ones.out(), product.out()));
  call(VecSet(ones, 1));
  call(MatMult(matrix, ones, product));

  doubling_fails = is_last();
  const std::string error = error_of([&] {
    call(MatMult(matrix, ones, product));
    EXPECT_TRUE(std::isnan(norm_of(product)));
    form.residual(x, y);
  });
  doubling_fails = false;
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "QFunction", error);

  // Each rank's two ghosts count too.
  double sum = 0;
  call(MatMult(matrix, ones, product));
  call(VecSum(product, &sum));
  EXPECT_EQ(sum, 2 * (30 + 2 * ranks()));
  CeedOperatorDestroy(&op);
  CeedQFunctionDestroy(&function);
  CeedElemRestrictionDestroy(&entries);
  CeedDestroy(&ceed);
}

}  // namespace
}  // namespace test
