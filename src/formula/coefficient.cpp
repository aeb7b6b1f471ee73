#include <algorithm>
#include <sinter/coefficient.hpp>

#include "formula/tree.hpp"
#include "support/check.hpp"

namespace sinter {
namespace {

const Formula& given() {
  static const Formula formula("given", {"x", "y", "z", "t", "given"});
  return formula;
}

}  // namespace

bool Coefficient::Scalar::is_entry() const { return &formula.tree() == &given().tree(); }

PointValues PointValues::operator[](int index) const {
  check(index >= 0 && index < std::ssize(entries), "There is no number {} among {} given ones", index, entries.size());
  return {{entries[index]}};
}

Coefficient::Coefficient(const PointValues& values) {
  for (const detail::DataEntry& entry : values.entries) scalars.push_back({given(), {entry}, {0}});
}

Coefficient::Coefficient(Formula formula, const std::vector<PointValues>& more) {
  Scalar& scalar = scalars.emplace_back(Scalar{std::move(formula), {}, {}});
  for (const PointValues& values : more) std::ranges::copy(values.entries, std::back_inserter(scalar.entries));
  for (int i = 0; Scalar::first_entry + i < scalar.formula.tree().variables; i++) {
    if (!scalar.formula.uses(Scalar::first_entry + i)) continue;
    check(i < std::ssize(scalar.entries), "The formula '{}' has a variable after x, y, z and t that is given no values",
          scalar.formula.text());
    scalar.used.push_back(i);
  }
}

std::vector<std::shared_ptr<detail::DataSource>> Coefficients::sources() const {
  std::vector<std::shared_ptr<detail::DataSource>> found;
  for (const Coefficient::Scalar& scalar : *this) {
    for (const int i : scalar.used) {
      const auto& source = scalar.entries[i].source;
      if (source && std::ranges::count(found, source) == 0) found.push_back(source);
    }
  }
  return found;
}

}  // namespace sinter
