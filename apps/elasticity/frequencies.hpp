#pragma once

#include "body.hpp"

namespace elasticity {

/// The natural frequencies and the mode shapes of a body, about the state that its loads have given it.
class Frequencies {
 public:
  /// `ksp` is the solver of the body's Jacobian. Reads SLEPc's options.
  Frequencies(const sinter::App& app, const Problem& problem, Body& body, KSP ksp);

  /// Reports them, and returns the linear iterations. The solver must have the Jacobian at the body's state.
  std::int64_t find();
  /// Each has a modal mass of 1. This object owns the vectors.
  [[nodiscard]] std::vector<sinter::NamedField> shapes() const;

 private:
  const sinter::App& app_;
  const Body& body_;
  std::optional<sinter::Eigenproblem> eigenproblem_;
  std::vector<sinter::Handle<Vec>> shapes_;
};

/// What makes the stiffness of a body with too few supports regular: a square of an angular frequency that is under
/// that of its lowest elastic mode, but not by many orders.
double shift_for(const Body& body);

}  // namespace elasticity
