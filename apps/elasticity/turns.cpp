#include "turns.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <sinter/physics/solid.hpp>
#include <sstream>

namespace elasticity {
namespace {

using Point = std::array<double, 3>;
using Arrow = sinter::Vec<double, 3>;

constexpr int intervals = 1024;
/// Two supports that turn this far in opposite senses still twist the body by well under half a turn.
constexpr double largest_turn = std::numbers::pi / 3;

/// At this angle a small-strain law sees a strain of 2% where there is none.
constexpr double linear_limit = 0.2;
/// The share of a part that may pass the limit, at a sharp corner or under a point load.
constexpr double corner_share = 0.01;
/// A smaller turn is too far if it is over the first of these, and the strain that the law leaves out would change the
/// body's energy by the second share. That happens to a stiff part that a clamp turns.
constexpr double negligible_angle = 1e-3, energy_share = 0.1;

double length(const Arrow& v) { return std::sqrt(dot(v, v)); }

/// The middle of the mesh's box, and then its corners.
std::vector<Point> places_in(const sinter::Mesh& mesh) {
  const auto [low, high] = mesh.bounds();
  std::vector<Point> places(9);
  for (int d = 0; d < 3; d++) {
    places[0][d] = (low[d] + high[d]) / 2;
    for (int corner = 0; corner < 8; corner++) places[1 + corner][d] = (corner >> d & 1) != 0 ? high[d] : low[d];
  }
  return places;
}

}  // namespace

Turns::Turns(const Problem& problem, const Body& body)
    : variables_(problem.fields.first_own()), increments_(intervals), angles_(intervals + 1) {
  // Inertia carries a body through a turn.
  if (problem.dynamics) return;
  const std::vector<Point> places = places_in(body.mesh);
  if (body.remembers()) {
    for (const Clamp& clamp : problem.clamps) find_reversals(clamp.translation.formulas, places);
    for (const Slip& slip : problem.slips) find_reversals(slip.translation.formulas, places);
    for (const Contact& contact : problem.contacts) find_reversals(contact.translation.formulas, places);
    for (const auto& [load, region] : body.loads) find_reversals(load.formulas, places);
  }
  if (!body.finite_strain) return;
  for (const Clamp& clamp : problem.clamps) {
    follow(clamp.translation.formulas, places);
    if (clamp.rotation.empty()) continue;
    for (double& increment : increments_) increment = std::max(increment, std::abs(clamp.rotation[3]) / intervals);
  }
  for (const Slip& slip : problem.slips) follow(slip.translation.formulas, places);
  for (const auto& [load, region] : body.loads) follow(load.formulas, places);
  std::partial_sum(increments_.begin(), increments_.end(), angles_.begin() + 1);
}

/// A typed motion turns as the direction of its velocity does. The corners are followed as the middle sees them, so
/// that a large translation does not hide a rotation.
void Turns::follow(const std::vector<sinter::Formula>& vector, const std::vector<Point>& places) {
  if (vector.size() < 2 || std::ranges::none_of(vector, has_own_time)) return;
  // Each field counts as 1.
  std::vector<double> variables(variables_, 1.0);
  const auto value = [&](const Point& x, double time) {
    Arrow v{};
    std::ranges::copy(std::array{x[0], x[1], x[2], time}, variables.begin());
    for (int i = 0; i < std::ssize(vector); i++) v[i] = vector[i](variables) * (has_own_time(vector[i]) ? 1 : time);
    return v;
  };
  for (std::size_t place = 0; place < places.size(); place++) {
    Arrow before{}, heading{};
    for (int i = 0; i <= intervals; i++) {
      const Arrow own = value(places[place], 1.0 * i / intervals);
      const Arrow position = place == 0 ? own : own - value(places[0], 1.0 * i / intervals);
      const Arrow step = position - std::exchange(before, position);
      // A step that is only rounding has no direction. Nor has one where the formula is not finite.
      if (i == 0 || !(length(step) > 1e-9 * length(own)) || !std::isfinite(length(step))) continue;
      // Going back along the same line is no turn.
      const double angle = std::atan2(length(cross(heading, step)), std::abs(dot(heading, step)));
      increments_[i - 1] = std::max(increments_[i - 1], angle);
      heading = step / length(step);
    }
  }
}

void Turns::find_reversals(const std::vector<sinter::Formula>& vector, const std::vector<Point>& places) {
  std::vector<double> variables(variables_, 1.0);
  for (const sinter::Formula& formula : vector) {
    if (!has_own_time(formula)) continue;
    // A load that travels peaks at other times in each place, so only the place where it varies most is followed.
    std::vector<double> values;
    Point where{};
    const auto value = [&](const Point& x, double time) {
      std::ranges::copy(std::array{x[0], x[1], x[2], time}, variables.begin());
      return formula(variables);
    };
    double range = 0;
    for (const Point& x : places) {
      std::vector<double> here;
      for (int i = 0; i <= intervals; i++) here.push_back(value(x, 1.0 * i / intervals));
      if (const auto [low, high] = std::ranges::minmax(here); high - low > range)
        std::tie(range, where, values) = std::tuple(high - low, x, here);
    }
    // The sense of a change is 1, -1, or 0 while the load is held.
    const auto sense = [](double from, double to) { return to > from ? 1 : to < from ? -1 : 0; };
    for (int i = 1; i + 1 < std::ssize(values); i++) {
      const int before = sense(values[i - 1], values[i]), after = sense(values[i], values[i + 1]);
      if (before == after || before == 0) continue;
      // This finds the first time at which the load is furthest.
      double low = (i - 1.0) / intervals, high = (i + 1.0) / intervals;
      while (high - low > 1e-14) {
        const double a = low + (high - low) / 3, b = high - (high - low) / 3;
        const bool goes_on = sense(value(where, a), value(where, b)) == before;
        (goes_on ? low : high) = goes_on ? a : b;
      }
      reversals_.push_back(low);
    }
  }
}

double Turns::angle_at(double time) const {
  const int interval = static_cast<int>(std::min(time * intervals, intervals - 1.0));
  return angles_[interval] + (time * intervals - interval) * increments_[interval];
}

std::vector<double> Turns::stops(double from, double to) const {
  const double first = angle_at(from), whole = angle_at(to) - first;
  const int steps = static_cast<int>(std::ceil(whole / largest_turn - 1e-6));
  std::vector<double> loads;
  for (int step = 1; step < steps; step++) {
    const double angle = first + whole * step / steps;
    const auto interval = std::ranges::lower_bound(angles_, angle) - angles_.begin() - 1;
    loads.push_back((interval + (angle - angles_[interval]) / increments_[interval]) / intervals);
  }
  // A smooth peak is found to about half of the digits.
  constexpr double same = 1e-7;
  std::ranges::copy_if(reversals_, std::back_inserter(loads),
                       [&](double at) { return at > from + same && at < to - same; });
  std::ranges::sort(loads);
  loads.erase(std::ranges::unique(loads, [](double a, double b) { return b - a < same; }).begin(), loads.end());
  loads.push_back(to);
  return loads;
}

std::string linear_part_turned_too_far(const Body& body) {
  std::optional<double> energy;
  for (const Body::Piece& piece : body.pieces) {
    const auto& [part, solid] = std::tie(piece.part, piece.solid);
    if (!body.finite_strain || !solid.linear) continue;
    if (!energy) energy = body.totals().energy;
    const std::vector<double> sums = sinter::integrate(
        body.unknowns, sinter::physics::Turning{*solid.linear, linear_limit}, body.u, part.group.region);
    const double volume = sums[0], angle = std::sqrt(sums[1] / volume), beyond = sums[2], work = sums[3];
    if (!(beyond > corner_share * volume || (angle > negligible_angle && std::abs(work) > energy_share * *energy)))
      continue;
    const std::string& group = part.group.region.group;
    std::ostringstream message;
    message.precision(2);
    message << "the linear material" << (group.empty() ? "" : " '" + group + "'") << " turns by about " << angle
            << " radians, which is too far for its small-strain law. Give it the model "
            << (piece.material.plastic() ? "j2-finite" : "neo-hookean") << ", with the same E and nu";
    return message.str();
  }
  return "";
}

}  // namespace elasticity
