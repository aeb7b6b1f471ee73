#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sinter {

namespace formula {
struct Tree;
}

/// Parsed arithmetic. Immutable; copies share the tree, and nothing here is collective.
class Formula {
 public:
  Formula(double value = 0);  // NOLINT(google-explicit-constructor): a number is a formula
  /// Throws an Error that points at the fault in `text`.
  explicit Formula(std::string_view text, const std::vector<std::string>& variables = {"x", "y", "z", "t"});

  /// `values` is [variable], in the constructor's order.
  [[nodiscard]] double operator()(std::span<const double> values) const;
  /// The value, if it depends on no variable.
  [[nodiscard]] std::optional<double> constant() const;
  [[nodiscard]] bool uses(int variable) const;
  [[nodiscard]] const std::string& text() const;

  /// For Sinter's own layers.
  [[nodiscard]] const formula::Tree& tree() const { return *tree_; }

 private:
  std::shared_ptr<const formula::Tree> tree_;
};

}  // namespace sinter
