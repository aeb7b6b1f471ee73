// Linear constraints on a vector field: rollers, and periodic pairs that are rotated.
//
// Each is made a choice of axes at a node. On a roller, one axis is the normal, and that component is prescribed as any
// other would be. A rotated image has its owner's unknowns, along axes that are rotated with it. Global vectors have
// components along these axes, and local vectors and kernels have Cartesian ones.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "petsc/node_rotation.hpp"
#include "space/numbering.hpp"

namespace sinter::petsc {

struct NodeFrame {
  /// The axes are its columns.
  Rotation axes{};
  /// Whether the component along each is prescribed.
  std::array<bool, 3> prescribed{};
  /// The value of such a component i is the sum over c of `weights[3 i + c]` times the Dirichlet value of component c.
  Rotation weights{};
};

class NodeFrames {
 public:
  /// Collective.
  NodeFrames(const Mesh& mesh, const Constraints& constraints, const Numbering& numbering, int degree);

  /// Whether any rank has one.
  [[nodiscard]] bool any() const { return any_; }
  /// Of the node at an offset of a local vector. Null if it has the Cartesian axes, and only its conditions' components
  /// are prescribed.
  [[nodiscard]] const NodeFrame* at(std::int32_t offset) const {
    const auto found = frames_.find(offset);
    return found != frames_.end() ? &found->second : nullptr;
  }

  /// What takes a vector of a size from the nodes' axes to Cartesian ones. `place` gives a node's offset in it from
  /// that in a local vector, or a negative number. With `free_only`, prescribed components count as zero. It is null if
  /// no rank needs it. Collective.
  [[nodiscard]] std::shared_ptr<const NodeRotation> rotation(const Context& context, std::int64_t size,
                                                             const std::function<std::int32_t(std::int32_t)>& place,
                                                             bool free_only = false) const;
  /// The nodes of that rotation. Not collective.
  [[nodiscard]] std::vector<NodeRotation::Node> rotated_nodes(const std::function<std::int32_t(std::int32_t)>& place,
                                                              bool free_only = false) const;
  /// Takes the start of a local vector from Cartesian components to those along the nodes' axes.
  void from_cartesian(std::span<double> values) const;

 private:
  MPI_Comm comm_;
  int components_;
  bool any_ = false;
  std::map<std::int32_t, NodeFrame> frames_;
};

}  // namespace sinter::petsc
