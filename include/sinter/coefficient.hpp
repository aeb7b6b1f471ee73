#pragma once

#include <initializer_list>
#include <memory>
#include <sinter/formula.hpp>
#include <vector>

namespace sinter {

namespace detail {

/// A field, or numbers of cells or points. The layer that has meshes derives its own from this.
struct DataSource {
  explicit DataSource(int count) : components(count) {}
  DataSource(const DataSource&) = delete;
  DataSource& operator=(const DataSource&) = delete;
  virtual ~DataSource() = default;

  const int components;
};

/// One number at each point.
struct DataEntry {
  /// Null for one of the physics' own fields, which `field` then numbers.
  std::shared_ptr<DataSource> source;
  int field = 0;
  /// 0 for the value, and 1 + d for the derivative in direction d.
  int row = 0, component = 0;
};

}  // namespace detail

/// Some numbers at each point that are no formula: a Given (<sinter/data.hpp>), or an Unknown.
struct PointValues {
  std::vector<detail::DataEntry> entries;

  /// Just one of them. Throws an Error if there are fewer.
  [[nodiscard]] PointValues operator[](int index) const;
};

/// The value of one of the physics' own fields, for a coefficient that depends on it. The Jacobian takes that in.
struct Unknown : PointValues {
  explicit Unknown(int field = 0, int component = 0) : PointValues{{{nullptr, field, 0, component}}} {}
};

/// What physics finds in `Site::coefficient`. Values with several numbers fill as many of its entries.
class Coefficient {
 public:
  // NOLINTBEGIN(google-explicit-constructor): a list of coefficients is written as the things themselves
  Coefficient(double number = 0) : Coefficient(Formula(number)) {}
  Coefficient(Formula formula) : Coefficient(std::move(formula), {}) {}
  Coefficient(const PointValues& values);
  // NOLINTEND(google-explicit-constructor)
  /// The formula's variables are x, y, z, t and then the numbers of `more`, in their order.
  Coefficient(Formula formula, const std::vector<PointValues>& more);

  /// For Sinter's own layers.
  struct Scalar {
    static constexpr int time = 3, first_entry = 4;

    Formula formula;
    /// Its variables from `first_entry` on. Those that it does not use are left out of `used`, which has their indices.
    std::vector<detail::DataEntry> entries;
    std::vector<int> used;

    /// Whether it was made from PointValues, and so is just its one entry.
    [[nodiscard]] bool is_entry() const;
  };
  std::vector<Scalar> scalars;
};

/// A list of coefficients, or of formulas alone.
struct Coefficients : std::vector<Coefficient::Scalar> {
  Coefficients() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  Coefficients(std::initializer_list<Coefficient> list) : Coefficients(std::vector<Coefficient>(list)) {}
  Coefficients(const std::vector<Formula>& list) : Coefficients(std::vector<Coefficient>(list.begin(), list.end())) {}
  Coefficients(const std::vector<Coefficient>& list) {
    for (const Coefficient& each : list) insert(end(), each.scalars.begin(), each.scalars.end());
  }
  // NOLINTEND(google-explicit-constructor)

  /// The sources that the formulas use, each once.
  [[nodiscard]] std::vector<std::shared_ptr<detail::DataSource>> sources() const;
};

}  // namespace sinter
