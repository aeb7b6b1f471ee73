#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>
#include <string_view>

#include "mesh/geometry_builder.hpp"
#include "mesh/hilbert.hpp"
#include "mesh/jacobians.hpp"
#include "mesh/plex/convert.hpp"
#include "mesh/plex/coordinates.hpp"

namespace sinter::petsc {
namespace {

void check_kind(DM dm) {
  PetscBool plex = PETSC_FALSE;
  check(dm != nullptr, "the mesh is a null DM");
  call(PetscObjectTypeCompare(object(dm), DMPLEX, &plex));
  check(plex, "the mesh must be a DMPlex");
  DMPlexInterpolatedFlag interpolated = DMPLEX_INTERPOLATED_INVALID;
  PetscInt isoperiodic = 0;
  PetscSection tree = nullptr;
  call(DMPlexIsInterpolatedCollective(dm, &interpolated));
  call(DMPlexGetIsoperiodicFaceSF(dm, &isoperiodic, nullptr));
  call(DMPlexGetTree(dm, &tree, nullptr, nullptr, nullptr, nullptr));
  check(interpolated == DMPLEX_INTERPOLATED_FULL, "the mesh must have its faces and edges: see DMPlexInterpolate");
  check(isoperiodic == 0, "isoperiodic meshes, such as a periodic zbox, are not supported: use a periodic box");
  check(tree == nullptr, "meshes with hanging nodes are not supported");
}

/// The groups that this rank has. A group of a name is all points of a dimension in the label of that name.
std::vector<Group> own_groups(DM dm) {
  static const std::set<std::string> generic = {"Cell Sets", "Face Sets", "Edge Sets", "Vertex Sets"};
  std::vector<Group> groups;
  PetscInt labels = 0, cell_dim = 0;
  call(DMGetNumLabels(dm, &labels));
  call(DMGetDimension(dm, &cell_dim));
  for (PetscInt i = 0; i < labels; i++) {
    const char* text = nullptr;
    DMLabel label = nullptr;
    Handle<IS> values;
    call(DMGetLabelName(dm, i, &text));
    const std::string name = text;
    if (name == "depth" || name == "celltype") continue;
    call(DMGetLabelByNum(dm, i, &label));
    call(DMLabelGetValueIS(label, values.out()));
    for (int dim = 0; dim <= cell_dim; dim++) {
      const auto add = [&](std::optional<PetscInt> number) {
        const std::vector<PetscInt> points = labelled_points(dm, label, dim, number);
        if (!points.empty()) groups.push_back({number ? "" : name, number, dim, {points.begin(), points.end()}});
      };
      if (!generic.contains(name)) add({});
      if (name == numbered_label(dim, static_cast<int>(cell_dim))) std::ranges::for_each(indices_of(values), add);
    }
  }
  return groups;
}

/// Makes all ranks list the same groups, and gives each the points that any rank has labelled.
std::vector<Group> shared_groups(MPI_Comm comm, const MeshArrays& mesh, std::vector<Group> own) {
  using Key = std::tuple<int, std::optional<std::int64_t>, std::string>;
  std::map<Key, std::vector<Index>> all;
  std::string text;
  for (Group& group : own) {
    text += fmt::format("{} {} {}\n", group.dim, group.number ? std::to_string(*group.number) : "-", group.name);
    all[{group.dim, group.number, group.name}] = std::move(group.points);
  }
  std::istringstream lines(all_gather(comm, text));
  int dim = 0;
  for (std::string number, name; lines >> dim >> number && std::getline(lines.ignore(), name);)
    all.try_emplace({dim, number == "-" ? std::nullopt : std::optional<std::int64_t>(std::stoll(number)), name});

  // Only the points that several ranks have are looked at for each group.
  Handle<PetscSF> forest;
  std::vector<Index> shared;
  std::vector<std::int8_t> marks;
  if (size_of(comm) > 1) {
    forest =
        star_forest(comm, mesh.points(), std::vector<PetscInt>(mesh.ghosts.begin(), mesh.ghosts.end()), mesh.owners);
    marks.resize(mesh.points());
    for (const Index point : mesh.ghosts) marks[point] = 1;
    combine_over(forest, marks.data(), MPI_SIGNED_CHAR, 1, MPI_MAX);
    for (Index point = 0; point < mesh.points(); point++) {
      if (std::exchange(marks[point], 0) != 0) shared.push_back(point);
    }
  }
  std::vector<Group> groups;
  for (auto& [key, points] : all) {
    if (forest != nullptr) {
      for (const Index point : points) marks[point] = 1;
      combine_over(forest, marks.data(), MPI_SIGNED_CHAR, 1, MPI_MAX);
      std::ranges::copy_if(shared, std::back_inserter(points), [&](Index point) { return marks[point] != 0; });
      for (const Index point : points) marks[point] = 0;
    }
    std::ranges::sort(points);
    points.erase(std::ranges::unique(points).begin(), points.end());
    groups.push_back({std::get<2>(key), std::get<1>(key), std::get<0>(key), std::move(points)});
  }
  return groups;
}

void read_points(DM dm, const Cones& cones, MeshArrays& mesh) {
  PetscInt points = 0, roots = 0, leaves = 0;
  call(DMPlexGetChart(dm, nullptr, &points));
  check(points <= max_index, "one rank has {} points, too many for 32-bit indices: use more ranks", points);
  mesh.shapes.resize(std::max<PetscInt>(points, 0));
  for (int dim = 0; dim <= mesh.dim; dim++) {
    PetscInt first = 0, last = 0;
    call(DMPlexGetDepthStratum(dm, dim, &first, &last));
    mesh.strata[dim] = {static_cast<Index>(first), static_cast<Index>(last)};
    for (PetscInt point = first; point < last; point++)
      mesh.shapes[point] = static_cast<std::uint8_t>(cones.shape(point, dim));
  }
  const PetscInt* local = nullptr;
  const PetscSFNode* remote = nullptr;
  PetscSF forest = nullptr;
  call(DMGetPointSF(dm, &forest));
  call(PetscSFGetGraph(forest, &roots, &leaves, &local, &remote));
  // PETSc keeps the leaves in order.
  for (PetscInt i = 0; roots >= 0 && i < leaves; i++) {
    mesh.ghosts.push_back(static_cast<Index>(local != nullptr ? local[i] : i));
    mesh.owners.push_back(remote[i]);
  }
}

void read_cells(const Cones& cones, const std::vector<CoordinateReader>& readers, MeshArrays& mesh) {
  GeometryBuilder geometry(mesh);
  for (int b = 0; b < std::ssize(mesh.blocks); b++) {
    CellBlock& block = mesh.blocks[b];
    std::vector<Index> owned;
    std::vector<double> x(readers[b].cell_size()), centres;
    for (Index cell = mesh.strata[mesh.dim][0]; cell < mesh.strata[mesh.dim][1]; cell++) {
      if (mesh.shape_of_point(cell) != block.shape || std::ranges::binary_search(mesh.ghosts, cell)) continue;
      owned.push_back(cell);
      readers[b].read(cell, cones.closure(cell, block.shape), x);
      check(std::ranges::all_of(x, [](double value) { return std::isfinite(value); }),
            "cell {} of the mesh has a coordinate that is not a finite number", cell);
      centres.resize(centres.size() + mesh.space_dim);
      for (std::size_t i = 0; i < x.size(); i++) centres[centres.size() - mesh.space_dim + i % mesh.space_dim] += x[i];
    }
    const int size = block.entities().size();
    block.points.reserve(owned.size() * size);
    block.orientations.reserve(owned.size() * size);
    Index next = 0;
    for (const std::int32_t i : hilbert_order(centres, mesh.space_dim)) {
      const Cones::Row row = cones.closure(owned[i], block.shape);
      block.points.insert(block.points.end(), row.points.begin(), row.points.begin() + size);
      block.orientations.insert(block.orientations.end(), row.orientations.begin(), row.orientations.begin() + size);
      readers[b].read(owned[i], row, x);
      geometry.set(b, next++, x);
    }
  }
  geometry.finish();
}

/// Whether the cells around some edge see it point in different directions, as they do where a seam is rotated. Throws
/// an Error if they see it with different lengths, since they then do not meet at all.
bool has_rotated_seam(const Mesh& mesh) {
  // Files round their coordinates, so the two sides of a seam may differ by this share of an edge.
  constexpr double gap = 1e-4;
  if (mesh.dim == 1) return false;
  // For each edge, the greatest of each component and of the length, and then of their negatives.
  const int dim = mesh.space_dim, width = dim + 1;
  std::vector<double> most(std::int64_t{mesh.points()} * 2 * width, -HUGE_VAL), x;
  for (const CellBlock& block : mesh.blocks) {
    const CellNodes nodes(block.shape, mesh.degree);
    const CellEntities& entities = block.entities();
    for (Index cell = block.first; cell < block.first + block.count; cell++) {
      const Closure closure = mesh.closure(cell);
      mesh.cell_coordinates(cell, x);
      for (int e = entities.first(1); e < entities.first(2); e++) {
        const auto end = [&](int i) { return &x[nodes.corner(entities[e].corner(closure.orientations[e], i)) * dim]; };
        std::array<double, 4> seen{};
        for (int d = 0; d < dim; d++) seen[d] = end(1)[d] - end(0)[d];
        seen[dim] = std::hypot(seen[0], seen[1], seen[2]);
        double* row = &most[std::int64_t{closure.points[e]} * 2 * width];
        for (int d = 0; d < width; d++) {
          row[d] = std::max(row[d], seen[d]);
          row[width + d] = std::max(row[width + d], -seen[d]);
        }
      }
    }
  }
  mesh.combine(most, MPI_MAX, 2 * width);
  bool found = false;
  agree(mesh.comm(), [&] {
    for (std::int64_t edge = mesh.strata[1][0]; edge < mesh.strata[1][1]; edge++) {
      const double* row = &most[edge * 2 * width];
      if (!(row[dim] > 0)) continue;
      check(
          row[dim] + row[width + dim] <= gap * row[dim],
          "the coordinates of the mesh's cells do not fit together: those around point {} give that edge lengths from "
          "{:.6g} to {:.6g}. The Gmsh reader of PETSc 3.25 does this to curved simplices; sinter::mesh_from_options "
          "does not",
          edge, -row[width + dim], row[dim]);
      for (int d = 0; d < dim; d++) found = found || row[d] + row[width + d] > gap * row[dim];
    }
  });
  return all_reduce(mesh.comm(), found ? 1 : 0, MPI_MAX) == 1;
}

MeshArrays read_arrays(DM dm) {
  MPI_Comm comm = comm_of(dm);
  const std::vector<Shape> shapes = shapes_of(dm);
  std::vector<CoordinateReader> readers;
  readers.reserve(shapes.size());
  for (const Shape shape : shapes) readers.emplace_back(dm, shape);
  MeshArrays mesh{.dim = dimension(shapes[0]), .space_dim = readers[0].space_dim(), .degree = readers[0].degree()};
  check(mesh.space_dim <= 3, "the mesh has {} coordinates a point; the most is 3", mesh.space_dim);
  check(mesh.degree == 1 || shapes.size() == 1, "a DMPlex with several shapes of cell must have straight ones");
  agree(comm, [&] {
    const Cones cones(dm);
    read_points(dm, cones, mesh);
    for (const Shape shape : shapes) {
      CellBlock block{shape, mesh.cells()};
      for (Index cell = mesh.strata[mesh.dim][0]; cell < mesh.strata[mesh.dim][1]; cell++)
        block.count += mesh.shape_of_point(cell) == shape && !std::ranges::binary_search(mesh.ghosts, cell) ? 1 : 0;
      mesh.blocks.push_back(std::move(block));
    }
    read_cells(cones, readers, mesh);
    mesh.mirrored = find_mirrored_cells(mesh, comm);
  });
  return mesh;
}

/// Tells whether a DM has changed.
struct Hashes {
  std::size_t topology = 0, coordinates = 0, labels = 0;

