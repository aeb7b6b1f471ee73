#pragma once

#include <sinter/point/number.hpp>

namespace sinter::detail {

/// A number that holds which inputs it depends on, and whether it is zero whatever they are. Running physics on it
/// shows what a kernel has to supply and to integrate, so physics declares none of that.
struct Trace : Arithmetic<Trace> {
  __extension__ using Bits = unsigned __int128;

  Bits inputs = 0;
  /// Inputs of divisors and functions. Left at zero they could give a NaN, which a zero factor does not remove.
  Bits fragile = 0;
  bool zero = true;

  struct Condition {
    Bits inputs;
    friend Condition operator!(Condition a) { return a; }
    friend Condition operator&&(Condition a, Condition b) { return {a.inputs | b.inputs}; }
    friend Condition operator||(Condition a, Condition b) { return a && b; }
  };

  Trace() : Trace(0.0) {}
  Trace(double constant) : zero(constant == 0) {}  // NOLINT(google-explicit-constructor)
  static Trace of(Bits inputs) {
    Trace result(1.0);
    result.inputs = inputs;
    return result;
  }

  friend Trace operator-(Trace a) { return a; }
  friend Trace operator+(Trace a, Trace b) { return join(a, b, a.zero && b.zero); }
  friend Trace operator-(Trace a, Trace b) { return a + b; }
  friend Trace operator*(Trace a, Trace b) { return join(a, b, a.zero || b.zero); }
  friend Trace operator/(Trace a, Trace b) { return a * map<void>(b); }
  // A parameter that happens to be zero must not change the kernel.
  friend Trace operator*(double /*a*/, Trace b) { return b; }
  friend Trace operator*(Trace a, double /*b*/) { return a; }

  friend Condition operator<(Trace a, Trace b) { return {a.inputs | a.fragile | b.inputs | b.fragile}; }
  friend Condition operator>(Trace a, Trace b) { return a < b; }
  friend Condition operator<=(Trace a, Trace b) { return a < b; }
  friend Condition operator>=(Trace a, Trace b) { return a < b; }
  friend Condition operator==(Trace a, Trace b) { return a < b; }
  friend Condition operator!=(Trace a, Trace b) { return a < b; }

  static Trace select(Condition condition, Trace a, Trace b) { return of(condition.inputs) * (a + b); }
  template <class F>
  static Trace map(Trace a, Trace b = 0.0) {
    Trace result = join(a, b, false);
    result.fragile |= result.inputs;
    return result;
  }

 private:
  static Trace join(Trace a, Trace b, bool is_zero) {
    Trace result = is_zero ? Trace() : of(a.inputs | b.inputs);
    result.fragile = a.fragile | b.fragile;
    return result;
  }
};

}  // namespace sinter::detail
