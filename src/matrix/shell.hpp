#pragma once

#include <petscmat.h>

#include <array>
#include <memory>
#include <optional>
#include <set>

#include "operator/operator.hpp"
#include "operator/summation.hpp"
#include "petsc/layout.hpp"

namespace sinter::petsc {

/// What a MatShell does, for any linear operators on a VectorLayout. All is collective.
class Shell {
 public:
  /// A matrix with other `columns` has no diagonals, and its prescribed rows and columns are zero.
  Shell(const Context& context, std::shared_ptr<const VectorLayout> layout,
        std::shared_ptr<const VectorLayout> columns = nullptr);
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;
  virtual ~Shell() = default;

  /// A matrix that shares in owning `shell`.
  static Handle<Mat> create_matrix(std::shared_ptr<Shell> shell);
  /// Null if the matrix is not one of those.
  static Shell* of(Mat matrix);

  /// All ranks have the same parts, with or without cells. Call it again after updating a part, and then `touch`.
  void set_operators(Composite inner, Composite outer, bool symmetric);
  /// Tells PETSc that the shell's matrix has new values. That undoes MatShift and MatScale.
  void touch(Mat matrix) const;
  /// Says that an action will be needed soon, so that its kernels can be compiled beside others.
  void expect(Action action, Precision precision = Precision::full);
  /// Compiles an action's kernels, once a node.
  void prepare(Action action, Precision precision = Precision::full);

  /// Overwrites y, for Action::apply, Action::transpose or (with a null x) Action::diagonal. A product sends only the
  /// halo's messages, so it tells of a failure as Failure::poison does.
  virtual void run(Action action, Vec x, Vec y) { run_in(Precision::full, action, x, y); }
  /// The product of a square matrix may also be of packed vectors of floats.
  void run_in(Precision precision, Action action, Vec x, Vec y);
  /// A matrix with no entries yet; of the layout's type if `type` is null.
  [[nodiscard]] Handle<Mat> create_sparse(MatType type = nullptr) const;
  /// Gives a matrix of the right sizes the pattern of the entries, unless it has it already.
  void preallocate(Mat sparse);
  /// Does that, and sets all entries.
  virtual void assemble(Mat sparse);
  /// The blocks that join the components of each node.
  virtual Handle<Mat> block_diagonal();

  /// The shell of some rows and columns, or null if it has none for those.
  virtual std::shared_ptr<Shell> block(IS /*rows*/, IS /*columns*/) { return nullptr; }
  /// What algebraic multigrid should keep on its coarse levels, or null.
  [[nodiscard]] virtual Handle<MatNullSpace> near_null_space() const { return {}; }

 protected:
  /// Is called before each use of the operators, and may call `set_operators`.
  virtual void catch_up() {}
  /// Throws on all ranks if the operators lack a part of the problem. It is called before they are compiled.
  virtual void check_operators() const {}
  [[nodiscard]] virtual bool is_symmetric() const { return symmetric_; }
  /// The entry of a prescribed row.
  [[nodiscard]] virtual double prescribed_diagonal() const { return 1; }
  /// Is called before each use of the operators, which it may replace. It must not communicate.
  virtual void refresh(Action /*action*/) {}
  /// As `set_operators`, for one rank alone, which compiles what it needs by itself.
  void replace_operators(Composite inner, Composite outer);

 private:
  /// The rows or the columns, with the vectors that kernels read from and add into.
  struct Ends {
    Ends(const Context& context, std::shared_ptr<const VectorLayout> of, Precision precision = Precision::full);

    std::shared_ptr<const VectorLayout> layout;
    Vector in, out, halo_in, halo_out;
  };

  /// Sets the rows' `halo_out` to the outer cells' diagonal along the nodes' own axes. It lacks what a cell adds by
  /// joining a node to its own rotated image.
  void find_rotated_diagonal();
  /// Of one run of an action.
  double flops(Action action, Precision precision = Precision::full);
  /// Sets the values of a matrix from a vector of `count` that `fill` adds to, followed by the identity's rows. Those
  /// are the terms of `entries`, if that is given.
  void set_values(Mat sparse, std::int64_t count, const std::function<void(Vector&)>& fill,
                  const Summation* entries = nullptr) const;

  Context context_;
  std::shared_ptr<const VectorLayout> layout_, columns_;
  std::shared_ptr<Ends> row_ends_, column_ends_, single_ends_;
  Composite inner_, outer_;
  bool symmetric_ = false;
  /// By precision and action. All ranks have prepared the same ones.
  std::array<std::array<bool, spec::action_count>, 2> prepared_{};
  std::array<std::optional<double>, spec::action_count> flops_;
  /// The matrices that have the parts' pattern, and how its entries come from the cells'.
  std::set<PetscObjectId> patterned_;
  std::optional<Summation> entries_;
  Handle<Mat> blocks_;
  Vector prescribed_;
};

/// What PETSc has laid over a MatShell, by MatScale, MatShift and the like.
struct Layers {
  explicit Layers(Mat shell);
  [[nodiscard]] bool is_scalar() const {
    return diagonal == nullptr && left == nullptr && right == nullptr && !changes_entries;
  }

  double scale = 1, shift = 0;
  Vec diagonal = nullptr, left = nullptr, right = nullptr;
  /// By MatAXPY or MatZeroRows.
  bool changes_entries = false;
};

/// Overwrites a sparse matrix with the entries of a shell's, and gives it the same null spaces. If they are singular,
/// its diagonal is raised a little, so that it can be factored. Collective.
void copy_entries(Mat shell, Mat sparse);

template <class Function>
void set_operation(Mat matrix, MatOperation operation, Function* function) {
  call(MatShellSetOperation(matrix, operation,
                            reinterpret_cast<PetscErrorCodeFn*>(reinterpret_cast<void (*)()>(function))));
}

}  // namespace sinter::petsc