  template <class T>
  static void add(std::size_t& hash, const T* data, std::int64_t count) {
    const std::string_view bytes(reinterpret_cast<const char*>(data), data != nullptr ? count * sizeof(T) : 0);
    hash = hash * 31 + std::hash<std::string_view>()(bytes);
  }

  Hashes(DM dm, const std::vector<Group>& groups) {
    PetscSection section = nullptr;
    PetscSF forest = nullptr;
    PetscInt size = 0, *entries = nullptr;
    const PetscSFNode* owners = nullptr;
    call(DMPlexGetConeSection(dm, &section));
    call(PetscSectionGetStorageSize(section, &size));
    for (const auto get : {DMPlexGetCones, DMPlexGetConeOrientations}) {
      call(get(dm, &entries));
      add(topology, entries, size);
    }
    call(DMGetPointSF(dm, &forest));
    call(PetscSFGetGraph(forest, nullptr, &size, nullptr, &owners));
    add(topology, owners, std::max<PetscInt>(size, 0));

    for (const auto get : {DMGetCoordinatesLocal, DMGetCellCoordinatesLocal}) {
      Vec vector = nullptr;
      const double* x = nullptr;
      call(get(dm, &vector));
      if (vector == nullptr) continue;
      call(VecGetLocalSize(vector, &size));
      call(VecGetArrayRead(vector, &x));
      add(coordinates, x, size);
      call(VecRestoreArrayRead(vector, &x));
    }
    for (const Group& group : groups) {
      const std::int64_t number = group.number.value_or(0);
      add(labels, group.name.data(), std::ssize(group.name));
      add(labels, &number, 1);
      add(labels, group.points.data(), std::ssize(group.points));
    }
  }
};

struct Remembered {
  std::shared_ptr<const Mesh> mesh;
  Hashes hashes;
};
constexpr const char* remembered_key = "sinter_mesh";

/// The clones of a DM share this object.
PetscObject keeper_of(DM dm) {
  PetscSection section = nullptr;
  call(DMPlexGetConeSection(dm, &section));
  return object(section);
}

}  // namespace

void remember(DM dm, std::shared_ptr<const Mesh> mesh) {
  keep_alive(keeper_of(dm), remembered_key,
             std::make_shared<Remembered>(Remembered{std::move(mesh), Hashes(dm, own_groups(dm))}));
}

std::shared_ptr<const Mesh> mesh_of(DM dm) {
  check_kind(dm);
  MPI_Comm comm = comm_of(dm);
  std::vector<Group> groups = own_groups(dm);
  const Hashes now(dm, groups);
  const auto* known = static_cast<const Remembered*>(kept_by(keeper_of(dm), remembered_key));
  const auto is_same = [&](std::size_t Hashes::* part) {
    return all_reduce(comm, known != nullptr && known->hashes.*part == now.*part ? 1 : 0, MPI_MIN) == 1;
  };
  const bool same_topology = is_same(&Hashes::topology), same_cells = same_topology && is_same(&Hashes::coordinates);
  if (same_cells && is_same(&Hashes::labels)) return known->mesh;

  // What a DMPlex cannot say is taken over from the mesh that it was made from. Its ancestors lack the changes.
  MeshArrays arrays = same_cells ? static_cast<const MeshArrays&>(*known->mesh) : read_arrays(dm);
  arrays.groups = shared_groups(comm, arrays, std::move(groups));
  if (same_topology) {
    check(arrays.degree > 1 || known->mesh->degree == 1 || has_petsc_element(arrays),
          "the DM's coordinates have changed, but they are only the corners of cells that are curved: PETSc has no "
          "curved prisms or pyramids, and no curved mix of shapes");
    arrays.rotations = known->mesh->rotations;
    arrays.seam = known->mesh->seam;
  }
  const auto mesh = std::make_shared<Mesh>(comm, std::move(arrays));
  PetscBool localized = PETSC_FALSE;
  call(DMGetCoordinatesLocalized(dm, &localized));
  const bool own_ghosts = std::ranges::count(mesh->owners, rank_in(comm), &PetscSFNode::rank) > 0;
  if (mesh->rotations.matrices.empty() && !same_cells)
    mesh->rotations.unknown =
        all_reduce(comm, localized || own_ghosts || mesh->degree > 1 ? 1 : 0, MPI_MAX) == 1 && has_rotated_seam(*mesh);
  keep_alive(keeper_of(dm), remembered_key, std::make_shared<Remembered>(Remembered{mesh, now}));
  return mesh;
}

}  // namespace sinter::petsc
