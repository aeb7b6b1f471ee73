// Physics that a program writes down while it runs, as the Python package does by tracing a function.
#pragma once

#include <memory>
#include <optional>
#include <sinter/physics.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace sinter {

/// A list of operations on numbers, each of which is known by its index. Equal operations are one, and index 0 is the
/// number 0. Copies share everything, and nothing here is collective.
class Tape {
 public:
  using Nodes = std::vector<int>;

  /// Says which inputs of the tape are what, and which of its nodes are the results.
  struct Signature {
    /// A field is [value, then each direction][component]. For the results of an integrand, the role is `numbers`.
    struct Part {
      detail::Role role;
      Nodes nodes;
    };

    /// For messages.
    std::string name;
    int dim = 0;
    /// In the order of <sinter/point/physics.hpp>.
    std::vector<Part> arguments, results;
    Nodes x, normal, coefficients;
    /// If it is not given, the tangent is tried at some states, and on both sides of each choice.
    std::optional<bool> symmetric;
    bool whole_gradient = false;
  };

  Tape();

  int number(double value);
  /// A new number that varies from point to point.
  int input();
  /// A new number that is the same everywhere, and whose value is given later.
  int parameter();
  /// The names are those of a Formula's operators and functions. A comparison is 1 or 0.
  int apply(std::string_view operation, const Nodes& operands);
  /// The value of a node that depends on no input and no parameter.
  [[nodiscard]] std::optional<double> constant(int node) const;

  /// The derivatives of a node by some inputs or parameters.
  Nodes gradient(int node, const Nodes& by);
  /// Copies of nodes that have other nodes in the place of some inputs.
  Nodes substitute(const Nodes& nodes, const Nodes& inputs, const Nodes& replacements);

  /// `parameters` has a value for each one that was made. Other values give the same kernels.
  [[nodiscard]] Physics physics(const Signature& signature, const std::vector<double>& parameters,
                                Coefficients coefficients) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace sinter
