// MatCreateCeed: a Shell whose halo is a DM's whole local vector, so that all cells are outer ones.
#include <sinter/mat_ceed.h>

#include <algorithm>
#include <cmath>

#include "ceed/operator.hpp"
#include "matrix/shell.hpp"
#include "petsc/device.hpp"

namespace sinter::petsc {
namespace {

/// The local vector of the global one whose entry i is `entry(i)`. Constrained entries are zero.
std::vector<double> to_local(DM dm, Vec global, const std::function<double(PetscInt)>& entry) {
  PetscInt first = 0, end = 0, size = 0;
  double* values = nullptr;
  call(VecGetOwnershipRange(global, &first, &end));
  call(VecGetArrayWrite(global, &values));
  for (PetscInt i = first; i < end; i++) values[i - first] = entry(i);
  call(VecRestoreArrayWrite(global, &values));

  Handle<Vec> local;
  call(DMCreateLocalVector(dm, local.out()));
  call(VecZeroEntries(local));
  call(DMGlobalToLocal(dm, global, INSERT_VALUES, local));
  call(VecGetLocalSize(local, &size));
  call(VecGetArray(local, &values));
  std::vector<double> result(values, values + size);
  call(VecRestoreArray(local, &values));
  return result;
}

/// Asks the DM where it sends each global entry, which works for every kind of DM.
std::shared_ptr<const VectorLayout> layout_of(DM dm) {
  auto layout = std::make_shared<VectorLayout>();
  Handle<Vec> global;
  VecType vector_type = nullptr;
  PetscInt block = 1, total = 0;
  const PetscInt* starts = nullptr;
  call(DMCreateGlobalVector(dm, global.out()));
  call(DMGetVecType(dm, &vector_type));
  call(VecGetBlockSize(global, &block));
  call(VecGetSize(global, &total));
  call(VecGetLocalSize(global, &layout->size));
  call(VecGetOwnershipRanges(global, &starts));
  layout->comm = comm_of(dm);
  layout->vector_type = vector_type;
  layout->matrix_type = sparse_type_of(dm);
  layout->components = static_cast<int>(block);
  layout->start = starts[rank_in(layout->comm)];

  // A DM that does more than copy entries would not copy their squares alike.
  const auto number = [](PetscInt i) { return static_cast<double>(i) + 1; };
  const std::vector<double> numbers = to_local(dm, global, number);
  const std::vector<double> squares = to_local(dm, global, [&](PetscInt i) { return number(i) * number(i); });
  const std::span<const PetscInt> ranges(starts, size_of(layout->comm) + 1);
  std::vector<PetscInt> leaves;
  std::vector<PetscSFNode> roots;
  agree(layout->comm, [&] {
    for (PetscInt i = 0; i < std::ssize(numbers); i++) {
      const auto index = static_cast<PetscInt>(std::llround(numbers[i]) - 1);
      check(index >= -1 && index < total && number(index) == numbers[i] && numbers[i] * numbers[i] == squares[i],
            "entry {} of the DM's local vector is not a copy of a global one: MatCreateCeed supports no anchors, "
            "transforms or hooks that change values",
            i);
      layout->halo_indices.push_back(index);
      if (index < 0) continue;
      const auto owner = std::ranges::upper_bound(ranges, index) - 1;
      leaves.push_back(i);
      roots.push_back({static_cast<PetscMPIInt>(owner - ranges.begin()), index - *owner});
    }
  });
  layout->halo = Scatter(star_forest(layout->comm, layout->size, leaves, roots));
  return layout;
}

/// Whether the engine's point blocks are those of the global vector.
bool has_point_blocks(CeedOperator op, const VectorLayout& layout) {
  const int n = layout.components;
  bool fits = layout.halo_indices.size() % n == 0;
  for (std::size_t i = 0; fits && i < layout.halo_indices.size(); i++) {
    const PetscInt index = layout.halo_indices[i], first = layout.halo_indices[i - i % n];
    fits = first < 0 ? index < 0 : first % n == 0 && index == first + static_cast<PetscInt>(i % n);
  }
  op->for_each_part([&](CeedOperator part) {
    CeedElemRestriction shared = nullptr;
    for (const auto& field : part->fields) {
      if (!field.is_active()) continue;
      if (shared == nullptr) shared = field.restriction;
      const spec::Restriction& nodes = *field.restriction->spec;
      fits = fits && shared == field.restriction && nodes.kind == spec::Restriction::Kind::indexed &&
             nodes.components == n && nodes.component_stride == 1 &&
             std::ranges::all_of(nodes.offsets, [n](int offset) { return offset % n == 0; });
    }
  });
  return all_reduce(layout.comm, fits ? 1 : 0, MPI_MIN) == 1;
}

class CeedShell : public Shell {
 public:
  CeedShell(DM dm, CeedOperator op, const std::shared_ptr<const VectorLayout>& rows,
            const std::shared_ptr<const VectorLayout>& columns)
      : Shell(op->ceed->context, rows, columns), dm_(share(dm)), op_(op), rows_(rows), square_(rows == columns) {
    agree(rows->comm, [&] {
      op->check_ready();
      for (const bool output : {false, true}) {
        const CeedSize size = op->active_size(output), local = std::ssize((output ? rows : columns)->halo_indices);
        check(size == local || (op->is_composite() && op->parts.empty()),
              "the operator's active {} has {} entries, and the DM's local vector has {}", output ? "output" : "input",
              size, local);
      }
    });
  }

