// Starts PETSc, unless petsc4py has, and gives access to its options and its ranks.
#include "app/backend.hpp"
#include "bindings.hpp"

namespace sinter::python {
namespace {

bool started_mpi = false;

void finish() {
  (void)PetscFinalize();
  int finished = 0;
  MPI_Finalized(&finished);
  if (started_mpi && finished == 0) MPI_Finalize();
}

/// Returns whether PETSc was running already.
bool start() {
  if (PetscInitializeCalled) return true;
  int running = 0, provided = 0;
  MPI_Initialized(&running);
  started_mpi = running == 0;
  if (started_mpi) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  // Signals are Python's, and errors become its exceptions.
  call(PetscOptionsSetValue(nullptr, "-no_signal_handler", nullptr));
  app::prepare_device({});
  call(PetscInitializeNoArguments());
  call(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
  // This runs after the interpreter has freed its objects.
  Py_AtExit(finish);
  return false;
}

std::optional<std::string> get_option(const std::string& key) {
  const char* value = nullptr;
  PetscBool given = PETSC_FALSE;
  call(PetscOptionsFindPair(nullptr, nullptr, key.c_str(), &value, &given));
  return given ? std::optional<std::string>(value != nullptr ? value : "") : std::nullopt;
}

/// The text of the first rank. The others sleep until it comes, since they may wait for a whole run of an app.
std::string broadcast(std::string text) {
  auto size = static_cast<std::int64_t>(text.size());
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(&size, 1, MPI_INT64_T, 0, PETSC_COMM_WORLD, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) call(PetscSleep(0.005));
  text.resize(size);  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): the test has ended the request
  MPI_Bcast(text.data(), static_cast<int>(size), MPI_CHAR, 0, PETSC_COMM_WORLD);
  return text;
}

}  // namespace

nb::object to_petsc4py(const char* kind, void* object) {
  // Cython publishes these functions by name, so petsc4py's headers are not needed.
  const nb::object capsule =
      nb::module_::import_("petsc4py.PETSc").attr("__pyx_capi__")[(std::string("PyPetsc") + kind + "_New").c_str()];
  auto* create =
      reinterpret_cast<PyObject* (*)(void*)>(PyCapsule_GetPointer(capsule.ptr(), PyCapsule_GetName(capsule.ptr())));
  PyObject* made = create(object);
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

}  // namespace sinter::python

NB_MODULE(_core, module) {  // NOLINT: the macro's names are Python's
  using namespace sinter;
  using namespace sinter::python;
  // A script's global objects may outlive the module.
  nb::set_leak_warnings(false);
  const nb::exception<Error> error(module, "Error", PyExc_RuntimeError);
  error.attr("__module__") = "sinter";
  error.attr("__doc__") = "What Sinter refuses or fails at, with the cause as its message.";
  module.def("start", start);
  module.def("ranks", [] { return std::pair<int, int>(PetscGlobalRank, PetscGlobalSize); });
  module.def("abort", [] { MPI_Abort(PETSC_COMM_WORLD, 1); });
  module.def("broadcast", broadcast);
  module.def("get_option", get_option);
  module.def(
      "set_option",
      [](const std::string& key, const std::optional<std::string>& value) {
        call(value ? PetscOptionsSetValue(nullptr, key.c_str(), value->c_str())
                   : PetscOptionsClearValue(nullptr, key.c_str()));
      },
      nb::arg("key"), nb::arg("value").none());
  module.def("is_option_used", [](const std::string& name) {
    PetscBool used = PETSC_FALSE;
    call(PetscOptionsUsed(nullptr, name.c_str(), &used));
    return used == PETSC_TRUE;
  });
  bind_vectors(module);
  bind_spaces(module);
  bind_forms(module);
  bind_solvers(module);
}
