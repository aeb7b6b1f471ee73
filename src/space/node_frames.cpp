#include "space/node_frames.hpp"

#include <algorithm>
#include <cmath>

#include "space/normals.hpp"

namespace sinter::petsc {
namespace {

/// Chooses orthonormal axes one by one, the prescribed ones first.
class AxisChooser {
 public:
  explicit AxisChooser(int dim) : dim_(dim) {}

  /// Of a Dirichlet condition. These come before all others.
  void prescribe_component(int c) {
    axes_[c][c] = weights_[c][c] = 1;
    taken_[c] = true;
  }

  /// Makes the field zero along a unit vector, unless the axes so far nearly do that already.
  void prescribe_zero(const Direction& direction) {
    // At a sine of under a tenth, two conditions are taken to mean the same direction.
    constexpr double independent = 0.1;
    const Direction rest = remainder(direction);
    if (length(rest) < independent) return;
    int slot = -1;
    for (int j = 0; j < dim_; j++) {
      if (!taken_[j] && (slot < 0 || std::abs(rest[j]) > std::abs(rest[slot]))) slot = j;
    }
    set_axis(slot, rest);
    // What the earlier values have along the direction must be cancelled by this one.
    for (int i = 0; i < dim_; i++) {
      for (int c = 0; i != slot && c < dim_; c++)
        weights_[slot][c] -= weights_[i][c] * dot(direction, axes_[i]) / dot(direction, axes_[slot]);
    }
  }

  /// Adds the free axes, each as near as it can be to the Cartesian one of its place, and rotates all.
  NodeFrame finish(const Rotation& rotation) {
    NodeFrame frame{.prescribed = taken_};
    for (int j = 0; j < dim_; j++) {
      if (taken_[j]) continue;
      Direction best{};
      for (int k = 0; k < dim_ && length(best) < 0.5; k++) {
        Direction cartesian{};
        cartesian[(j + k) % dim_] = 1;
        best = remainder(cartesian);
      }
      set_axis(j, best);
    }
    for (int i = 0; i < 27; i++) {
      const int row = i / 9, column = i / 3 % 3, k = i % 3;
      frame.axes[3 * row + column] += rotation[3 * row + k] * axes_[column][k];
      frame.weights[3 * row + column] += weights_[row][k] * rotation[3 * column + k];
    }
    return frame;
  }

  static double length(const Direction& a) { return std::sqrt(dot(a, a)); }

 private:
  static double dot(const Direction& a, const Direction& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

  [[nodiscard]] Direction remainder(Direction direction) const {
    for (const Direction& axis : axes_) {
      const double share = dot(direction, axis);
      for (int d = 0; d < 3; d++) direction[d] -= share * axis[d];
    }
    return direction;
  }

  void set_axis(int slot, const Direction& along) {
    const double scale = std::copysign(length(along), along[slot]);
    for (int d = 0; d < 3; d++) axes_[slot][d] = along[d] / scale;
    taken_[slot] = true;
  }

  int dim_;
  /// Those that are not taken are zero.
  std::array<Direction, 3> axes_{}, weights_{};
  std::array<bool, 3> taken_{};
};

/// A vector that a rotation leaves as it is has nothing along the rows of R - I.
std::vector<Direction> across_axis(const Rotation& rotation) {
  constexpr double rounding = 1e-5;
  std::vector<Direction> rows;
  for (std::size_t i = 0; i < 3; i++) {
    Direction row{rotation[3 * i], rotation[3 * i + 1], rotation[3 * i + 2]};
    row[i] -= 1;
    const double length = AxisChooser::length(row);
    if (length > rounding) rows.push_back({row[0] / length, row[1] / length, row[2] / length});
  }
  return rows;
}

void check_components(const Constraints& constraints, Index point, const Rotation& rotation, int dim) {
  constexpr double rounding = 1e-6;
  for (int i = 0; i < dim; i++) {
    for (int j = 0; j < dim; j++) {
      if (constraints.condition(point, i) < 0 || constraints.condition(point, j) >= 0) continue;
      check(std::abs(rotation[3 * i + j]) < rounding,
            "the condition on '{}' prescribes component {} on a periodic seam, whose rotation mixes it with component "
            "{}. Prescribe both, or use a roller",
            constraints.group(constraints.condition(point, i)), i, j);
    }
  }
}

}  // namespace

NodeFrames::NodeFrames(const Mesh& mesh, const Constraints& constraints, const Numbering& numbering, int degree)
    : comm_(mesh.comm()), components_(numbering.restrictions[0]->components) {
  if (!constraints.is_vector() || (constraints.roller_groups().empty() && mesh.rotations.matrices.empty())) return;
  const RollerNormals normals(mesh, constraints, numbering.elements, degree);
  agree(comm_, [&] {
    for_each_point(mesh, numbering.elements, [&](Index point, int count) {
      const bool on_axis = mesh.rotations.is_on_axis(point);
      if (constraints.kind(point) == Constraints::Kind::all ||
          (!constraints.on_roller(point) && !on_axis && !mesh.rotations.is_image(point)))
        return;
      check_components(constraints, point, mesh.rotations.to(point), components_);
      for (int node = 0; node < count; node++) {
        AxisChooser chooser(components_);
        for (int c = 0; c < components_; c++) {
          if (constraints.condition(point, c) >= 0) chooser.prescribe_component(c);
        }
        if (on_axis) {
          for (const Direction& across : across_axis(mesh.rotations.matrices[mesh.rotations.onto_itself[point]]))
            chooser.prescribe_zero(across);
        }
        for (const Direction& normal : normals.at(point, node)) chooser.prescribe_zero(normal);
        frames_[numbering.offsets[point] + node * components_] = chooser.finish(mesh.rotations.to(point));
      }
    });
  });
  any_ = all_reduce(comm_, std::ssize(frames_), MPI_MAX) > 0;
}

std::shared_ptr<const NodeRotation> NodeFrames::rotation(const Context& context, std::int64_t size,
                                                         const std::function<std::int32_t(std::int32_t)>& place,
                                                         bool free_only) const {
  return any_ ? NodeRotation::create(comm_, context, size, components_, rotated_nodes(place, free_only)) : nullptr;
}

std::vector<NodeRotation::Node> NodeFrames::rotated_nodes(const std::function<std::int32_t(std::int32_t)>& place,
                                                          bool free_only) const {
  std::vector<NodeRotation::Node> nodes;
  for (const auto& [offset, frame] : frames_) {
    NodeRotation::Node node{place(offset), frame.axes};
    bool is_identity = true;
    for (int i = 0; i < components_; i++) {
      for (int j = 0; j < components_; j++) {
        if (free_only && frame.prescribed[j]) node.matrix[3 * i + j] = 0;
        is_identity = is_identity && node.matrix[3 * i + j] == (i == j ? 1 : 0);
      }
    }
    if (node.offset >= 0 && !is_identity) nodes.push_back(node);
  }
  return nodes;
}

void NodeFrames::from_cartesian(std::span<double> values) const {
  for (const auto& [offset, frame] : frames_) {
    if (offset >= std::ssize(values)) break;
    Direction along{};
    for (int i = 0; i < components_; i++) {
      for (int j = 0; j < components_; j++) along[j] += frame.axes[3 * i + j] * values[offset + i];
    }
    std::copy_n(along.begin(), components_, &values[offset]);
  }
}

}  // namespace sinter::petsc
