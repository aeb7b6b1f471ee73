#include "particles/cloud.hpp"

#include <cctype>

namespace sinter::particles {
namespace {

using Kind = SortData::Kind;

}  // namespace

void check_name(const std::string& name) {
  check(!name.empty() && std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }),
        "the name '{}' must be of letters, digits and underscores", name);
}

Cloud::Cloud(Context backend, std::shared_ptr<const petsc::Mesh> cells, const ParticleOptions& options, int degree)
    : context(std::move(backend)),
      shared_mesh(std::move(cells)),
      launcher(context, mesh.comm()),
      tracking(context, mesh, options, start_launcher(options, degree)),
      walls(options.walls),
      material(options.material),
      cell(context),
      starts(context),
      collected(walls.size()),
      drop_outside_(options.drop_outside),
      slot_(context),
      spare_cell_(context),
      counters_(context),
      tallies_(context),
      modes_(context),
      work_(context),
      collected_(context),
      push_numbers_(context) {
  const int dim = mesh.space_dim;
  std::vector<std::pair<std::string, int>> fields{{"id", 1}, {"position", dim}, {"reference", dim}};
  if (material)
    fields.insert(fields.end(),
                  {{"origin", dim}, {"displacement", dim}, {"displacement_gradient", dim * dim}, {"weight", 1}});
  fields.insert(fields.end(), options.fields.begin(), options.fields.end());
  for (const auto& [name, width] : fields) {
    check(find(name) == nullptr, "particles have a field '{}' of their own", name);
    add_column(name, width);
  }
  const Column* velocity = find("velocity");
  check(options.walls.empty() || velocity == nullptr || velocity->width == 3,
        "walls reflect a field 'velocity' of 3 components only");
  trace_ = &launcher.kernel(trace_source());
  counters_.reserve(Counter::size);
  collected_.reserve(std::ssize(tracking.collectors()));
  collected_.zero(0, std::ssize(tracking.collectors()));
  starts.reserve(tracking.data().cells + 1);
  group(0);
}

