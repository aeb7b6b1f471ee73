#include "mesh/distribute.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "petsc/call.hpp"

namespace sinter::petsc {
namespace {

/// Cuts a whole mesh into the ranks' parts.
class Dealer {
 public:
  Dealer(const MeshArrays& whole, const std::vector<int>& rank_of_cell, int ranks)
      : whole_(whole), cells_(ranks), points_(ranks), owners_(whole.points(), {-1, -1}), local_(whole.points(), -1) {
    for (Index cell = 0; cell < whole.cells(); cell++) cells_[rank_of_cell[cell]].push_back(cell);
    for (int rank = 0; rank < ranks; rank++) {
      std::vector<Index>& points = points_[rank];
      for (const Index cell : cells_[rank]) {
        for (const Index point : row(cell, &CellBlock::points)) {
          if (std::exchange(local_[point], rank) != rank) points.push_back(point);
        }
      }
      std::ranges::sort(points);
      for (Index i = 0; i < std::ssize(points); i++) {
        if (owners_[points[i]].rank < 0) owners_[points[i]] = {rank, i};
      }
    }
    for (std::size_t i = 0; i < whole.ghosts.size(); i++) owners_[whole.ghosts[i]] = owners_[whole.owners[i].index];

    // The seam counts as a group after the last.
    for (std::size_t group = 0; group <= whole.groups.size(); group++) {
      for (const Index point : group < whole.groups.size() ? whole.groups[group].points : whole.seam)
        memberships_.push_back({point, static_cast<Index>(group)});
    }
    std::ranges::sort(memberships_);
    offset_of_node_.assign(whole.coordinates.size() / whole.space_dim, -1);
  }

  /// The geometry's offsets come apart, by block.
  MeshArrays part(int rank, std::vector<std::vector<std::int32_t>>& offsets) {
    MeshArrays part{.dim = whole_.dim, .space_dim = whole_.space_dim, .degree = whole_.degree};
    part.box = whole_.box;
    take_points(rank, part);
    take_cells(rank, part, offsets);
    return part;
  }

 private:
  template <class T>
  std::span<const T> row(Index cell, std::vector<T> CellBlock::* table) const {
    const CellBlock& block = whole_.blocks[whole_.block_of(cell)];
    const std::size_t size = block.entities().size();
    return std::span(block.*table).subspan((cell - block.first) * size, size);
  }

  void take_points(int rank, MeshArrays& part) {
    for (const Group& group : whole_.groups)
      part.groups.push_back({group.name, group.number, group.dim, {}, group.refusal});
    part.rotations.matrices = whole_.rotations.matrices;
    auto membership = memberships_.begin();
    for (const Index point : points_[rank]) {
      const Index local = local_[point] = part.add_points(whole_.shape_of_point(point), 1);
      if (owners_[point].rank != rank || owners_[point].index != local) {
        part.ghosts.push_back(local);
        part.owners.push_back(owners_[point]);
      }
      if (!part.rotations.matrices.empty()) {
        part.rotations.from_owner.push_back(whole_.rotations.from_owner[point]);
        part.rotations.onto_itself.push_back(whole_.rotations.onto_itself[point]);
      }
      if (membership != memberships_.end() && (*membership)[0] < point)
        membership = std::lower_bound(membership, memberships_.end(), std::array<Index, 2>{point, 0});
      for (; membership != memberships_.end() && (*membership)[0] == point; ++membership) {
        const std::size_t group = (*membership)[1];
        (group < part.groups.size() ? part.groups[group].points : part.seam).push_back(local);
      }
    }
  }

  void take_cells(int rank, MeshArrays& part, std::vector<std::vector<std::int32_t>>& offsets) {
    const int width = whole_.space_dim;
    std::vector<Index> nodes;
    auto cell = cells_[rank].begin();
    for (const CellBlock& from : whole_.blocks) {
      CellBlock& block = part.blocks.emplace_back(CellBlock{from.shape, part.cells()});
      std::vector<std::int32_t>& geometry = offsets.emplace_back();
      for (; cell != cells_[rank].end() && *cell < from.first + from.count; ++cell, block.count++) {
        for (const Index point : row(*cell, &CellBlock::points)) block.points.push_back(local_[point]);
        for (const Orientation one : row(*cell, &CellBlock::orientations)) block.orientations.push_back(one);
        const std::size_t size = from.geometry->nodes;
        for (const std::int32_t given : std::span(from.geometry->offsets).subspan((*cell - from.first) * size, size)) {
          std::int32_t& offset = offset_of_node_[given / width];
          if (offset < 0) {
            offset = static_cast<std::int32_t>(part.coordinates.size());
            nodes.push_back(given / width);
            std::copy_n(&whole_.coordinates[given], width, std::back_inserter(part.coordinates));
          }
          geometry.push_back(offset);
        }
      }
    }
    for (const Index node : nodes) offset_of_node_[node] = -1;
  }

