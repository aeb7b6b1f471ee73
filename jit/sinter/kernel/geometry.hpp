#pragma once

#include <sinter/kernel/basics.hpp>

namespace sinter::kernel {

/// The map of a cell at a point. W has the dimensions, and says which factors are needed.
template <class W, class T>
struct Geometry {
  static constexpr int space = W::space_dim, directions = largest(W::cell_dim, 1);

  /// Includes the quadrature weight.
  T measure;
  /// `scale * dual[d]` is the physical gradient of reference coordinate d. `stretch` is 1 / scale.
  Matrix<T, directions, space> dual{};
  T scale = 1.0, stretch = 1.0;
  /// measure * scale^2
  T twice_scaled;
  Vec<T, space> normal{};

  SINTER_POINT static Geometry compute(const T* jacobian, const T& weight) {
    const auto tangent =
        generate<directions>([&](int d) { return generate<space>([&](int s) { return jacobian[d * space + s]; }); });
    Geometry g;
    if constexpr (W::cell_dim == 0) {
      g.measure = g.twice_scaled = weight;
      g.normal[0] = select(tangent[0][0] < 0.0, -1.0, T(1.0));
    } else if constexpr (W::cell_dim == space) {
      if constexpr (W::cartesian) {
        repeat<space>([&](int d) {
          g.dual[d][d] = 1.0;
          repeat<space - 1>([&](int i) { g.dual[d][d] *= tangent[(d + 1 + i) % space][(d + 1 + i) % space]; });
        });
        g.stretch = tangent[0][0] * g.dual[0][0];
      } else {
        g.dual = cofactor(tangent);
        g.stretch = dot(tangent[space - 1], g.dual[space - 1]);
      }
      g.scale = reciprocal(g.stretch);
      g.measure = weight * sinter::abs(g.stretch);
      g.twice_scaled = weight * sinter::abs(g.scale);
    } else {
      const auto metric = tangent * transpose(tangent);
      g.dual = cofactor(metric) * tangent;
      g.stretch = det(metric);
      g.scale = reciprocal(g.stretch);
      const T area = sinter::sqrt(g.stretch);
      g.measure = weight * area;
      g.twice_scaled = g.measure * g.scale * g.scale;
      if constexpr (space == 2) g.normal = Vec<T, 2>{tangent[0][1], -tangent[0][0]} / area;
      if constexpr (space == 3 && directions == 2) g.normal = cross(tangent[0], tangent[1]) / area;
    }
    if constexpr (W::FaceNormal::size > 0) {
      // Nanson's formula.
      const auto across =
          g.scale * (transpose(g.dual) * generate<directions>([](int d) { return 1.0 * W::FaceNormal::at(d); }));
      const T ratio = sinter::sqrt(dot(across, across));
      g.normal = across / ratio;
      g.measure *= ratio;
      g.twice_scaled *= ratio;
    }
    return g;
  }

  /// The products of the transposed `dual` and of `dual` with a vector. A compiler may not drop those with zero.
  [[nodiscard]] SINTER_POINT Vec<T, space> to_space(const Vec<T, directions>& in_cell) const {
    if constexpr (W::cartesian) {
      return to_cell(in_cell);
    } else {
      return transpose(dual) * in_cell;
    }
  }
  [[nodiscard]] SINTER_POINT Vec<T, directions> to_cell(const Vec<T, space>& in_space) const {
    if constexpr (W::cartesian) {
      return generate<space>([&](int d) { return dual[d][d] * in_space[d]; });
    } else {
      return dual * in_space;
    }
  }

  SINTER_POINT static Geometry load(const T* stored) {
    Geometry g;
    g.each_stored([&](T& factor) { factor = *stored++; });
    g.twice_scaled = g.measure;
    return g;
  }
  SINTER_POINT void store(T* stored) {
    dual = scale * dual;
    each_stored([&](const T& factor) { *stored++ = factor; });
  }

 private:
  SINTER_POINT static T reciprocal(const T& x) {
    if constexpr (is_same<T, Single>) {
      return target::reciprocal(x.value);
    } else {
      return target::reciprocal(x);
    }
  }
  SINTER_POINT void each_stored(const auto& f) {
    f(measure);
    repeat<W::needs_dual ? directions * space : 0>([&](int i) { f(dual[i / space][i % space]); });
    repeat<W::needs_normal ? space : 0>([&](int s) { f(normal[s]); });
  }
};

}  // namespace sinter::kernel
