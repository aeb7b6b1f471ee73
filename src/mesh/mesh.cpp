#include "mesh/mesh.hpp"

#include <algorithm>
#include <cmath>

namespace sinter::petsc {

Mesh::Mesh(MPI_Comm comm, MeshArrays arrays) : MeshArrays(std::move(arrays)), names_(*this) {
  forest_ = star_forest(comm, points(), std::vector<PetscInt>(ghosts.begin(), ghosts.end()), owners);
  has_ghosts_ = all_reduce(comm, std::ssize(ghosts), MPI_MAX) > 0;
  global_cells = all_reduce(comm, cells(), MPI_SUM);
  agree(comm, [&] {
    ghost.resize(points());
    for (const Index point : ghosts) ghost[point] = true;
    cell_of_point_.assign(strata[dim][1] - strata[dim][0], -1);
    for (Index cell = 0; cell < cells(); cell++) cell_of_point_[closure(cell).cell() - strata[dim][0]] = cell;
  });
  match_faces();
}

MPI_Comm Mesh::comm() const { return comm_of(forest_); }

bool Mesh::has_cells_of(const Mesh& other) const {
  const auto same = [](const CellBlock& a, const CellBlock& b) {
    return a.shape == b.shape && a.points == b.points && a.geometry->offsets == b.geometry->offsets;
  };
  return this == &other || (coordinates == other.coordinates && std::ranges::equal(blocks, other.blocks, same));
}

std::shared_ptr<Vector> Mesh::coordinates_on(const Context& context) const {
  std::erase_if(vectors_, [](const std::weak_ptr<Vector>& known) { return known.expired(); });
  for (const std::weak_ptr<Vector>& known : vectors_) {
    if (&known.lock()->context().engine() == &context.engine()) return known.lock();
  }
  // The vector borrows the mesh's own array, so it keeps the mesh alive.
  struct Loan {
    std::shared_ptr<const Mesh> mesh;
    Vector vector;
  };
  const auto loan = std::make_shared<Loan>(Loan{shared_from_this(), Vector(context, std::ssize(coordinates))});
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): kernels only read it
  if (!coordinates.empty()) loan->vector.borrow(Memory::host, const_cast<double*>(coordinates.data()));
  std::shared_ptr<Vector> vector(loan, &loan->vector);
  vectors_.push_back(vector);
  return vector;
}

