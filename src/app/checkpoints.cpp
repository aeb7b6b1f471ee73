#include <algorithm>
#include <cmath>
#include <sinter/steps.hpp>

#include "app/history.hpp"
#include "support/check.hpp"

namespace sinter {
namespace {

using app::ask_first_rank;
using app::holds_data;
namespace fs = std::filesystem;

std::string joined(std::vector<std::string> phrases, const std::vector<std::string>& more = {}) {
  phrases.insert(phrases.end(), more.begin(), more.end());
  std::string sentence;
  for (const std::string& phrase : phrases) sentence += (sentence.empty() ? "" : "; ") + phrase;
  return sentence;
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  return ask_first_rank([&] {
    std::error_code ignored;
    return equivalent(a, b, ignored);
  });
}

}  // namespace

StepFiles::StepFiles(const Options& options, int default_interval)
    : history(options.output_path("history_csv", "A CSV file with a row for each step")),
      checkpoint(
          options.output_path("checkpoint", "An HDF5 file of the run's state. If it exists, the run goes on from it")),
      checkpoint_interval(options.integer("checkpoint_interval", "Steps between checkpoints", default_interval, 1,
                                          std::numeric_limits<int>::max())),
      overwrite(options.flag("overwrite", "Replace the files of -checkpoint and -history_csv, whatever they hold")),
      restart_changes(options.flag("restart_changes", "Let -restart go on with other physics")) {
  options.may_replace("checkpoint", "restart");
  restart = options.input_path("restart", "A checkpoint to go on from");
  if (restart_changes && restart.empty()) options.reject("restart_changes", "it needs -restart");
}

Checkpoints::Checkpoints(const App& app, StepFiles files, Run run, Checkpoint& state)
    : app_(app), files_(std::move(files)), run_(std::move(run)), state_(state), writer_(files_.checkpoint, "history") {}

void Checkpoints::refuse_to_replace(const char* key, const std::string& reason) const {
  app_.options().reject(key, reason + ". Choose another file, or give -overwrite to replace it.");
}

std::optional<int> Checkpoints::resume() {
  const fs::path &own = files_.checkpoint, &given = files_.restart;
  had_file_ = ask_first_rank([&] { return holds_data(own); });
  const bool one_file = is_same_file(own, given);
  if (had_file_ && !one_file && !files_.overwrite && prefers_own_file()) {
    try {
      resumed_at_ = saved_ = load(own);
    } catch (const Error& error) {
      refuse_to_replace("checkpoint", error.what());
    }
  } else if (ask_first_rank([&] { return exists(given); })) {
    resumed_at_ = load(given);
    compare_physics(given, *resumed_at_);
    if (one_file) saved_ = resumed_at_;
  }
  check_history();

  if (resumed_at_) {
    app_.print(
        fmt::format("Going on from step {} of {}, in {}", *resumed_at_, run_.steps, (saved_ ? own : given).string()));
  } else if (!given.empty()) {
    app_.print("There is no " + given.string() + " yet, so the run starts at step 0");
  }
  const std::map<std::string, std::string> loaded = state_.texts;
  // A series from the time of format 1 has no label.
  state_.texts.try_emplace("run", resumed_at_ ? "" : fmt::format("{:x}", std::hash<std::string>()(run_.record.save())));
  state_.texts["case"] = run_.record.save();
  state_.texts["history_csv"] = files_.history.empty() ? "" : absolute(files_.history).lexically_normal().string();
  if (state_.texts != loaded) saved_.reset();
  return resumed_at_;
}

bool Checkpoints::prefers_own_file() const {
  const std::string name = files_.checkpoint.string();
  Checkpoint own;
  try {
    own = peek_checkpoint(PETSC_COMM_WORLD, files_.checkpoint);
  } catch (const Error& error) {
    refuse_to_replace("checkpoint", error.what());
  }
  if (!own.texts.contains("case"))
    refuse_to_replace("checkpoint", name + " does not record its case, so only -restart can go on from it");
  const CaseRecord::Changes changes = run_.record.changes_since(CaseRecord(own.texts["case"]));
  if (const std::string all = joined(changes.impossible, changes.possible); !all.empty())
    refuse_to_replace("checkpoint", name + " is the checkpoint of another case: " + all);

  if (files_.restart.empty()) {
    if (!own.texts.contains("changes")) return true;
    refuse_to_replace("checkpoint",
                      name + " is from a run whose physics changed on the way, so only -restart can go on from it");
  }
  Checkpoint given = peek_checkpoint(PETSC_COMM_WORLD, files_.restart);
  const std::vector<double>&own_rows = own.numbers["history"], &given_rows = given.numbers["history"];
  if (!app::same_start(own_rows, given_rows))
    refuse_to_replace("checkpoint", name + " is not from the same run as " + files_.restart.string());
  return own_rows.size() >= given_rows.size();
}

int Checkpoints::load(const fs::path& source) {
  // Another degree, say, is better told by its option than by the size of a field.
  if (!state_.fields.empty()) refuse_other_case(source, peek_checkpoint(PETSC_COMM_WORLD, source));
  state_.load(source);
  const std::vector<double>&step = state_.numbers["step"], &dt = state_.numbers["dt"];
  const auto refuse = [&](const std::string& fault) {
    const std::string message = "the checkpoint " + source.string() + " " + fault;
    if (source == files_.restart) app_.options().reject("restart", message);
    throw Error(message);
  };
  if (step.size() != 1 || dt.size() != 1 ||
      step[0] * static_cast<double>(run_.columns.size()) != static_cast<double>(state_.numbers["history"].size()))
    refuse("is not one of this app's");
  const std::string place = "is at step " + CaseRecord::spelling(step[0]) + " with -dt " + CaseRecord::spelling(dt[0]);
  if (std::abs(dt[0] - run_.dt) > 1e-14 * dt[0]) refuse(place + ", and the step cannot change");
  if (step[0] > run_.steps) refuse(place + ", which is past -" + run_.end_key);
  confirmed_ = state_.texts.contains("case");
  if (confirmed_) earlier_history_ = state_.texts["history_csv"];
  // Format 1 lists the snapshots too, which the series' own list does as well.
  state_.numbers.erase("output_steps");
  return static_cast<int>(step[0]);
}

void Checkpoints::refuse_other_case(const fs::path& source, const Checkpoint& notes) const {
  if (!notes.texts.contains("case")) return;
  const CaseRecord::Changes changes = run_.record.changes_since(CaseRecord(notes.texts.at("case")));
  if (changes.impossible.empty()) return;
  app_.options().reject("restart", "the checkpoint " + source.string() +
                                       " is of another case: " + joined(changes.impossible, changes.possible) +
                                       ". A restart cannot change the mesh or how the run began.");
}

void Checkpoints::compare_physics(const fs::path& source, int step) {
  const std::string name = "the checkpoint " + source.string();
  if (!confirmed_) {
    return app_.print("Note: " + name +
                      " is of format 1, which does not record the physics. Its mesh, the names of its " +
                      "species and its step are this run's; the rest is taken from the options.");
  }
  refuse_other_case(source, state_);
  const CaseRecord::Changes changes = run_.record.changes_since(CaseRecord(state_.texts["case"]));
  if (changes.possible.empty()) return;
  const std::string list = joined(changes.possible);
  if (!files_.restart_changes)
    app_.options().reject("restart",
                          name + " has other physics: " + list + ". Give -restart_changes to go on with these.");
  const std::string change = fmt::format("From step {} on, the physics is changed: {}", step, list);
  app_.print(change);
  state_.texts["changes"] += change + '\n';
  confirmed_ = false;
  changed_ = true;
}

void Checkpoints::check_history() const {
  if (files_.overwrite) return;
  const fs::path& path = files_.history;
  const std::string name = path.string();
  ask_first_rank([&] {
    const app::HistoryMatch file = app::match_history(path, run_.columns, state_.numbers["history"]);
    if (file.foreign || (file.rows > 0 && !resumed_at_))
      refuse_to_replace("history_csv", name + (resumed_at_ ? " is not the history of this run"
                                                           : " exists, and there is no checkpoint to go on from"));
    // A run that ends has the row of its last step too, which is worked out again.
    if (file.rows <= file.common_rows + (file.common_rows > 0 ? 1 : 0)) return true;

    // The rows past the checkpoint cannot be compared, so they must be from its run, and be made again by this one.
    std::error_code ignored;
    const bool own = file.common_rows > 0 ? !earlier_history_ || earlier_history_->filename() == path.filename()
                                          : earlier_history_ && equivalent(*earlier_history_, path, ignored);
    if (!own || changed_ || file.rows > run_.steps + std::size_t{1})
      refuse_to_replace("history_csv",
                        fmt::format("{} goes on to step {}, and this run would not give those rows again", name,
                                    file.rows - (state_.fields.empty() ? 1 : 0)));
    return true;
  });
}

void Checkpoints::claim(int step) {
  // Jobs that start together all find the files free, and the set-up since then may have been long.
  if (!files_.overwrite && !had_file_ && ask_first_rank([&] { return holds_data(files_.checkpoint); }))
    refuse_to_replace("checkpoint", "another run has just written " + files_.checkpoint.string());
  check_history();
  save(step, true);
}

void Checkpoints::save(int step, bool last) {
  if (files_.checkpoint.empty() || saved_ == step || (!last && step % files_.checkpoint_interval != 0)) return;
  state_.numbers["step"] = {static_cast<double>(step)};
  state_.numbers["dt"] = {run_.dt};
  saved_ = step;
  last ? writer_.save(state_) : writer_.update(state_);
}

}  // namespace sinter
