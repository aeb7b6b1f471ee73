#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "operator/operator.hpp"
#include "petsc/call.hpp"

namespace sinter::petsc {

/// Multiplies some nodes of a vector of [node][component] by small matrices of their own, on the device. This is how
/// linear constraints reach the kernels, which know only Cartesian components.
class NodeRotation {
 public:
  struct Node {
    /// Of its first entry.
    std::int32_t offset = 0;
    /// By rows, three to a row.
    std::array<double, 9> matrix{};
  };

  /// There are at most three components. Not collective.
  NodeRotation(const Context& context, std::int64_t size, int components, std::vector<Node> nodes);

  /// With its kernels ready; or null if no rank has nodes. Collective.
  static std::shared_ptr<const NodeRotation> create(MPI_Comm comm, const Context& context, std::int64_t size,
                                                    int components, std::vector<Node> nodes);

  void apply(Vector& vector) const;
  void apply_transpose(Vector& vector) const;

  /// Replaces each node's block B, laid out as by Action::block_diagonal, by M^T B M.
  void transform_blocks(Vector& blocks) const;
  /// Multiplies the cells' matrices of operators, laid out as by Action::coo, by M^T on the left; or, if their
  /// `columns` are of such a vector, by M on the right.
  void transform_cell_matrices(const Composite& operators, bool columns, Vector& values) const;

 private:
  int components_;
  /// Of the nodes, in order.
  std::vector<std::int32_t> offsets_;
  std::unique_ptr<Vector> matrices_;
  std::unique_ptr<Operator> forward_, backward_;
};

}  // namespace sinter::petsc