  void set_transpose(std::unique_ptr<CeedShell> shell) { transpose_ = std::move(shell); }

  void run(Action action, Vec x, Vec y) override {
    if (action == Action::transpose && transpose_) return transpose_->run(Action::apply, x, y);
    check(square_ || action != Action::diagonal, "a matrix between two DMs has no diagonal");
    Shell::run(action, x, y);
  }

  void assemble(Mat sparse) override {
    refresh_all(Action::coo);
    Shell::assemble(sparse);
  }

  Handle<Mat> block_diagonal() override {
    check(square_, "a matrix between two DMs has no diagonal blocks");
    if (has_point_blocks(op_, *rows_)) {
      refresh_all(Action::block_diagonal);
      return Shell::block_diagonal();
    }
    // PETSc picks the blocks out of any matrix that has them.
    if (whole_ == nullptr) whole_ = create_sparse();
    assemble(whole_);
    return share<Mat>(whole_);
  }

  void set_pattern(Mat sparse) {
    agree(rows_->comm, [&] { adopt(op_->summed()); });
    preallocate(sparse);
  }

  void mark_out_of_date(bool out_of_date) const { CeedOperatorSetQFunctionAssemblyDataUpdateNeeded(op_, out_of_date); }

 protected:
  /// The caller may have given the operator other fields, parts or contexts since it was last used.
  void refresh(Action action) override { adopt(op_->prepared(action)); }

 private:
  void refresh_all(Action action) {
    prepare(action);
    agree(rows_->comm, [&] { refresh(action); });
  }

  void adopt(const Composite& sum) {
    if (sum.parts == parts_) return;
    parts_ = sum.parts;
    replace_operators({}, sum);
  }

  /// Keeps the communicator alive.
  Handle<DM> dm_;
  ceed::Ref<CeedOperator> op_;
  std::shared_ptr<const VectorLayout> rows_;
  bool square_;
  std::vector<std::shared_ptr<Operator>> parts_;
  std::unique_ptr<CeedShell> transpose_;
  Handle<Mat> whole_;
};

CeedShell& shell_of(Mat matrix) {
  auto* shell = dynamic_cast<CeedShell*>(Shell::of(matrix));
  if (shell == nullptr) fail("the matrix was not made by MatCreateCeed");
  return *shell;
}

}  // namespace
}  // namespace sinter::petsc

using namespace sinter::petsc;

PetscErrorCode MatCreateCeed(DM dm_x, DM dm_y, CeedOperator op_mult, CeedOperator op_mult_transpose, Mat* mat) {
  return guard([&] {
    sinter::check(dm_x != nullptr && op_mult != nullptr, "MatCreateCeed needs a DM and an operator");
    if (dm_y == nullptr) dm_y = dm_x;
    const auto columns = layout_of(dm_x), rows = dm_y == dm_x ? columns : layout_of(dm_y);
    auto shell = std::make_shared<CeedShell>(dm_y, op_mult, rows, columns);
    if (op_mult_transpose != nullptr)
      shell->set_transpose(std::make_unique<CeedShell>(dm_x, op_mult_transpose, columns, rows));
    sinter::Handle<Mat> matrix = Shell::create_matrix(shell);
    shell->touch(matrix);
    *mat = matrix.release();
  });
}

PetscErrorCode MatCeedSetAssemblyDataUpdateNeeded(Mat mat_ceed, PetscBool update_needed) {
  return guard([&] {
    shell_of(mat_ceed).mark_out_of_date(update_needed == PETSC_TRUE);
    if (update_needed == PETSC_TRUE) shell_of(mat_ceed).touch(mat_ceed);
  });
}

PetscErrorCode MatCeedCreateMatCOO(Mat mat_ceed, Mat* mat_coo) {
  return guard([&] {
    sinter::Handle<Mat> sparse = shell_of(mat_ceed).create_sparse();
    shell_of(mat_ceed).set_pattern(sparse);
    *mat_coo = sparse.release();
  });
}

PetscErrorCode MatCeedSetPreallocationCOO(Mat mat_ceed, Mat mat_coo) {
  return guard([&] { shell_of(mat_ceed).set_pattern(mat_coo); });
}

PetscErrorCode MatCeedAssembleCOO(Mat mat_ceed, Mat mat_coo) {
  return guard([&] {
    shell_of(mat_ceed).assemble(mat_coo);
    PetscBool known = PETSC_FALSE, definite = PETSC_FALSE;
    sinter::call(MatIsSPDKnown(mat_ceed, &known, &definite));
    if (known == PETSC_TRUE) sinter::call(MatSetOption(mat_coo, MAT_SPD, definite));
  });
}
