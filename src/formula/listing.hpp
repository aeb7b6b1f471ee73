// A formula as the steps of a program, and the two ways of writing those as source.
#pragma once

#include <string>
#include <vector>

namespace sinter::formula {

struct Operand {
  enum class Kind { step, variable, slot, literal };
  Kind kind = Kind::literal;
  /// Of an earlier step, of an entry of `v`, or of an entry of `n`.
  int index = 0;
  double number = 0;
  /// Whether a number must have the type T here.
  bool typed = false;
};

/// An expression with `{}` for each of its operands.
struct Step {
  std::string pattern;
  std::vector<Operand> operands;
};

struct Listing {
  /// An expression for each variable, if they are not in `v`.
  std::vector<std::string> variables;
  std::vector<Step> steps;
  /// Each of these is a whole statement, and has one operand.
  std::vector<Step> results;
};

/// A statement for each step.
std::string as_statements(const Listing& listing);
/// A table of the steps, and a loop that carries them out. It runs a few nanoseconds a step slower, but the compiler's
/// time does not grow with it.
std::string as_table(const Listing& listing);

}  // namespace sinter::formula
