#include "particles/expansion.hpp"

#include "mesh/cell_map.hpp"

namespace sinter::particles {
namespace {

std::shared_ptr<const spec::Sums> sums_by_node(const std::vector<std::int32_t>& offsets) {
  spec::Sums sums;
  sums.sources.resize(offsets.size());
  std::iota(sums.sources.begin(), sums.sources.end(), 0);
  std::ranges::stable_sort(sums.sources, {}, [&](std::int32_t term) { return offsets[term]; });
  for (const std::int32_t term : sums.sources) {
    if (sums.targets.empty() || sums.targets.back() != offsets[term]) {
      sums.targets.push_back(offsets[term]);
      sums.starts.push_back(sums.starts.back());
    }
    sums.starts.back()++;
  }
  sums.count = std::ssize(sums.targets);
  return std::make_shared<const spec::Sums>(std::move(sums));
}

}  // namespace

Expansion::Expansion(const Context& context, const petsc::Mesh& mesh, int degree,
                     const std::vector<std::shared_ptr<const spec::Restriction>>& nodes, bool ordered)
    : type(type_of(mesh, degree)) {
  for (std::size_t b = 0; b < mesh.blocks.size(); b++) {
    const Shape shape = mesh.blocks[b].shape;
    const Basis basis = lagrange(shape, degree, quadrature(shape, 1));
    const std::vector<std::int32_t>& offsets = nodes[b]->offsets;
    blocks_.push_back({size,
                       std::ssize(offsets),
                       basis.tensor ? basis.dim : 1,
                       basis.nodes,
                       {context, basis.expansion},
                       context.engine().constant(nodes[b], std::as_bytes(std::span(offsets)))});
    if (ordered) blocks_.back().ordered.emplace(context.engine(), sums_by_node(offsets));
    size += std::ssize(offsets);
  }
}

std::string Expansion::type_of(const petsc::Mesh& mesh, int degree) {
  unsigned shapes = 0;
  for (const petsc::CellBlock& block : mesh.blocks) shapes |= petsc::shape_bit(block.shape);
  return fmt::format("Modes<{}, {}>", shapes, degree);
}

void Expansion::to_modes(Launcher& launcher, const double* nodal, double* modes, double* work) const {
  for (const Block& block : blocks_) {
    LinesData lines{block.line,
                    1,
                    block.matrix.data(),
                    1,
                    block.line,
                    nodal,
                    nullptr,
                    static_cast<const int*>(block.offsets.get())};
    for (int left = block.passes; left > 0; left--) {
      lines.out = (left % 2 == 1 ? modes : work) + block.first;
      launcher.run(block.size / block.line, {.kind = SortData::Kind::lines, .lines = lines});
      lines.in = lines.out;
      lines.in_offsets = nullptr;
      lines.stride *= block.line;
    }
  }
}

void Expansion::add_to_nodes(Launcher& launcher, double* modes, double* work, double* nodal) const {
  for (const Block& block : blocks_) {
    LinesData lines{block.line, 1, block.matrix.data(), block.line, 1};
    double *from = modes + block.first, *to = work + block.first;
    for (int left = block.passes; left > 0; left--) {
      lines.in = from;
      const bool scatters = left == 1 && !block.ordered;
      lines.out = scatters ? nodal : to;
      if (scatters) lines.out_offsets = static_cast<const int*>(block.offsets.get());
      launcher.run(block.size / block.line, {.kind = SortData::Kind::lines, .lines = lines});
      std::swap(from, to);
      lines.stride *= block.line;
    }
    if (block.ordered) block.ordered->add(from, nodal);
  }
}

}  // namespace sinter::particles