  const MeshArrays& whole_;
  /// By rank, in order.
  std::vector<std::vector<Index>> cells_, points_;
  std::vector<PetscSFNode> owners_;
  /// For the rank at hand, its number for each point and its offset for each node.
  std::vector<Index> local_;
  std::vector<std::int32_t> offset_of_node_;
  /// Each is a point and a group that has it, in order.
  std::vector<std::array<Index, 2>> memberships_;
};

/// Bytes that values are appended to on rank 0, and are read from again, in the same order, on the others.
class Message {
 public:
  explicit Message(bool reading) : reading_(reading) {}

  template <class... Values>
  void operator()(Values&... values) {
    (pass(values), ...);
  }

  void send(MPI_Comm comm, int to) const {
    const std::uint64_t size = bytes_.size();
    MPI_Send(&size, 1, MPI_UINT64_T, to, 0, comm);
    for (std::size_t at = 0; at < size; at += longest)
      MPI_Send(&bytes_[at], static_cast<int>(std::min(longest, size - at)), MPI_BYTE, to, 0, comm);
  }
  /// False if it is empty.
  bool receive(MPI_Comm comm) {
    std::uint64_t size = 0;
    MPI_Recv(&size, 1, MPI_UINT64_T, 0, 0, comm, MPI_STATUS_IGNORE);
    bytes_.resize(size);
    for (std::size_t at = 0; at < size; at += longest)
      MPI_Recv(&bytes_[at], static_cast<int>(std::min(longest, size - at)), MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
    return size > 0;
  }

 private:
  /// MPI counts in an int.
  static constexpr std::uint64_t longest = 1 << 30;

  void copy(void* data, std::size_t size) {
    if (size == 0) return;
    if (!reading_) bytes_.resize(place_ + size);
    reading_ ? std::memcpy(data, &bytes_[place_], size) : std::memcpy(&bytes_[place_], data, size);
    place_ += size;
  }
  void pass(CellBlock& block) { (*this)(block.shape, block.first, block.count, block.points, block.orientations); }
  void pass(Group& group) { (*this)(group.name, group.number, group.dim, group.points, group.refusal); }
  template <class T>
  void pass(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      copy(&value, sizeof value);
    } else {
      std::size_t size = value.size();
      pass(size);
      value.resize(size);
      if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
        copy(value.data(), size * sizeof(typename T::value_type));
      } else {
        for (auto& entry : value) pass(entry);
      }
    }
  }

  bool reading_;
  std::vector<char> bytes_;
  std::size_t place_ = 0;
};

void pass_part(Message& message, MeshArrays& part, std::vector<std::vector<std::int32_t>>& offsets) {
  message(part.dim, part.space_dim, part.degree, part.shapes, part.strata, part.ghosts, part.owners, part.blocks,
          part.coordinates, part.groups, part.seam, part.rotations.matrices, part.rotations.from_owner,
          part.rotations.onto_itself, part.box, offsets);
}

}  // namespace

MeshArrays distribute(MPI_Comm comm, MeshArrays whole, const std::vector<int>& rank_of_cell) {
  const int ranks = size_of(comm);
  if (ranks == 1) return whole;
  MPI_Comm own = MPI_COMM_NULL;
  MPI_Comm_dup(comm, &own);
  MeshArrays part;
  std::vector<std::vector<std::int32_t>> offsets;
  std::exception_ptr failure;
  int next = 1;
  try {
    if (rank_in(comm) == 0) {
      Dealer dealer(whole, rank_of_cell, ranks);
      for (; next < ranks; next++, offsets.clear()) {
        Message message(false);
        part = dealer.part(next, offsets);
        pass_part(message, part, offsets);
        message.send(own, next);
      }
      part = dealer.part(0, offsets);
    } else if (Message message(true); message.receive(own)) {
      pass_part(message, part, offsets);
    }
    for (std::size_t b = 0; b < offsets.size(); b++) part.set_geometry(part.blocks[b], std::move(offsets[b]));
    part.mirrored.resize(part.cells());
  } catch (...) {
    failure = std::current_exception();
    // No rank may be left waiting.
    for (; rank_in(comm) == 0 && next < ranks; next++) Message(false).send(own, next);
  }
  MPI_Comm_free(&own);
  agree(comm, [&] {
    if (failure) std::rethrow_exception(failure);
  });
  return part;
}

}  // namespace sinter::petsc
