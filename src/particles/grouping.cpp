// The members of a Cloud that sort its particles by cell, with a counting sort.
#include "particles/cloud.hpp"

namespace sinter::particles {
namespace {

using Kind = SortData::Kind;

/// Sets row i of `to`, or else row `places[i]`, to row i of `from`, or else to row `sources[i]`.
template <int known>
void copy_rows(std::int64_t count, int given, const double* from, const int* sources, double* to, const int* places) {
  const std::int64_t width = known > 0 ? known : given;
  for (std::int64_t i = 0; i < count; i++) {
    const double* row = from + (sources != nullptr ? sources[i] : i) * width;
    double* place = to + (places != nullptr ? places[i] : i) * width;
    for (std::int64_t k = 0; k < width; k++) place[k] = row[k];
  }
}

}  // namespace

void Cloud::group(std::int64_t remaining) {
  launcher.lanes() > 0 ? group_on_host(remaining) : group_on_device(remaining);
  size = remaining;
  version++;
}

void Cloud::group_on_host(std::int64_t remaining) {
  const std::int64_t cells = tracking.data().cells;
  int *of = cell.data(), *first = starts.data(), *next = tallies_.reserve(cells + 1);
  int *places = slot_.reserve(size), *sources = spare_cell_.reserve(size);
  std::fill_n(next, cells + 1, 0);
  // Most particles follow one of their own cell, and a run is counted in a register.
  for (std::int64_t i = 0, end = 0; i < size; i = end) {
    while (end < size && of[end] == of[i]) end++;
    if (of[i] >= 0) next[of[i]] += static_cast<int>(end - i);
  }
  std::exclusive_scan(next, next + cells + 1, first, 0);

  // A particle that lies in the stretch of its cell can stay. With many in each cell, most do.
  int holes = 0;
  for (int c = 0; c < cells; c++) {
    next[c] = holes;
    for (int i = first[c], end = first[c + 1]; i < end; i++) {
      places[holes] = i;
      holes += of[i] != c ? 1 : 0;
    }
  }
  const bool in_place = holes < remaining / 3;
  if (!in_place) std::copy_n(first, cells, next);
  const auto enter = [&](int i) {
    if (of[i] >= 0) sources[next[of[i]]++] = i;
  };
  if (in_place) std::for_each_n(places, holes, enter);
  for (auto i = static_cast<int>(in_place ? remaining : 0); i < size; i++) enter(i);
  for (int c = 0; c < cells; c++) std::fill(of + first[c], of + first[c + 1], c);

  for (Column& each : columns) {
    Array<double>& spare = spares_.at(each.width);
    const auto copy =
        std::array{copy_rows<0>, copy_rows<1>, copy_rows<2>, copy_rows<3>}[each.width <= 3 ? each.width : 0];
    const std::int64_t moved = in_place ? holes : remaining;
    copy(moved, each.width, each.values.data(), sources, spare.reserve(moved * each.width), nullptr);
    if (in_place) {
      copy(moved, each.width, spare.data(), nullptr, each.values.data(), places);
    } else {
      std::swap(each.values, spare);
    }
  }
}

void Cloud::group_on_device(std::int64_t remaining) {
  // Atomic additions to one place wait for each other, so full cells have several counters.
  const std::int64_t cells = tracking.data().cells, stretches = cells > 0 ? size / cells / SortData::stretch : 0;
  const std::int64_t split = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(stretches | 1));
  const std::int64_t length = cells * split + 1;
  int* tallies = tallies_.reserve(length + Launcher::scan_work(length));
  tallies_.zero(0, length);
  SortData job{Kind::count, split, cell.data(), slot_.data(), tallies, spare_cell_.reserve(remaining)};
  launcher.run(size, job);
  launcher.scan(tallies, length, tallies + length);
  launcher.run(cells + 1, {.kind = Kind::thin, .size = split, .starts = tallies, .other = starts.data()});
  job.kind = Kind::place;
  launcher.run(size, job);
  if (launcher.is_ordered())
    launcher.run(cells,
                 {.kind = Kind::order, .starts = starts.data(), .other = job.other, .in = columns[id].values.data()});
  // Each place fetches its particle, so that memory is written in order and in whole lines.
  std::swap(job.slot, job.other);
  job.kind = Kind::pick;
  launcher.run(remaining, job);
  std::swap(cell, slot_);
  job.kind = Kind::gather;
  for (Column& each : columns) {
    Array<double>& spare = spares_.at(each.width);
    job.size = each.width;
    job.in = each.values.data();
    job.out = spare.reserve(remaining * each.width);
    launcher.run(remaining, job);
    std::swap(each.values, spare);
  }
}

}  // namespace sinter::particles
