// Physics in physical space as a pointwise function. W has the plan's constants, and lists of Slots: State for the
// physics' arguments, Data for the sources of its coefficients, and Test for its results. A tangent's direction goes
// into the arguments by Trial and, times the shift, by TrialRate; or into the data by TrialData.
#pragma once

#include <sinter/kernel/geometry.hpp>
#include <sinter/point/call.hpp>

namespace sinter::kernel {

/// A field of n components. It starts at `first` in a flat array of the physics, and its value and its gradient lie at
/// those places of the pointwise function's, or are absent if those are -1.
template <int value_at, int gradient_at, int n, int first, bool weighted>
struct Slot {
  static constexpr bool has_gradient = gradient_at >= 0;

  SINTER_POINT static constexpr bool has(int i, int space) {
    return i >= first && i < first + (1 + space) * n && (i < first + n ? value_at : gradient_at) >= 0;
  }

  /// Its value and its gradient in space, scaled.
  template <class W, class T>
  SINTER_POINT static void load(const T* in, const Geometry<W, T>& g, const T& of_value, const T& of_gradient, T* to) {
    repeat<n>([&](int c) {
      if constexpr (value_at >= 0) to[first + c] = of_value * in[value_at + c];
      if constexpr (gradient_at >= 0) {
        const auto gradient = g.to_space(generate<W::cell_dim>([&](int d) { return in[gradient_at + d * n + c]; }));
        repeat<W::space_dim>([&](int s) { to[first + (1 + s) * n + c] = of_gradient * gradient[s]; });
      }
    });
  }

  template <class W, class T>
  SINTER_POINT static void store(const T* flux, const Geometry<W, T>& g, const T& of_value, const T& of_gradient,
                                 T* out) {
    repeat<n>([&](int c) {
      if constexpr (value_at >= 0) out[value_at + c] = weighted ? of_value * flux[first + c] : flux[first + c];
      if constexpr (gradient_at >= 0) {
        const auto row =
            g.to_cell(generate<W::space_dim>([&](int s) { return of_gradient * flux[first + (1 + s) * n + c]; }));
        repeat<W::cell_dim>([&](int d) { out[gradient_at + d * n + c] = row[d]; });
      }
    });
  }
};

template <class... P>
struct Slots {
  static constexpr bool has_gradient = (false || ... || P::has_gradient);
  SINTER_POINT static constexpr bool has([[maybe_unused]] int i, [[maybe_unused]] int space) {
    return (false || ... || P::has(i, space));
  }
  SINTER_POINT static void load([[maybe_unused]] const auto&... all) { (P::load(all...), ...); }
  SINTER_POINT static void store([[maybe_unused]] const auto&... all) { (P::store(all...), ...); }
};

template <class W, class T>
SINTER_POINT Geometry<W, T> geometry_at(const T* in) {
  if constexpr (W::jacobian_at < 0) {
    return Geometry<W, T>::load(in + W::stored_geometry_at);
  } else {
    return Geometry<W, T>::compute(in + W::jacobian_at, W::weight_at < 0 ? T(1.0) : in[largest(W::weight_at, 0)]);
  }
}

template <class W>
struct Potential {
  static constexpr unsigned nonzero = W::potential_terms;
  const double* numbers;

  template <class T>
  SINTER_POINT Derivatives<T> operator()(const Vec<T, 3>& variables) const {
    T w[10];
    W::potential(variables.entry, numbers, w);
    return {w[0], {w[1], w[2], w[3]}, {w[4], w[5], w[6], w[7], w[8], w[9]}};
  }
  template <class T>
  [[nodiscard]] SINTER_POINT Derivatives<T> strain_energy(const Vec<T, 3>& strain) const {
    T w[10];
    W::strain_energy(strain.entry, numbers, w);
    return {w[0], {w[1], w[2], w[3]}, {w[4], w[5], w[6], w[7], w[8], w[9]}};
  }
};

/// All that the physics may read at a point, as flat arrays.
template <class W, class T>
struct PointInputs {
  Vec<T, W::state_size> state{};
  Vec<T, largest(W::data_size, 1)> data{};
  Vec<T, detail::site_size> site{};

  /// It lacks the coefficients that move with the state or with a tangent's source, until `finish`.
  SINTER_POINT PointInputs(const auto& arguments, const T* in, const Geometry<W, T>& g) {
    W::State::load(in, g, T(1.0), g.scale, &state[0]);
    W::Data::load(in, g, T(1.0), g.scale, &data[0]);
    constexpr int n = W::space_dim;
    repeat<(W::carried_value_at < 0 ? 0 : n)>([&](int c) { state[c] += in[W::carried_value_at + c]; });
    repeat<(W::carried_gradient_at < 0 ? 0 : n * n)>(
        [&](int i) { state[(1 + i % n) * n + i / n] += in[W::carried_gradient_at + i]; });
    repeat<(W::x_at < 0 ? 0 : W::space_dim)>([&](int s) { site[s] = in[W::x_at + s]; });
    repeat<W::needs_normal ? W::space_dim : 0>([&](int s) { site[detail::site_normal + s] = g.normal[s]; });
    W::coefficients(site.entry, data.entry, arguments.number, in, site.entry + detail::site_coefficients);
  }

