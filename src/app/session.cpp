#include "app/session.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <sstream>
#include <utility>

#include "app/outcome.hpp"
#include "petsc/call.hpp"

namespace sinter::app {
namespace {

/// Prints, once each, the notices that rank 0 has not had itself.
void print_other_notices(const Session& session) {
  std::string mine;
  for (const std::string& notice : session.notices) mine += notice + '\0';
  std::istringstream all(petsc::all_gather(session.closing, mine));
  std::set<std::string> said = session.notices;
  for (std::string notice; session.rank == 0 && std::getline(all, notice, '\0');) {
    if (said.insert(notice).second) session.warn(notice);
  }
}

/// Prints the summary and writes the report, each even if the other fails. Returns `failure` with all else that fails.
/// Not collective.
Failure give_results(Session& session, const Failure& failure, const std::vector<std::string>& unread_keys) {
  session.stop_clock();
  const double total = MPI_Wtime() - session.start;
  const Report& report = session.report;
  report.set({"seconds", "setup"}, session.solve_start ? session.setup_seconds : session.clock());
  report.set({"seconds", "solve"}, session.solve_seconds);
  report.set({"seconds", "compile"}, session.compile_seconds());
  report.set({"seconds", "total"}, total);
  if (session.stopped) report.set("stopped", true);

  std::vector<std::string> faults;
  if (failure) faults.push_back(*failure);
  if (failure || session.stopped) {
    if (!session.results.converged()) report.set("converged", false);
  } else {
    // A run that ends early may not have come to the reader of a key.
    const bool converged = session.results.converged().value_or(true);
    faults = converged ? unread_keys
                       : std::vector<std::string>{"The solver did not converge. -ksp_converged_reason says why."};
    std::ranges::move(unmet(session.expectations, session.results), std::back_inserter(faults));
  }
  if (std::fputs(session.results.summary().c_str(), stdout) < 0 || std::fflush(stdout) != 0)
    faults.push_back(fmt::format("cannot write the summary to standard output: {}", std::strerror(errno)));

  const auto all_faults = [&] { return fmt::to_string(fmt::join(faults, "\n")); };
  if (!faults.empty()) report.set("error", all_faults());
  if (!session.report_file.empty()) {
    if (const Failure unwritten = failure_of([&] { session.results.write(session.report_file); }))
      faults.push_back(*unwritten);
  }
  return faults.empty() ? Failure() : all_faults();
}

}  // namespace

Failure failure_of(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (...) {
    return petsc::message_of_exception();
  }
}

void Session::warn(const std::string& message) const {
  std::fflush(stdout);
  std::fputs(fmt::format("{}: {}\n", program, message).c_str(), stderr);
}

double Session::compile_seconds() const { return context ? context->compile_seconds() : 0; }

double Session::clock() const { return MPI_Wtime() - start - compile_seconds(); }

void Session::stop_clock() {
  if (std::exchange(solving, false)) solve_seconds += clock() - solve_start.value_or(0);
}

Failure Session::share(const Failure& failure, bool has_results) {
  return first_failure(closing, failure, [&] {
    warn("error: " + (has_results ? give_results(*this, failure, {}) : failure).value_or(""));
  });
}

Failure Session::conclude(const Failure& failure) {
  Failure result;
  const Failure unforeseen = failure_of([&] {
    print_other_notices(*this);
    report.set("compilations", petsc::all_reduce(closing, context.value().compilations(), MPI_SUM));
    report.set("fallbacks", petsc::all_reduce(closing, context.value().fallbacks(), MPI_SUM));
    const std::vector<std::string> unread_keys = unread.faults_at_end(closing);
    if (rank != 0) return;
    result = give_results(*this, failure, unread_keys);
    if (stopped) warn("stopped by SIGTERM before the end of the run.");
  });
  return share(unforeseen ? unforeseen : result);
}

}  // namespace sinter::app
