#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace sinter::spec {

/// Where each cell's entries lie in a vector. Immutable once an operator holds it.
struct Restriction {
  enum class Kind {
    indexed,  ///< offsets[cell][node] + component * component_stride
    strided,  ///< node * strides[0] + component * strides[1] + cell * strides[2]
    blocked,  ///< [cell / block][component][node][cell % block], the last block being as narrow as its cells are few
    points,   ///< offsets[starts[cell] + point] * components + component
  };

  Kind kind = Kind::indexed;
  std::int64_t cells = 0;
  int nodes = 0;  ///< Unused at points.
  int components = 1;
  std::int64_t size = 0;  ///< Of the vector.

  /// In an indexed restriction, a negative offset reads as zero and is not written. At points, none at all means that
  /// the points lie in order.
  std::vector<std::int32_t> offsets;
  std::int64_t component_stride = 1;
  std::array<std::int64_t, 3> strides{};
  int block = 1;
  std::vector<std::int32_t> starts;  ///< [cells + 1], from 0

  /// Lets an indexed restriction share another's offsets, in place of having its own. Those from `end` on are left
  /// out, and the others are `shift` entries further on in this one's vector.
  struct Window {
    std::shared_ptr<const Restriction> whole;
    std::int64_t end = 0, shift = 0;
  };
  std::optional<Window> window;

  /// Set if it is known that no cell has one entry twice.
  bool distinct = false;

  /// Optional, if indexed: [cell][node], not 0 where the entry changes sign.
  std::vector<std::uint8_t> flipped;
  /// Optional, if indexed: [cell][node][3], the rows of a tridiagonal matrix that acts after the gather.
  std::vector<std::int8_t> tridiagonal;

  /// The nodes, or the points, of a cell.
  [[nodiscard]] int count(std::int64_t cell) const;
  /// If indexed: the offset at a place in [cell][node], through the window if there is one.
  [[nodiscard]] std::int64_t offset(std::int64_t place) const {
    if (!window) return offsets[place];
    const std::int64_t own = window->whole->offsets[place];
    return own < 0 || own >= window->end ? -1 : own + window->shift;
  }
  /// Negative for an entry that is left out.
  [[nodiscard]] std::int64_t index(std::int64_t cell, int component, int node) const;
};

/// An indexed restriction into a vector of a size, through a window on one that has offsets of its own.
Restriction through(Restriction::Window window, std::int64_t size);
/// The same restriction with offsets of its own.
Restriction without_window(Restriction restriction);

/// Whether the cells' nodes have each entry of the vector once, by their strides or blocks alone.
bool tiles_vector(const Restriction& restriction);

/// Throws an Error that names the entry at fault.
void validate(const Restriction& restriction);

}  // namespace sinter::spec
