// Also the members of a Cloud that operators at points need.
#include "particles/rule.hpp"

namespace sinter::particles {

const std::shared_ptr<Vector>& Cloud::lend(Column& column) {
  const std::pair now(version, column.changes);
  if (column.lent_at.first != version) *column.lent = Vector(context, size * column.width);
  if (std::exchange(column.lent_at, now) != now) column.lent->borrow(Memory::device, column.values.data());
  return column.lent;
}

std::shared_ptr<const spec::Restriction> Cloud::at_points(std::int64_t cells, int components) const {
  return std::make_shared<const spec::Restriction>(spec::Restriction{.kind = spec::Restriction::Kind::points,
                                                                     .cells = cells,
                                                                     .components = components,
                                                                     .size = size * components,
                                                                     .starts = std::vector<std::int32_t>(cells + 1)});
}

spec::Points::Runs Cloud::runs(const std::shared_ptr<const void>& key, const std::vector<petsc::Side>& cells) {
  auto known = cuts_.find(key);
  if (known == cuts_.end()) {
    std::vector<int> numbers(cells.size());
    std::ranges::transform(cells, numbers.begin(), &petsc::Side::cell);
    known = cuts_.emplace(key, Cut{{context, numbers}}).first;
  }
  Cut& cut = known->second;
  if (std::exchange(cut.version, version) == version) return cut.runs;
  const auto made = std::make_shared<Array<int>>(context);
  if (launcher.is_ordered()) {
    // One thread adds all of a cell's points in order only if they are one run.
    const std::vector<int> first = starts.get(tracking.data().cells + 1);
    std::vector<std::array<int, 3>> whole;
    for (int i = 0; i < std::ssize(cells); i++) {
      if (const int length = first[cells[i].cell + 1] - first[cells[i].cell]; length > 0)
        whole.push_back({i, first[cells[i].cell], length});
    }
    std::ranges::stable_sort(whole, std::greater(), [](const auto& run) { return run[2]; });
    *made = {context, {reinterpret_cast<const int*>(whole.data()), 3 * whole.size()}};
    return cut.runs = {{made, made->data()}, std::ssize(whole)};
  }
  // Only the number of runs comes to the host.
  constexpr int longest = spec::Points::Runs::longest, length = longest + 1;
  SortData job{.kind = SortData::Kind::cut,
               .starts = starts.data(),
               .cut = {cut.cells.data(), longest, tallies_.reserve(length + Launcher::scan_work(length))}};
  tallies_.zero(0, length);
  launcher.run(std::ssize(cells), job);
  launcher.scan(job.cut.tallies, length, job.cut.tallies + length);
  const std::int64_t total = tallies_.get(1, longest)[0];
  job.cut.runs = made->reserve(3 * total);
  launcher.run(std::ssize(cells), job);
  return cut.runs = {{made, job.cut.runs}, total};
}

runtime::Source Cloud::frame_source() const { return launcher.source("frames", fmt::format("Frame<{}>", map_type)); }

std::shared_ptr<Rule> Rule::of(const std::shared_ptr<Cloud>& cloud, int kind, const Stations& stations) {
  if (kind == on_mesh && !cloud->material) kind = full;
  std::shared_ptr<Rule> rule = cloud->rules[kind].lock();
  if (!rule) cloud->rules[kind] = rule = std::make_shared<Rule>(cloud, kind, stations);
  return rule;
}

Rule::Rule(std::shared_ptr<Cloud> particles, int of_kind, const Stations& stations)
    : cloud(std::move(particles)),
      kind(of_kind),
      reference(kind > full ? std::make_shared<Vector>(cloud->context, 0) : cloud->columns[Cloud::reference].lent),
      jacobians(std::make_shared<Vector>(cloud->context, 0)),
      weights(std::make_shared<Vector>(cloud->context, 0)),
      kernel_(&cloud->launcher.kernel(cloud->frame_source())) {
  for (const petsc::CellBlock& block : cloud->mesh.blocks) {
    const std::vector<double> points = kind > full ? stations(block.shape) : std::vector<double>();
    stations_.emplace_back(Array<double>(cloud->context, points), std::ssize(points) / cloud->mesh.dim);
  }
  if (!cloud->material || kind == on_mesh) return;
  gradient = &cloud->column("displacement_gradient");
  if (kind == full) return;
  const std::string name = fmt::format("displacement_gradient_{}", kind);
  const bool is_new = cloud->find(name) == nullptr;
  Cloud::Column& whole = *std::exchange(gradient, &cloud->add_column(name, gradient->width));
  if (is_new) cloud->assign(*gradient, *cloud->lend(whole));
}

std::uint64_t Rule::version() const {
  const Cloud::Column* weight = cloud->find("weight");
  return cloud->version + (weight != nullptr ? weight->changes : 0) + (gradient != nullptr ? gradient->changes : 0);
}

void Rule::follow() {
  if (followed_ == version()) return;
  followed_ = version();
  const std::int64_t size = cloud->size, dim = cloud->mesh.dim;
  const auto resized = [&](Vector& vector, std::int64_t width) {
    if (vector.size() != size * width) vector = Vector(cloud->context, size * width);
    return vector.write(Memory::device);
  };
  const Cloud::Column* weight = cloud->find("weight");
  const std::array<double, 3>& stretch = cloud->placement.scale;
  FrameData job{.mesh = cloud->tracking.data(),
                .cell = cloud->cell.data(),
                .reference = cloud->lend(cloud->columns[Cloud::reference])->read(Memory::device),
                .weight = weight != nullptr && weight->width == 1 ? weight->values.data() : nullptr,
                .gradient = gradient != nullptr ? gradient->values.data() : nullptr,
                .stretch = {stretch[0], stretch[1], stretch[2]},
                .moved = kind > full ? resized(*reference, dim) : nullptr,
                .jacobians = resized(*jacobians, dim * dim),
                .weights = resized(*weights, 1)};
  for (std::size_t b = 0; b < stations_.size(); b++) {
    job.stations = stations_[b].first.data();
    job.station_count = stations_[b].second;
    job.first_cell = cloud->mesh.blocks[b].first;
    job.end_cell = job.first_cell + cloud->mesh.blocks[b].count;
    cloud->launcher.run(*kernel_, size, job);
  }
}

}  // namespace sinter::particles
