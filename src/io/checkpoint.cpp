// The format is described in docs/particles.md.
#include <fmt/ranges.h>

#include <sinter/checkpoint.hpp>

#include "io/checkpoint_file.hpp"
#include "io/particle_output.hpp"
#include "io/saved_fields.hpp"
#include "particles/cloud.hpp"
#include "runtime/files.hpp"
#include "space/discretization.hpp"

namespace sinter {
namespace {

using particles::Cloud;
using petsc::create_group;
using petsc::members;
using petsc::read_integer;
using petsc::read_table;
using petsc::write_table;
using petsc::hdf5::Id;

/// Version 1 has no texts and no updates.
constexpr std::int64_t format_version = 2;
/// A file is written whole once its updates are this many times as large as its log. Writing the log again then adds
/// at most an eighth to their cost.
constexpr std::uintmax_t updates_per_log = 8;

/// A smaller file is made in memory and written in one call, which spares a busy file system many small writes.
constexpr std::uintmax_t largest_image = 1 << 22;

hid_t type_of(std::size_t column) { return column == Cloud::id ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE; }

const petsc::Mesh& mesh_of(const Checkpoint& checkpoint) {
  check(!checkpoint.particles.empty() || !checkpoint.fields.empty(),
        "a checkpoint needs a field or a set of particles, if only an empty one");
  for (const auto& [name, set] : checkpoint.particles) particles::check_name(name);
  return checkpoint.particles.empty() ? *checkpoint.fields[0].space.discretization()->mesh
                                      : checkpoint.particles.begin()->second.cloud()->mesh;
}

/// Fields know their cells again by themselves. Collective.
std::int64_t fingerprint_of(const Checkpoint& checkpoint) {
  return checkpoint.particles.empty() ? mesh_of(checkpoint).global_cells
                                      : checkpoint.particles.begin()->second.cloud()->tracking.fingerprint();
}

/// This rank's part of each set's columns, in order, without the reference coordinates.
std::vector<petsc::SpreadArray> columns_of(const Checkpoint& checkpoint) {
  std::vector<petsc::SpreadArray> arrays;
  for (const auto& [name, set] : checkpoint.particles) {
    const Cloud& cloud = *set.cloud();
    for (const Cloud::Column& column : cloud.columns) {
      if (&column != &cloud.columns[Cloud::reference])
        arrays.push_back(petsc::rows_of(cloud, column.values.data(), column.width));
    }
  }
  return arrays;
}

/// A bound on the size of a whole file.
std::uintmax_t most_bytes(const Checkpoint& checkpoint) {
  constexpr std::uintmax_t structure = 1 << 16;
  std::uintmax_t bytes = structure;
  for (const auto& [name, values] : checkpoint.numbers) bytes += petsc::table_bytes(values.size(), sizeof(double));
  for (const auto& [name, text] : checkpoint.texts) bytes += petsc::table_bytes(text.size(), 1);
  for (const auto& [name, set] : checkpoint.particles) {
    const Cloud& cloud = *set.cloud();
    bytes += structure;
    for (std::size_t c = 0; c < cloud.columns.size(); c++) {
      if (c != Cloud::reference) bytes += petsc::table_bytes(cloud.count, cloud.columns[c].width * sizeof(double));
    }
  }
  return bytes;
}

/// Leaves out the first `skipped` entries of the array `log`. `all` has the arrays of `columns_of`, and then those of
/// `rows`.
void write_state(hid_t file, const Checkpoint& checkpoint, std::int64_t mesh, const petsc::FieldRows& rows,
                 const petsc::Relay& all, const std::string& log, std::int64_t skipped) {
  write_table(file, "format_version", H5T_NATIVE_INT64, &format_version, 1, 1);
  write_table(file, "mesh", H5T_NATIVE_INT64, &mesh, 1, 1);
  const Id numbers(create_group(file, "numbers")), texts(create_group(file, "texts")),
      starts(create_group(file, "starts")), sets(create_group(file, "particles"));
  for (const auto& [name, values] : checkpoint.numbers) {
    particles::check_name(name);
    const std::int64_t start = name == log ? skipped : 0;
    write_table(numbers, name, H5T_NATIVE_DOUBLE, values.data() + start, values.size() - start, 1);
    if (start > 0) write_table(starts, name, H5T_NATIVE_INT64, &start, 1, 1);
  }
  for (const auto& [name, text] : checkpoint.texts) {
    particles::check_name(name);
    write_table(texts, name, H5T_NATIVE_UCHAR, text.data(), text.size(), 1);
  }
  std::size_t array = 0;
  for (const auto& [name, set] : checkpoint.particles) {
    const Cloud& cloud = *set.cloud();
    const Id group(create_group(sets, name)), fields(create_group(group, "fields"));
    write_table(group, "absorbed", H5T_NATIVE_INT64, &cloud.absorbed, 1, 1);
    write_table(group, "dropped", H5T_NATIVE_INT64, &cloud.dropped, 1, 1);
    for (std::size_t c = 0; c < cloud.columns.size(); c++) {
      if (c != Cloud::reference)
        write_table(fields, cloud.columns[c].name, type_of(c), all, array++, cloud.columns[c].width);
    }
  }
  rows.write(file, all, array);
}

void sync_update(const std::filesystem::path& path) {
  try {
    runtime::sync_file(path);
  } catch (const Error& error) {
    fail("cannot write the checkpoint {}: {}", path.string(), error.what());
  }
}

/// Replaces the numbers and the texts by those of a state, which may continue some of the arrays.
void read_notes(hid_t file, Checkpoint& notes) {
  const std::int64_t version = read_integer(file, "format_version");
  check(version >= 1 && version <= format_version, "its format is version {}, and this release reads up to version {}",
        version, format_version);
  std::map<std::string, std::vector<double>> earlier = std::exchange(notes.numbers, {});
  notes.texts.clear();
  for (const std::string& name : members(file, "numbers"))
    notes.numbers[name] = read_table<double>(file, "numbers/" + name, H5T_NATIVE_DOUBLE, 1);
  if (version == 1) return;
  for (const std::string& name : members(file, "starts")) {
    std::vector<double>&start = earlier[name], &rest = notes.numbers[name];
    check(std::ssize(start) == read_integer(file, "starts/" + name), "it is damaged: an update does not fit its '{}'",
          name);
    start.insert(start.end(), rest.begin(), rest.end());
    rest = std::move(start);
  }
  for (const std::string& name : members(file, "texts")) {
    const std::vector<char> text = read_table<char>(file, "texts/" + name, H5T_NATIVE_UCHAR, 1);
    notes.texts[name].assign(text.begin(), text.end());
  }
}

/// Adding particles takes a few copies of them on the host, so a large set is read in up to so many parts, of at least
/// so many bytes on each rank.
constexpr std::uintmax_t most_parts = 32, least_part = 1 << 22;

/// One of so many parts of this rank's share of a set, with an array for each column.
std::vector<std::vector<double>> read_part(hid_t file, const std::string& name, const Cloud& cloud, hsize_t part,
                                           hsize_t parts) {
  const std::string group = "particles/" + name;
  const std::set<std::string> fields = members(file, group + "/fields");
  std::vector<std::vector<double>> columns(cloud.columns.size());
  for (std::size_t c = 0; c < columns.size(); c++) {
    if (c == Cloud::reference) continue;
    const Cloud::Column& column = cloud.columns[c];
    check(fields.contains(column.name) && fields.size() + 1 == columns.size(), "its particles {} have other fields: {}",
          name, fmt::join(fields, ", "));
    columns[c] =
        read_table<double>(file, group + "/fields/" + column.name, type_of(c), column.width,
                           petsc::rank_in(cloud.mesh.comm()) * parts + part, petsc::size_of(cloud.mesh.comm()) * parts);
  }
  return columns;
}

/// Returns the numbers and the texts, and calls `read_last` with the last state. Collective.
Checkpoint read_checkpoint(MPI_Comm comm, const std::filesystem::path& path,
                           const std::function<void(hid_t)>& read_last) {
  Checkpoint notes;
  std::int64_t states = 0;
  petsc::agree(comm, [&] {
    try {
      petsc::read_states(path, [&](hid_t file, bool last) {
        states++;
        read_notes(file, notes);
        if (last) read_last(file);
      });
    } catch (const Error& error) {
      fail("cannot read the checkpoint {}: {}", path.string(), error.what());
    }
  });
  check(petsc::all_reduce(comm, states, MPI_MIN) == petsc::all_reduce(comm, states, MPI_MAX),
        "cannot read the checkpoint {}: another run is writing it", path.string());
  return notes;
}

}  // namespace

void CheckpointWriter::write(const Checkpoint& state, bool may_append) {
  MPI_Comm comm = mesh_of(state).comm();
  const auto log = state.numbers.find(log_);
  const std::uintmax_t entries = log == state.numbers.end() ? 0 : log->second.size();
  const std::int64_t mesh = fingerprint_of(state);
  std::vector<petsc::SpreadArray> arrays = columns_of(state);
  const petsc::FieldRows rows(state.fields, state.data);
  std::ranges::copy(rows.arrays, std::back_inserter(arrays));
  const std::uintmax_t most = most_bytes(state) + rows.most_bytes();
  petsc::Relay::run(comm, arrays, [&](const petsc::Relay& all) {
    const auto image_of = [&](std::uintmax_t skipped) {
      std::vector<char> image =
          petsc::make_image([&](hid_t file) { write_state(file, state, mesh, rows, all, log_, skipped); });
      state_bytes_ = image.size() - (entries - skipped) * sizeof(double);
      return image;
    };
    if (may_append && file_bytes_ > 0 && entries >= logged_ &&
        update_bytes_ + state_bytes_ <= updates_per_log * entries * sizeof(double)) {
      const std::string update = petsc::frame_update(image_of(logged_));
      // If the file was moved away or cannot grow, it is written whole.
      if (runtime::extend_file(path_, file_bytes_, "", update)) {
        sync_update(path_);
        logged_ = entries;
        file_bytes_ += update.size();
        update_bytes_ += update.size();
        return;
      }
    }
    std::uintmax_t bytes = 0;
    const auto store = [&](const std::filesystem::path& draft) {
      if (most <= largest_image || is_other(draft)) {
        const std::vector<char> image = image_of(0);
        runtime::write_file(draft, {image.data(), image.size()});
        bytes = image.size();
      } else {
        petsc::make_file(draft, most, [&](hid_t file) { write_state(file, state, mesh, rows, all, log_, 0); });
        bytes = file_size(draft);
        state_bytes_ = bytes - entries * sizeof(double);
      }
      if (is_regular_file(draft)) runtime::sync_file(draft);
    };
    runtime::write_result(path_, store, runtime::Draft::fixed, "the checkpoint");
    logged_ = entries;
    file_bytes_ = bytes;
    update_bytes_ = 0;
  });
}

void Checkpoint::save(const std::filesystem::path& path) const { CheckpointWriter(path, "").save(*this); }

Checkpoint peek_checkpoint(MPI_Comm comm, const std::filesystem::path& path) {
  return read_checkpoint(comm, path, [](hid_t /*file*/) {});
}

void Checkpoint::load(const std::filesystem::path& path) {
  const std::int64_t mesh = fingerprint_of(*this);
  MPI_Comm comm = mesh_of(*this).comm();
  std::error_code unknown;
  const std::uintmax_t bytes = file_size(path, unknown) / petsc::size_of(comm);
  const auto parts = static_cast<hsize_t>(petsc::all_reduce(
      comm, unknown ? 1 : static_cast<std::int64_t>(std::clamp<std::uintmax_t>(bytes / least_part, 1, most_parts)),
      MPI_MAX));
  std::map<std::string, std::array<std::int64_t, 2>> losses;
  std::vector<std::optional<std::vector<double>>> values;
  Checkpoint notes = read_checkpoint(comm, path, [&](hid_t file) {
    check(read_integer(file, "mesh") == mesh, "it is from another mesh");
    std::set<std::string> names;
    for (const auto& [name, set] : particles) names.insert(name);
    const std::set<std::string> found = members(file, "particles");
    check(found == names, "it has the particles {}, not {}", fmt::join(found, ", "), fmt::join(names, ", "));
    for (const auto& [name, set] : particles) {
      losses[name] = {read_integer(file, "particles/" + name + "/absorbed"),
                      read_integer(file, "particles/" + name + "/dropped")};
      // Nothing is replaced until all is known to be whole.
      for (hsize_t part = 0; part < parts; part++) read_part(file, name, *set.cloud(), part, parts);
    }
    for (const NamedField& field : fields) {
      const bool absent = std::ranges::count(optional_fields, field.name) > 0 && !petsc::has_saved_field(file, field);
      values.push_back(absent ? std::nullopt : std::optional(petsc::read_saved_field(file, field)));
    }
    for (const auto& [name, one] : data) values.emplace_back(petsc::read_saved_data(file, name, *one.store()));
  });
  for (std::size_t i = 0; i < fields.size(); i++) {
    if (const auto& read = values[i]) fields[i].space.discretization()->set_global(*read, fields[i].values);
  }
  auto next = values.begin() + std::ssize(fields);
  for (const auto& [name, one] : data) {
    double* entries = nullptr;
    call(VecGetArrayWrite(one.values(), &entries));
    std::ranges::copy((next++)->value(), entries);
    call(VecRestoreArrayWrite(one.values(), &entries));
  }
  numbers = std::move(notes.numbers);
  texts = std::move(notes.texts);
  for (const auto& [name, set] : particles) {
    Cloud& cloud = *set.cloud();
    cloud.size = 0;
    cloud.absorbed = losses[name][0];
    cloud.dropped = losses[name][1];
    std::ranges::fill(cloud.collected, 0);
    for (hsize_t part = 0; part < parts; part++) {
      std::vector<std::vector<double>> columns;
      read_checkpoint(comm, path,
                      [&, &set_name = name](hid_t file) { columns = read_part(file, set_name, cloud, part, parts); });
      cloud.add(std::ssize(columns[Cloud::id]), {columns.begin(), columns.end()});
    }
  }
}

}  // namespace sinter
