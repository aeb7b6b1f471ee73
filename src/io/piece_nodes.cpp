#include "io/piece_nodes.hpp"

#include <algorithm>
#include <numeric>

#include "petsc/call.hpp"

namespace sinter::petsc {
namespace {

/// Sends so many rows to each rank, and returns those that come from each.
std::vector<double> exchange_rows(MPI_Comm comm, const std::vector<double>& rows, int width, const std::vector<int>& to,
                                  const std::vector<int>& from) {
  std::vector<int> to_starts(to.size()), from_starts(from.size());
  std::exclusive_scan(to.begin(), to.end(), to_starts.begin(), 0);
  std::exclusive_scan(from.begin(), from.end(), from_starts.begin(), 0);
  // MPICH takes two null buffers for the same one.
  std::vector<double> received;
  received.reserve(1);
  received.resize(static_cast<std::size_t>(from_starts.back() + from.back()) * width);
  MPI_Datatype row = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(width, MPI_DOUBLE, &row);
  MPI_Type_commit(&row);
  MPI_Alltoallv(rows.data(), to.data(), to_starts.data(), row, received.data(), from.data(), from_starts.data(), row,
                comm);
  MPI_Type_free(&row);
  return received;
}

}  // namespace

PieceNodes::PieceNodes(const Mesh& mesh, const Numbering& numbering, const std::vector<int>& cell_pieces)
    : mesh_(mesh), numbering_(numbering), first_(numbering.size, -1) {
  for (Index cell = 0; cell < mesh.cells(); cell++) {
    for (const std::int32_t node : numbering.of_cell(mesh, cell))
      of_cells_.push_back(find_or_add(node, cell_pieces[cell]));
  }
}

const std::int32_t* PieceNodes::of_cell(Index cell) const {
  const int block = mesh_.block_of(cell);
  std::size_t first = std::size_t{1} * (cell - mesh_.blocks[block].first) * numbering_.restrictions[block]->nodes;
  for (int before = 0; before < block; before++) first += numbering_.restrictions[before]->offsets.size();
  return &of_cells_[first];
}

std::int32_t PieceNodes::find_or_add(std::int32_t node, std::int32_t piece) {
  for (std::int32_t place = first_[node]; place >= 0; place = places_[place].next) {
    if (places_[place].piece == piece) return place;
  }
  check(std::ssize(places_) < max_index, "a rank has too many points for one output file");
  places_.push_back({piece, first_[node]});
  return first_[node] = static_cast<std::int32_t>(places_.size() - 1);
}

void PieceNodes::sum_over_ranks(std::vector<double>& rows, int width) {
  MPI_Comm comm = mesh_.comm();
  std::vector<std::int32_t> owners(numbering_.offsets.size(), rank_in(comm)), offsets = numbering_.offsets;
  mesh_.combine(owners, MPI_REPLACE);
  mesh_.combine(offsets, MPI_REPLACE);

  // The owner of a node adds up its rows, and sends the sums back.
  struct Shared {
    PetscInt owner, owners_node;
    std::int32_t place;
  };
  std::vector<Shared> shared;
  for_each_point(mesh_, numbering_.elements, [&](PetscInt point, int count) {
    // Across a rotated seam, vectors and tensors have other components.
    if (!mesh_.ghost[point] || (!mesh_.rotations.matrices.empty() && mesh_.rotations.from_owner[point] != 0)) return;
    for (int i = 0; i < count; i++) {
      for (std::int32_t place = first_[numbering_.offsets[point] + i]; place >= 0; place = places_[place].next)
        shared.push_back({owners[point], offsets[point] + i, place});
    }
  });
  std::ranges::stable_sort(shared, {}, &Shared::owner);
  const auto row = [&](std::int32_t place) { return rows.begin() + std::int64_t{place} * width; };

  // A message is the owner's node, the piece and a row.
  std::vector<int> to(size_of(comm)), from(to.size());
  std::vector<double> messages;
  for (const auto& [owner, node, place] : shared) {
    to[owner]++;
    messages.insert(messages.end(), {static_cast<double>(node), static_cast<double>(places_[place].piece)});
    messages.insert(messages.end(), row(place), row(place) + width);
  }
  MPI_Alltoall(to.data(), 1, MPI_INT, from.data(), 1, MPI_INT, comm);
  messages = exchange_rows(comm, messages, 2 + width, to, from);

  std::vector<std::int32_t> asked;
  for (auto message = messages.begin(); message != messages.end(); message += 2 + width) {
    const std::int32_t place =
        find_or_add(static_cast<std::int32_t>(message[0]), static_cast<std::int32_t>(message[1]));
    asked.push_back(place);
    rows.resize(places_.size() * width);
    std::transform(row(place), row(place) + width, message + 2, row(place), std::plus());
  }
  std::vector<double> sums;
  for (const std::int32_t place : asked) sums.insert(sums.end(), row(place), row(place) + width);
  sums = exchange_rows(comm, sums, width, from, to);
  for (std::size_t i = 0; i < shared.size(); i++) std::copy_n(&sums[i * width], width, row(shared[i].place));
}

}  // namespace sinter::petsc
