#include <algorithm>
#include <cmath>
#include <sinter/eigenproblem.hpp>
#include <sinter/form.hpp>

#include "form/form_state.hpp"

#ifdef SINTER_HAS_SLEPC
#include <slepceps.h>
#endif

namespace sinter {

#ifdef SINTER_HAS_SLEPC

namespace {

using petsc::guard;

/// An eigenvalue has about twice as many correct digits as its vector.
constexpr double vector_tolerance = 1e-5;
/// The linear solves must be more accurate than the vectors are to be, and GMRES tells less of its error than CG.
constexpr double definite_solves = 1e-7, other_solves = 1e-10;
/// A search for an eigenvalue that was missed ends once its error is this share of its distance from those that count.
constexpr double share_of_gap = 0.02;
constexpr double tolerable_asymmetry = 1e-7;
constexpr PetscInt most_restarts = 100;

struct Pair {
  double value;
  Handle<::Vec> vector;
};

double form_of(Mat matrix, ::Vec x, ::Vec y, ::Vec work) {
  double product = 0;
  call(MatMult(matrix, y, work));
  call(VecDot(x, work, &product));
  return product;
}

}  // namespace

class Eigenproblem::State {
 public:
  State(KSP stiffness, const Form& mass, int count)
      : ksp_(petsc::share(stiffness)),
        mass_(mass),
        layout_(*mass.state()->space->layout()),
        count_(count),
        size_(2 * mass.space()[0].dofs() - mass.space().dofs()),
        free_(layout_.create_vector()),
        work_(layout_.create_vector()) {
    check(count >= 1 && count <= size_, "this mesh has room for only {} modes", std::max<std::int64_t>(size_, 0));
    // A prescribed entry has a 1 in both matrices, which would give it an eigenvalue of its own.
    double* entries = nullptr;
    call(VecSet(free_, 1));
    call(VecGetArray(free_, &entries));
    for (const PetscInt prescribed : layout_.prescribed_indices) entries[prescribed] = 0;
    call(VecRestoreArray(free_, &entries));
    call(PetscRandomCreate(layout_.comm, random_.out()));

    if (!SlepcInitializeCalled) {
      call(SlepcInitializeNoArguments());
      call(PetscRegisterFinalize(SlepcFinalize));
    }
    ST inverse = nullptr;
    KSP own = nullptr;
    PC pc = nullptr;
    call(EPSCreate(layout_.comm, eps_.out()));
    call(EPSSetProblemType(eps_, EPS_GHEP));
    call(EPSSetWhichEigenpairs(eps_, EPS_TARGET_MAGNITUDE));
    call(EPSSetTarget(eps_, 0));
    call(EPSSetTolerances(eps_, vector_tolerance, most_restarts));
    // Only the fields that have no mass need that last product.
    call(EPSSetPurify(eps_, mass.space().size() > 1 ? PETSC_TRUE : PETSC_FALSE));
    call(EPSGetST(eps_, &inverse));
    call(STSetType(inverse, STSINVERT));
    // The solver that was given has its preconditioner already, so SLEPc's own only passes the work on.
    call(STGetKSP(inverse, &own));
    call(KSPSetType(own, KSPPREONLY));
    call(KSPGetPC(own, &pc));
    call(PCSetType(pc, PCSHELL));
    call(PCShellSetContext(pc, this));
    call(PCShellSetApply(pc, apply_inverse));
    call(EPSSetFromOptions(eps_));
    call(EPSGetTolerances(eps_, &tolerance_, nullptr));
    call(EPSSetConvergenceTestFunction(eps_, estimate_error, this, nullptr));
  }

  Result solve() {
    call(KSPGetOperators(ksp_, &stiffness_, nullptr));
    check_symmetry();
    call(EPSSetOperators(eps_, stiffness_, mass_.jacobian()));
    iterations_ = 0;
    found_.clear();
    // One Krylov space has one vector of each eigenvalue, however often that is repeated. So the search starts again,
    // apart from the vectors that are known, until the lowest eigenvalue that is left is too high to count.
    highest_ = HUGE_VAL;
    search(count_);
    while (std::ssize(found_) < size_) {
      highest_ = found_[count_ - 1].value;
      if (search(1) >= highest_ * (1 - tolerance_)) break;
    }
    Result result{.krylov_iterations = iterations_};
    for (Pair& pair : std::span(found_).first(count_)) {
      result.values.push_back(pair.value);
      result.vectors.push_back(std::move(pair.vector));
    }
    return result;
  }

 private:
  [[nodiscard]] Handle<::Vec> random_vector() const {
    Handle<::Vec> vector = layout_.create_vector();
    call(VecSetRandom(vector, random_));
    call(VecShift(vector, -0.5));
    call(VecPointwiseMult(vector, vector, free_));
    return vector;
  }

