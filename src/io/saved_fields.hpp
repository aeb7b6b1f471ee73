// The fields of a checkpoint. Each cell has a row: a point of it, and the field's values at its nodes. So the rows can
// be dealt out again to any number of ranks, however those number their cells.
#pragma once

#include <deque>
#include <sinter/output.hpp>

#include "io/checkpoint_file.hpp"

namespace sinter::petsc {

/// This rank's rows of some fields.
class FieldRows {
 public:
  /// Collective.
  explicit FieldRows(const std::vector<NamedField>& fields);

  /// One for each field and shape of cell.
  std::vector<SpreadArray> arrays;

  [[nodiscard]] std::uintmax_t most_bytes() const { return most_bytes_; }
  /// `first` is where `arrays` start in the relay.
  void write(hid_t file, const Relay& all, std::size_t first) const;

 private:
  std::deque<std::vector<double>> rows_;
  std::vector<std::string> names_;
  std::uintmax_t most_bytes_ = 0;
};

/// The values of a field for Discretization::set_global. Throws an Error with only the cause. Not collective.
std::vector<double> read_saved_field(hid_t file, const NamedField& field);

}  // namespace sinter::petsc
