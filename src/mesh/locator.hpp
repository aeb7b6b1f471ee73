// Which cells hold a point. Probes ask on the host, and the particles' kernels search a copy of the same tree.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "basis/basis.hpp"
#include "mesh/bounding_box.hpp"

namespace sinter::petsc {

class Mesh;

/// Where a point is in a cell.
struct Location {
  std::int64_t cell = 0;
  std::vector<double> reference;
  /// How far beyond the cell it is, in widths of the cell. That includes its distance from a line or a surface.
  double outside = 0;
};

/// Where a point is in a cell that has the nodes `x` ([node][direction]) for the functions of `basis`, which has an
/// expansion. Nothing if Newton's method does not find it. The result's `cell` is 0.
std::optional<Location> locate_in_cell(Shape shape, const Basis& basis, std::vector<double> x,
                                       std::span<const double> point);

class Locator {
 public:
  /// The mesh's one locator, which the first call makes and the mesh keeps. Collective.
  static const Locator& of(const Mesh& mesh);

  /// This rank's part of the cells that hold a point. If no rank has one, they are the nearest cells, provided that
  /// those are within `reach` of their width. Collective.
  [[nodiscard]] std::vector<Location> find(std::span<const double> point, double reach) const;

  /// Around each rank's cells, and around them all.
  [[nodiscard]] const std::vector<BoundingBox>& rank_boxes() const { return rank_boxes_; }
  [[nodiscard]] const BoundingBox& whole() const { return whole_; }

  /// A binary tree of boxes, as [node][low, high][direction]. The root is node 1, node n holds nodes 2 n and 2 n + 1,
  /// and cell 0 is node `leaves()`. The cells lie along a Hilbert curve, so halving their range gives compact boxes.
  /// Single precision halves its memory. Its entries are rounded outwards, and count from `origin()`.
  [[nodiscard]] std::span<const float> tree() const { return tree_; }
  [[nodiscard]] std::int64_t leaves() const { return leaves_; }
  [[nodiscard]] const Triple& origin() const { return origin_; }

 private:
  explicit Locator(const Mesh& mesh);
  [[nodiscard]] BoundingBox box(std::int64_t node) const;
  void set_box(std::int64_t node, const BoundingBox& box);
  [[nodiscard]] std::optional<Location> invert(std::int64_t cell, std::span<const double> point) const;

  const Mesh& mesh_;
  /// The functions of the geometry, for each block.
  std::vector<Basis> bases_;
  std::int64_t leaves_;
  Triple origin_{};
  std::vector<float> tree_;
  std::vector<BoundingBox> rank_boxes_;
  BoundingBox whole_;
};

}  // namespace sinter::petsc
