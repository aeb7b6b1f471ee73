// HDF5's objects and errors in C++.
#pragma once

#include <hdf5.h>

#include "support/check.hpp"

namespace sinter::petsc::hdf5 {

template <class Status>
Status checked(Status status) {
  check(status >= 0, "HDF5 failed; the disk may be full");
  return status;
}

/// Owns an HDF5 object of any kind.
class Id {
 public:
  explicit Id(hid_t id) : id_(checked(id)) {}
  Id(const Id&) = delete;
  Id& operator=(const Id&) = delete;
  ~Id() { H5Idec_ref(id_); }
  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)

 private:
  hid_t id_;
};

/// Keeps HDF5 from printing its error stack.
class Quiet {
 public:
  Quiet() {
    H5Eget_auto2(H5E_DEFAULT, &handler_, &data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  ~Quiet() { H5Eset_auto2(H5E_DEFAULT, handler_, data_); }

 private:
  H5E_auto2_t handler_ = nullptr;
  void* data_ = nullptr;
};

}  // namespace sinter::petsc::hdf5
