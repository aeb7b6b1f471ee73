#include "io/saved_fields.hpp"

#include <cmath>

#include "mesh/bounding_box.hpp"
#include "particles/cloud.hpp"
#include "space/discretization.hpp"

namespace sinter::petsc {
namespace {

constexpr int key_size = 3;
/// A rank holds about this many numbers of other ranks' cells at a time.
constexpr std::int64_t numbers_at_once = 1 << 22;

/// A mean of a cell's nodes in which each has another weight, so that it tells of their order too. The box around it
/// allows for the rounding of a refinement.
BoundingBox key_of(const Mesh& mesh, std::int64_t cell) {
  std::vector<double> x;
  mesh.cell_coordinates(cell, x);
  Triple sum{};
  double total = 0;
  for (std::size_t node = 0; node < x.size() / mesh.space_dim; node++) {
    const double weight = std::sqrt(static_cast<double>(node) + 1);
    sum = sum + weight * point_at(x, node, mesh.space_dim);
    total += weight;
  }
  const BoundingBox around = BoundingBox::around(x, mesh.space_dim);
  return BoundingBox{sum / total, sum / total}.widened(1e-9 * around.longest_side() +
                                                       1e-14 * std::ranges::max(around.furthest().entry));
}

std::string table_name(const NamedField& field, const CellBlock& block) {
  return field.name + " on " + plural_name(block.shape);
}

}  // namespace

FieldRows::FieldRows(const std::vector<NamedField>& fields) {
  for (const NamedField& field : fields) {
    particles::check_name(field.name);
    Discretization& space = *field.space.discretization();
    const Mesh& mesh = *space.mesh;
    const int components = space.options.components;
    space.expand(field.values, space.local_in);
    for (int b = 0; b < std::ssize(mesh.blocks); b++) {
      const CellBlock& block = mesh.blocks[b];
      const std::size_t width = key_size + space.numbering.elements[b].count() * components;
      std::vector<double>& rows = rows_.emplace_back();
      agree(mesh.comm(), [&] {
        const double* local = space.local_in.read(Memory::host);
        rows.reserve(block.count * width);
        for (Index cell = block.first; cell < block.first + block.count; cell++) {
          const BoundingBox key = key_of(mesh, cell);
          std::ranges::copy((0.5 * (key.low + key.high)).entry, std::back_inserter(rows));
          for (const std::int32_t offset : space.numbering.of_cell(mesh, cell))
            rows.insert(rows.end(), local + offset, local + offset + components);
        }
      });
      arrays.emplace_back(rows, width);
      names_.push_back(table_name(field, block));
      most_bytes_ += table_bytes(all_reduce(mesh.comm(), block.count, MPI_SUM), width * sizeof(double));
    }
  }
}

void FieldRows::write(hid_t file, const Relay& all, std::size_t first) const {
  if (arrays.empty()) return;
  const hdf5::Id group(create_group(file, "fields"));
  for (std::size_t i = 0; i < arrays.size(); i++)
    write_table(group, names_[i], H5T_NATIVE_DOUBLE, all, first + i, arrays[i].row_bytes / sizeof(double));
}

std::vector<double> read_saved_field(hid_t file, const NamedField& field) {
  const Discretization& space = *field.space.discretization();
  const Mesh& mesh = *space.mesh;
  const int components = space.options.components;
  const std::set<std::string> tables =
      members(file, "/").contains("fields") ? members(file, "fields") : std::set<std::string>();
  std::vector<double> values(space.numbering.owned_end);
  for (int b = 0; b < std::ssize(mesh.blocks); b++) {
    const CellBlock& block = mesh.blocks[b];
    check(tables.contains(table_name(field, block)), "it has no {}", table_name(field, block));
    const std::vector<BoundingBox> tree =
        box_tree(block.count, [&](std::int64_t i) { return key_of(mesh, block.first + i); });
    std::vector<bool> found(block.count);
    const std::int64_t width = key_size + space.numbering.elements[b].count() * components,
                       parts = mesh.global_cells * width / numbers_at_once + 1;
    for (std::int64_t part = 0; part < parts && block.count > 0; part++) {
      const std::vector<double> rows =
          read_table<double>(file, "fields/" + table_name(field, block), H5T_NATIVE_DOUBLE, width, part, parts);
      for (auto row = rows.begin(); row != rows.end(); row += width) {
        const Triple key{row[0], row[1], row[2]};
        for_each_meeting(tree, {key, key}, [&](std::int64_t i) {
          found[i] = true;
          auto value = row + key_size;
          for (const std::int32_t offset : space.numbering.of_cell(mesh, block.first + i)) {
            if (offset < space.numbering.owned_end) std::copy_n(value, components, &values[offset]);
            value += components;
          }
        });
      }
    }
    check(std::ranges::count(found, false) == 0, "it is from another mesh");
  }
  space.frames.from_cartesian(values);
  return values;
}

}  // namespace sinter::petsc
