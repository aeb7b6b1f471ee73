#pragma once

#include <gtest/gtest.h>

#include <sinter/error.hpp>
#include <string>
#include <vector>

#include "box.hpp"
#include "operator/operator.hpp"

namespace sinter::testing {

using Values = std::vector<double>;

/// SINTER_TEST_BACKEND, else the CPU and the emulator, whose warp `turn` chooses. A fallback is an error in all.
std::vector<Context> backends(int turn = 0, const std::string& options = "");
const Context& reference_backend();

Values random_values(std::int64_t size, unsigned seed = 1);
Values values_of(Vector& vector);
double dot(const Values& a, const Values& b);
/// The largest difference over the largest entry of `expected`; infinite if the sizes differ or there is a NaN.
double relative_error(const Values& actual, const Values& expected);

/// An operator with the data that it works on.
struct Problem {
  spec::Operator spec;
  std::vector<Values> passive;
  /// A QFunction's.
  std::vector<int> data;
  codegen::Choices choices;

  [[nodiscard]] std::shared_ptr<Operator> make(const Context& context) const;
};

/// Where `on_box` has the state of a tangent among the passive vectors.
inline constexpr int state_array = 1;

/// Physics on a distorted box, at `points` Gauss points a direction, or at `-points` Lobatto points. The state is
/// random.
Problem on_box(const Box& box, const Physics& physics, int degree, int components, int points, int map_degree = 1,
               bool tangent = true);

/// The result of an action, from zero. The input is random unless it is given.
Values result(Operator& op, Action action, Values in = {});

/// The same for an apply that replaces what its result had.
Values overwritten(const std::shared_ptr<Operator>& op);

/// Holds each action's result on a backend, and the passive vectors after it, to the reference's.
void expect_reference(const Problem& problem, const Context& context, const std::vector<Action>& actions);

}  // namespace sinter::testing
