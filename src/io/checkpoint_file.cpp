#include "io/checkpoint_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "petsc/call.hpp"
#include "runtime/files.hpp"

namespace sinter::petsc {
namespace {

using petsc::hdf5::checked;
using petsc::hdf5::Id;
using petsc::hdf5::write_rows;

constexpr hsize_t rows_a_chunk = 1 << 14;

/// Tells a fault of the system, after which the file may still be good, from a fault of the file.
template <class Status>
Status intact(Status status) {
  if (status >= 0) return status;
  const std::string cause = petsc::hdf5::system_error();
  throw Error(cause.empty() ? "it is damaged, or is not a checkpoint" : "it cannot be opened or read: " + cause);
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

hid_t create_table(hid_t group, const std::string& name, hid_t type, hsize_t rows, hsize_t width) {
  const std::array<hsize_t, 2> sizes{rows, width}, most{H5S_UNLIMITED, width},
      chunk{std::clamp<hsize_t>(rows, 1, rows_a_chunk), width};
  const Id layout(H5Pcreate(H5P_DATASET_CREATE)), space(H5Screate_simple(2, sizes.data(), most.data()));
  checked(H5Pset_chunk(layout, 2, chunk.data()));
  checked(H5Pset_fletcher32(layout));
  return H5Dcreate2(group, name.c_str(), type, space, H5P_DEFAULT, layout, H5P_DEFAULT);
}

/// From this release on, the file's own structure has checksums too.
void use_checksums(hid_t access) { checked(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110)); }

void reserve_disk(const std::filesystem::path& path, std::uintmax_t bytes) {
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
  const int error = file < 0 ? errno : posix_fallocate(file, 0, static_cast<off_t>(bytes));
  if (file >= 0) close(file);
  check(error == 0, "{}", std::generic_category().message(error));
}

/// An update starts with a line of this length, which gives the size and the checksum of the HDF5 file after it.
constexpr std::size_t heading_size = 41;
constexpr std::string_view heading_start = "update ";

std::string heading_of(std::string_view image) {
  return fmt::format("{}{:016x} {:016x}\n", heading_start, image.size(), runtime::checksum(image));
}

/// Empty at the end of the file, and at an update that a kill or a crash has left incomplete.
std::string next_update(std::ifstream& file, std::uintmax_t file_size) {
  std::string heading(heading_size, ' '), image;
  if (file.read(heading.data(), heading_size) && heading.starts_with(heading_start)) {
    image.resize(std::min<std::uintmax_t>(std::strtoull(&heading[heading_start.size()], nullptr, 16), file_size));
    file.read(image.data(), std::ssize(image));
  }
  check(!file.bad(), "it cannot be opened or read: {}", std::generic_category().message(errno));
  return file && heading == heading_of(image) ? image : "";
}

}  // namespace

void write_table(hid_t group, const std::string& name, hid_t type, const void* values, hsize_t rows, hsize_t width) {
  write_rows(Id(create_table(group, name, type, rows, width)), type, 0, rows, width, values);
}

void write_table(hid_t group, const std::string& name, hid_t type, const petsc::Relay& all, std::size_t array,
                 hsize_t width) {
  const Id set(create_table(group, name, type, all.rows(array), width));
  all.read(array, [&](std::int64_t first, std::int64_t rows, std::span<const std::byte> bytes) {
    write_rows(set, type, first, rows, width, bytes.data());
  });
}

hid_t create_group(hid_t parent, const std::string& name) {
  return H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
}

std::vector<char> make_image(const std::function<void(hid_t)>& write) {
  std::vector<char> image;
  {
    const petsc::hdf5::Quiet quiet;
    const Id access(H5Pcreate(H5P_FILE_ACCESS));
    keep_in(access, image);
    use_checksums(access);
    const Id file(H5Fcreate("checkpoint in memory", H5F_ACC_TRUNC, H5P_DEFAULT, access));
    write(file);
    checked(H5Fflush(file, H5F_SCOPE_GLOBAL));
  }
  return image;
}

std::uintmax_t table_bytes(std::uintmax_t rows, std::uintmax_t row_bytes) {
  // The last chunk is stored whole. A chunk's checksum and its entry in the index take far less than this overhead.
  constexpr std::uintmax_t overhead = 4096;
  return (rows / rows_a_chunk + 1) * (std::min<std::uintmax_t>(rows, rows_a_chunk) * row_bytes + overhead) + overhead;
}

void make_file(const std::filesystem::path& path, std::uintmax_t most_bytes, const std::function<void(hid_t)>& write) {
  std::uintmax_t bytes = 0;
  {
    const petsc::hdf5::Quiet quiet;
    const petsc::hdf5::UnlockedAccess access;
    use_checksums(access);
    const Id file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
    checked(H5Fflush(file, H5F_SCOPE_GLOBAL));
    reserve_disk(path, most_bytes);
    write(file);
    checked(H5Fflush(file, H5F_SCOPE_GLOBAL));
  }
  {
    const Id file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, petsc::hdf5::UnlockedAccess()));
    bytes = checked(H5Fget_file_image(file, nullptr, 0));
  }
  std::filesystem::resize_file(path, bytes);
}

std::string frame_update(const std::vector<char>& image) {
  const std::string_view bytes(image.data(), image.size());
  return heading_of(bytes).append(bytes);
}

void read_states(const std::filesystem::path& path, const std::function<void(hid_t, bool)>& read) {
  const petsc::hdf5::Quiet quiet;
  std::ifstream bytes(path, std::ios::binary);
  check(bytes.is_open(), "{}",
        errno == ENOENT ? "there is no such file" : "it cannot be opened: " + std::generic_category().message(errno));
  const Id file(intact(H5Fopen(path.c_str(), H5F_ACC_RDONLY, petsc::hdf5::UnlockedAccess())));
  const std::uintmax_t file_size = std::filesystem::file_size(path);
  // With no buffer, this gives the size of what HDF5 takes to be the file.
  bytes.seekg(intact(H5Fget_file_image(file, nullptr, 0)));
  std::string image = next_update(bytes, file_size);
  read(file, image.empty());
  while (!image.empty()) {
    const Id access(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_fapl_core(access, 1, false));
    checked(H5Pset_file_image(access, image.data(), image.size()));
    // HDF5 asks that no file on the disk have the image's name.
    const Id update(intact(H5Fopen((path / "update").c_str(), H5F_ACC_RDONLY, access)));
    image = next_update(bytes, file_size);
    read(update, image.empty());
  }
}

template <class T>
std::vector<T> read_table(hid_t file, const std::string& name, hid_t type, hsize_t width, hsize_t part, hsize_t parts) {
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

template std::vector<double> read_table(hid_t, const std::string&, hid_t, hsize_t, hsize_t, hsize_t);
template std::vector<char> read_table(hid_t, const std::string&, hid_t, hsize_t, hsize_t, hsize_t);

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

}  // namespace sinter::petsc
