// A pointwise function has `inputs` and `outputs`, the sizes of its flat arrays, and `at(arguments, in, out)`. Active
// fields come first in both.
#pragma once

#include <sinter/kernel/basics.hpp>

namespace sinter::kernel {

template <class Function, class T>
SINTER_POINT Vec<T, Function::outputs> evaluate(const auto& arguments, const T* in) {
  Vec<T, Function::outputs> out{};
  Function::at(arguments, in, out.entry);
  return out;
}

/// The outputs where the active inputs are 0, but for a 1 in component c of the `components` that start at `first`.
template <class Function, int active, int components = 1, class T>
SINTER_POINT Vec<T, Function::outputs> response(const auto& arguments, const T* in, int first, int c = 0) {
  const auto unit = generate<Function::inputs>([&](int i) {
    return i >= active ? in[i] : T(i >= first && i < first + components && i - first == c ? 1.0 : 0.0);
  });
  return evaluate<Function>(arguments, unit.entry);
}

/// A function in libCEED's form, whose arrays are [entry][point]. A SIMD number's lanes are its points.
/// `Call::with(arguments, points, in, out)` calls it.
template <class Call, int input_size, int output_size, class In, class Out>
struct QFunction {
  static constexpr int inputs = input_size, outputs = output_size;
  /// A call through a pointer is not inlined, so it is better made for many points at once.
  static constexpr bool takes_lines = Call::by_pointer;

  /// The arrays are [entry][count].
  template <int count = 1, class T>
  SINTER_POINT static void at(const auto& arguments, const T* in, T* out) {
    constexpr int points = count * sizeof(T) / sizeof(Scalar);
    if constexpr (is_same<Scalar, double>) {
      call<points>(arguments, reinterpret_cast<const double*>(in), reinterpret_cast<double*>(out));
    } else {
      // The function knows only doubles. Where it just copies or multiplies, the compiler drops the conversions.
      double wide_in[largest(inputs, 1) * points], wide_out[outputs * points]{};
      for (int i = 0; i < inputs * points; i++) wide_in[i] = reinterpret_cast<const Scalar*>(in)[i];
      call<points>(arguments, wide_in, wide_out);
      for (int i = 0; i < outputs * points; i++) reinterpret_cast<Scalar*>(out)[i] = static_cast<Scalar>(wide_out[i]);
    }
  }

 private:
  template <int points>
  SINTER_POINT static void call(const auto& arguments, const double* in, double* out) {
    const auto from = generate<largest(In::size, 1)>([&](int f) { return in + In::at(f) * points; });
    const auto to = generate<Out::size>([&](int f) { return out + Out::at(f) * points; });
    Call::with(arguments, points, from.entry, to.entry);
  }
};

/// The transpose of a linear function. Its argument follows the function's own inputs.
template <class Function, int active_inputs, int active_outputs>
struct Transposed {
  static constexpr int inputs = Function::inputs + active_outputs, outputs = active_inputs;

  template <class T>
  SINTER_POINT static void at(const auto& arguments, const T* in, T* out) {
    repeat<active_inputs>([&](int j) {
      const auto column = response<Function, active_inputs>(arguments, in, j);
      repeat<active_outputs>([&](int i) { out[j] += column[i] * in[Function::inputs + i]; });
    });
  }
};

/// The matrix of a linear function, column by column.
template <class Function, int active_inputs, int active_outputs>
struct Linearized {
  static constexpr int inputs = Function::inputs, outputs = active_inputs * active_outputs;

  template <class T>
  SINTER_POINT static void at(const auto& arguments, const T* in, T* out) {
    repeat<active_inputs>([&](int j) {
      const auto column = response<Function, active_inputs>(arguments, in, j);
      repeat<active_outputs>([&](int i) { out[j * active_outputs + i] = column[i]; });
    });
  }
};

}  // namespace sinter::kernel
