// The state of one run of an app, and how it ends.
#pragma once

#include <set>
#include <sinter/app.hpp>

#include "app/expect.hpp"
#include "app/unread.hpp"

namespace sinter::app {

/// The message of an exception, or nothing.
using Failure = std::optional<std::string>;

/// Does the work, and catches what it throws.
Failure failure_of(const std::function<void()>& work);

struct Session {
  std::string program;
  std::string description;
  /// PETSc keeps the pointer.
  std::vector<char*> arguments;
  int rank = 0, ranks = 1;
  /// For all that follows the app's body, whose messages on other communicators a failure may have left unanswered.
  MPI_Comm closing = MPI_COMM_NULL;

  OptionsState given;
  UnreadKeys unread{given};
  ReportState results;
  Options options{given};
  Report report{results};
  std::optional<Context> context;
  std::filesystem::path report_file;
  std::vector<Expectation> expectations;
  /// Rank 0's are printed as they come.
  std::set<std::string> notices;

  /// They are read first, and listed last.
  std::ptrdiff_t common_descriptions = 0;
  bool began_setup = false, checked_keys = false, listed_help = false, solving = false, stopped = false;
  double start = 0, setup_seconds = 0, solve_seconds = 0;
  std::optional<double> solve_start;

  /// Prints a line to standard error.
  void warn(const std::string& message) const;
  [[nodiscard]] double compile_seconds() const;
  /// The seconds since the start, less those of waiting for the compiler.
  [[nodiscard]] double clock() const;
  void stop_clock();
  /// Gives all ranks the failure of the first that has one. If the others never come, it prints this rank's failure,
  /// and its results too if `has_results`, and aborts the job. Collective.
  Failure share(const Failure& failure, bool has_results = false);
  /// When the body has ended on each rank, with or without a failure: prints the summary, makes the checks and writes
  /// the report. Returns all that has failed. Collective.
  Failure conclude(const Failure& failure);
};

}  // namespace sinter::app
