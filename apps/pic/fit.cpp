#include "fit.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support.hpp"

namespace pic {
namespace {

/// A peak is higher than so many rows on each side, since noise makes lesser peaks of a step or two.
constexpr std::size_t reach = 3;

bool in_window(const Problem& problem, double time) {
  return time >= problem.fit_window[0] && time <= problem.fit_window[1];
}

/// Of the least-squares line.
double slope(const std::vector<double>& x, const std::vector<double>& y) {
  double mean = 0, above = 0, below = 0;
  for (const double value : x) mean += value / static_cast<double>(x.size());
  for (std::size_t i = 0; i < x.size(); i++) {
    above += (x[i] - mean) * y[i];
    below += (x[i] - mean) * (x[i] - mean);
  }
  return above / below;
}

}  // namespace

void announce_fit(const sinter::App& app, const Problem& problem) {
  const sinter::Options& options = app.options();
  if (problem.fit == "none") return;
  const bool peaks = problem.fit == "peaks";
  const int margin = peaks ? reach : 0, needed = peaks ? reach : 2;
  int found = 0;
  const double before_window = std::clamp(problem.fit_window[0] / problem.dt - 1, 0.0, 1.0 * problem.steps);
  for (int step = std::max(margin, static_cast<int>(before_window));
       step <= problem.steps - margin && step * problem.dt <= problem.fit_window[1] && found < needed; step++)
    found += in_window(problem, step * problem.dt) ? 1 : 0;
  if (found < needed) {
    options.reject(options.has("fit_window") ? "fit_window" : "fit",
                   text("the run ends at t = ", problem.steps * problem.dt, ", and has too few steps from t = ",
                        problem.fit_window[0], " to ", problem.fit_window[1], " to fit"));
  }
  app.report().announce({"fit", "rate"});
  if (peaks) app.report().announce({"fit", "frequency"});
}

void report_fit(const sinter::App& app, const Problem& problem, const std::vector<double>& rows) {
  if (problem.fit == "none") return;
  const bool peaks = problem.fit == "peaks";
  const auto amplitude = [&](std::size_t row) { return std::log(rows[row * columns.size() + 1]) / 2; };
  std::vector<double> numbers, times, logs;
  for (std::size_t row = 0, count = rows.size() / columns.size(); row < count; row++) {
    double time = rows[row * columns.size()], log = amplitude(row);
    if (peaks) {
      bool highest = row >= reach && row + reach < count;
      for (std::size_t n = 1; highest && n <= reach; n++)
        highest = log > amplitude(row - n) && log >= amplitude(row + n);
      if (!highest) continue;
      // The top of the parabola through three rows.
      const double rise = (amplitude(row + 1) - amplitude(row - 1)) / 2;
      const double shift = rise / (2 * log - amplitude(row + 1) - amplitude(row - 1));
      time += shift * problem.dt;
      log += shift * rise / 2;
    }
    if (!in_window(problem, time)) continue;
    numbers.push_back(static_cast<double>(times.size()));
    times.push_back(time);
    logs.push_back(log);
  }
  if (times.size() < 2)
    app.options().reject("fit", std::string("there are fewer than two ") + (peaks ? "peaks" : "steps") + " to fit");
  const double rate = slope(times, logs);
  if (!std::isfinite(rate)) app.options().reject("fit", "the field has no energy to fit");
  app.report().set({"fit", "rate"}, rate);
  if (peaks) app.report().set({"fit", "frequency"}, std::numbers::pi / slope(numbers, times));
}

}  // namespace pic
