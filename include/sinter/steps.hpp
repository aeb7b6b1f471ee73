// What the apps keep of a run with steps: its history and its checkpoints. See "Checkpoints" in docs/options.md.
#pragma once

#include <fstream>
#include <map>
#include <optional>
#include <set>
#include <sinter/app.hpp>
#include <sinter/checkpoint.hpp>

namespace sinter {

/// What -history_csv, -checkpoint, -restart and the options that go with them ask for.
struct StepFiles {
  /// Not collective.
  explicit StepFiles(const Options& options, int default_interval = 100);

  std::filesystem::path history, checkpoint, restart;
  int checkpoint_interval;
  /// What the user allows that is otherwise refused.
  bool overwrite, restart_changes;
};

/// All that decides a run's results, as a checkpoint keeps it to know its own case again.
class CaseRecord {
 public:
  CaseRecord() = default;
  /// From what `save` gave.
  explicit CaseRecord(const std::string& saved);

  /// A value is in a form that does not depend on how it was typed. One that is `fixed` cannot change at a restart.
  void set(const std::string& key, const std::string& value, bool fixed = false);
  /// Sets each key of the app's own that the user has given, but for those of its output, its files and its end. Call
  /// it when all have been read. The keys that start with one of `fixed` cannot change.
  void set_given(const Options& options, const std::vector<std::string>& fixed);
  /// Notes where a group lies, which cannot change. Collective.
  void add_group(const Space& space, const std::string& group);

  /// Without blanks or capitals, and with each number written in one way.
  static std::string spelling(std::string_view text);
  static std::string spelling(double number);

  [[nodiscard]] std::string save() const;

  /// Each as a phrase, such as "-species_e_mass was 1 and is 2".
  struct Changes {
    /// Those that can act from the next step on, and those that cannot, such as the density at the start.
    std::vector<std::string> possible, impossible;
  };
  [[nodiscard]] Changes changes_since(const CaseRecord& earlier) const;

 private:
  std::map<std::string, std::string> values_;
  /// The starts of the keys that cannot change.
  std::vector<std::string> fixed_;
  /// Whether a key that is absent has its default. Otherwise it belongs to a list, which shows the change.
  bool only_given_ = false;
};

/// The CSV file with a row for each step. Every member is collective, and rank 0 writes.
class HistoryFile {
 public:
  /// `rows` is [step][column], and must outlive this. The path may be empty. No file is touched yet.
  HistoryFile(std::filesystem::path path, std::vector<std::string> columns, std::vector<double>& rows)
      : path_(std::move(path)), columns_(std::move(columns)), rows_(rows) {}

  /// Makes the file hold just the rows so far. Those that it has already are left in place.
  void begin();
  /// The row is kept even if the file cannot take it, and after such a failure the file is left alone.
  void add(std::span<const double> row);

 private:
  void write_from(std::size_t first_row);

  std::filesystem::path path_;
  std::vector<std::string> columns_;
  std::vector<double>& rows_;
  std::ofstream file_;
  bool writing_ = false;
};

/// Where a run starts from, which files are its own to replace, and its checkpoints. A checkpoint after so many steps
/// has as many rows in its array "history". Every member but the accessors is collective.
class Checkpoints {
 public:
  struct Run {
    int steps = 0;
    double dt = 0;
    /// The option that sets the number of steps.
    std::string end_key;
    /// Of the history.
    std::vector<std::string> columns;
    CaseRecord record;
  };

  /// `state` has the run's fields and particles. It and the app must outlive this.
  Checkpoints(const App& app, StepFiles files, Run run, Checkpoint& state);

  /// Loads the checkpoint to go on from, if there is one, and returns its step. Throws an Error if it does not fit the
  /// case, or if the run would destroy the checkpoint or the history of another. No file is touched.
  std::optional<int> resume();
  /// Whether the checkpoint that was loaded is known to have this run's physics.
  [[nodiscard]] bool physics_is_confirmed() const { return confirmed_; }
  /// The same in a run and in all that go on from it.
  [[nodiscard]] const std::string& run_label() const { return state_.texts.at("run"); }

  /// Call it before any other file is written. It saves the first step, so that the history has a checkpoint that
  /// vouches for it, however soon the run is killed.
  void claim(int step);
  /// Saves the state if a checkpoint is due. The `last` one always is.
  void save(int step, bool last);

 private:
  /// Whether the file of -checkpoint is further on than that of -restart. Throws if it is another run's.
  [[nodiscard]] bool prefers_own_file() const;
  int load(const std::filesystem::path& source);
  void refuse_other_case(const std::filesystem::path& source, const Checkpoint& notes) const;
  void compare_physics(const std::filesystem::path& source, int step);
  void check_history() const;
  [[noreturn]] void refuse_to_replace(const char* key, const std::string& reason) const;

  const App& app_;
  const StepFiles files_;
  const Run run_;
  Checkpoint& state_;
  CheckpointWriter writer_;
  std::optional<int> resumed_at_;
  /// The step that the file of -checkpoint holds, as this run would write it.
  std::optional<int> saved_;
  bool had_file_ = false, confirmed_ = false, changed_ = false;
  /// The history file of the run that wrote the loaded checkpoint. One of format 1 does not say.
  std::optional<std::filesystem::path> earlier_history_;
};

/// Both of those for an app whose history is its report at each step. All is collective.
class StepLog {
 public:
  /// The report's keys must have been announced. It loads the checkpoint to go on from, and writes no file.
  StepLog(const App& app, const StepFiles& files, Checkpoints::Run run, std::vector<NamedField> fields,
          std::map<std::string, PointData> data = {}, std::map<std::string, Particles> particles = {});

  /// The steps that have been taken.
  [[nodiscard]] int step() const { return step_; }
  /// A number that checkpoints keep, such as a count of iterations. It starts as 0.
  [[nodiscard]] double& number(const std::string& name);
  /// Whether `finish_step` reads the report.
  [[nodiscard]] bool needs_report() const { return needs_report_; }
  /// For a series of files whose last one so far is at that time.
  [[nodiscard]] SeriesOptions series(double time) const;

  /// Call it before any other file is written.
  void begin();
  /// Adds a row, and saves the state if that is due.
  void finish_step(double time);
  /// Saves the state of the last step that was finished, if it has not been.
  void save() { checkpoints_.save(step_, true); }

 private:
  const App& app_;
  std::vector<std::string> columns_;
  Checkpoint state_;
  Checkpoints checkpoints_;
  std::optional<int> resumed_at_;
  int step_;
  HistoryFile history_;
  bool needs_report_;
};

}  // namespace sinter
