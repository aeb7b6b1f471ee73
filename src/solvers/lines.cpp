#include "solvers/lines.hpp"

#include <algorithm>
#include <set>

#include "mesh/stretch.hpp"

namespace sinter::petsc {
namespace {

/// For each node that the rank owns, its two neighbours on a line, or -1. Nodes are counted here, and not entries.
using Links = std::vector<std::array<std::int32_t, 2>>;

Links find_links(const Discretization& space) {
  const Mesh& mesh = *space.mesh;
  const int components = space.options.components, side = space.options.degree + 1;
  Links links(space.numbering.owned_end / components, {-1, -1});
  const auto link = [&](std::int32_t a, std::int32_t b) {
    if (a == b || std::max(a, b) >= std::ssize(links) || links[a][0] == b || links[a][1] >= 0 || links[b][1] >= 0)
      return;
    links[a][links[a][0] < 0 ? 0 : 1] = b;
    links[b][links[b][0] < 0 ? 0 : 1] = a;
  };
  const std::vector<std::int8_t> directions = thin_directions(mesh);
  for (Index cell = 0; cell < mesh.cells(); cell++) {
    if (directions[cell] < 0) continue;
    const std::span<const std::int32_t> offsets = space.numbering.of_cell(mesh, cell);
    // The nodes lie in layers across the last direction, in a prism as in a tensor cell.
    std::size_t stride = offsets.size();
    for (int d = mesh.dim; d > directions[cell]; d--) stride /= side;
    for (std::size_t node = 0; node < offsets.size(); node++) {
      if (node / stride % side > 0) link(offsets[node - stride] / components, offsets[node] / components);
    }
  }
  return links;
}

/// The linked nodes in order, with a mark on the first of each line.
struct Chain {
  std::vector<std::int32_t> nodes;
  std::vector<bool> begins;
};

Chain follow(const Links& links) {
  Chain chain;
  std::vector<bool> seen(links.size());
  // What is left after the lines that have ends are rings.
  for (const bool rings : {false, true}) {
    for (std::int32_t first = 0; first < std::ssize(links); first++) {
      if (links[first][0] < 0 || (!rings && links[first][1] >= 0)) continue;
      for (std::int32_t node = first; node >= 0 && !seen[node]; node = links[node][seen[links[node][0]] ? 1 : 0]) {
        seen[node] = true;
        chain.nodes.push_back(node);
        chain.begins.push_back(node == first);
      }
    }
  }
  return chain;
}

/// Cuts a line where it comes back to a cell, as a ring does.
void cut_returns(const Discretization& space, Chain& chain) {
  const int components = space.options.components;
  std::vector<std::int32_t> place_of_node(space.numbering.size / components, -1), line_at, places;
  for (std::int32_t place = 0; place < std::ssize(chain.nodes); place++) {
    place_of_node[chain.nodes[place]] = place;
    line_at.push_back(chain.begins[place] ? place : line_at.back());
  }
  for (Index cell = 0; cell < space.mesh->cells(); cell++) {
    places.clear();
    for (const std::int32_t offset : space.numbering.of_cell(*space.mesh, cell)) {
      if (place_of_node[offset / components] >= 0) places.push_back(place_of_node[offset / components]);
    }
    std::ranges::sort(places);
    for (std::size_t i = 0, first = 0; i < places.size(); i++) {
      const bool same_line = line_at[places[i]] == line_at[places[first]];
      if (same_line && places[i] - places[first] <= space.options.degree) continue;
      if (same_line) chain.begins[places[i]] = true;
      first = i;
    }
  }
}

/// A matrix with a row for each line, and an entry for each two that share a cell.
Handle<Mat> graph_of(const Discretization& space, const Lines& lines) {
  MPI_Comm comm = space.layout().comm;
  const auto count = static_cast<PetscInt>(lines.starts.size() - 1);
  // Each node has one more than the number of its line among those of all ranks, or 0.
  const std::int64_t before = sum_before(comm, count);
  Vector owned(space.context, space.numbering.owned_end), local(space.context, space.numbering.size);
  Failure failure;
  failure.attempt([&] {
    double* numbers = local.write(Memory::host);
    std::fill_n(numbers, local.size(), 0.0);
    for (PetscInt line = 0; line < count; line++) {
      for (std::int32_t i = lines.starts[line]; i < lines.starts[line + 1]; i++)
        numbers[lines.nodes[i]] = static_cast<double>(before + line + 1);
    }
    owned.copy_from(Memory::host, numbers);
  });
  space.global_to_local().pull(Place(), owned, local, MPI_REPLACE, failure);
  failure.raise(comm);

  Handle<Mat> graph;
  call(MatCreate(comm, graph.out()));
  call(MatSetSizes(graph, count, count, PETSC_DETERMINE, PETSC_DETERMINE));
  call(MatSetType(graph, MATAIJ));
  call(MatSetUp(graph));
  agree(comm, [&] {
    const double* numbers = local.read(Memory::host);
    // All cells of a stack have the same lines.
    std::set<std::vector<PetscInt>> stacks;
    for (Index cell = 0; cell < space.mesh->cells(); cell++) {
      std::vector<PetscInt> own;
      for (const std::int32_t offset : space.numbering.of_cell(*space.mesh, cell)) {
        if (numbers[offset] > 0) own.push_back(static_cast<PetscInt>(numbers[offset]) - 1);
      }
      std::ranges::sort(own);
      own.erase(std::ranges::unique(own).begin(), own.end());
      if (!stacks.insert(own).second) continue;
      const std::vector<double> ones(own.size() * own.size(), 1.0);
      call(MatSetValues(graph, std::ssize(own), own.data(), std::ssize(own), own.data(), ones.data(), INSERT_VALUES));
    }
  });
  call(MatAssemblyBegin(graph, MAT_FINAL_ASSEMBLY));
  call(MatAssemblyEnd(graph, MAT_FINAL_ASSEMBLY));
  return graph;
}

std::vector<int> colours_of(Mat graph) {
  MatColoring method = nullptr;
  ISColoring colouring = nullptr;
  call(MatColoringCreate(graph, &method));
  const std::shared_ptr<void> end(nullptr, [&](void* /*none*/) {
    static_cast<void>(ISColoringDestroy(&colouring));
    static_cast<void>(MatColoringDestroy(&method));
  });
  call(MatColoringSetType(method, MATCOLORINGGREEDY));
  call(MatColoringSetDistance(method, 1));
  call(MatColoringApply(method, &colouring));
  PetscInt count = 0;
  const ISColoringValue* colours = nullptr;
  call(ISColoringGetColors(colouring, &count, nullptr, &colours));
  return {colours, colours + count};
}

}  // namespace

Lines::Lines(const Discretization& space) {
  MPI_Comm comm = space.layout().comm;
  agree(comm, [&] {
    Chain chain = follow(find_links(space));
    cut_returns(space, chain);
    for (std::int32_t place = 0; place < std::ssize(chain.nodes); place++) {
      nodes.push_back(chain.nodes[place] * space.options.components);
      if (chain.begins[place]) starts.push_back(place);
    }
    starts.push_back(static_cast<std::int32_t>(nodes.size()));
  });
  if (all_reduce(comm, std::ssize(nodes), MPI_MAX) == 0) return;
  colours = colours_of(graph_of(space, *this));
  colour_count = static_cast<int>(all_reduce(comm, colours.empty() ? 0 : std::ranges::max(colours) + 1, MPI_MAX));
}

}  // namespace sinter::petsc
