// A sparse factorisation at the bottom of multigrid. All is collective.
#pragma once

#include <petscksp.h>

#include "space/discretization.hpp"

namespace sinter::petsc {

/// A solver that factors a matrix on the host: with MUMPS if PETSc has it, and otherwise whole on each rank.
Handle<KSP> create_direct_solver(Mat matrix, bool symmetric);
/// Of the symmetric matrix that such a solver has factored.
bool has_negative_eigenvalue(KSP direct);

/// What a factorisation takes.
struct Factorization {
  double entries = 0, flops = 0;

  /// By nested dissection of a matrix's pattern, which each rank gathers.
  static Factorization estimate(Mat matrix);
  /// The same from sizes alone, for a plate that has the space's cells and faces. That is too much for a beam.
  static Factorization of_plate(const Discretization& space);
  /// The same body with so many times the unknowns, in cells of a dimension.
  [[nodiscard]] Factorization scaled(double unknowns, int dim) const;
  /// About how many of its operations that solver does in a second.
  static double rate(int ranks);
};

}  // namespace sinter::petsc
