// A Shell as PETSc's MatShell.
#include "matrix/shell.hpp"
#include "petsc/compat/factorization.hpp"
#include "petsc/compat/private.hpp"
#include "petsc/plugin_types.hpp"

namespace sinter::petsc {
namespace {

constexpr const char* shell_key = "sinter_shell";

/// Applies a shell's layers to a matrix of its own entries.
void apply_layers(Mat shell, Mat sparse) {
  const Layers layers(shell);
  check(!layers.changes_entries, "a matrix-free operator cannot be assembled after MatAXPY or MatZeroRows");
  if (layers.scale != 1) call(MatScale(sparse, layers.scale));
  if (layers.shift != 0) call(MatShift(sparse, layers.shift));
  if (layers.diagonal != nullptr) call(MatDiagonalSet(sparse, layers.diagonal, ADD_VALUES));
  if (layers.left != nullptr || layers.right != nullptr) call(MatDiagonalScale(sparse, layers.left, layers.right));
}

Shell& shell_of(Mat matrix) {
  Shell* shell = nullptr;
  call(MatShellGetContext(matrix, static_cast<void*>(&shell)));
  return *shell;
}

PetscErrorCode mult(Mat matrix, Vec x, Vec y) {
  return guard([&] {
    // PCMG starts each smoothing on the way down with a product of a vector that it has just zeroed.
    PetscBool known = PETSC_FALSE;
    double norm = 1;
    call(VecNormAvailable(x, NORM_INFINITY, &known, &norm));
    if (known && norm == 0) return call(VecZeroEntries(y));
    shell_of(matrix).run(Action::apply, x, y);
  });
}

PetscErrorCode mult_transpose(Mat matrix, Vec x, Vec y) {
  return guard([&] { shell_of(matrix).run(Action::transpose, x, y); });
}

PetscErrorCode get_diagonal(Mat matrix, Vec diagonal) {
  return guard([&] { shell_of(matrix).run(Action::diagonal, nullptr, diagonal); });
}

PetscErrorCode get_block_diagonal(Mat matrix, Mat* result) {
  return guard([&] {
    Handle<Mat> blocks = shell_of(matrix).block_diagonal();
    apply_layers(matrix, blocks);
    *result = blocks.release();
  });
}

PetscErrorCode convert(Mat matrix, MatType type, MatReuse reuse, Mat* result) {
  return guard([&] {
    check(reuse != MAT_INPLACE_MATRIX, "a matrix-free operator cannot be converted in place");
    Shell& shell = shell_of(matrix);
    Handle<Mat> sparse = reuse == MAT_REUSE_MATRIX ? share(*result) : shell.create_sparse(type);
    shell.assemble(sparse);
    apply_layers(matrix, sparse);
    if (reuse == MAT_INITIAL_MATRIX) *result = sparse.release();
  });
}

void set_layers(Mat matrix, double scale, double shift) {
  shell_of(matrix).touch(matrix);
  call(MatScale(matrix, scale));
  call(MatShift(matrix, shift));
}

// A time stepper makes its matrix from a constant one by these three.

PetscErrorCode zero_entries(Mat matrix) {
  return guard([&] { set_layers(matrix, 0, 0); });
}

/// PETSc's own, which are the same for all shells.
struct {
  decltype(_MatOps::duplicate) duplicate;
  decltype(_MatOps::axpy) axpy;
  decltype(_MatOps::zerorows) zero_rows;
} inherited;

PetscErrorCode duplicate(Mat matrix, MatDuplicateOption values, Mat* result) {
  return guard([&] {
    Handle<Mat> copy;
    PetscObject owner = nullptr;
    call(inherited.duplicate(matrix, MAT_COPY_VALUES, copy.out()));
    call(PetscObjectQuery(object(matrix), shell_key, &owner));
    call(PetscObjectCompose(object(copy), shell_key, owner));
    call(MatShellSetVecType(copy, matrix->defaultvectype));
    call(MatSetBlockSizesFromMats(copy, matrix, matrix));
    if (values != MAT_COPY_VALUES) set_layers(copy, 0, 0);
    *result = copy.release();
  });
}

/// The sum of two multiples of one operator is another, which can still be assembled and posed at lower degrees.
PetscErrorCode axpy(Mat y, PetscScalar a, Mat x, MatStructure structure) {
  return guard([&] {
    if (Shell::of(x) != Shell::of(y) || !Layers(x).is_scalar() || !Layers(y).is_scalar())
      return call(inherited.axpy(y, a, x, structure));
    const Layers of_x(x), of_y(y);
    set_layers(y, of_y.scale + a * of_x.scale, of_y.shift + a * of_x.shift);
  });
}

/// ARKIMEX zeroes the rows of the algebraic equations. Where there are none, the shell stays as it was.
PetscErrorCode zero_rows(Mat matrix, PetscInt count, const PetscInt* rows, PetscScalar diagonal, Vec x, Vec b) {
  return guard([&] {
    if (all_reduce(comm_of(matrix), count, MPI_MAX) > 0) call(inherited.zero_rows(matrix, count, rows, diagonal, x, b));
  });
}

/// A block of whole fields is a shell of its own. Any other multiplies by the whole matrix.
PetscErrorCode create_submatrix(Mat matrix, IS rows, IS columns, MatReuse reuse, Mat* result) {
  return guard([&] {
    const Layers layers(matrix);
    const bool is_plain = layers.is_scalar() && layers.shift == 0;
    if (reuse == MAT_INITIAL_MATRIX) {
      const std::shared_ptr<Shell> block = is_plain ? shell_of(matrix).block(rows, columns) : nullptr;
      if (!block) return call(MatCreateSubMatrixVirtual(matrix, rows, columns, result));
      *result = Shell::create_matrix(block).release();
    }
    if (Shell::of(*result) == nullptr) return call(MatSubMatrixVirtualUpdate(*result, matrix, rows, columns));
    check(is_plain, "the blocks of a matrix-free operator follow MatScale, but no other change to it");
    set_layers(*result, layers.scale, 0);
  });
}

}  // namespace

void copy_entries(Mat shell, Mat sparse) {
  // A direct solver gives the answer from this matrix, so it may differ from the shell by little more than rounding.
  constexpr double raise = 1e-13;
  shell_of(shell).assemble(sparse);
  apply_layers(shell, sparse);
  MatNullSpace modes = nullptr, own = nullptr;
  call(MatGetNearNullSpace(shell, &modes));
  call(MatGetNearNullSpace(sparse, &own));
  if (modes != nullptr) call(MatSetNearNullSpace(sparse, modes));
  if (modes == nullptr && own == nullptr) call(MatSetNearNullSpace(sparse, shell_of(shell).near_null_space()));
  call(MatGetNullSpace(shell, &modes));
  if (modes == nullptr) return;
  call(MatSetNullSpace(sparse, modes));
  raise_diagonal(sparse, raise);
}

Layers::Layers(Mat shell) {
  Mat added = nullptr;
  IS zero_rows = nullptr, zero_columns = nullptr;
  call(MatShellGetScalingShifts(shell, &shift, &scale, &diagonal, &left, &right, &added, &zero_rows, &zero_columns));
  changes_entries = added != nullptr || zero_rows != nullptr || zero_columns != nullptr;
}

Handle<Mat> Shell::create_matrix(std::shared_ptr<Shell> shell) {
  register_types();
  const VectorLayout& layout = *shell->layout_;
  Handle<Mat> matrix;
  call(MatCreate(layout.comm, matrix.out()));
  call(MatSetSizes(matrix, layout.size, shell->columns_->size, PETSC_DETERMINE, PETSC_DETERMINE));
  call(MatSetBlockSizes(matrix, layout.components, shell->columns_->components));
  call(MatSetType(matrix, MATSHELL));
  call(MatShellSetContext(matrix, shell.get()));
  call(MatSetUp(matrix));
  call(MatShellSetVecType(matrix, layout.vector_type.c_str()));
  set_operation(matrix, MATOP_MULT, mult);
  set_operation(matrix, MATOP_MULT_TRANSPOSE, mult_transpose);
  set_operation(matrix, MATOP_GET_DIAGONAL, get_diagonal);
  set_operation(matrix, MATOP_GET_BLOCK_DIAGONAL, get_block_diagonal);
  set_operation(matrix, MATOP_CONVERT, convert);
  set_operation(matrix, MATOP_ZERO_ENTRIES, zero_entries);
  _MatOps& operations = *static_cast<Mat>(matrix)->ops;
  inherited = {std::exchange(operations.duplicate, duplicate), std::exchange(operations.axpy, axpy),
               std::exchange(operations.zerorows, zero_rows)};
  operations.createsubmatrix = create_submatrix;
  keep_alive(object(matrix), shell_key, std::move(shell));
  return matrix;
}

Shell* Shell::of(Mat matrix) {
  PetscObject kept = nullptr;
  call(PetscObjectQuery(object(matrix), shell_key, &kept));
  return kept != nullptr ? &shell_of(matrix) : nullptr;
}

}  // namespace sinter::petsc
