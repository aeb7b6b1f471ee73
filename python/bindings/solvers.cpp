// PETSc's solvers with the defaults that Python gets. Ctrl-C stops them.
#include "bindings.hpp"
#include "support/check.hpp"

namespace sinter::python {
namespace {

/// The tolerances of a linear solve, of Newton's method, and of each of its steps.
constexpr double linear_rtol = 1e-10, newton_rtol = 1e-10, step_rtol = 1e-5;
constexpr PetscInt restart = 100;

/// Ends a Krylov method's iterations in good order once any rank has had a signal.
class Interruption {
 public:
  void watch(KSP ksp) {
    call(KSPGetAndClearConvergenceTest(ksp, &own_test_, static_cast<void*>(&own_context_), &own_destroy_));
    call(KSPSetConvergenceTest(ksp, test, this, destroy));
  }
  /// Raises the signal's exception, if there was one.
  void rethrow() {
    if (!std::exchange(stopped_, false)) return;
    if (!error_) {
      PyErr_SetNone(PyExc_KeyboardInterrupt);
      throw nb::python_error();
    }
    std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  static PetscErrorCode test(KSP ksp, PetscInt iteration, PetscReal residual, KSPConvergedReason* reason,
                             void* context) {
    auto& self = *static_cast<Interruption*>(context);
    PetscCall(self.own_test_(ksp, iteration, residual, reason, self.own_context_));
    if (!self.stopped_ && PyErr_CheckSignals() != 0) self.error_ = std::make_exception_ptr(nb::python_error());
    int any = self.stopped_ || self.error_ ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_MAX, PETSC_COMM_WORLD);
    self.stopped_ = any == 1;
    if (self.stopped_) *reason = KSP_DIVERGED_USER;
    return PETSC_SUCCESS;
  }
  static PetscErrorCode destroy(void* context) {
    auto& self = **static_cast<Interruption**>(context);
    return self.own_destroy_ != nullptr ? self.own_destroy_(static_cast<void*>(&self.own_context_)) : PETSC_SUCCESS;
  }

  KSPConvergenceTestFn* own_test_ = nullptr;
  void* own_context_ = nullptr;
  PetscCtxDestroyFn* own_destroy_ = nullptr;
  bool stopped_ = false;
  std::exception_ptr error_;
};

bool is_symmetric(const Form& form) {
  PetscBool known = PETSC_FALSE, symmetric = PETSC_FALSE;
  call(MatIsSymmetricKnown(form.jacobian(), &known, &symmetric));
  return known && symmetric;
}

/// Conjugate gradients need a definite matrix, which several fields seldom give.
bool may_be_definite(const Form& form) { return form.space().size() == 1 && is_symmetric(form); }

void set_method(KSP ksp, bool definite) {
  call(KSPSetType(ksp, definite ? KSPCG : KSPGMRES));
  call(KSPGMRESSetRestart(ksp, restart));
}

/// Returns its Krylov method. An absolute tolerance would have units.
KSP configure(SNES snes, const Form& form) {
  KSP ksp = nullptr;
  SNESLineSearch search = nullptr;
  call(SNESSetTolerances(snes, 0, newton_rtol, 1e-12, PETSC_CURRENT, PETSC_CURRENT));
  call(SNESGetLineSearch(snes, &search));
  call(SNESLineSearchSetTolerances(search, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT, 0, PETSC_DEFAULT,
                                   PETSC_DEFAULT));
  call(SNESGetKSP(snes, &ksp));
  set_method(ksp, may_be_definite(form));
  call(KSPSetTolerances(ksp, form.is_linear() ? linear_rtol : step_rtol, 0, PETSC_CURRENT, PETSC_CURRENT));
  return ksp;
}

class Solver {
 public:
  explicit Solver(const Form& form)
      : form_(form), equilibrium_(form), linear_(form.is_linear()), definite_(may_be_definite(form)) {
    call(SNESCreate(PETSC_COMM_WORLD, snes_.out()));
    ksp_ = configure(snes_, form);
    call(linear_ ? KSPSetFromOptions(ksp_) : SNESSetFromOptions(snes_));
    linear_ ? form_.attach(ksp_) : form_.attach(snes_);
    interruption_.watch(ksp_);
  }

  /// Whether the method still suits the form, whose parameters may have changed.
  [[nodiscard]] bool fits() const { return linear_ == form_.is_linear() && (!definite_ || may_be_definite(form_)); }

