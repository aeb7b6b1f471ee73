// Restrictions on their own, on the host. Operators never come here: they make no E-vectors.
#include <algorithm>

#include "ceed/restriction.hpp"
#include "reference/reference.hpp"

using namespace sinter;
using namespace sinter::ceed;
using Kind = spec::Restriction::Kind;

namespace {

/// Where a cell's entries lie in an E-vector.
struct Place {
  CeedSize first, node, component;
};

/// libCEED's layouts, on which programs rely: components are outermost on a GPU.
Place place(CeedElemRestriction rstr, CeedSize cell) {
  const spec::Restriction& spec = *rstr->spec;
  if (rstr->at_points()) return {CeedSize{spec.starts[cell]} * spec.components, 1, spec.count(cell)};
  if (rstr->block == 1 && rstr->ceed->context.on_device()) return {cell * spec.nodes, 1, spec.cells * spec.nodes};
  const CeedSize block = rstr->block;
  return {(cell - cell % block) * spec.nodes * spec.components + cell % block, block, block * spec.nodes};
}

/// Applies the cells from `first` to before `last`, whose entries are all of an E-vector of `entries`.
void apply(CeedElemRestriction rstr, CeedTransposeMode mode, CeedVector u, CeedVector ru, CeedSize first, CeedSize last,
           CeedSize entries) {
  const spec::Restriction& spec = *rstr->spec;
  const bool transposed = mode == CEED_TRANSPOSE;
  require(u != ru, CEED_ERROR_ACCESS, "The input and the output are the same vector");
  Vector& input = for_reading(u, transposed ? entries : spec.size);
  Vector& output = transposed ? for_updating(ru, spec.size) : for_writing(ru, entries);
  if (first == last) return;
  const double* from = input.read(Memory::host);
  double* to = output.has_data() && (transposed || output.size() > entries) ? output.update(Memory::host)
                                                                            : output.write(Memory::host);
  const CeedSize origin = place(rstr, first).first;
  // The last block is padded with copies of the last cell.
  for (CeedSize cell = first; cell < (transposed ? std::min(last, spec.cells) : last); cell++) {
    const CeedSize source = std::min(cell, spec.cells - 1), count = spec.count(source);
    const Place at = place(rstr, cell);
    const auto index = [&](CeedSize i) { return at.first - origin + i % count * at.node + i / count * at.component; };
    auto values = transposed ? std::vector<double>(count * spec.components) : reference::gather(spec, source, from);
    if (transposed) {
      for (CeedSize i = 0; i < std::ssize(values); i++) values[i] = from[index(i)];
      reference::scatter(spec, cell, std::move(values), to);
    } else {
      for (CeedSize i = 0; i < std::ssize(values); i++) to[index(i)] = values[i];
    }
  }
}

void give_layout(CeedInt* layout, const std::array<CeedSize, 3>& strides) {
  for (int i = 0; i < 3; i++) {
    require(std::in_range<CeedInt>(strides[i]), CEED_ERROR_DIMENSION, "The stride {} is too large for a CeedInt",
            strides[i]);
    layout[i] = static_cast<CeedInt>(strides[i]);
  }
}

}  // namespace

void sinter::ceed::gather_and_scatter(const spec::Restriction& restriction, const double* from, double* to) {
  for (CeedSize cell = 0; cell < restriction.cells; cell++) {
    reference::scatter(restriction, cell, reference::gather(restriction, cell, from), to);
  }
}

int CeedElemRestrictionCreateVector(CeedElemRestriction rstr, CeedVector* lvec, CeedVector* evec) {
  return guard(rstr, [&] {
    give(lvec, make<CeedVector>(rstr->ceed, rstr->spec->size));
    give(evec, make<CeedVector>(rstr->ceed, rstr->element_vector_size()));
  });
}

int CeedElemRestrictionApply(CeedElemRestriction rstr, CeedTransposeMode t_mode, CeedVector u, CeedVector ru,
                             CeedRequest* /*request*/) {
  return guard(rstr, [&] { apply(rstr, t_mode, u, ru, 0, rstr->blocks() * rstr->block, rstr->element_vector_size()); });
}

int CeedElemRestrictionApplyAtPointsInElement(CeedElemRestriction rstr, CeedInt elem, CeedTransposeMode t_mode,
                                              CeedVector u, CeedVector ru, CeedRequest* /*request*/) {
  return guard(rstr, [&] {
    apply(rstr, t_mode, u, ru, elem, elem + 1, CeedSize{rstr->points_in(elem)} * rstr->spec->components);
  });
}

int CeedElemRestrictionApplyBlock(CeedElemRestriction rstr, CeedInt block, CeedTransposeMode t_mode, CeedVector u,
                                  CeedVector ru, CeedRequest* /*request*/) {
  return guard(rstr, [&] {
    require(!rstr->at_points(), CEED_ERROR_UNSUPPORTED, "A restriction at points has no blocks");
    require(block >= 0 && block < rstr->blocks(), CEED_ERROR_DIMENSION, "There is no block {} among {}", block,
            rstr->blocks());
    const CeedSize width = rstr->block;
    apply(rstr, t_mode, u, ru, block * width, (block + 1) * width, width * rstr->spec->nodes * rstr->spec->components);
  });
}

int CeedElemRestrictionGetMultiplicity(CeedElemRestriction rstr, CeedVector mult) {
  return guard(rstr, [&] {
    Vector& result = for_writing(mult, rstr->spec->size);
    double* counts = result.write(Memory::host);
    std::fill_n(counts, result.size(), 0.0);
    gather_and_scatter(*rstr->spec, std::vector<double>(rstr->spec->size, 1).data(), counts);
  });
}

int CeedElemRestrictionGetELayout(CeedElemRestriction rstr, CeedInt layout[3]) {
  return guard(rstr, [&] {
    // The other two strides differ from cell to cell.
    if (rstr->at_points()) return give_layout(layout, {1, 0, 0});
    const CeedSize nodes = rstr->spec->nodes;
    // As in libCEED, these count whole groups of interleaved cells.
    const bool outermost = rstr->block == 1 && rstr->ceed->context.on_device();
    give_layout(layout,
                {1, outermost ? rstr->spec->cells * nodes : nodes, outermost ? nodes : nodes * rstr->spec->components});
  });
}

int CeedElemRestrictionGetLLayout(CeedElemRestriction rstr, CeedInt layout[3]) {
  return guard(rstr, [&] {
    const spec::Restriction& spec = *rstr->spec;
    const CeedSize nodes = spec.nodes, entries = nodes * spec.components;
    if (spec.kind == Kind::strided) return give_layout(layout, {spec.strides[0], spec.strides[1], spec.strides[2]});
    require(spec.kind == Kind::blocked, CEED_ERROR_MINOR, "The restriction is not a strided one");
    if (spec.block == 1 || entries == 1) return give_layout(layout, {1, nodes, entries});
    require(spec.cells <= spec.block, CEED_ERROR_UNSUPPORTED,
            "CEED_STRIDES_BACKEND interleaves {} elements at a time, which three strides cannot describe; give "
            "strides of your own, or read the vector through CeedElemRestrictionApply",
            spec.block);
    give_layout(layout, {spec.cells, spec.cells * nodes, 1});
  });
}
