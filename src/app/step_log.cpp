#include <sinter/steps.hpp>

namespace sinter {
namespace {

std::vector<std::string> columns_of(const Report& report) {
  std::vector<std::string> columns = report.announced();
  columns.insert(columns.begin(), "time");
  columns.insert(columns.end(), {"cells", "dofs", "volume", "ksp_iterations"});
  return columns;
}

Checkpoints::Run with_columns(Checkpoints::Run run, const std::vector<std::string>& columns) {
  std::string all;
  for (const std::string& name : columns) all += (all.empty() ? "" : ",") + name;
  // The rows so far are in the checkpoint, so a restart cannot add to their columns.
  run.record.set("history_csv's heading", all, true);
  run.columns = columns;
  return run;
}

}  // namespace

StepLog::StepLog(const App& app, const StepFiles& files, Checkpoints::Run run, std::vector<NamedField> fields,
                 std::map<std::string, PointData> data, std::map<std::string, Particles> particles)
    : app_(app),
      columns_(columns_of(app.report())),
      state_{.particles = std::move(particles), .fields = std::move(fields), .data = std::move(data)},
      checkpoints_(app, files, with_columns(std::move(run), columns_), state_),
      resumed_at_(checkpoints_.resume()),
      step_(resumed_at_.value_or(0)),
      history_(files.history, columns_, state_.numbers["history"]),
      needs_report_(!files.history.empty() || !files.checkpoint.empty()) {}

double& StepLog::number(const std::string& name) {
  state_.numbers[name].resize(1);
  return state_.numbers[name][0];
}

SeriesOptions StepLog::series(double time) const {
  return {.run = checkpoints_.run_label(), .keep_until = resumed_at_ ? std::optional(time) : std::nullopt};
}

void StepLog::begin() {
  checkpoints_.claim(step_);
  history_.begin();
}

void StepLog::finish_step(double time) {
  step_++;
  if (!needs_report_) return;
  std::vector<double> row = app_.report().numbers(columns_);
  row[0] = time;
  history_.add(row);
  checkpoints_.save(step_, false);
}

}  // namespace sinter