Cloud::Column* Cloud::find(const std::string& name) {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

Cloud::Column& Cloud::column(const std::string& name, int component, bool writes) {
  Column* found = find(name);
  check(found != nullptr && found != &columns[id], "the particles have no field '{}'", name);
  check(!writes || (found != &columns[position] && found != &columns[reference]),
        "the particles' field '{}' cannot be set this way", name);
  check(component >= 0 && component < found->width, "the particles' field '{}' has {} components, so none numbered {}",
        name, found->width, component);
  if (writes) found->changes++;
  return *found;
}

Cloud::Column& Cloud::add_column(const std::string& name, int width) {
  if (Column* known = find(name)) {
    check(known->width == width, "the particles' field '{}' has {} components, not {}", name, known->width, width);
    return *known;
  }
  check_name(name);
  check(width >= 1, "the particles' field '{}' cannot have {} components", name, width);
  Column& made = columns.emplace_back(name, width, Array<double>(context), 0, std::make_shared<Vector>(context, 0));
  made.values.reserve(size * width);
  made.values.zero(0, size * width);
  spares_.try_emplace(width, context);
  row_width_ += width;
  return made;
}

void Cloud::assign(Column& column, Vector& values) {
  check(values.size() == size * column.width, "{} particles need {} values of '{}', not {}", size, size * column.width,
        column.name, values.size());
  column.values.copy_from(values.read(Memory::device), values.size());
  column.changes++;
}

Launcher& Cloud::start_launcher(const ParticleOptions& options, int degree) {
  const bool has_velocity =
      std::ranges::any_of(options.fields, [](const auto& field) { return field.first == "velocity"; });
  const std::string modes = Expansion::type_of(mesh, degree);
  launcher.expect({trace_source()});
  if (has_velocity || options.material) launcher.expect({fill_source()});
  if (options.material) launcher.expect({frame_source()});
  if (has_velocity && !options.material) launcher.expect({deposit_source(modes), push_source(modes)});
  launcher.start();
  return launcher;
}

runtime::Source Cloud::trace_source() const { return launcher.source("trace", fmt::format("Trace<{}>", map_type)); }

const Expansion& Cloud::expansion(int degree, const std::vector<std::shared_ptr<const spec::Restriction>>& nodes) {
  const Expansion& made =
      expansions_.try_emplace(nodes[0], context, mesh, degree, nodes, launcher.is_ordered()).first->second;
  modes_.reserve(made.size);
  work_.reserve(made.size);
  return made;
}

void Cloud::check_room(std::int64_t wanted) {
  check(wanted <= petsc::max_index, "{} particles are too many for one rank, which takes {}: use more ranks", wanted,
        petsc::max_index);
}

void Cloud::check_kinetic(const char* purpose) {
  check(column("velocity").width == 3 && column("weight").width == 1,
        "{} needs a 'velocity' of 3 components and a 'weight' of one", purpose);
}

void Cloud::grow(std::int64_t added) {
  check_room(size + added);
  for (Column& each : columns) each.values.reserve((size + added) * each.width, size * each.width);
  cell.reserve(size + added, size);
  slot_.reserve(size + added);
  size += added;
}

std::int64_t Cloud::append(std::int64_t added) {
  const std::int64_t first = size;
  try {
    petsc::agree(mesh.comm(), [&] { grow(added); });
  } catch (const Error&) {
    size = first;
    throw;
  }
  for (Column& each : columns) each.values.zero(first * each.width, added * each.width);
  per_cell_ = -1;
  return first;
}

void Cloud::add(std::int64_t added, const std::vector<std::span<const double>>& values) {
  petsc::agree(mesh.comm(), [&] {
    for (std::size_t c = 0; c < columns.size(); c++) {
      check((values[c].empty() && c > position) || std::ssize(values[c]) == added * columns[c].width,
            "{} particles need {} values of '{}', not {}", added, added * columns[c].width, columns[c].name,
            values[c].size());
    }
  });
  const std::int64_t first = append(added);
  for (std::size_t c = 0; c < columns.size(); c++) {
    const bool starts_here = material && columns[c].name == "origin" && values[c].empty();
    columns[c].values.put(first * columns[c].width, values[starts_here ? position : c]);
  }
  cell.put(first, std::vector<int>(added, Away::stray));
  trace(added, {.first = first});
  settle(0);
}

void Cloud::keep(const std::vector<bool>& kept) {
  petsc::agree(mesh.comm(),
               [&] { check(std::ssize(kept) == size, "there are {} particles, not {}", size, kept.size()); });
  std::vector<int> cells = cell.get(size);
  for (std::size_t i = 0; i < cells.size(); i++) cells[i] = kept[i] ? cells[i] : Away::gone;
  cell.put(0, cells);
  regroup(std::ranges::count(kept, false));
  for (auto& [width, spare] : spares_) spare.assign(spare, 0);
  for (Column& each : columns) each.values.assign(each.values, size * each.width);
}

void Cloud::copy(const Cloud& other) {
  check(other.shared_mesh == shared_mesh && other.material == material && other.walls.size() == walls.size() &&
            &other.context.engine() == &context.engine(),
        "particles can only take the place of others with the same mesh, context and options");
  size = 0;
  for (const Column& each : other.columns) add_column(each.name, each.width);
  append(other.size);
  for (const Column& each : other.columns) find(each.name)->values.copy_from(each.values.data(), size * each.width);
  cell.copy_from(other.cell.data(), size);
  starts.copy_from(other.starts.data(), tracking.data().cells + 1);
  std::tie(count, absorbed, dropped, collected, placement) =
      std::tie(other.count, other.absorbed, other.dropped, other.collected, other.placement);
  version++;
}

void Cloud::move_to(std::span<const double> positions) {
  (void)goals();
  spares_.at(mesh.space_dim).put(0, positions);
  move_from(0);
}

void Cloud::move_by(Vector& displacements, const Placement& next) {
  SortData job{.kind = Kind::aim,
               .size = mesh.space_dim,
               .in = columns[position].values.data(),
               .out = goals(),
               .factor = displacements.read(Memory::device)};
  for (int d = 0; d < 3; d++) {
    job.scale[d] = placement.scale[d];
    job.shift[d] = placement.shift[d] - next.shift[d];
    job.divisor[d] = next.scale[d];
  }
  launcher.run(size, job);
  placement = next;
  move_from(0);
}

void Cloud::move_from(std::int64_t first) {
  trace(size - first, {.first = first, .goals = goals()});
  settle(0);
}

void Cloud::regroup(std::int64_t gone) {
  group(size - gone);
  count = petsc::all_reduce(mesh.comm(), size, MPI_SUM);
}

}  // namespace sinter::particles
