// The format is described in docs/particles.md.
#include <fmt/ranges.h>

#include <set>

#include "particles/cloud.hpp"
#include "petsc/output/grid.hpp"
#include "petsc/output/hdf5.hpp"
#include "runtime/files.hpp"

namespace sinter {
namespace {

using particles::Cloud;
using petsc::hdf5::checked;
using petsc::hdf5::Id;

constexpr std::int64_t format_version = 1;

/// Of 8-byte entries, with a checksum on each chunk.
void write_table(hid_t group, const std::string& name, hid_t type, const void* values, hsize_t rows, hsize_t width) {
  const std::array<hsize_t, 2> sizes{rows, width}, most{H5S_UNLIMITED, width},
      chunk{std::clamp<hsize_t>(rows, 1, 1 << 14), width};
  const Id layout(H5Pcreate(H5P_DATASET_CREATE)), space(H5Screate_simple(2, sizes.data(), most.data()));
  checked(H5Pset_chunk(layout, 2, chunk.data()));
  checked(H5Pset_fletcher32(layout));
  const Id set(H5Dcreate2(group, name.c_str(), type, space, H5P_DEFAULT, layout, H5P_DEFAULT));
  if (rows > 0) checked(H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
}

hid_t create_group(hid_t parent, const std::string& name) {
  return H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
}

template <class Status>
Status intact(Status status) {
  check(status >= 0, "it is damaged, or is not a checkpoint");
  return status;
}

/// One of so many equal parts of the rows.
template <class T>
std::vector<T> read_table(hid_t file, const std::string& name, hid_t type, hsize_t width, hsize_t part = 0,
                          hsize_t parts = 1) {
  const Id set(intact(H5Dopen2(file, name.c_str(), H5P_DEFAULT))), space(intact(H5Dget_space(set)));
  std::array<hsize_t, 2> sizes{};
  intact(H5Sget_simple_extent_ndims(space) == 2 ? H5Sget_simple_extent_dims(space, sizes.data(), nullptr) : -1);
  check(sizes[1] == width, "its '{}' has {} components, not {}", name, sizes[1], width);
  check(sizes[0] <= petsc::max_index * parts, "its '{}' has {} rows, and a rank takes at most {}", name, sizes[0],
        petsc::max_index);
  const std::array<hsize_t, 2> first{sizes[0] * part / parts, 0},
      count{sizes[0] * (part + 1) / parts - first[0], width};
  std::vector<T> values(count[0] * width);
  if (values.empty()) return values;
  intact(H5Sselect_hyperslab(space, H5S_SELECT_SET, first.data(), nullptr, count.data(), nullptr));
  intact(H5Dread(set, type, Id(H5Screate_simple(2, count.data(), nullptr)), space, H5P_DEFAULT, values.data()));
  return values;
}

std::int64_t read_integer(hid_t file, const std::string& name) {
  const auto values = read_table<std::int64_t>(file, name, H5T_NATIVE_INT64, 1);
  intact(values.size() == 1 ? 0 : -1);
  return values[0];
}

std::set<std::string> members(hid_t file, const std::string& group) {
  H5G_info_t info{};
  intact(H5Gget_info_by_name(file, group.c_str(), &info, H5P_DEFAULT));
  std::set<std::string> names;
  for (hsize_t i = 0; i < info.nlinks; i++) {
    const auto get = [&](char* name, std::size_t size) {
      return intact(H5Lget_name_by_idx(file, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, i, name, size, H5P_DEFAULT));
    };
    std::string name(get(nullptr, 0), ' ');
    get(name.data(), name.size() + 1);
    names.insert(name);
  }
  return names;
}

hid_t type_of(std::size_t column) { return column == Cloud::id ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE; }

const Cloud& first_cloud(const Checkpoint& checkpoint) {
  check(!checkpoint.particles.empty(), "a checkpoint needs a set of particles, if only an empty one");
  for (const auto& [name, set] : checkpoint.particles) particles::check_name(name);
  return *checkpoint.particles.begin()->second.cloud();
}

/// Makes a file's memory a vector that outlives it. H5Fget_file_image would do, but in HDF5 1.10 it spoils a checksum.
void keep_in(hid_t access, std::vector<char>& image) {
  H5FD_file_image_callbacks_t callbacks{.udata = &image};
  callbacks.image_realloc = [](void*, std::size_t size, H5FD_file_image_op_t, void* bytes) -> void* {
    static_cast<std::vector<char>*>(bytes)->resize(size);
    return static_cast<std::vector<char>*>(bytes)->data();
  };
  callbacks.image_free = [](void*, H5FD_file_image_op_t, void*) { return 0; };
  callbacks.udata_copy = [](void* bytes) { return bytes; };
  callbacks.udata_free = [](void*) { return 0; };
  checked(H5Pset_fapl_core(access, 1, false));
  checked(H5Pset_file_image_callbacks(access, &callbacks));
}

/// The contents of a file, made in memory: HDF5 cannot close one that a full disk has cut short.
void write_image(std::vector<char>& image, const Checkpoint& checkpoint, std::int64_t mesh,
                 std::map<std::string, std::vector<std::vector<double>>> gathered) {
  const petsc::hdf5::Quiet quiet;
  const Id access(H5Pcreate(H5P_FILE_ACCESS));
  keep_in(access, image);
  // From this release on, the file's own structure has checksums too.
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
  const Id file(H5Fcreate("checkpoint in memory", H5F_ACC_TRUNC, H5P_DEFAULT, access));
  write_table(file, "format_version", H5T_NATIVE_INT64, &format_version, 1, 1);
  write_table(file, "mesh", H5T_NATIVE_INT64, &mesh, 1, 1);
  const Id numbers(create_group(file, "numbers")), sets(create_group(file, "particles"));
  for (const auto& [name, values] : checkpoint.numbers) {
    particles::check_name(name);
    write_table(numbers, name, H5T_NATIVE_DOUBLE, values.data(), values.size(), 1);
  }
  for (const auto& [name, set] : checkpoint.particles) {
    const Cloud& cloud = *set.cloud();
    const Id group(create_group(sets, name)), fields(create_group(group, "fields"));
    write_table(group, "absorbed", H5T_NATIVE_INT64, &cloud.absorbed, 1, 1);
    write_table(group, "dropped", H5T_NATIVE_INT64, &cloud.dropped, 1, 1);
    for (std::size_t c = 0; c < cloud.columns.size(); c++) {
      const std::vector<double> values = std::move(gathered[name][c]);
      if (c != Cloud::reference)
        write_table(fields, cloud.columns[c].name, type_of(c), values.data(), cloud.count, cloud.columns[c].width);
    }
  }
  checked(H5Fflush(file, H5F_SCOPE_GLOBAL));
}

void store(const std::filesystem::path& path, const std::vector<char>& bytes) {
  const auto write = [&](const std::filesystem::path& draft) {
    runtime::write_file(draft, {bytes.data(), bytes.size()});
    runtime::sync_file(draft);
  };
  try {
    // Always the same draft, so that runs that are killed do not pile them up.
    runtime::replace_file(path, write, path.string() + ".partial");
  } catch (const std::runtime_error& error) {
    fail("cannot write the checkpoint {}: {}", path.string(), error.what());
  }
}

}  // namespace

void Checkpoint::save(const std::filesystem::path& path) const {
  MPI_Comm comm = first_cloud(*this).mesh.comm();
  const std::int64_t mesh = first_cloud(*this).atlas.fingerprint();
  for (const auto& [name, set] : particles) particles::check_gathered(*set.cloud(), path);
  std::map<std::string, std::vector<std::vector<double>>> gathered;
  for (const auto& [name, set] : particles) {
    const Cloud& cloud = *set.cloud();
    for (const Cloud::Column& column : cloud.columns) {
      const bool kept = &column != &cloud.columns[Cloud::reference];
      gathered[name].push_back(column.values.get(kept ? cloud.size * column.width : 0));
      petsc::gather_rows(comm, gathered[name].back(), column.width);
    }
  }
  petsc::agree(comm, [&] {
    if (petsc::rank_in(comm) != 0) return;
    std::vector<char> image;
    write_image(image, *this, mesh, std::move(gathered));
    store(path, image);
  });
}

void Checkpoint::load(const std::filesystem::path& path) {
  MPI_Comm comm = first_cloud(*this).mesh.comm();
  const std::int64_t mesh = first_cloud(*this).atlas.fingerprint();
  struct Saved {
    std::vector<std::vector<double>> columns;
    std::int64_t absorbed, dropped;
  };
  std::map<std::string, Saved> saved;
  std::map<std::string, std::vector<double>> saved_numbers;
  const auto read = [&] {
    const petsc::hdf5::Quiet quiet;
    check(std::filesystem::exists(path), "there is no such file");
    const Id file(intact(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)));
    const std::int64_t version = read_integer(file, "format_version");
    check(version == format_version, "its format is version {}, and this release reads version {}", version,
          format_version);
    check(read_integer(file, "mesh") == mesh, "it is from another mesh");
    for (const std::string& name : members(file, "numbers"))
      saved_numbers[name] = read_table<double>(file, "numbers/" + name, H5T_NATIVE_DOUBLE, 1);
    std::set<std::string> names;
    for (const auto& [name, set] : particles) names.insert(name);
    const std::set<std::string> found = members(file, "particles");
    check(found == names, "it has the particles {}, not {}", fmt::join(found, ", "), fmt::join(names, ", "));
    for (const auto& [name, set] : particles) {
      const std::string group = "particles/" + name;
      Saved& one = saved[name] = {{}, read_integer(file, group + "/absorbed"), read_integer(file, group + "/dropped")};
      const std::set<std::string> fields = members(file, group + "/fields");
      const std::vector<Cloud::Column>& columns = set.cloud()->columns;
      one.columns.resize(columns.size());
      for (std::size_t c = 0; c < columns.size(); c++) {
        if (c == Cloud::reference) continue;
        check(fields.contains(columns[c].name) && fields.size() + 1 == columns.size(),
              "its particles {} have other fields: {}", name, fmt::join(fields, ", "));
        one.columns[c] = read_table<double>(file, group + "/fields/" + columns[c].name, type_of(c), columns[c].width,
                                            petsc::rank_in(comm), petsc::size_of(comm));
      }
    }
  };
  petsc::agree(comm, [&] {
    try {
      read();
    } catch (const Error& error) {
      fail("cannot read the checkpoint {}: {}", path.string(), error.what());
    }
  });
  numbers = std::move(saved_numbers);
  for (const auto& [name, one] : saved) {
    Cloud& cloud = *particles.at(name).cloud();
    cloud.size = 0;
    cloud.absorbed = one.absorbed;
    cloud.dropped = one.dropped;
    cloud.add(std::ssize(one.columns[Cloud::id]), {one.columns.begin(), one.columns.end()});
  }
}

}  // namespace sinter
