// The members of a Cloud that follow particles' paths from rank to rank.
#include <fmt/ranges.h>

#include "particles/cloud.hpp"
#include "particles/exchange.hpp"

namespace sinter::particles {

void Cloud::trace(std::int64_t particles, TraceData job) {
  // With no walls the path does not matter, and looking its end up is cheaper than many cells or ranks.
  constexpr int most_crossings = 64, most_rounds = 8;
  const Column* velocity = find("velocity");
  job.mesh = tracking.data();
  job.patience = job.round < most_rounds ? most_crossings : 0;
  job.cell = cell.data();
  job.position = columns[position].values.data();
  job.reference = columns[reference].values.data();
  job.velocity = velocity != nullptr ? velocity->values.data() : nullptr;
  job.leavers = slot_.reserve(size);
  job.counters = counters_.data();
  const Column* weight = find("weight");
  job.weight = weight != nullptr && weight->width == 1 ? weight->values.data() : nullptr;
  job.collected = collected_.data();
  traced_ = particles > 0;
  if (traced_) counters_.zero(0, Counter::size);
  launcher.run(*trace_, particles, job, false, launcher.is_ordered() && !tracking.collectors().empty());
}

void Cloud::take_collected(std::span<double> sums) {
  const std::vector<double> tallies = collected_.get(std::ssize(tracking.collectors()));
  collected_.zero(0, std::ssize(tallies));
  for (std::size_t i = 0; i < tallies.size(); i++) {
    for (const int wall : tracking.collectors()[i]) sums[wall] += tallies[i];
  }
}

void Cloud::settle(double drift) {
  MPI_Comm comm = mesh.comm();
  std::int64_t gone = 0, hit = 0, outside = 0, lost = 0;
  std::string example;
  for (int round = 1;; round++) {
    const std::vector<int> counters = traced_ ? counters_.get(Counter::size) : std::vector<int>(Counter::size);
    const int leavers = counters[Counter::leavers];
    gone += leavers + counters[Counter::absorbed] + counters[Counter::lost];
    hit += counters[Counter::absorbed];
    lost += counters[Counter::lost];
    if (petsc::all_reduce(comm, leavers, MPI_MAX) == 0) break;
    Parcel parcel = address(take_leavers(leavers), outside, example);
    const std::vector<double> arrived = exchange(comm, std::move(parcel.rows), parcel.ranks, row_width_);
    petsc::agree(comm, [&] {
      // A long step passes the same particles to and fro, and each leaves a gap in the arrays.
      if (gone > size / 2) group(size - std::exchange(gone, 0));
      const std::int64_t first = size;
      take_in(arrived);
      trace(size - first, {.first = first, .goals = columns[reference].values.data(), .drift = drift, .round = round});
    });
  }
  group(size - gone);
  std::array totals{size, hit, outside, lost};
  MPI_Allreduce(MPI_IN_PLACE, totals.data(), totals.size(), MPI_INT64_T, MPI_SUM, comm);
  const auto [remaining, all_hit, all_outside, all_lost] = totals;
  if (all_hit > 0) {
    std::vector<double> sums(walls.size());
    if (hit > 0) take_collected(sums);
    MPI_Allreduce(MPI_IN_PLACE, sums.data(), static_cast<int>(sums.size()), MPI_DOUBLE, MPI_SUM, comm);
    std::ranges::transform(collected, sums, collected.begin(), std::plus());
  }
  count = remaining;
  absorbed += all_hit;
  dropped += all_outside + all_lost;
  check(all_lost == 0,
        "the paths of {} particles cannot be followed: a step is over {:g} times as long as the mesh, or meets a point "
        "where a cell is degenerate",
        all_lost, TrackingMesh::longest_path_in_meshes);
  if (all_outside == 0 || drop_outside_) return;
  petsc::agree(comm,
               [&] { check(outside == 0, "particles are outside the mesh: {}, such as {}", totals[2], example); });
}

std::vector<double> Cloud::take_leavers(std::int64_t leavers) {
  std::vector<double> rows(leavers * row_width_);
  int offset = 0;
  for (const Column& each : columns) {
    Array<double>& spare = spares_.at(each.width);
    launcher.run(leavers, {.kind = SortData::Kind::gather,
                           .size = each.width,
                           .slot = slot_.data(),
                           .in = each.values.data(),
                           .out = spare.reserve(leavers * each.width)});
    const std::vector<double> values = spare.get(leavers * each.width);
    for (std::int64_t i = 0; i < leavers; i++)
      std::copy_n(&values[i * each.width], each.width, &rows[i * row_width_ + offset]);
    offset += each.width;
  }
  launcher.run(
      leavers,
      {.kind = SortData::Kind::take, .cell = cell.data(), .slot = slot_.data(), .other = spare_cell_.reserve(leavers)});
  const std::vector<int> codes = spare_cell_.get(leavers);
  for (std::int64_t i = 0; i < leavers; i++) rows[i * row_width_ + offset] = codes[i];
  return rows;
}

Cloud::Parcel Cloud::address(std::vector<double> rows, std::int64_t& outside, std::string& example) const {
  const int dim = mesh.space_dim;
  Parcel parcel;
  for (std::size_t first = 0; first < rows.size(); first += row_width_) {
    double *x = &rows[first + 1], *origin = x + dim, &where = rows[first + row_width_ - 1];
    const int code = static_cast<int>(where);
    int rank = 0;
    if (!Away::is_stray(code)) {
      const TrackingMesh::Address to = tracking.link((Away::linked - code) / 2);
      rank = to.rank;
      where = to.cell;
    } else {
      // A stray visits the ranks that may have it one after another, so there is never a second copy. It keeps the
      // position that their list comes from in place of its reference coordinates.
      const int visited = (Away::stray - code) / 2;
      if (visited == 0) std::copy_n(x, dim, origin);
      const Triple point = point_at({origin, origin + dim}, 0, dim);
      const std::vector<TrackingMesh::Candidate> candidates = tracking.candidates(point);
      if (visited >= std::ssize(candidates)) {
        if (outside++ == 0) {
          example = fmt::format("particle {} at ({:.9g})", std::bit_cast<std::int64_t>(rows[first]),
                                fmt::join(origin, origin + dim, ", "));
        }
        continue;
      }
      rank = candidates[visited].rank;
      std::copy_n(candidates[visited].x.entry, dim, x);
      where = Away::stray - 2 * (visited + 1);
    }
    std::copy_n(&rows[first], row_width_, std::back_inserter(parcel.rows));
    parcel.ranks.push_back({rank, 0});
  }
  return parcel;
}

void Cloud::take_in(const std::vector<double>& rows) {
  const std::int64_t first = size, added = std::ssize(rows) / row_width_;
  grow(added);
  int offset = 0;
  for (Column& each : columns) {
    std::vector<double> values(added * each.width);
    for (std::int64_t i = 0; i < added; i++)
      std::copy_n(&rows[i * row_width_ + offset], each.width, &values[i * each.width]);
    each.values.put(first * each.width, values);
    offset += each.width;
  }
  std::vector<int> codes(added);
  for (std::int64_t i = 0; i < added; i++) codes[i] = static_cast<int>(rows[i * row_width_ + offset]);
  cell.put(first, codes);
}

}  // namespace sinter::particles
