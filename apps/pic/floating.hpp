// Electrodes that keep the charge which they collect. The potential is that with all of them at 0, plus a multiple of
// one fixed function for each: the potential with that electrode at 1 and no other cause.
#pragma once

#include <functional>

#include "plasma.hpp"

namespace pic {

/// Every member is collective. Charges are divided by the permittivity.
class Floating {
 public:
  /// Overwrites a vector with the potential of a load, which is 0 on all electrodes.
  using Solve = std::function<void(Vec load, Vec potential)>;

  /// `space` has no conditions, and all vectors are its own.
  Floating(const sinter::Context& context, const sinter::Mesh& mesh, const Problem& problem, const sinter::Space& space,
           const Solve& solve);

  /// Adds their parts to the potential of a load, so that they have those charges. Returns the energy that this adds.
  double add_to(Vec potential, Vec load, std::span<const double> charges);

 private:
  /// For each electrode, its function and the product of the matrix with that.
  std::vector<sinter::Handle<Vec>> functions_, fluxes_;
  /// The factored matrix of capacitances.
  sinter::Handle<Mat> capacitance_;
};

}  // namespace pic
