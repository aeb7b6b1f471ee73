// The HDF5 tables of a checkpoint, and the updates that may follow them in its file. See docs/particles.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "io/relay.hpp"
#include "petsc/hdf5.hpp"

namespace sinter::petsc {

/// Writes a table with a checksum on each chunk.
void write_table(hid_t group, const std::string& name, hid_t type, const void* values, hsize_t rows, hsize_t width);
void write_table(hid_t group, const std::string& name, hid_t type, const petsc::Relay& all, std::size_t array,
                 hsize_t width);
/// A bound on what a table takes in a file.
std::uintmax_t table_bytes(std::uintmax_t rows, std::uintmax_t row_bytes);
hid_t create_group(hid_t parent, const std::string& name);
/// The contents of the HDF5 file that `write` fills. It is made in memory, since HDF5 cannot close a file that a full
/// disk has cut short.
std::vector<char> make_image(const std::function<void(hid_t)>& write);
/// The same straight to a regular file, for contents too large for memory. It first reserves room on the disk.
void make_file(const std::filesystem::path& path, std::uintmax_t most_bytes, const std::function<void(hid_t)>& write);
/// What to append to a checkpoint's file for an update with these contents.
std::string frame_update(const std::vector<char>& image);

/// Calls `read` with the HDF5 file at the start of a checkpoint, and then with each whole update. Its second argument
/// says whether that is the last. An Error holds only the cause.
void read_states(const std::filesystem::path& path, const std::function<void(hid_t, bool)>& read);
/// One of so many equal parts of a table's rows. `T` is double or char.
template <class T>
std::vector<T> read_table(hid_t file, const std::string& name, hid_t type, hsize_t width, hsize_t part = 0,
                          hsize_t parts = 1);
std::int64_t read_integer(hid_t file, const std::string& name);
std::set<std::string> members(hid_t file, const std::string& group);

}  // namespace sinter::petsc
