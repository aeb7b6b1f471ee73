// Large rotations: following them, and noticing a material whose law does not.
#pragma once

#include "body.hpp"

namespace elasticity {

/// How far the supports and the loads turn as t rises. A step sees only where they end up, so one that spans most of a
/// turn would take the short way round. A body that remembers its path must also stop wherever a load turns back.
class Turns {
 public:
  Turns(const Problem& problem, const Body& body);

  /// The loads to solve for on the way, of which the last is `to`.
  [[nodiscard]] std::vector<double> stops(double from, double to) const;

 private:
  void follow(const std::vector<sinter::Formula>& vector, const std::vector<std::array<double, 3>>& places);
  void find_reversals(const std::vector<sinter::Formula>& vector, const std::vector<std::array<double, 3>>& places);
  [[nodiscard]] double angle_at(double time) const;

  int variables_;
  /// For each of many equal intervals of t, the largest angle by which anything turns in it; then their running sum.
  std::vector<double> increments_, angles_;
  std::vector<double> reversals_;
};

/// Says which `linear` material, in a body at finite strain, has turned too far for its law. Empty if none has.
std::string linear_part_turned_too_far(const Body& body);

}  // namespace elasticity
