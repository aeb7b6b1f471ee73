#include "spec/restriction.hpp"

#include <algorithm>

#include "support/check.hpp"

namespace sinter::spec {

int Restriction::count(std::int64_t cell) const {
  return kind == Kind::points ? starts[cell + 1] - starts[cell] : nodes;
}

std::int64_t Restriction::index(std::int64_t cell, int component, int node) const {
  switch (kind) {
    case Kind::indexed: {
      const std::int64_t first = offset(cell * nodes + node);
      return first < 0 ? -1 : first + component * component_stride;
    }
    case Kind::strided:
      return node * strides[0] + component * strides[1] + cell * strides[2];
    case Kind::blocked: {
      const std::int64_t first = cell / block * block, width = std::min<std::int64_t>(block, cells - first);
      return first * components * nodes + (std::int64_t{component} * nodes + node) * width + cell - first;
    }
    case Kind::points:
      break;
  }
  const std::int64_t point = starts[cell] + node;
  return (offsets.empty() ? point : offsets[point]) * components + component;
}

Restriction through(Restriction::Window window, std::int64_t size) {
  const Restriction& whole = *window.whole;
  const bool distinct = whole.distinct;
  return {.cells = whole.cells,
          .nodes = whole.nodes,
          .components = whole.components,
          .size = size,
          .component_stride = whole.component_stride,
          .window = std::move(window),
          .distinct = distinct};
}

Restriction without_window(Restriction restriction) {
  if (!restriction.window) return restriction;
  restriction.offsets.resize(restriction.cells * restriction.nodes);
  for (std::int64_t place = 0; place < std::ssize(restriction.offsets); place++)
    restriction.offsets[place] = static_cast<std::int32_t>(restriction.offset(place));
  restriction.window.reset();
  return restriction;
}

bool tiles_vector(const Restriction& r) {
  if (r.size != r.cells * r.nodes * r.components) return false;
  if (r.kind != Restriction::Kind::strided) return r.kind == Restriction::Kind::blocked;
  std::array<std::array<std::int64_t, 2>, 3> axes{
      {{r.strides[0], r.nodes}, {r.strides[1], r.components}, {r.strides[2], r.cells}}};
  std::ranges::sort(axes);
  std::int64_t covered = 1;
  for (const auto& [stride, count] : axes) {
    if (count > 1 && stride != covered) return false;
    covered *= count;
  }
  return true;
}

void validate(const Restriction& r) {
  using Kind = Restriction::Kind;
  check(r.cells >= 0 && r.components >= 1 && (r.nodes >= 1 || r.kind == Kind::points) && r.block >= 1,
        "A restriction cannot have {} cells, {} nodes and {} components", r.cells, r.nodes, r.components);
  const auto largest = [&] { return std::int64_t{*std::ranges::max_element(r.offsets)}; };
  std::int64_t last = -1;
  if (r.kind == Kind::points) {
    check(std::ssize(r.starts) == r.cells + 1 && r.starts[0] == 0 && std::ranges::is_sorted(r.starts),
          "A restriction at points needs {} starts that rise from 0", r.cells + 1);
    check(r.offsets.empty() || (std::ssize(r.offsets) == r.starts.back() && *std::ranges::min_element(r.offsets) >= 0),
          "A restriction at {} points needs as many indices, none of them negative", r.starts.back());
    last = (r.offsets.empty() ? r.starts.back() : largest() + 1) * r.components - 1;
  } else if (r.window) {
    last = r.window->shift + r.window->end - 1;
  } else if (r.kind == Kind::indexed) {
    check(std::ssize(r.offsets) == r.cells * r.nodes, "A restriction of {} cells with {} nodes has {} offsets", r.cells,
          r.nodes, r.offsets.size());
    check((r.flipped.empty() || r.flipped.size() == r.offsets.size()) &&
              (r.tridiagonal.empty() || r.tridiagonal.size() == 3 * r.offsets.size()),
          "A restriction's orientations do not match its {} offsets", r.offsets.size());
    check(r.component_stride >= 0, "A restriction's component stride is {}", r.component_stride);
    if (r.cells > 0 && largest() >= 0) last = largest() + (r.components - 1) * r.component_stride;
  } else if (r.cells > 0) {
    check(std::ranges::min(r.strides) >= 0, "A restriction's strides cannot be negative");
    last = r.index(r.cells - 1, r.components - 1, r.nodes - 1);
  }
  check(last < r.size, "A restriction reaches entry {} of a vector of size {}", last, r.size);
}

}  // namespace sinter::spec
