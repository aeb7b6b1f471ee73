// The fields of a checkpoint. Each cell has a row: a point of it, and the field's values at its nodes. So the rows can
// be dealt out again to any number of ranks, however those number their cells. Point data have such a row for each
// cell or face.
#pragma once

#include <deque>
#include <sinter/data.hpp>
#include <sinter/output.hpp>

#include "io/checkpoint_file.hpp"
#include "space/sources.hpp"

namespace sinter::petsc {

/// This rank's rows of some fields.
class FieldRows {
 public:
  /// Collective.
  FieldRows(const std::vector<NamedField>& fields, const std::map<std::string, PointData>& data);

  /// One for each field and shape of cell, and then one for each of the data.
  std::vector<SpreadArray> arrays;

  [[nodiscard]] std::uintmax_t most_bytes() const { return most_bytes_; }
  /// `first` is where `arrays` start in the relay.
  void write(hid_t file, const Relay& all, std::size_t first) const;

 private:
  void add_data(const std::string& name, const PointStore& store);

  std::deque<std::vector<double>> rows_;
  std::vector<std::string> names_;
  std::uintmax_t most_bytes_ = 0;
};

bool has_saved_field(hid_t file, const NamedField& field);
/// The values of a field for Discretization::set_global. Throws an Error with only the cause. Not collective.
std::vector<double> read_saved_field(hid_t file, const NamedField& field);
/// Likewise this rank's entries of point data.
std::vector<double> read_saved_data(hid_t file, const std::string& name, const PointStore& store);

}  // namespace sinter::petsc
