#include "petsc/node_rotation.hpp"

#include <algorithm>
#include <ceed/gallery.hpp>

namespace sinter::petsc {

NodeRotation::NodeRotation(const Context& context, std::int64_t size, int components, std::vector<Node> nodes)
    : components_(components), nodes_(std::move(nodes)) {
  std::ranges::sort(nodes_, {}, &Node::offset);
  // An operator adds to its output, so it multiplies by M - I. Each entry of that is a cell with one node.
  spec::Restriction rows{.nodes = 1, .size = size}, columns = rows;
  std::vector<double> entries;
  for (const Node& node : nodes_) {
    for (int i = 0; i < components; i++) {
      for (int j = 0; j < components; j++) {
        rows.offsets.push_back(node.offset + i);
        columns.offsets.push_back(node.offset + j);
        entries.push_back(node.matrix[3 * i + j] - (i == j ? 1 : 0));
      }
    }
  }
  rows.cells = columns.cells = std::ssize(entries);
  const auto field = [](const char* name, spec::Restriction restriction) {
    return spec::Field{name, spec::Eval::none, std::make_shared<const spec::Restriction>(std::move(restriction)),
                       nullptr};
  };
  spec::Field factor = field("factor", {.kind = spec::Restriction::Kind::strided,
                                        .cells = rows.cells,
                                        .nodes = 1,
                                        .size = rows.cells,
                                        .strides = {1, 1, 1}});
  factor.array = 0;
  const spec::Field row = field("row", std::move(rows)), column = field("column", std::move(columns));
  const spec::QFunction product{.pointer = gallery::scale<1, false>,
                                .header = "ceed/gallery.hpp",
                                .name = "sinter_gallery",
                                .defines = {"SINTER_GALLERY=scale<1,false>"}};
  const std::vector factors{std::make_shared<Vector>(context, entries)};
  const auto from_to = [&](const spec::Field& in, const spec::Field& out) {
    return std::make_unique<Operator>(
        context, spec::Operator{"rotation of nodes", {in, factor}, {out}, product, std::nullopt}, factors);
  };
  forward_ = from_to(column, row);
  backward_ = from_to(row, column);
}

std::shared_ptr<const NodeRotation> NodeRotation::create(MPI_Comm comm, const Context& context, std::int64_t size,
                                                         int components, std::vector<Node> nodes) {
  if (all_reduce(comm, std::ssize(nodes), MPI_MAX) == 0) return nullptr;
  std::shared_ptr<const NodeRotation> made;
  one_a_node_first(comm, [&] {
    made = std::make_shared<const NodeRotation>(context, size, components, std::move(nodes));
    made->forward_->prepare(Action::apply);
    made->backward_->prepare(Action::apply);
  });
  return made;
}

void NodeRotation::apply(Vector& vector) const {
  if (!nodes_.empty()) forward_->run(Action::apply, &vector, &vector);
}

void NodeRotation::apply_transpose(Vector& vector) const {
  if (!nodes_.empty()) backward_->run(Action::apply, &vector, &vector);
}

void NodeRotation::transform(const Node& node, double* entries, std::int64_t stride) const {
  std::array<double, 3> result{};
  for (int i = 0; i < components_; i++) {
    for (int j = 0; j < components_; j++) result[j] += node.matrix[3 * i + j] * entries[i * stride];
  }
  for (int j = 0; j < components_; j++) entries[j * stride] = result[j];
}

void NodeRotation::transform_blocks(double* blocks) const {
  const std::int64_t n = components_;
  for (const Node& node : nodes_) {
    double* block = blocks + node.offset * n;
    for (std::int64_t i = 0; i < n; i++) transform(node, block + i * n, 1);
    for (std::int64_t j = 0; j < n; j++) transform(node, block + j, n);
  }
}

void NodeRotation::transform_cell_matrices(const Composite& operators, bool columns, double* values) const {
  const auto node_at = [&](const spec::Restriction& restriction, std::int64_t cell, std::int64_t node) -> const Node* {
    const std::int64_t offset = restriction.offset(cell * restriction.nodes + node);
    const auto found = std::ranges::lower_bound(nodes_, offset, {}, &Node::offset);
    return found != nodes_.end() && found->offset == offset ? &*found : nullptr;
  };
  for (const auto& part : operators.parts) {
    spec::each_block(part->spec(), [&](const spec::Restriction& test, const spec::Restriction& trial) {
      // A cell's matrix is [trial component][test component][test node][trial node].
      const std::int64_t width = trial.nodes, square = test.nodes * width, part_size = test.components * square;
      for (std::int64_t cell = 0; cell < test.cells; cell++, values += trial.components * part_size) {
        for (std::int64_t i = 0; i < test.nodes && !columns; i++) {
          const Node* node = node_at(test, cell, i);
          for (std::int64_t k = 0; node != nullptr && k < trial.components * width; k++)
            transform(*node, values + k / width * part_size + i * width + k % width, square);
        }
        for (std::int64_t j = 0; j < width && columns; j++) {
          const Node* node = node_at(trial, cell, j);
          for (std::int64_t row = 0; node != nullptr && row < part_size / width; row++)
            transform(*node, values + row * width + j, part_size);
        }
      }
    });
  }
}

}  // namespace sinter::petsc
