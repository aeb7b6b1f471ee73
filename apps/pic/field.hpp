#pragma once

#include "plasma.hpp"

namespace pic {

/// -div grad potential = charge. All but the accessors is collective.
class Field {
 public:
  Field(const sinter::Space& space, const Problem& problem);

  [[nodiscard]] Vec potential() const { return potential_; }
  [[nodiscard]] double volume() const { return volume_; }
  [[nodiscard]] std::int64_t iterations() const { return iterations_; }

  /// From the matrix, which is far cheaper than an integral, unless the electrodes change or their part cancels.
  double energy();
  /// Each `solve` uses up one of these.
  void deposit(const Problem& problem, const sinter::Checkpoint& state);
  KSPConvergedReason solve(double time);

 private:
  [[nodiscard]] std::vector<double> norms() const;

  sinter::Space space_;
  sinter::Form form_;
  /// The last is the load of a unit background if the potential floats, and else the electrodes' residual.
  sinter::Handle<Vec> potential_, load_, part_, fixed_;
  sinter::Handle<MatNullSpace> constants_;
  sinter::Handle<KSP> ksp_;
  bool floats_, driven_ = false;
  double volume_ = 0, charge_ = 0, electrodes_energy_ = 0;
  std::int64_t iterations_ = 0;
};

}  // namespace pic
