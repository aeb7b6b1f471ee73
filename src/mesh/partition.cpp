#include "mesh/partition.hpp"

#include <petscpartitioner.h>

#include <algorithm>
#include <numeric>

#include "mesh/stretch.hpp"
#include "petsc/call.hpp"
#include "support/disjoint_sets.hpp"

namespace sinter::petsc {
namespace {

/// Stacks are cut after all if a rank would get this many times its share of the cells.
constexpr double tolerable_imbalance = 1.25;

/// Two cells that share a face.
struct Contact {
  std::array<Index, 2> cells;
  /// Whether both are thin across that face.
  bool stacked;
};

/// Whether a face of a reference cell lies across a direction, which may be -1 for none.
bool lies_across(const ReferenceCell& cell, int face, int direction) {
  const std::vector<int>& corners = cell.faces[face];
  return direction >= 0 && std::ranges::all_of(corners, [&](int corner) {
           return cell.corners[corner][direction] == cell.corners[corners[0]][direction];
         });
}

std::vector<Contact> contacts_of(const MeshArrays& whole) {
  // For each point, itself or the point whose rotated image it is.
  std::vector<Index> sources(whole.points());
  std::iota(sources.begin(), sources.end(), 0);
  for (std::size_t i = 0; i < whole.ghosts.size(); i++)
    sources[whole.ghosts[i]] = static_cast<Index>(whole.owners[i].index);

  const std::vector<std::int8_t> thin = thin_directions(whole);
  std::vector<Index> last_cell(whole.points(), -1);
  std::vector<bool> was_broad(whole.points());
  std::vector<Contact> contacts;
  for (const CellBlock& block : whole.blocks) {
    const CellEntities& entities = block.entities();
    for (Index cell = block.first; cell < block.first + block.count; cell++) {
      const Index* points = &block.points[std::int64_t{cell - block.first} * entities.size()];
      for (int f = 0; f < entities.faces(); f++) {
        const Index face = sources[points[entities.face(f)]], other = std::exchange(last_cell[face], cell);
        const bool broad = lies_across(entities.reference, f, thin[cell]);
        if (other >= 0) contacts.push_back({{other, cell}, broad && was_broad[face]});
        was_broad[face] = broad;
      }
    }
  }
  return contacts;
}

/// What the partitioner cuts. A vertex is a cell or a stack of them, and has its neighbours in compressed rows.
struct Graph {
  std::vector<Index> vertex_of_cell;
  std::vector<PetscInt> weights, starts, neighbours;

  Graph(Index cells, const std::vector<Contact>& contacts, bool keep_stacks) : vertex_of_cell(cells) {
    DisjointSets stacks(cells);
    for (const auto& [pair, stacked] : contacts) {
      if (keep_stacks && stacked) stacks.join(pair[0], pair[1]);
    }
    for (Index cell = 0; cell < cells; cell++) {
      const Index first = stacks.find(cell);
      vertex_of_cell[cell] = first == cell ? static_cast<Index>(weights.size()) : vertex_of_cell[first];
      if (first == cell) weights.push_back(0);
      weights[vertex_of_cell[cell]]++;
    }
    starts.resize(weights.size() + 1);
    for (const Contact& contact : contacts) {
      for (const Index cell : contact.cells) starts[vertex_of_cell[cell] + 1]++;
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    neighbours.resize(starts.back());
    std::vector<PetscInt> ends = starts;
    for (const Contact& contact : contacts) {
      const Index a = vertex_of_cell[contact.cells[0]], b = vertex_of_cell[contact.cells[1]];
      // Stacks touch many times, and a short period makes a cell its own neighbour, or another's twice.
      if (a == b ||
          std::find(neighbours.data() + starts[a], neighbours.data() + ends[a], b) != neighbours.data() + ends[a])
        continue;
      neighbours[ends[a]++] = b;
      neighbours[ends[b]++] = a;
    }
    PetscInt used = 0;
    for (std::size_t v = 0; v < weights.size(); v++) {
      for (PetscInt i = std::exchange(starts[v], used); i < ends[v]; i++) neighbours[used++] = neighbours[i];
    }
    starts.back() = used;
  }
};

/// A rank for each cell. Collective.
std::vector<int> cut(PetscPartitioner partitioner, Graph& graph) {
  MPI_Comm comm = comm_of(partitioner);
  const auto vertices = static_cast<PetscInt>(graph.weights.size());
  Handle<PetscSection> weights, sizes;
  if (all_reduce(comm, std::ssize(graph.vertex_of_cell) - vertices, MPI_MAX) > 0) {
    call(PetscSectionCreate(PETSC_COMM_SELF, weights.out()));
    call(PetscSectionSetChart(weights, 0, vertices));
    for (PetscInt v = 0; v < vertices; v++) call(PetscSectionSetDof(weights, v, graph.weights[v]));
    call(PetscSectionSetUp(weights));
  }
  Handle<IS> parts;
  call(PetscSectionCreate(comm, sizes.out()));
  call(PetscPartitionerPartition(partitioner, size_of(comm), vertices, graph.starts.data(), graph.neighbours.data(),
                                 weights, nullptr, nullptr, sizes, parts.out()));
  const std::vector<PetscInt> by_rank = indices_of(parts);
  std::vector<int> rank_of_vertex(vertices), rank_of_cell;
  auto vertex = by_rank.begin();
  for (int rank = 0; rank < size_of(comm); rank++) {
    PetscInt count = 0;
    call(PetscSectionGetDof(sizes, rank, &count));
    for (; count > 0; count--) rank_of_vertex[*vertex++] = rank;
  }
  rank_of_cell.reserve(graph.vertex_of_cell.size());
  for (const Index v : graph.vertex_of_cell) rank_of_cell.push_back(rank_of_vertex[v]);
  return rank_of_cell;
}

bool is_balanced(const std::vector<int>& rank_of_cell, int ranks) {
  std::vector<double> counts(ranks);
  for (const int rank : rank_of_cell) counts[rank]++;
  return std::ranges::max(counts) * ranks <= tolerable_imbalance * static_cast<double>(rank_of_cell.size());
}

}  // namespace

std::vector<int> partition(MPI_Comm comm, const MeshArrays& whole) {
  Handle<PetscPartitioner> partitioner;
  call(PetscPartitionerCreate(comm, partitioner.out()));
  call(PetscPartitionerSetFromOptions(partitioner));
  if (size_of(comm) == 1) return {};

  std::vector<Contact> contacts;
  std::optional<Graph> graph;
  agree(comm, [&] {
    contacts = contacts_of(whole);
    graph.emplace(whole.cells(), contacts, true);
  });
  std::vector<int> ranks = cut(partitioner, graph.value());
  const bool must_cut_stacks = std::ssize(graph.value().weights) < whole.cells() && !is_balanced(ranks, size_of(comm));
  if (all_reduce(comm, must_cut_stacks ? 1 : 0, MPI_MAX) == 0) return ranks;
  agree(comm, [&] { graph.emplace(whole.cells(), contacts, false); });
  return cut(partitioner, graph.value());
}

}  // namespace sinter::petsc
