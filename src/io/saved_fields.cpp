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

/// After the key, a row of point data has its face, or -1, and the count of its numbers. Zeros fill it up.
constexpr int face_at = key_size, count_at = key_size + 1, numbers_at = key_size + 2;

bool has_table(hid_t file, const std::string& name) {
  return members(file, "/").contains("fields") && members(file, "fields").contains(name);
}

/// Calls `visit(i, row)` for each row of a table whose key is that of `cell(i)`. It returns whether the row is for that
/// i, and there must be one for each.
template <class Cell, class Visit>
void match_rows(hid_t file, const std::string& name, const Mesh& mesh, std::int64_t count, std::int64_t width,
                const Cell& cell, const Visit& visit) {
  const std::vector<BoundingBox> tree = box_tree(count, [&](std::int64_t i) { return key_of(mesh, cell(i)); });
  std::vector<bool> found(count);
  const std::int64_t parts = mesh.global_cells * width / numbers_at_once + 1;
  for (std::int64_t part = 0; part < parts && count > 0; part++) {
    const std::vector<double> rows = read_table<double>(file, "fields/" + name, H5T_NATIVE_DOUBLE, width, part, parts);
    for (const double* row = rows.data(); row != rows.data() + rows.size(); row += width) {
      const Triple key{row[0], row[1], row[2]};
      for_each_meeting(tree, {key, key}, [&](std::int64_t i) { found[i] = visit(i, row) || found[i]; });
    }
  }
  check(std::ranges::count(found, false) == 0, "it is from another mesh");
}

void add_key(const Mesh& mesh, Index cell, std::vector<double>& rows) {
  const BoundingBox key = key_of(mesh, cell);
  std::ranges::copy((0.5 * (key.low + key.high)).entry, std::back_inserter(rows));
}

}  // namespace

FieldRows::FieldRows(const std::vector<NamedField>& fields, const std::map<std::string, PointData>& data) {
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
          add_key(mesh, cell, rows);
          for (const std::int32_t offset : space.numbering.of_cell(mesh, cell))
            rows.insert(rows.end(), local + offset, local + offset + components);
        }
      });
      arrays.emplace_back(rows, width);
      names_.push_back(table_name(field, block));
      most_bytes_ += table_bytes(all_reduce(mesh.comm(), block.count, MPI_SUM), width * sizeof(double));
    }
  }
  for (const auto& [name, one] : data) add_data(name, *one.store());
}

void FieldRows::add_data(const std::string& name, const PointStore& store) {
  particles::check_name(name);
  const Mesh& mesh = *store.space->mesh;
  const std::vector<Side>& sides = store.places.sides;
  const std::size_t width = numbers_at + store.places.most_numbers;
  std::vector<double>& rows = rows_.emplace_back();
  const double* numbers = nullptr;
  call(VecGetArrayRead(store.values(), &numbers));
  agree(mesh.comm(), [&] {
    rows.reserve(sides.size() * width);
    for (std::size_t i = 0; i < sides.size(); i++) {
      const auto [first, end] = store.places.ranges[i];
      add_key(mesh, sides[i].cell, rows);
      rows.insert(rows.end(), {static_cast<double>(sides[i].face), static_cast<double>(end - first)});
      rows.insert(rows.end(), numbers + first, numbers + end);
      rows.resize((i + 1) * width);
    }
  });
  call(VecRestoreArrayRead(store.values(), &numbers));
  arrays.emplace_back(rows, width);
  names_.push_back(name);
  most_bytes_ += table_bytes(all_reduce(mesh.comm(), std::ssize(sides), MPI_SUM), width * sizeof(double));
}

void FieldRows::write(hid_t file, const Relay& all, std::size_t first) const {
  if (arrays.empty()) return;
  const hdf5::Id group(create_group(file, "fields"));
  for (std::size_t i = 0; i < arrays.size(); i++)
    write_table(group, names_[i], H5T_NATIVE_DOUBLE, all, first + i, arrays[i].row_bytes / sizeof(double));
}

bool has_saved_field(hid_t file, const NamedField& field) {
  return has_table(file, table_name(field, field.space.discretization()->mesh->blocks.at(0)));
}

std::vector<double> read_saved_field(hid_t file, const NamedField& field) {
  const Discretization& space = *field.space.discretization();
  const Mesh& mesh = *space.mesh;
  const int components = space.options.components;
  std::vector<double> values(space.numbering.owned_end);
  for (int b = 0; b < std::ssize(mesh.blocks); b++) {
    const CellBlock& block = mesh.blocks[b];
    check(has_table(file, table_name(field, block)), "it has no {}", table_name(field, block));
    match_rows(
        file, table_name(field, block), mesh, block.count, key_size + space.numbering.elements[b].count() * components,
        [&](std::int64_t i) { return block.first + i; },
        [&](std::int64_t i, const double* row) {
          const double* value = row + key_size;
          for (const std::int32_t offset : space.numbering.of_cell(mesh, block.first + i)) {
            if (offset < space.numbering.owned_end) std::copy_n(value, components, &values[offset]);
            value += components;
          }
          return true;
        });
  }
  space.frames.from_cartesian(values);
  return values;
}

std::vector<double> read_saved_data(hid_t file, const std::string& name, const PointStore& store) {
  check(has_table(file, name), "it has no {}", name);
  const PointStore::Places& places = store.places;
  std::vector<double> values(places.layout.size);
  match_rows(
      file, name, *store.space->mesh, std::ssize(places.sides), numbers_at + places.most_numbers,
      [&](std::int64_t i) { return places.sides[i].cell; },
      [&](std::int64_t i, const double* row) {
        const auto [first, end] = places.ranges[i];
        if (row[face_at] != places.sides[i].face || row[count_at] != end - first) return false;
        std::copy_n(row + numbers_at, end - first, &values[first]);
        return true;
      });
  return values;
}

}  // namespace sinter::petsc
