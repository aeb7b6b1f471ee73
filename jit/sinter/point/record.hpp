// Records the formula of a physics struct. The program's compiler and the run-time compiler each build this code, and
// src/operator/physics_check.cpp compares what they record.
#pragma once

#include <sinter/point/call.hpp>
#include <sinter/point/symbol.hpp>

namespace sinter::detail {

/// Stands for any potential. Its formula is Sinter's to compile, so it needs no check.
struct SymbolicPotential {
  Recording* recording;
  unsigned nonzero;

  SINTER_POINT Derivatives<Symbol> operator()(const Vec<Symbol, 3>& variables) const { return parts(variables, 0); }
  [[nodiscard]] SINTER_POINT Derivatives<Symbol> strain_energy(const Vec<Symbol, 3>& strain) const {
    return parts(strain, 10);
  }

  /// Ten unknown functions of the variables, numbered from `first`.
  [[nodiscard]] SINTER_POINT Derivatives<Symbol> parts(const Vec<Symbol, 3>& variables, int first) const {
    Step step{Step::Kind::potential, {}, 0};
    for (int i = 0; i < 3; i++) step.operand[i] = variables[i].step_in(*recording);
    Derivatives<Symbol> all;
    SINTER_ROLLED
    for (int i = 0; i < 10; i++) {
      step.number = first + i;
      (i == 0 ? all.value : i < 4 ? all.first[i - 1] : all.second[i - 4]) = Symbol(recording, step);
    }
    return all;
  }
};

/// The results are the steps of that kind, in their order.
SINTER_OUT_OF_LINE void record_results(Recording& recording, const Symbol* results, int count) {
  for (int i = 0; i < count; i++) recording.add({Step::Kind::result, {results[i].step_in(recording), -1, -1}, 0});
}

SINTER_OUT_OF_LINE void record_inputs(Recording& recording, Symbol* inputs, int count) {
  for (int i = 0; i < count; i++)
    inputs[i] = Symbol(&recording, {Step::Kind::input, {-1, -1, -1}, static_cast<double>(i)});
}

/// Records the physics' call, or else its own linearisation and tangent.
template <class P, int dim, bool own_tangent>
SINTER_POINT void record(const void* object, unsigned potential_terms, Recording& recording) {
  const P& physics = *static_cast<const P*>(object);
  constexpr int n = ArgumentsOf<P, Symbol, dim, SymbolicPotential>::size;
  // The site, the arguments and a direction.
  Symbol inputs[site_size + 2 * n];
  record_inputs(recording, inputs, site_size + 2 * n);
  const auto at = load_site<dim>(inputs, SymbolicPotential{&recording, potential_terms});
  constexpr int m = Flat<decltype(detail::invoke(physics, inputs, at))>::size;
  Symbol results[m];
  if constexpr (own_tangent) {
    const auto stored = call_linearize(physics, inputs + site_size, at);
    record_results(recording, stored.entry, sizeof(stored) / sizeof(Symbol));
    call_tangent(physics, stored, inputs + site_size + n, at, results);
  } else {
    call(physics, inputs + site_size, at, results);
  }
  record_results(recording, results, m);
}

/// The arguments of a binary's entry point `sinter_record`.
struct RecordingJob {
  struct Outcome {
    long long bytes, steps;
  };

  const void* physics;
  long long bytes, potential_terms, capacity;
  Step* steps;
  Outcome* outcome;

  template <class P, int dim, bool own_tangent>
  SINTER_POINT void run() const {
    Recording recording{steps, static_cast<int>(capacity), 0};
    // A larger struct would read past the program's.
    if (static_cast<long long>(sizeof(P)) == bytes)
      record<P, dim, own_tangent>(physics, static_cast<unsigned>(potential_terms), recording);
    *outcome = {sizeof(P), recording.count};
  }
};

}  // namespace sinter::detail
