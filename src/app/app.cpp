#include <petscsys.h>

#include <algorithm>
#include <cstdio>
#include <sinter/app.hpp>
#include <sinter/mesh.hpp>

#include "app/backend.hpp"
#include "app/outcome.hpp"
#include "app/petsc_options.hpp"
#include "app/session.hpp"
#include "app/signals.hpp"
#include "petsc/call.hpp"
#include "petsc/failure.hpp"
#include "petsc/plugin_types.hpp"
#include "support/check.hpp"

namespace sinter {
namespace {

using app::Failure;
using app::failure_of;
using app::Session;

struct HelpShown {};

void start_petsc(Session& session, std::span<char*> arguments) {
  app::Settings& settings = session.given.settings = app::read_settings(arguments.subspan(1));
  for (const char* key : {"help", "-help", "h"}) session.given.help |= settings.values.erase(key) > 0;
  for (const app::Setting& file : settings.files) session.given.files.uses.push_back({file, file.path()});

  // Never popped: by then -malloc_debug may have changed the allocator.
  call(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
  app::export_settings(settings);
  app::prepare_device(settings);
  // PETSc gets the settings through its database, and no arguments to read again, but for one that only they can hold.
  // It refuses -help later if it has had any.
  static std::string skip = "-skip_petscrc";
  session.arguments = {arguments[0]};
  if (session.options.flag("skip_petscrc", "")) session.arguments.push_back(skip.data());
  int count = session.given.help ? 0 : static_cast<int>(session.arguments.size());
  session.arguments.push_back(nullptr);
  char** pointer = session.arguments.data();
  call(PetscInitialize(&count, &pointer, nullptr, nullptr));
  petsc::register_types();
  app::reclaim_signals();
  app::merge_with_petsc(settings);
}

void read_common_options(Session& session) {
  const Options& options = session.options;
  options.describe("options_file FILE", "A YAML case, or a plain file of PETSc options");
  session.context = app::open_backend(options);
  session.context->on_notice([&session](const std::string& notice) {
    if (session.rank == 0) session.warn(notice);
    session.notices.insert(notice);
  });
  (void)options.input_path("dm_plex_filename", "");
  (void)options.number("mesh_distort", "Bends the mesh smoothly by this much, from 0 to 0.8", 0.0);
  session.report_file = options.output_path("report", "Write the summary as JSON");
  options.describe("expect_KEY VALUE,RTOL[,ATOL]", "Fail unless the report has this value");
  options.describe("expect_max_KEY BOUND", "Fail if the report's value is over this bound");
  session.expectations = app::read_expectations(session.given);
  session.common_descriptions = std::ssize(session.given.descriptions);
  session.report.set("backend", session.context->backend());
  session.report.set("ranks", session.ranks);
}

}  // namespace

int App::main(int argc, char** argv, std::string_view description, const std::function<void(App&)>& body) {
  // MPI comes first, so that a fault in the options is told once.
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  Session session{.program = std::filesystem::path(argv[0]).filename(), .description = std::string(description)};
  MPI_Comm_dup(MPI_COMM_WORLD, &session.closing);
  session.start = MPI_Wtime();
  session.rank = petsc::rank_in(session.closing);
  session.ranks = petsc::size_of(session.closing);

  App app(session);
  Failure failure = failure_of([&] {
    start_petsc(session, std::span(argv, argc));
    read_common_options(session);
    body(app);
    app.begin_setup();
    // A product that failed on this rank only gave NaN, which the program may not have looked for.
    petsc::throw_deferred_failure(PETSC_COMM_WORLD);
  });
  // The list of options is all that -help asks for, even if they do not yet make a problem.
  if (session.listed_help) failure.reset();
  if (failure) failure = app::explain(session.given.settings, *failure);
  if (failure && session.checked_keys && !session.solve_start) failure = session.unread.with_suspect(*failure);
  const Failure own = std::exchange(failure, session.share(failure, session.solve_start.has_value()));
  const bool failed_alike = petsc::all_reduce(session.closing, own && own == failure ? 1 : 0, MPI_MIN) == 1;
  // After an exception, PETSc's state may differ between the ranks, and PetscFinalize could hang.
  const bool finalizes = !failure;

  const bool began_solve = petsc::all_reduce(session.closing, session.solve_start ? 1 : 0, MPI_MIN) == 1;
  if (!session.listed_help && (!failure || began_solve)) failure = session.conclude(failure);
  // A solve that does not converge is one whose log is wanted most.
  if (failed_alike && began_solve) (void)session.share(failure_of([] { call(PetscLogViewFromOptions()); }));
  if (failure && session.rank == 0) session.warn("error: " + *failure);

  session.context.reset();
  const Failure last = finalizes ? session.share(failure_of([] { call(PetscFinalize()); })) : Failure();
  if (last && session.rank == 0) session.warn("error: " + *last);
  if (!finalizes || last) app::abandon_petsc();
  MPI_Comm_free(&session.closing);
  MPI_Finalize();
  return failure || last ? 1 : (session.stopped ? app::terminated_status : 0);
}

const Options& App::options() const { return session_->options; }

const Report& App::report() const { return session_->report; }

const Context& App::context() const {
  if (!session_->context) fail("The app has no backend yet.");
  return *session_->context;
}

void App::expect_solves(const Mesh& mesh, double solves, double particles_a_cell) const {
  context().expect_work(static_cast<double>(mesh.cells()) / session_->ranks, solves, particles_a_cell);
}

void App::report_compilations_since(std::int64_t earlier) const {
  report().set("late_compilations", petsc::all_reduce(PETSC_COMM_WORLD, context().compilations() - earlier, MPI_SUM));
}

void App::print(std::string_view line) const {
  if (session_->rank != 0) return;
  std::fputs(fmt::format("{}\n", line).c_str(), stdout);
  std::fflush(stdout);
}

void App::begin_setup() const {
  if (std::exchange(session_->began_setup, true)) return;
  if (session_->given.help) {
    auto& lines = session_->given.descriptions;
    std::rotate(lines.begin(), lines.begin() + session_->common_descriptions, lines.end());
    print(fmt::format("{}: {}\n\n{}\nPETSc's options follow.", session_->program, session_->description,
                      session_->given.help_text()));
    session_->listed_help = true;
    call(PetscOptionsSetValue(nullptr, "-help", nullptr));
  } else {
    session_->unread.check_before_setup();
    petsc::agree(PETSC_COMM_WORLD, [&] {
      if (session_->rank != 0) return;
      app::add_petsc_files(session_->given);
      session_->given.files.refuse_shared();
    });
    session_->checked_keys = true;
  }
}

void App::begin_solve() const {
  begin_setup();
  if (session_->listed_help) throw HelpShown();
  if (!session_->solve_start) {
    session_->unread.check_before_solve();
    petsc::agree(PETSC_COMM_WORLD, [&] {
      if (session_->rank == 0) app::check_announced(session_->expectations, session_->results);
    });
  }
  MPI_Barrier(PETSC_COMM_WORLD);
  if (!session_->solve_start) session_->setup_seconds = session_->clock();
  session_->solve_start = session_->clock();
  session_->solving = true;
}

void App::end_solve() const {
  if (!session_->solve_start) fail("end_solve must follow begin_solve.");
  MPI_Barrier(PETSC_COMM_WORLD);
  session_->stop_clock();
}

bool App::stop_requested() const {
  session_->stopped = petsc::all_reduce(PETSC_COMM_WORLD, app::poll_sigterm() ? 1 : 0, MPI_MAX) == 1;
  return session_->stopped;
}

}  // namespace sinter
