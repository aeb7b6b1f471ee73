#pragma once

#include <cstdint>
#include <functional>

#include "spec/operator.hpp"

namespace sinter::spec {

/// What can be done with an operator. All but the first take it to be linear in its active inputs, and leave its
/// passive outputs alone.
enum class Action {
  /// out += A in, and adds into the passive outputs.
  apply,
  /// out += A^T in
  transpose,
  /// out += the diagonal of A, which is laid out as the active output is.
  diagonal,
  /// out += the blocks of A that join the components of one node. See `block_diagonal_index`.
  block_diagonal,
  /// Sets the entries of the cells' matrices, as [block][cell][trial component][test component][test node][trial node].
  coo,
  /// Sets the pointwise function's matrix at each point: component (active input entry) * (active output entries) +
  /// (active output entry) of `matrix_storage`.
  linearize,
};
inline constexpr int action_count = 6;

inline bool assembles(Action action) {
  return action == Action::diagonal || action == Action::block_diagonal || action == Action::coo;
}

/// Throws an Error if the action makes no sense for this operator.
void validate(const Operator& op, Action action);

/// Where the entry (row, column) of the block at a node with this offset lies in the result of Action::block_diagonal.
std::int64_t block_diagonal_index(const Restriction& restriction, std::int64_t offset, int row, int column);

/// Calls `visit(test, trial)` with the restrictions of each of `blocks(op)`.
void each_block(const Operator& op, const std::function<void(const Restriction&, const Restriction&)>& visit);

std::int64_t coo_size(const Restriction& test, const Restriction& trial);
std::int64_t coo_size(const Operator& op);
/// Calls `visit(row, column)` for each entry of Action::coo in order. An index is negative where it is left out.
void coo_indices(const Operator& op, const std::function<void(std::int64_t, std::int64_t)>& visit);

/// The layout of the result of Action::linearize: blocked by `block` cells, or at the points in the cells' order.
Restriction matrix_storage(const Operator& op, int block);

}  // namespace sinter::spec
