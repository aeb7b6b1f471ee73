#pragma once

#include <map>

#include "form/linearization.hpp"
#include "matrix/shell.hpp"

namespace sinter::petsc {

/// The shell of a form, of a block of it, of such a block at a lower degree, or of a derivative by data. All is
/// collective, and a change to the linearization needs a `touch` of the matrix.
class Jacobian : public Shell {
 public:
  /// Some of the form's fields, and the vector that has them.
  struct Fields {
    std::shared_ptr<Unknowns> unknowns;
    /// The form's number of each.
    std::vector<int> numbers;
  };

  /// These share in owning the linearization. The first is by all fields, and the second by a coefficient's vector.
  static std::shared_ptr<Jacobian> of_form(const std::shared_ptr<Linearization>& at);
  static std::shared_ptr<Jacobian> by_source(const std::shared_ptr<Linearization>& at,
                                             const std::shared_ptr<detail::DataSource>& source);
  /// Null unless that matrix is a square one of these.
  static Jacobian* of_square(Mat matrix);

  /// With a source, the columns have its field, or nothing if it is point data.
  Jacobian(std::shared_ptr<Linearization> at, Fields of_rows, Fields of_columns, std::shared_ptr<const Tables> tables,
           std::shared_ptr<detail::DataSource> source = nullptr);

  const std::shared_ptr<Linearization> linearization;
  const Fields rows, columns;

  /// The space of the first rows.
  [[nodiscard]] const std::shared_ptr<Discretization>& space() const { return rows.unknowns->fields[0]; }
  /// For a square one of one field: the same on a space of another degree.
  [[nodiscard]] std::shared_ptr<Jacobian> on(const std::shared_ptr<Discretization>& level) const;
  /// Likewise for the same field of a linearization on another mesh.
  [[nodiscard]] std::shared_ptr<Jacobian> in(const std::shared_ptr<Linearization>& other) const;
  /// Of some of its own fields.
  std::shared_ptr<Jacobian> block(const std::vector<int>& of_rows, const std::vector<int>& of_columns);

  void run(Action action, Vec x, Vec y) override;
  Handle<Mat> block_diagonal() override;
  std::shared_ptr<Shell> block(IS of_rows, IS of_columns) override;
  [[nodiscard]] Handle<MatNullSpace> near_null_space() const override;

 private:
  void catch_up() override;
  void check_operators() const override { linearization->check_conditions(true); }
  [[nodiscard]] bool is_square() const { return rows.unknowns == columns.unknowns; }
  [[nodiscard]] bool is_symmetric() const override { return is_square() && linearization->is_symmetric(); }
  [[nodiscard]] double prescribed_diagonal() const override { return linearization->prescribed_diagonal(); }
  void pose(std::size_t number, const Domain& domain);
  const Fields& subset(const std::vector<int>& chosen);

  std::shared_ptr<const Tables> tables_;
  std::shared_ptr<detail::DataSource> source_;
  std::uint64_t version_ = 0;
  /// [term][batch]; null for one that is zero.
  std::vector<std::vector<std::shared_ptr<Operator>>> operators_;
  std::map<std::vector<int>, Fields> subsets_;
  std::map<std::array<std::vector<int>, 2>, std::shared_ptr<Jacobian>> blocks_;
  /// PCPBJACOBI keeps a pointer into this, and no reference.
  Handle<Mat> diagonal_;
};

}  // namespace sinter::petsc
