#include "spec/action.hpp"

#include "support/check.hpp"

namespace sinter::spec {

void each_block(const Operator& op, const std::function<void(const Restriction&, const Restriction&)>& visit) {
  const std::vector<Group> tests = groups(op.outputs), trials = groups(op.inputs);
  for (const Block& block : blocks(op)) visit(*tests[block.test].restriction, *trials[block.trial].restriction);
}

std::int64_t block_diagonal_index(const Restriction& restriction, std::int64_t offset, int row, int column) {
  const std::int64_t n = restriction.components;
  return offset * (restriction.component_stride == 1 ? n : n * n) + row * n + column;
}

std::int64_t coo_size(const Restriction& test, const Restriction& trial) {
  return test.cells * test.nodes * test.components * trial.nodes * trial.components;
}

std::int64_t coo_size(const Operator& op) {
  validate(op, Action::coo);
  std::int64_t entries = 0;
  each_block(op, [&](const Restriction& test, const Restriction& trial) { entries += coo_size(test, trial); });
  return entries;
}

void coo_indices(const Operator& op, const std::function<void(std::int64_t, std::int64_t)>& visit) {
  validate(op, Action::coo);
  each_block(op, [&](const Restriction& test, const Restriction& trial) {
    std::vector<std::int64_t> columns(trial.nodes);
    for (std::int64_t cell = 0; cell < test.cells; cell++) {
      for (int from = 0; from < trial.components; from++) {
        for (int j = 0; j < trial.nodes; j++) columns[j] = trial.index(cell, from, j);
        for (int i = 0; i < test.components * test.nodes; i++) {
          const std::int64_t row = test.index(cell, i / test.nodes, i % test.nodes);
          for (const std::int64_t column : columns) visit(row, column);
        }
      }
    }
  });
}

Restriction matrix_storage(const Operator& op, int block) {
  Restriction storage{.cells = op.cells(), .components = active_size(op.inputs) * active_size(op.outputs)};
  if (op.points) {
    storage.kind = Restriction::Kind::points;
    storage.starts = op.points->restriction->starts;
    storage.size = std::int64_t{storage.starts.back()} * storage.components;
  } else {
    storage.kind = Restriction::Kind::blocked;
    storage.nodes = op.cell_points();
    storage.block = block;
    storage.size = storage.cells * storage.nodes * storage.components;
  }
  return storage;
}

void validate(const Operator& op, Action action) {
  if (!assembles(action)) return;
  each_block(op, [&](const Restriction& test, const Restriction& trial) {
    using Kind = Restriction::Kind;
    check(test.kind != Kind::points && trial.kind != Kind::points,
          "An operator whose active field is at points cannot be assembled");
    check(action == Action::coo || test.size == trial.size, "An operator of {} rows and {} columns has no diagonal",
          test.size, trial.size);
    check(action != Action::block_diagonal || (test.kind == Kind::indexed && trial.kind == Kind::indexed),
          "The block diagonal needs active restrictions with offsets");
  });
}

}  // namespace sinter::spec
