// Rank 0 writes files, since HDF5 may be serial and the ranks need not share a disk. It fetches the other ranks' parts
// a few megabytes at a time, so that it never holds much more than its own.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <vector>

namespace sinter::petsc {

/// An array that is spread over the ranks, by this rank's part of it.
struct SpreadArray {
  /// Puts so many rows, from the first on, into some memory.
  using Fetch = std::function<void(std::int64_t first, std::int64_t count, std::byte* into)>;

  /// One that is made, or copied from a device, a stretch at a time.
  SpreadArray(std::int64_t count, std::size_t bytes_a_row, Fetch how)
      : rows(count), row_bytes(bytes_a_row), fetch(std::move(how)) {}
  /// It borrows the values.
  template <class T>
  explicit SpreadArray(const std::vector<T>& values, std::size_t width = 1)
      : SpreadArray(values.size() / width, width * sizeof(T),
                    [all = values.data(), width](std::int64_t first, std::int64_t count, std::byte* into) {
                      std::memcpy(into, all + first * width, count * width * sizeof(T));
                    }) {}

  std::int64_t rows;
  std::size_t row_bytes;
  Fetch fetch;
};

/// Rank 0's view of some spread arrays, which it names by their indices.
class Relay {
 public:
  /// Calls `write` on rank 0, while the others serve it. If it throws, all ranks throw. Collective.
  static void run(MPI_Comm comm, const std::vector<SpreadArray>& arrays,
                  const std::function<void(const Relay&)>& write);

  /// Of all ranks.
  [[nodiscard]] std::int64_t rows(std::size_t array) const;
  [[nodiscard]] std::int64_t bytes(std::size_t array) const;
  /// Calls `take(first row, rows, their bytes)` for one stretch of whole rows after another, in the order of the ranks.
  void read(std::size_t array,
            const std::function<void(std::int64_t, std::int64_t, std::span<const std::byte>)>& take) const;

  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay();

 private:
  Relay(MPI_Comm comm, const std::vector<SpreadArray>& arrays);
  void serve() const;

  MPI_Comm comm_ = MPI_COMM_NULL;
  const std::vector<SpreadArray>& arrays_;
  /// On rank 0, as [rank][array].
  std::vector<std::int64_t> rows_;
};

}  // namespace sinter::petsc
