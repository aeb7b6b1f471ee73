#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <sinter/context.hpp>
#include <vector>

#include "runtime/device.hpp"
#include "support/precision.hpp"

namespace sinter {

/// On a CPU backend, both name the same memory.
enum class Memory { host, device };

/// Bytes that are copied between the host and the device when they are asked for where they are out of date.
class Mirror {
 public:
  /// Takes no memory yet.
  Mirror(Context context, std::size_t bytes);

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] bool has_data() const { return bytes_ == 0 || side_[0].current || side_[1].current; }
  [[nodiscard]] bool is_current(Memory where) const { return side_[index(where)].current; }
  [[nodiscard]] bool borrows(Memory where) const { return side_[index(where)].borrowed != nullptr; }
  /// The memory that it has there now, current or not. Null if it has none yet.
  [[nodiscard]] const void* place(Memory where) const {
    const Side& side = side_[index(where)];
    return side.borrowed != nullptr ? side.borrowed : side.owned.get();
  }
  /// Grows each time that the data are handed out for writing.
  [[nodiscard]] std::uint64_t version() const { return version_; }

  /// These two throw if there is no data.
  const void* read(Memory where);
  void* update(Memory where);
  /// For overwriting: what the memory holds is unspecified.
  void* write(Memory where);

  void copy_from(Memory where, const void* source);
  /// Uses the caller's memory, and what it holds, until it is given back or other memory is borrowed there.
  void borrow(Memory where, void* memory);
  /// Brings the borrowed memory up to date and lets go of it. No data remains.
  void* give_back(Memory where);

 private:
  struct Side {
    runtime::Buffer owned;
    void* borrowed = nullptr;
    bool current = false;
  };
  [[nodiscard]] int index(Memory where) const { return where == Memory::device && context_.on_device() ? 1 : 0; }
  [[nodiscard]] runtime::Device& device(int side) const;
  void* memory(int side);

  Context context_;
  std::size_t bytes_;
  std::array<Side, 2> side_;
  std::uint64_t version_ = 0;
};

/// Doubles, mirrored. operator/algebra.hpp has their arithmetic. Within multigrid they may be floats, which only
/// operators and operator/smoothing.hpp work on.
class Vector : public Mirror {
 public:
  Vector(Context context, std::int64_t size, Precision precision = Precision::full)
      : Mirror(std::move(context), size * bytes_of(precision)), precision_(precision) {}
  Vector(Context context, const std::vector<double>& values) : Vector(std::move(context), std::ssize(values)) {
    copy_from(Memory::host, values.data());
  }

  [[nodiscard]] std::int64_t size() const { return static_cast<std::int64_t>(bytes()) / bytes_of(precision_); }
  [[nodiscard]] Precision precision() const { return precision_; }
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the same memory, with its type
  const double* read(Memory where) { return static_cast<const double*>(Mirror::read(where)); }
  double* update(Memory where) { return static_cast<double*>(Mirror::update(where)); }
  double* write(Memory where) { return static_cast<double*>(Mirror::write(where)); }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
  /// On the device, if there is one.
  void zero();

 private:
  Precision precision_;
};

/// Of an action's vectors, which may be null.
inline Precisions precisions_of(const Vector* in, const Vector* out) {
  return {in != nullptr ? in->precision() : Precision::full, out != nullptr ? out->precision() : Precision::full};
}

}  // namespace sinter
