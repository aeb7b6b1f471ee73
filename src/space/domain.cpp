#include "space/domain.hpp"

#include <algorithm>

#include "basis/faces.hpp"

namespace sinter::petsc {
namespace {

using Kind = Batch::Kind;
/// The nodes of each side of a cell, as [2 side + whether the cell is mirrored][node].
using Picks = std::vector<std::vector<int>>;

std::vector<int> nodes_of_entity(const CellNodes& nodes, const CellEntity& entity) {
  const int from = entity.corners.front(), to = entity.corners.back();
  std::vector<int> picked{nodes.corner(from)};
  if (entity.dim != 1 || nodes.count() == 1) return picked;
  std::ranges::copy(nodes.inside({from, to, to}), std::back_inserter(picked));
  picked.push_back(nodes.corner(to));
  return picked;
}

Picks picks_of(const Batch& batch, int degree) {
  const CellNodes nodes(batch.cell_shape, degree);
  const CellEntities& entities = CellEntities::of(batch.cell_shape);
  Picks picks;
  for (int side = 0; side < (batch.kind == Kind::entities ? entities.first(2) : entities.faces()); side++) {
    if (batch.kind == Kind::faces) {
      picks.insert(picks.end(), {nodes.face(side, false), nodes.face(side, true)});
    } else {
      picks.insert(picks.end(), 2,
                   batch.kind == Kind::entities ? nodes_of_entity(nodes, entities[side])
                                                : nodes_with_face_first(batch.cell_shape, degree, side));
    }
  }
  return picks;
}

/// There are no `picks` for a batch of cells.
spec::Restriction picked(const Mesh& mesh, const Batch& batch, int nodes, const spec::Restriction& all,
                         const Picks& picks) {
  spec::Restriction part{
      .cells = std::ssize(batch.sides), .nodes = nodes, .components = all.components, .size = all.size};
  part.offsets.reserve(batch.sides.size() * nodes);
  for (const Side& side : batch.sides) {
    const std::int32_t* offsets = &all.offsets[std::int64_t{side.cell - mesh.blocks[batch.block].first} * all.nodes];
    if (picks.empty()) {
      part.offsets.insert(part.offsets.end(), offsets, offsets + nodes);
    } else {
      for (const int node : picks[2 * side.face + (mesh.mirrored[side.cell] ? 1 : 0)])
        part.offsets.push_back(offsets[node]);
    }
  }
  return part;
}

RestrictionPointer geometry_of(const Mesh& mesh, const Batch& batch) {
  const auto& all = mesh.blocks[batch.block].geometry;
  if (batch.shape != Shape::point || batch.kind == Kind::seen_from_cell) return batch.pick(mesh, mesh.degree, all);
  Picks ends = picks_of(batch, mesh.degree);
  for (std::vector<int>& end : ends) end = {end[0], end[0] == 0 ? 1 : end[0] - 1};
  return std::make_shared<const spec::Restriction>(picked(mesh, batch, 2, *all, ends));
}

/// A group's edges or points, each on one cell of one rank. Collective.
std::vector<Side> entities_of(const Mesh& mesh, const std::string& group, int dim) {
  const int rank = rank_in(mesh.comm()), ranks = size_of(mesh.comm());
  std::vector<int> wanted(mesh.points()), taker(mesh.points(), ranks);
  for (const Index point : mesh.members(group, dim, dim)) wanted[point] = 1;
  mesh.combine(wanted, MPI_MAX);
  std::vector<Side> sides;
  for (Index cell = 0; cell < mesh.cells(); cell++) {
    const Closure closure = mesh.closure(cell);
    for (int e = closure.entities->first(dim); e < closure.entities->first(dim + 1); e++) {
      if (wanted[closure.points[e]] == 1 && std::exchange(taker[closure.points[e]], rank) != rank)
        sides.push_back({cell, static_cast<std::int8_t>(e)});
    }
  }
  mesh.combine(taker, MPI_MIN);
  std::erase_if(sides, [&](Side side) { return taker[mesh.closure(side.cell).points[side.face]] != rank; });
  return sides;
}

}  // namespace

Batch Batch::of_cells(const Mesh& mesh, std::vector<Side> cells) {
  Batch batch;
  batch.block = mesh.block_of(cells.at(0).cell);
  batch.shape = batch.cell_shape = mesh.blocks[batch.block].shape;
  batch.sides = std::move(cells);
  batch.geometry = geometry_of(mesh, batch);
  return batch;
}

RestrictionPointer Batch::remembered(const std::shared_ptr<const void>& key,
                                     const std::function<spec::Restriction()>& make) const {
  std::erase_if(memories_, [](const Memory& memory) { return memory.key.expired() || memory.value.expired(); });
  for (const Memory& memory : memories_) {
    if (memory.key.lock() == key) return memory.value.lock();
  }
  RestrictionPointer made = std::make_shared<const spec::Restriction>(make());
  memories_.push_back({key, made});
  return made;
}

RestrictionPointer Batch::pick(const Mesh& mesh, int degree, const RestrictionPointer& all) const {
  if (kind == Kind::cells && std::ssize(sides) == all->cells) return all;
  return remembered(all, [&] {
    const bool whole = kind == Kind::cells || kind == Kind::seen_from_cell;
    return picked(mesh, *this, whole ? all->nodes : static_cast<int>(lattice(shape, degree).size()), *all,
                  kind == Kind::cells ? Picks() : picks_of(*this, degree));
  });
}

const Domain& Domains::of(const Region& region, bool whole_gradient) {
  const Mesh& mesh = *mesh_;
  const bool of_faces = region.kind == Region::Kind::faces, of_edges = region.kind == Region::Kind::edges;
  Kind kind = region.kind == Region::Kind::cells ? Kind::cells : Kind::entities;
  if (of_faces) kind = whole_gradient ? Kind::seen_from_cell : Kind::faces;
  const Key key{region.kind, region.group, region.except, region.among, kind};
  if (const auto known = known_.find(key); known != known_.end()) return known->second;
  check(kind != Kind::entities || (mesh.dim > (of_edges ? 2 : 1) && region.except.empty() && !whole_gradient),
        "the {} of '{}' cannot be a region: they are the mesh's faces, have exceptions, or are asked for a gradient",
        of_edges ? "edges" : "points", region.group);
  std::vector<Side> sides;
  if (kind == Kind::entities) sides = entities_of(mesh, region.group, of_edges ? 1 : 0);

  // There is room for a batch of each kind, and those that no rank needs are dropped.
  const int blocks = static_cast<int>(mesh.blocks.size());
  Domain domain(std::size_t{2} * blocks * shape_count);
  std::vector<int> needed(domain.size());
  agree(mesh.comm(), [&] {
    if (kind != Kind::entities) sides = mesh.sides(region);
    for (const Side side : sides) {
      const int block = mesh.block_of(side.cell);
      Shape shape = mesh.blocks[block].shape;
      if (of_faces) shape = ReferenceCell::of(shape).face_shape(side.face);
      if (kind == Kind::entities) shape = of_edges ? Shape::line : Shape::point;
      const int index = ((outer_[side.cell] ? blocks : 0) + block) * shape_count + static_cast<int>(shape);
      domain[index].sides.push_back(side);
      needed[index] = 1;
    }
  });
  MPI_Allreduce(MPI_IN_PLACE, needed.data(), static_cast<int>(needed.size()), MPI_INT, MPI_MAX, mesh.comm());
  const std::vector<spec::CellMap>& cell_maps = mesh.cell_maps();
  Domain kept;
  agree(mesh.comm(), [&] {
    for (int i = 0; i < std::ssize(domain); i++) {
      if (needed[i] == 0) continue;
      Batch& batch = kept.emplace_back(std::move(domain[i]));
      batch.kind = kind;
      batch.block = i / shape_count % blocks;
      batch.outer = i / shape_count >= blocks;
      batch.shape = static_cast<Shape>(i % shape_count);
      batch.cell_shape = mesh.blocks[batch.block].shape;
      if (kind == Kind::cells) batch.cell_map = cell_maps[batch.block];
      batch.geometry = geometry_of(mesh, batch);
    }
  });
  return known_[key] = std::move(kept);
}

}  // namespace sinter::petsc