std::array<std::array<double, 3>, 2> Mesh::bounds() const {
  std::array<std::array<double, 3>, 2> corners{};
  auto& [low, high] = corners;
  std::fill_n(low.begin(), space_dim, HUGE_VAL);
  std::fill_n(high.begin(), space_dim, -HUGE_VAL);
  for (std::size_t first = 0; first < coordinates.size(); first += space_dim) {
    for (int d = 0; d < space_dim; d++) {
      low[d] = std::min(low[d], coordinates[first + d]);
      high[d] = std::max(high[d], coordinates[first + d]);
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, low.data(), 3, MPI_DOUBLE, MPI_MIN, comm());
  MPI_Allreduce(MPI_IN_PLACE, high.data(), 3, MPI_DOUBLE, MPI_MAX, comm());
  return corners;
}

const std::vector<spec::CellMap>& Mesh::cell_maps() const {
  for (std::size_t b = cell_maps_.size(); b < blocks.size(); b++) {
    const spec::CellMap own = degree == 1 && is_tensor(blocks[b].shape)
                                  ? spec::simplest_map(dim, *blocks[b].geometry, coordinates)
                                  : spec::CellMap::general;
    cell_maps_.push_back(static_cast<spec::CellMap>(all_reduce(comm(), static_cast<int>(own), MPI_MIN)));
  }
  return cell_maps_;
}

void Mesh::match_faces() {
  // Calls visit(side, its point, whether the cell is behind the point's own normal).
  const auto for_each_side = [&](const auto& visit) {
    for (Index cell = 0; cell < cells(); cell++) {
      const Closure own = closure(cell);
      for (int f = 0; f < own.entities->faces(); f++) {
        const int e = own.entities->face(f);
        const bool outward = dim == 1 ? f == 1 : (*own.entities)[e].keeps_normal(own.orientations[e]);
        visit(Side{cell, static_cast<std::int8_t>(f)}, own.points[e], outward != mirrored[cell]);
      }
    }
  };
  // A face goes to the cell behind it if there is one, so that its normal does not depend on the partition.
  const Index first_face = strata[dim - 1][0], last_face = strata[dim - 1][1];
  std::vector<std::int8_t> before(points()), behind(points());
  side_of_face_.assign(last_face - first_face, {-1});
  for_each_side([&](Side side, Index face, bool is_behind) {
    if (behind[face] == 0 && (is_behind || before[face] == 0)) side_of_face_[face - first_face] = side;
    // Only whether there are more than two matters, and the sums must fit in a byte.
    std::int8_t& count = (is_behind ? behind : before)[face];
    if (count < 3) count++;
  });
  if (has_ghosts_) {
    const int ranks = size_of(comm()), rank = rank_in(comm());
    const auto claim = [&](Index face) { return behind[face] > 0 ? rank : ranks + rank; };
    std::vector<int> winner(points(), 2 * ranks);
    for (Index face = first_face; face < last_face; face++) {
      if (before[face] + behind[face] > 0) winner[face] = claim(face);
    }
    combine(winner, MPI_MIN);
    for (Index face = first_face; face < last_face; face++) {
      if (winner[face] != claim(face)) side_of_face_[face - first_face].cell = -1;
    }
    combine(before, MPI_SUM);
    combine(behind, MPI_SUM);
  }
  boundary_.resize(points());
  bool overlaps = false;
  for (Index face = first_face; face < last_face; face++) {
    boundary_[face] = before[face] + behind[face] == 1;
    overlaps = overlaps || before[face] > 1 || behind[face] > 1;
  }
  if (space_dim != dim || all_reduce(comm(), overlaps ? 1 : 0, MPI_MAX) == 0) return;

  // The cell at fault is the one that overlaps the most neighbours.
  std::vector<std::uint8_t> folds(cells());
  bool crowded = false;
  for_each_side([&](Side side, Index face, bool /*is_behind*/) {
    if (before[face] > 1 || behind[face] > 1) folds[side.cell]++;
    crowded = crowded || before[face] + behind[face] > 2;
  });
  const auto worst = std::ranges::max_element(folds);
  const std::int64_t most = all_reduce(comm(), folds.empty() ? 0 : *worst, MPI_MAX);
  agree(comm(), [&] {
    if (folds.empty() || *worst < most) return;
    fail("the mesh is tangled: {}, is inverted or overlaps a neighbour{}", describe(worst - folds.begin(), comm()),
         crowded ? ". Gmsh's format 2.2 repeats a cell for each of its groups; format 4.1 does not" : "");
  });
}

std::vector<Index> Mesh::members(const std::string& group, int lowest, int highest) const {
  std::vector<Index> found;
  if (group.empty() || (highest < dim && names_.is_boundary(group))) {
    const auto [first, last] = strata[highest];
    for (Index point = first; point < last; point++) {
      if (highest == dim || boundary_[point]) found.push_back(point);
    }
    return found;
  }
  const std::vector<const Group*> parts = names_.require(group, lowest, highest);
  for (const Group* part : parts) found.insert(found.end(), part->points.begin(), part->points.end());
  if (parts.size() == 1) return found;
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

Mesh::Shares Mesh::share_out(const std::vector<std::string>& among) const {
  Shares shares;
  std::vector<std::vector<Side>*> list_of(cells(), &shares[""]);
  for (const std::string& group : among) {
    std::vector<Side>* list = &shares[group];
    for (const Index point : members(group, dim, dim)) {
      if (!ghost[point]) list_of[cell_of_point(point)] = list;
    }
  }
  for (Index cell = 0; cell < cells(); cell++) list_of[cell]->push_back({cell});
  return shares;
}

std::vector<Side> Mesh::sides(const Region& region) const {
  check(region.kind != Region::Kind::particles, "cells or faces are needed here, and not particles");
  check(region.kind == Region::Kind::cells || region.kind == Region::Kind::faces,
        "the edges or points of '{}' can have terms and integrals, but cells or faces are needed here", region.group);
  if (region.among) {
    if (last_shares_.first != region.among) {
      auto known = shares_.find(*region.among);
      if (known == shares_.end()) known = shares_.emplace(*region.among, share_out(*region.among)).first;
      last_shares_ = {region.among, &known->second};
    }
    const Shares& shares = *last_shares_.second;
    check(region.kind == Region::Kind::cells && region.except.empty() && shares.contains(region.group),
          "a region among several groups is the cells of one of them, with no exceptions");
    return shares.at(region.group);
  }
  const int of_region = region.kind == Region::Kind::cells ? dim : dim - 1;
  std::vector<Index> chosen = members(region.group, of_region, of_region);
  for (const std::string& group : region.except) {
    const std::vector<Index> excepted = members(group, of_region, of_region);
    std::erase_if(chosen, [&](Index point) { return std::ranges::binary_search(excepted, point); });
  }
  std::vector<Side> sides;
  sides.reserve(chosen.size());
  for (const Index point : chosen) {
    const Side side = of_region == dim ? Side{cell_of_point(point)} : side_of_face_[point - strata[dim - 1][0]];
    if (side.cell >= 0) sides.push_back(side);
  }
  const auto place = [](Side side) { return std::pair(side.cell, side.face); };
  if (!std::ranges::is_sorted(sides, {}, place)) std::ranges::sort(sides, {}, place);
  return sides;
}

void Mesh::spread_to_closures(std::vector<int>& by_point) const {
  const int least = by_point.empty() ? 0 : std::ranges::min(by_point);
  const auto spread = [&](Index cell, int entity) {
    const Closure own = closure(cell);
    for (const int lower : (*own.entities)[entity].boundary)
      by_point[own.points[lower]] = std::max(by_point[own.points[lower]], by_point[own.points[entity]]);
  };
  // A face has a cell at hand, but an edge has none, so only a group of edges costs a pass over the cells.
  const auto edges = std::span(by_point).subspan(strata[1][0], strata[1][1] - strata[1][0]);
  if (dim == 3 && std::ranges::any_of(edges, [&](int value) { return value > least; })) {
    for (Index cell = 0; cell < cells(); cell++) {
      const Closure own = closure(cell);
      for (int e = own.entities->first(1); e < own.entities->first(2); e++) {
        if (by_point[own.points[e]] > least) spread(cell, e);
      }
    }
  }
  for (Index face = strata[dim - 1][0]; face < strata[dim - 1][1]; face++) {
    const Side side = side_of_face_[face - strata[dim - 1][0]];
    if (by_point[face] > least && side.cell >= 0) spread(side.cell, closure(side.cell).entities->face(side.face));
  }
  combine(by_point, MPI_MAX);
}

std::vector<bool> Mesh::closure_of(const std::string& group) const {
  std::vector<int> marks(points());
  for (const Index point : members(group, 0, dim - 1)) marks[point] = 1;
  spread_to_closures(marks);
  return {marks.begin(), marks.end()};
}

}  // namespace sinter::petsc
