#pragma once

#include <petscksp.h>

#include <cstdint>
#include <memory>
#include <sinter/handle.hpp>
#include <vector>

namespace sinter {

class Form;

/// The lowest eigenvalues of K x = lambda M x, by SLEPc's Krylov-Schur method on the inverse of K. Both matrices are
/// symmetric. M may lack some fields, such as a pressure. Every member but the first is collective.
class Eigenproblem {
 public:
  struct Result {
    /// From the lowest up, each as often as it is repeated.
    std::vector<double> values;
    /// Global vectors with x M x = 1, which stand for functions whose Dirichlet values are zero.
    std::vector<Handle<::Vec>> vectors;
    std::int64_t krylov_iterations = 0;
  };

  /// Whether this build of Sinter has SLEPc.
  static bool is_available();

  /// K is the operator of `stiffness`, and M the Jacobian of `mass`. It shares in owning both, and reads SLEPc's
  /// options. A singular K needs a term with a multiple of M, which adds that to each eigenvalue. Throws an Error if
  /// there is no SLEPc, or if the space has fewer than `count` eigenvalues.
  Eigenproblem(KSP stiffness, const Form& mass, int count);
  ~Eigenproblem();
  Eigenproblem(const Eigenproblem&) = delete;
  Eigenproblem& operator=(const Eigenproblem&) = delete;

  /// For the matrices as they are now. Throws an Error if K is not symmetric, or if a solver fails.
  Result solve();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sinter
