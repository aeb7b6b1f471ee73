#include "io/relay.hpp"

#include <algorithm>
#include <array>

#include "petsc/call.hpp"

namespace sinter::petsc {
namespace {

/// Large enough that the time of a request is lost in that of its answer.
constexpr std::size_t stretch_bytes = std::size_t{1} << 22;

/// An array, and the first row and the count of rows that rank 0 wants of it. A count of 0 ends the service.
using Request = std::array<std::uint64_t, 3>;

void ask(MPI_Comm comm, int rank, const Request& request) {
  MPI_Send(request.data(), static_cast<int>(request.size()), MPI_UINT64_T, rank, 0, comm);
}

}  // namespace

Relay::Relay(MPI_Comm comm, const std::vector<SpreadArray>& arrays)
    : arrays_(arrays), rows_(rank_in(comm) == 0 ? arrays.size() * size_of(comm) : 0) {
  // The caller may have messages of its own under way.
  MPI_Comm_dup(comm, &comm_);
  std::vector<std::int64_t> own(arrays.size());
  std::ranges::transform(arrays, own.begin(), &SpreadArray::rows);
  const int count = static_cast<int>(own.size());
  MPI_Gather(own.data(), count, MPI_INT64_T, rows_.data(), count, MPI_INT64_T, 0, comm_);
}

Relay::~Relay() {
  for (int rank = 1; rank_in(comm_) == 0 && rank < size_of(comm_); rank++) ask(comm_, rank, {});
  MPI_Comm_free(&comm_);
}

void Relay::run(MPI_Comm comm, const std::vector<SpreadArray>& arrays, const std::function<void(const Relay&)>& write) {
  // Only rank 0 can throw here, and the destructor then releases the others.
  agree(comm, [&] {
    const Relay relay(comm, arrays);
    if (rank_in(comm) == 0) {
      write(relay);
    } else {
      relay.serve();
    }
  });
}

void Relay::serve() const {
  std::vector<std::byte> sent;
  for (Request request{};;) {
    MPI_Recv(request.data(), static_cast<int>(request.size()), MPI_UINT64_T, 0, 0, comm_, MPI_STATUS_IGNORE);
    const auto [array, first, count] = request;
    if (count == 0) return;
    sent.resize(count * arrays_[array].row_bytes);
    arrays_[array].fetch(static_cast<std::int64_t>(first), static_cast<std::int64_t>(count), sent.data());
    MPI_Send(sent.data(), static_cast<int>(sent.size()), MPI_BYTE, 0, 0, comm_);
  }
}

std::int64_t Relay::rows(std::size_t array) const {
  std::int64_t total = 0;
  for (std::size_t i = array; i < rows_.size(); i += arrays_.size()) total += rows_[i];
  return total;
}

std::int64_t Relay::bytes(std::size_t array) const {
  return rows(array) * static_cast<std::int64_t>(arrays_[array].row_bytes);
}

void Relay::read(std::size_t array,
                 const std::function<void(std::int64_t, std::int64_t, std::span<const std::byte>)>& take) const {
  const std::size_t row_bytes = arrays_[array].row_bytes, most = std::max<std::size_t>(1, stretch_bytes / row_bytes);
  std::vector<std::byte> received;
  std::int64_t next_row = 0;
  for (int rank = 0; rank < size_of(comm_); rank++) {
    const std::size_t rows = rows_[rank * arrays_.size() + array];
    for (std::size_t first = 0; first < rows; first += most) {
      const std::size_t count = std::min(most, rows - first), bytes = count * row_bytes;
      received.resize(bytes);
      if (rank > 0) {
        ask(comm_, rank, {array, first, count});
        MPI_Recv(received.data(), static_cast<int>(bytes), MPI_BYTE, rank, 0, comm_, MPI_STATUS_IGNORE);
      } else {
        arrays_[array].fetch(static_cast<std::int64_t>(first), static_cast<std::int64_t>(count), received.data());
      }
      take(next_row, static_cast<std::int64_t>(count), received);
      next_row += static_cast<std::int64_t>(count);
    }
  }
}

}  // namespace sinter::petsc
