// Fields of degree 1, such as the coordinates of straight cells. They are held as polynomials, a few numbers a cell,
// and evaluated where they are needed.
#pragma once

#include <sinter/kernel/field.hpp>

namespace sinter::kernel {

/// On a tensor cell. Coefficient m belongs to the product of the coordinates whose bits m has. It serves as an output
/// only where a cell has one thread.
template <class F>
struct Multilinear : Method {
  static constexpr int dim = F::dim, corners = 1 << dim, components = F::components, stages = F::overlaps ? 2 : 1;
  static constexpr bool value = F::value_at >= 0, gradient = F::gradient_at >= 0;

  template <int stage>
  SINTER_POINT static void forward(const auto& block) {
    if constexpr (F::overlaps && stage == 0) {
      block.template each_gather<corners * components>([](const auto& cell, unsigned i) {
        coefficient(cell, i % components, i / components) = F::Access::load(cell, i % components, i / components);
      });
    } else if constexpr (stage == stages - 1) {
      block.template each_from_end<components>([](const auto& cell, int c) {
        if constexpr (!F::overlaps) load_offsets<typename F::Access, corners>(cell);
        auto a = generate<corners>(
            [&](int n) { return F::overlaps ? coefficient(cell, c, n) : F::Access::load(cell, c, n); });
        each_pair([&](int low, int high) {
          const auto sum = a[high] + a[low];
          a[high] -= a[low];
          a[low] = sum;
        });
        repeat<corners>([&](int m) { coefficient(cell, c, m) = a[m] * (1.0 / corners); });
      });
    }
  }

  /// Along a line, each row is `[0] + z [1]` in the last coordinate z. The row of that direction is the value's `[1]`.
  template <class T>
  using Rows = Matrix<T, dim, 2>;

  template <class Cell>
  struct Reader {
    Rows<typename Cell::Number> rows[components];

    SINTER_POINT Reader(const Cell& cell, unsigned line) {
      const Scalar x = F::Across::at(line % F::points), y = F::Across::at(line / F::points);
      repeat<components>([&](int c) {
        repeat<2>([&](int z) {
          const auto a = [&](int m) { return coefficient(cell, c, z * corners / 2 + m); };
          if constexpr (dim == 1) {
            rows[c][0][z] = a(0);
          } else if constexpr (dim == 2) {
            rows[c][0][z] = a(0) + x * a(1);
            rows[c][1][z] = a(1);
          } else {
            rows[c][1][z] = a(1) + y * a(3);
            rows[c][2][z] = a(2) + x * a(3);
            rows[c][0][z] = a(0) + x * a(1) + y * rows[c][2][z];
          }
        });
      });
    }
    SINTER_POINT void get(const Cell& /*cell*/, int k, auto* in) const {
      repeat<components>([&](int c) {
        const auto row = [&](int r) { return rows[c][r][0] + F::Along::at(k) * rows[c][r][1]; };
        if constexpr (value) in[F::value_at + c] = row(0);
        if constexpr (gradient) {
          repeat<dim>(
              [&](int d) { in[F::gradient_at + d * components + c] = d == dim - 1 ? rows[c][0][1] : row(1 + d); });
        }
      });
    }
  };

  SINTER_POINT static void clear(const auto& block) { clear_nodes<F>(block); }

  template <class Cell>
  struct Writer {
    using T = typename Cell::Number;
    Rows<T> rows[components];
    unsigned line;

    SINTER_POINT Writer(const Cell& /*cell*/, int index) : line(index) {}
    SINTER_POINT void put(const Cell& /*cell*/, int k, const T* out) {
      const auto add = [k](T& sum, const T& term) { sum = k == 0 ? term : sum + term; };
      repeat<components>([&](int c) {
        const auto slope = [&](int d) { return out[F::gradient_at + d * components + c]; };
        if constexpr (value) {
          add(rows[c][0][0], out[F::value_at + c]);
          add(rows[c][0][1], F::Along::at(k) * out[F::value_at + c]);
          if constexpr (gradient) rows[c][0][1] += slope(dim - 1);
        } else {
          add(rows[c][0][1], slope(dim - 1));
        }
        if constexpr (gradient) {
          repeat<dim - 1>([&](int d) {
            add(rows[c][1 + d][0], slope(d));
            add(rows[c][1 + d][1], F::Along::at(k) * slope(d));
          });
        }
      });
    }
    SINTER_POINT void finish(const Cell& cell) {
      static_assert(Cell::alone);
      const Scalar across[] = {F::Across::at(line % F::points), F::Across::at(line / F::points)};
      repeat<components * corners>([&](int i) {
        const int c = i / corners, m = i % corners, z = m >> (dim - 1);
        // The monomial at this line, less the coordinate that a derivative removes.
        const auto factor = [&](int without) {
          Scalar product = 1;
          repeat<dim - 1>([&](int d) { product *= (m >> d & 1) != 0 && d != without ? across[d] : Scalar(1); });
          return product;
        };
        if (value || z == 1) coefficient(cell, c, m) += factor(-1) * rows[c][0][z];
        repeat<gradient ? dim - 1 : 0>([&](int d) {
          if ((m >> d & 1) != 0) coefficient(cell, c, m) += factor(d) * rows[c][1 + d][z];
        });
      });
    }
  };