  /// The same with a slope for each entry that the tangent's direction has.
  template <class Plain>
  SINTER_POINT PointInputs(const PointInputs<W, Plain>& at, const Plain* of_state, const Plain* of_data) {
    repeat<W::state_size>([&](int i) {
      state[i] = T(at.state[i], of_state[i], W::Trial::has(i, W::space_dim) || W::TrialRate::has(i, W::space_dim));
    });
    repeat<W::data_size>([&](int i) { data[i] = T(at.data[i], of_data[i], W::TrialData::has(i, W::space_dim)); });
    repeat<detail::site_size>([&](int i) { site[i] = T::constant(at.site[i]); });
  }

  /// Returns the physics' last argument.
  SINTER_POINT auto finish(const auto& arguments) {
    W::moving(site.entry, data.entry, arguments.number, state.entry, site.entry + detail::site_coefficients);
    return detail::load_site<W::space_dim>(site.entry, Potential<W>{arguments.number});
  }
};

template <class W>
struct WeakForm {
  static constexpr int inputs = W::inputs, outputs = W::outputs;
  /// A tangent is linear, so the division by the determinant can wait, and join the weight.
  static constexpr bool deferred = (W::Trial::has_gradient || W::TrialData::has_gradient) && W::weighted;

  template <class T>
  SINTER_FLATTEN SINTER_POINT static void at(const auto& arguments, const T* in, T* out) {
    const Geometry<W, T> g = geometry_at<W>(in);
    PointInputs<W, T> point(arguments, in, g);
    Vec<T, W::result_size> flux{};
    if constexpr (W::tangent) {
      tangent(arguments, in, g, point, flux);
    } else {
      detail::call(arguments.physics, point.state.entry, point.finish(arguments), flux.entry);
    }
    W::Test::store(&flux[0], g, deferred ? g.measure * g.scale : g.measure,
                   deferred ? g.twice_scaled : g.measure * g.scale, out);
  }

 private:
  template <class T>
  SINTER_POINT static void tangent(const auto& arguments, const T* in, const Geometry<W, T>& g,
                                   PointInputs<W, T>& point, Vec<T, W::result_size>& flux) {
    const T of_value = deferred ? g.stretch : T(1.0), of_gradient = deferred ? T(1.0) : g.scale;
    const double shift = arguments.number[W::shift_slot];
    Vec<T, W::state_size> of_state{};
    Vec<T, largest(W::data_size, 1)> of_data{};
    W::Trial::load(in, g, of_value, of_gradient, &of_state[0]);
    W::TrialRate::load(in, g, shift * of_value, shift * of_gradient, &of_state[0]);
    W::TrialData::load(in, g, of_value, of_gradient, &of_data[0]);
    if constexpr (W::own_tangent) {
      // With stored entries there is no state, and the compiler keeps just the constants of the linearisation.
      const auto here = point.finish(arguments);
      decltype(detail::call_linearize(arguments.physics, point.state.entry, here)) stored;
      if constexpr (sizeof(stored) > W::Kept::size * sizeof(T))
        stored = detail::call_linearize(arguments.physics, point.state.entry, here);
      repeat<W::Kept::size>([&](int i) { stored[W::Kept::at(i)] = in[W::linearization_at + i]; });
      detail::call_tangent(arguments.physics, stored, of_state.entry, here, flux.entry);
    } else {
      PointInputs<W, Dual<T>> moving(point, of_state.entry, of_data.entry);
      Vec<Dual<T>, W::result_size> result{};
      detail::call(arguments.physics, moving.state.entry, moving.finish(arguments), result.entry);
      repeat<W::result_size>([&](int i) { flux[i] = result[i].slope; });
    }
  }
};

/// Computes what the plan keeps in memory. W::Stored lists the coefficients among it, and W::Kept the entries of the
/// physics' linearisation.
template <class W>
struct Factors {
  static constexpr int inputs = W::inputs, outputs = W::outputs;

  template <class T>
  SINTER_FLATTEN SINTER_POINT static void at(const auto& arguments, const T* in, T* out) {
    if constexpr (W::stored_geometry_at >= 0) geometry_at<W>(in).store(out + W::stored_geometry_at);
    PointInputs<W, T> point(arguments, in, geometry_at<W>(in));
    repeat<W::Stored::size>(
        [&](int i) { out[W::coefficients_at + i] = point.site[detail::site_coefficients + W::Stored::at(i)]; });
    if constexpr (W::linearization_at >= 0) {
      const auto stored = detail::call_linearize(arguments.physics, point.state.entry, point.finish(arguments));
      repeat<W::Kept::size>([&](int i) { out[W::linearization_at + i] = stored[W::Kept::at(i)]; });
    }
  }
};

}  // namespace sinter::kernel
