// Runs physics on numbers that record what they depend on.
#pragma once

#include "spec/operator.hpp"

namespace sinter::spec {

/// A physics' own linearisation of more numbers than this is taken to be costly.
inline constexpr int long_linearization = 24;

/// The inputs of physics, as bits of a trace. Below `position` there is one for each coefficient.
struct Input {
  using Bits = detail::Trace::Bits;

  static constexpr Bits position = Bits{1} << max_coefficients, normal = position << 1, shift = position << 2,
                        source_direction = position << 3;
  static constexpr Bits direction(int field, bool gradient) { return position << (4 + 2 * field + (gradient ? 1 : 0)); }
  static constexpr Bits argument(int index, bool gradient) { return direction(max_fields + index, gradient); }
};

struct Question {
  bool tangent = false;
  const detail::DataSource* by_source = nullptr;
  /// For each field, whether the tangent's direction has it; and for each result, whether it is wanted.
  std::vector<bool> directions, results;
};

struct Answer {
  Input::Bits reads = 0;
  /// For each result, whether its value and its gradient can be other than zero.
  std::vector<std::array<bool, 2>> writes;
  /// As in FormUsage.
  FormUsage::Set moving = 0;
  bool own_tangent = false;
  std::uint64_t varying_linearization = 0;

  [[nodiscard]] bool has(Input::Bits input) const { return (reads & input) != 0; }
  [[nodiscard]] FormUsage::Set coefficients() const { return static_cast<FormUsage::Set>(reads % Input::position); }
};

Answer trace(const Physics& physics, int space_dim, const Question& question);

}  // namespace sinter::spec