  template <int stage>
  SINTER_POINT static void backward(const auto& block) {
    if constexpr (stage == 0) {
      block.template each<components>([](const auto& cell, int c) {
        auto a = generate<corners>([&](int m) { return coefficient(cell, c, m) * (1.0 / corners); });
        each_pair([&](int low, int high) {
          const auto difference = a[low] - a[high];
          a[high] += a[low];
          a[low] = difference;
        });
        load_offsets<typename F::Access, corners>(cell);
        repeat<corners>([&](int n) { F::Access::store(cell, c, n, a[n]); });
      });
    }
  }

 private:
  SINTER_POINT static auto& coefficient(const auto& cell, int c, int m) { return cell.work[F::work + c * corners + m]; }
  /// The corners at the ends of each edge, direction by direction.
  SINTER_POINT static void each_pair(const auto& f) {
    repeat<dim * corners>([&](int i) {
      const int bit = 1 << (i / corners), low = i % corners;
      if ((low & bit) == 0) f(low, low | bit);
    });
  }
};

/// The coordinates of an affine tensor cell, from its first corner and the edges there. Its gradient depends on neither
/// the line nor the point, so the compiler works out the geometry just once for a line.
template <class F>
struct Parallelepiped : Method {
  static constexpr int dim = F::dim, components = F::components, stages = F::overlaps ? 2 : 1;

  template <int stage>
  SINTER_POINT static void forward(const auto& block) {
    if constexpr (F::overlaps && stage == 0) {
      block.template each_gather<(F::cartesian ? 2 : 1 + dim) * components>([](const auto& cell, unsigned i) {
        const int c = i % components, m = F::cartesian && i >= components ? 1 + c : i / components;
        coefficient(cell, c, m) = F::Access::load(cell, c, corner(m));
      });
    } else if constexpr (stage == stages - 1) {
      // One job loads all components, which share their offsets.
      block.template each_from_end<1>([](const auto& cell, int /*job*/) {
        repeat<components>([&](int c) {
          const auto at = [&](int m) {
            return F::overlaps ? coefficient(cell, c, m) : F::Access::load(cell, c, corner(m));
          };
          const auto first = at(0);
          auto centre = first;
          repeat<dim>([&](int d) {
            if (F::cartesian && d != c) return;
            const auto half_edge = 0.5 * (at(1 + d) - first);
            coefficient(cell, c, 1 + d) = half_edge;
            centre += half_edge;
          });
          if constexpr (F::value_at >= 0) coefficient(cell, c, 0) = centre;
        });
      });
    }
  }

  template <class Cell>
  struct Reader {
    using T = typename Cell::Number;
    Matrix<T, components, dim> slopes;
    unsigned line;

    SINTER_POINT Reader(const Cell& cell, unsigned index) : line(index) {
      repeat<components * dim>([&](int i) {
        const int c = i / dim, d = i % dim;
        slopes[c][d] = F::cartesian && d != c ? T(0.0) : coefficient(cell, c, 1 + d);
      });
    }
    SINTER_POINT void get([[maybe_unused]] const Cell& cell, [[maybe_unused]] int k, T* in) const {
      repeat<components * dim>([&](int i) {
        const int c = i / dim, d = i % dim;
        if constexpr (F::gradient_at >= 0) in[F::gradient_at + d * components + c] = slopes[c][d];
        if constexpr (F::value_at >= 0) {
          if (d == 0) in[F::value_at + c] = coefficient(cell, c, 0);
          if (F::cartesian && d != c) return;
          const Scalar x = d == dim - 1 ? F::Along::at(k) : F::Across::at(d == 0 ? line % F::points : line / F::points);
          in[F::value_at + c] += x * slopes[c][d];
        }
      });
    }
  };

 private:
  /// The first corner, and then the one along each edge from it. A Cartesian cell needs just two corners.
  SINTER_POINT static int corner(int m) { return m == 0 ? 0 : F::cartesian ? (1 << dim) - 1 : 1 << (m - 1); }
  SINTER_POINT static auto& coefficient(const auto& cell, int c, int m) {
    return cell.work[F::work + c * (1 + dim) + m];
  }
};

/// An input on a simplex.
template <class F>
struct Affine : Method {
  static constexpr int dim = F::dim, components = F::components, stages = 1;

  template <int stage>
  SINTER_POINT static void forward(const auto& block) {
    if constexpr (stage == 0) gather_nodes<F>(block);
  }

  template <class Cell>
  struct Reader {
    /// They are read once, so that the compiler works out the geometry just once for a line.
    Matrix<typename Cell::Number, components, dim> edges;
    int line;

    SINTER_POINT Reader(const Cell& cell, int index) : line(index) {
      repeat<components * dim>(
          [&](int i) { edges[i / dim][i % dim] = corner(cell, i / dim, 1 + i % dim) - corner(cell, i / dim, 0); });
    }
    SINTER_POINT void get(const Cell& cell, int k, auto* in) const {
      repeat<components>([&](int c) {
        auto sum = corner(cell, c, 0);
        repeat<dim>([&](int d) {
          if constexpr (F::gradient_at >= 0) in[F::gradient_at + d * components + c] = edges[c][d];
          sum += F::Values::at((line + k * F::lines) * (dim + 1) + 1 + d) * edges[c][d];
        });
        if constexpr (F::value_at >= 0) in[F::value_at + c] = sum;
      });
    }
  };

 private:
  SINTER_POINT static auto corner(const auto& cell, int c, int n) { return cell.work[F::work + c * (dim + 1) + n]; }
};

}  // namespace sinter::kernel