  /// With a `time`, the change of the Dirichlet values is first spread over the body. Returns the iterations.
  std::pair<std::int64_t, std::int64_t> solve(Vector& u, std::optional<double> time) {
    if (time && !linear_) {
      const Handle<::Vec> residual = form_.space().create_vector(), change = form_.space().create_vector();
      form_.advance(*time, u, residual);
      solve_linearized(residual, change, false);
      call(VecAXPY(u, -1, change));
    }
    if (time) form_.space().set_time(*time);
    Equilibrium::Result result;
    do {
      result = linear_ ? equilibrium_.solve(ksp_, u) : equilibrium_.solve(snes_, u);
      interruption_.rethrow();
    } while (!result.failure.empty() && gives_up_definiteness());
    check(result.failure.empty(), "the solve did not converge: {}", result.failure);
    return {result.newton_iterations, result.krylov_iterations};
  }

  void solve_adjoint(const Vector& u, const Vector& load, Vector& adjoint) {
    if (!linear_) form_.linearize(u);
    solve_linearized(load, adjoint, !is_symmetric(form_));
  }

  [[nodiscard]] std::vector<std::vector<double>> reactions(const Vector& u) const { return equilibrium_.reactions(u); }

 private:
  /// Changes to GMRES if conjugate gradients have found the matrix to be indefinite.
  bool gives_up_definiteness() {
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    call(KSPGetConvergedReason(ksp_, &reason));
    if (reason != KSP_DIVERGED_INDEFINITE_MAT && reason != KSP_DIVERGED_INDEFINITE_PC) return false;
    set_method(ksp_, false);
    return std::exchange(definite_, false);
  }

  void solve_linearized(::Vec load, ::Vec solution, bool transpose) {
    Mat preconditioning = nullptr;
    if (!linear_) {
      call(SNESGetJacobian(snes_, nullptr, &preconditioning, nullptr, nullptr));
      call(KSPSetOperators(ksp_, form_.jacobian(), preconditioning));
    }
    double own = 0;
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    call(KSPGetTolerances(ksp_, &own, nullptr, nullptr, nullptr));
    call(KSPSetTolerances(ksp_, linear_ ? own : linear_rtol, PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT));
    do {
      call((transpose ? KSPSolveTranspose : KSPSolve)(ksp_, load, solution));
      call(KSPGetConvergedReason(ksp_, &reason));
    } while (gives_up_definiteness());
    call(KSPSetTolerances(ksp_, own, PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT));
    interruption_.rethrow();
    check(reason > 0, "the linear solver failed ({})", KSPConvergedReasons[reason]);
  }

  Form form_;
  Equilibrium equilibrium_;
  bool linear_, definite_;
  Interruption interruption_;
  Handle<SNES> snes_;
  KSP ksp_ = nullptr;
};

class Stepper {
 public:
  Stepper(Form form, const Vector& u, double start, double step) {
    SNES snes = nullptr;
    TSAdapt adapt = nullptr;
    call(TSCreate(PETSC_COMM_WORLD, ts_.out()));
    // Of second order, and right for fields that have no rate, such as a pressure.
    call(TSSetType(ts_, TSBDF));
    call(TSGetAdapt(ts_, &adapt));
    call(TSAdaptSetType(adapt, TSADAPTNONE));
    call(TSSetErrorIfStepFails(ts_, PETSC_FALSE));
    call(TSSetExactFinalTime(ts_, TS_EXACTFINALTIME_MATCHSTEP));
    call(TSSetTime(ts_, start));
    call(TSSetTimeStep(ts_, step));
    call(TSGetSNES(ts_, &snes));
    KSP ksp = configure(snes, form);
    if (form.is_linear()) call(SNESSetType(snes, SNESKSPONLY));
    call(TSSetFromOptions(ts_));
    form.attach(ts_);
    call(TSSetSolution(ts_, u));
    interruption_.watch(ksp);
  }

  /// Takes one step towards an end, and returns the time that it has reached.
  double step(double end) {
    PetscInt number = 0;
    TSConvergedReason reason = TS_CONVERGED_ITERATING;
    double time = 0;
    call(TSGetStepNumber(ts_, &number));
    call(TSSetMaxSteps(ts_, number + 1));
    call(TSSetMaxTime(ts_, end));
    call(TSSolve(ts_, nullptr));
    interruption_.rethrow();
    call(TSGetConvergedReason(ts_, &reason));
    call(TSGetTime(ts_, &time));
    check(reason > 0, "the step from t = {} failed ({})", time, TSConvergedReasons[reason]);
    return reason == TS_CONVERGED_TIME ? end : time;
  }

 private:
  Interruption interruption_;
  Handle<TS> ts_;
};

}  // namespace

void bind_solvers(nb::module_& module) {
  nb::class_<Solver>(module, "Solver")
      .def(nb::init<const Form&>())
      .def("fits", &Solver::fits)
      .def("solve", &Solver::solve, nb::arg("u"), nb::arg("time").none())
      .def("solve_adjoint", &Solver::solve_adjoint)
      .def("reactions", &Solver::reactions);
  nb::class_<Stepper>(module, "Stepper")
      .def(nb::init<Form, const Vector&, double, double>())
      .def("step", &Stepper::step);
}

}  // namespace sinter::python
