#pragma once

namespace sinter {

/// Of the entries of a vector: doubles or floats.
enum class Precision { full, single };

constexpr int bytes_of(Precision precision) { return precision == Precision::single ? 4 : 8; }

/// Of the vector that an operator is applied to, and of the one that it adds into.
struct Precisions {
  Precision in = Precision::full, out = Precision::full;

  static constexpr int count = 4;
  [[nodiscard]] int index() const { return 2 * static_cast<int>(in) + static_cast<int>(out); }
  /// If either is single, so are the operator's arithmetic and the factors that it stores.
  [[nodiscard]] Precision arithmetic() const { return in == Precision::single ? in : out; }
};

}  // namespace sinter
