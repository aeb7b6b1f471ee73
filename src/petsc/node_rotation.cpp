#include "petsc/node_rotation.hpp"

#include <algorithm>
#include <ceed/gallery.hpp>

#include "operator/smoothing.hpp"

namespace sinter::petsc {

NodeRotation::NodeRotation(const Context& context, std::int64_t size, int components, std::vector<Node> nodes)
    : components_(components) {
  std::ranges::sort(nodes, {}, &Node::offset);
  // An operator adds to its output, so it multiplies by M - I. Each entry of that is a cell with one node.
  spec::Restriction rows{.nodes = 1, .size = size}, columns = rows;
  std::vector<double> entries, matrices;
  for (const Node& node : nodes) {
    offsets_.push_back(node.offset);
    matrices.insert(matrices.end(), node.matrix.begin(), node.matrix.end());
    for (int i = 0; i < components; i++) {
      for (int j = 0; j < components; j++) {
        rows.offsets.push_back(node.offset + i);
        columns.offsets.push_back(node.offset + j);
        entries.push_back(node.matrix[3 * i + j] - (i == j ? 1 : 0));
      }
    }
  }
  matrices_ = std::make_unique<Vector>(context, matrices);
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
  if (!offsets_.empty()) forward_->run(Action::apply, &vector, &vector);
}

void NodeRotation::apply_transpose(Vector& vector) const {
  if (!offsets_.empty()) backward_->run(Action::apply, &vector, &vector);
}

void NodeRotation::transform_blocks(Vector& blocks) const {
  const std::int32_t n = components_;
  std::vector<std::int32_t> groups;
  for (std::int32_t node = 0; node < std::ssize(offsets_); node++)
    groups.insert(groups.end(), {node, offsets_[node] * n});
  const algebra::Selection each_node(blocks.context(), std::move(groups));
  algebra::turn(blocks, {.components = n, .step = 1, .columns = n, .column_step = n}, each_node, *matrices_);
  algebra::turn(blocks, {.components = n, .step = n, .columns = n, .column_step = 1}, each_node, *matrices_);
}

void NodeRotation::transform_cell_matrices(const Composite& operators, bool columns, Vector& values) const {
  std::int64_t first = 0;
  for (const auto& part : operators.parts) {
    spec::each_block(part->spec(), [&](const spec::Restriction& test, const spec::Restriction& trial) {
      // A cell's matrix is [trial component][test component][test node][trial node].
      const std::int64_t width = trial.nodes, square = test.nodes * width, part_size = test.components * square;
      const spec::Restriction& turned = columns ? trial : test;
      std::vector<std::int32_t> groups;
      for (std::int64_t cell = 0; cell < test.cells; cell++, first += trial.components * part_size) {
        for (std::int64_t n = 0; n < turned.nodes; n++) {
          const std::int64_t offset = turned.offset(cell * turned.nodes + n);
          const auto found = std::ranges::lower_bound(offsets_, offset);
          if (found == offsets_.end() || *found != offset) continue;
          groups.push_back(static_cast<std::int32_t>(found - offsets_.begin()));
          groups.push_back(static_cast<std::int32_t>(first + (columns ? n : n * width)));
        }
      }
      const algebra::Turns turns = columns ? algebra::Turns{components_, part_size, part_size / width, width}
                                           : algebra::Turns{components_, square, width, 1, trial.components, part_size};
      algebra::turn(values, turns, {values.context(), std::move(groups)}, *matrices_);
    });
  }
}

}  // namespace sinter::petsc
