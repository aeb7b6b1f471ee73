#include "spec/cell_map.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace sinter::spec {
namespace {

/// A corner may be off by a few roundings of its coordinates, but by no more than this share of the cell's least edge.
constexpr double roundings = 4 * std::numeric_limits<double>::epsilon(), share_of_edge = 1e-12;

template <int dim>
CellMap simplest_map(const Restriction& corners, const double* coordinates) {
  constexpr unsigned count = 1 << dim;
  bool cartesian = corners.components == dim;
  for (const std::int32_t* offsets = corners.offsets.data(); offsets != std::to_address(corners.offsets.end());
       offsets += count) {
    double size = 0, warp = 0, skew = 0;
    std::array<double, dim> lengths{};
    for (int s = 0; s < corners.components; s++) {
      std::array<double, count> x{};
#pragma GCC unroll 8
      for (unsigned n = 0; n < count; n++) {
        x[n] = coordinates[offsets[n] + s];
        if (n == 0) continue;
        // Each corner is reached along an edge from an earlier one, and the edges of one direction must be equal.
        const unsigned step = std::bit_floor(n);
        const double edge = x[step] - x[0];
        warp = std::max(warp, std::abs(x[n] - x[n - step] - edge));
        if (n != step) continue;
        const int d = std::countr_zero(step);
        lengths[d] = std::max(lengths[d], std::abs(edge));
        if (d != s) skew = std::max(skew, std::abs(edge));
      }
      size = std::max({size, std::abs(x[0]), std::abs(x[count - 1])});
    }
    const double tolerance = std::min(roundings * size, share_of_edge * std::ranges::min(lengths));
    if (!(warp <= tolerance)) return CellMap::general;
    cartesian = cartesian && skew <= tolerance;
  }
  return cartesian ? CellMap::cartesian : CellMap::affine;
}

}  // namespace

CellMap simplest_map(int dim, const Restriction& corners, std::span<const double> coordinates) {
  return std::array{simplest_map<1>, simplest_map<2>, simplest_map<3>}.at(dim - 1)(corners, coordinates.data());
}

}  // namespace sinter::spec