  /// Physics that does not claim to be symmetric often is, as a pressure on a closed surface or friction that sticks.
  void check_symmetry() const {
    if (petsc::is_known_to_be_symmetric(stiffness_)) return;
    const Handle<::Vec> x = random_vector(), y = random_vector();
    const double one = form_of(stiffness_, x, y, work_), other = form_of(stiffness_, y, x, work_);
    check(std::abs(one - other) <= tolerable_asymmetry * petsc::norm_of(work_, NORM_2),
          "the stiffness is not symmetric");
  }

  /// Adds at least so many pairs to those that are known, and returns the lowest of their values.
  double search(PetscInt wanted) {
    constexpr PetscInt spare_vectors = 10;
    std::vector<::Vec> known;
    known.reserve(found_.size());
    for (const Pair& pair : found_) known.push_back(pair.vector);
    const auto room =
        static_cast<PetscInt>(std::min<std::int64_t>(size_ - std::ssize(known), 2 * wanted + spare_vectors));
    const Handle<::Vec> start = random_vector();
    ::Vec first = start;
    call(EPSSetDimensions(eps_, wanted, room, room));
    if (!known.empty()) call(EPSSetDeflationSpace(eps_, static_cast<PetscInt>(known.size()), known.data()));
    call(EPSSetInitialSpace(eps_, 1, &first));
    call(EPSSolve(eps_));
    PetscInt converged = 0;
    call(EPSGetConverged(eps_, &converged));
    check(converged >= wanted, "the eigensolver found only {} of {} modes", converged, wanted);
    double lowest = HUGE_VAL;
    for (PetscInt i = 0; i < converged; i++) {
      Handle<::Vec> vector = layout_.create_vector();
      call(EPSGetEigenvector(eps_, i, vector, nullptr));
      call(VecScale(vector, 1 / std::sqrt(form_of(mass_.jacobian(), vector, vector, work_))));
      // Unlike the solver's own value, Rayleigh's quotient does not have the error of the linear solves.
      const double value = form_of(stiffness_, vector, vector, work_);
      lowest = std::min(lowest, value);
      found_.push_back({value, std::move(vector)});
    }
    std::ranges::sort(found_, {}, &Pair::value);
    return lowest;
  }

  static PetscErrorCode estimate_error(EPS /*eps*/, PetscScalar inverse, PetscScalar /*imaginary*/, PetscReal residual,
                                       PetscReal* error, void* context) {
    const auto& state = *static_cast<State*>(context);
    const double gap = std::isfinite(state.highest_) ? 1 - inverse * state.highest_ : 0;
    *error = residual / std::abs(inverse) / std::max(1.0, share_of_gap * gap / state.tolerance_);
    return PETSC_SUCCESS;
  }

  static PetscErrorCode apply_inverse(PC pc, ::Vec x, ::Vec y) {
    return guard([&] {
      State* state = nullptr;
      call(PCShellGetContext(pc, static_cast<void*>(&state)));
      state->solve_for(x, y);
    });
  }

  void solve_for(::Vec x, ::Vec y) {
    call(VecPointwiseMult(work_, x, free_));
    double own = 0;
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    PetscInt iterations = 0;
    const double rtol = (mass_.space().size() == 1 ? definite_solves : other_solves) * tolerance_ / vector_tolerance;
    call(KSPGetTolerances(ksp_, &own, nullptr, nullptr, nullptr));
    call(KSPSetTolerances(ksp_, std::max(rtol, 1e-13), PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT));
    call(VecZeroEntries(y));
    call(KSPSolve(ksp_, work_, y));
    call(KSPSetTolerances(ksp_, own, PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT));
    call(KSPGetConvergedReason(ksp_, &reason));
    call(KSPGetIterationNumber(ksp_, &iterations));
    iterations_ += iterations;
    check(reason > 0, "the linear solver failed ({})", KSPConvergedReasons[reason]);
    call(VecPointwiseMult(y, y, free_));
  }

  Handle<KSP> ksp_;
  Form mass_;
  const petsc::VectorLayout& layout_;
  int count_;
  /// Of the finite eigenvalues. Each unknown of a field with no mass may constrain one of the others.
  std::int64_t size_;
  Handle<::Vec> free_, work_;
  Handle<PetscRandom> random_;
  Handle<EPS> eps_;
  double tolerance_ = 0;

  /// Of the solve in progress: the pairs so far, and the highest value that counts among them.
  Mat stiffness_ = nullptr;
  std::vector<Pair> found_;
  double highest_ = 0;
  std::int64_t iterations_ = 0;
};

bool Eigenproblem::is_available() { return true; }

#else

class Eigenproblem::State {
 public:
  State(KSP /*stiffness*/, const Form& /*mass*/, int /*count*/) { solve(); }
  static Result solve() { fail("this build of Sinter has no SLEPc, which docs/installing.md says how to add"); }
};

bool Eigenproblem::is_available() { return false; }

#endif

Eigenproblem::Eigenproblem(KSP stiffness, const Form& mass, int count)
    : state_(std::make_unique<State>(stiffness, mass, count)) {}

Eigenproblem::~Eigenproblem() = default;

Eigenproblem::Result Eigenproblem::solve() { return state_->solve(); }

}  // namespace sinter
