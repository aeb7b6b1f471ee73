// The quiet start. All that a particle gets follows from its id, and so not from the number of ranks. The ids go to
// the cells in a shuffled order, so that no pattern of the sequences below can line up with one of the mesh.
#pragma once

#include <sinter/particles/mix.hpp>
#include <sinter/particles/polynomial.hpp>

namespace sinter::particles {

/// The digits of a number in some base, mirrored about the point.
template <unsigned base>
SINTER_POINT double radical_inverse(unsigned long long number) {
  double sum = 0, unit = 1;
  for (; number > 0; number /= base) {
    unit *= 1.0 / base;
    sum += static_cast<int>(number % base) * unit;
  }
  return sum;
}

/// Each cell gets a stretch of Halton's sequence or a lattice, with weights that sum to its volume.
template <class Geometry>
struct Fill : FillData {
  static constexpr int dim = Geometry::dim;

  SINTER_POINT double operator()(long long i) const {
    if (weighs != 0) {
      weigh(first_cell + i);
      return 0;
    }
    const long long where = i / per_cell;
    id[i] = (numbers[where] - where) * per_cell + i;
    const auto outline = Outline<Geometry::shapes>::of(mesh, where);
    const Vec<double, dim> at =
        lattice > 0 && outline.is(Shapes::tensor) ? on_lattice(i % per_cell) : sample(outline, id[i] + 1);
    const Map<Geometry> map(mesh, where, at);
    cell[i] = static_cast<int>(where);
    store(reference, i, at);
    store(position, i, map.x);
    if (weight != nullptr) weight[i] = sinter::abs(map.determinant);
    return 0;
  }

 private:
  SINTER_POINT void weigh(long long where) const {
    double volume = 0, total = 0;
    for (long long q = 0; q < rule_points; q++) {
      const double* point = rule + q * (dim + 1);
      volume += point[dim] * sinter::abs(Map<Geometry>(mesh, where, load<dim>(point, 0)).determinant);
    }
    for (long long n = 0; n < per_cell; n++) total += weight[where * per_cell + n];
    for (long long n = 0; n < per_cell; n++) weight[where * per_cell + n] *= volume / total;
  }

  [[nodiscard]] SINTER_POINT Vec<double, dim> on_lattice(long long index) const {
    return generate<dim>([&](int d) {
      const long long place = index / (d == 0 ? 1 : d == 1 ? lattice : lattice * lattice) % lattice;
      return static_cast<double>(2 * place + 1) / static_cast<double>(lattice) - 1;
    });
  }

  SINTER_POINT static Vec<double, dim> sample(const Outline<Geometry::shapes>& outline, long long index) {
    Vec<double, dim> u = generate<dim>([&](int d) {
      return d == 0 ? radical_inverse<2>(index) : (d == 1 ? radical_inverse<3>(index) : radical_inverse<5>(index));
    });
    if (outline.is(Shapes::tensor)) return generate<dim>([&](int d) { return 2 * u[d] - 1; });
    if (outline.is(Shapes::pyramid)) {
      // The volume above a section grows as the cube of its width.
      const double width = sinter::exp(sinter::log(u[dim - 1]) / 3);
      return generate<dim>([&](int d) { return d < 2 ? u[d] * width : 1 - width; });
    }
    const int sorted = outline.is(Shapes::prism) ? 2 : dim;
    // The gaps between sorted uniform numbers are uniform in a simplex.
    repeat<dim - 1>([&](int) {
      repeat<dim - 1>([&](int d) {
        if (d + 1 >= sorted) return;
        const double a = u[d], b = u[d + 1];
        u[d] = a < b ? a : b;
        u[d + 1] = a < b ? b : a;
      });
    });
    return generate<dim>([&](int d) { return d == 0 || d >= sorted ? u[d] : u[d] - u[d - 1]; });
  }
};

/// The inverse of the standard normal distribution function.
SINTER_POINT double normal_quantile(double share) {
  constexpr double root_of_half = 0.7071067811865476, root_of_two_pi = 2.5066282746310002;
  const double tail = sinter::min(share, 1 - share);
  // Halley's method, from the leading terms for a small tail.
  const double square = -2 * sinter::log(2 * tail);
  double x = -sinter::sqrt(square - sinter::log(1 + square));
  for (int i = 0; i < 3; i++) {
    const double step = (SINTER_LIBM(erfc)(-x * root_of_half) / 2 - tail) * root_of_two_pi * sinter::exp(x * x / 2);
    x -= step / (1 + x * step / 2);
  }
  return share < 0.5 ? x : -x;
}

/// `Start::at(variables, numbers, values)` sets the density, and then what the drift gains. Returns the number of
/// particles that are gone for want of weight.
template <int dim, class Start>
struct Distribute : MaxwellianData {
  SINTER_POINT double operator()(long long share) const {
    double largest = 0, weightless = 0;
    for (long long i = share; i < particles; i += shares) {
      double variables[4] = {};
      repeat<dim>([&](int d) { variables[d] = position[i * dim + d]; });
      double values[4];
      Start::at(variables, numbers, values);
      const double density = values[0];
      largest = sinter::max(largest, density);
      if (!(density >= 0 && density < bad && 0 * (values[1] + values[2] + values[3]) == 0)) largest = bad;
      weight[i] *= density;
      if (weight[i] == 0) {
        cell[i] = Away::gone;
        weightless++;
        continue;
      }
      Vec<double, 3> v{drift[0] + values[1], drift[1] + values[2], drift[2] + values[3]};
      if (thermal_speed > 0) {
        // The positions have taken the bases 2, 3 and 5.
        const Vec<double, 3> parts{part_along_x(id[i]), radical_inverse<7>(id[i] + 1), radical_inverse<11>(id[i] + 1)};
        repeat<3>([&](int d) { v[d] += thermal_speed * normal_quantile(parts[d]); });
      }
      store(velocity, i, v);
    }
    densest[share] = largest;
    return weightless;
  }

 private:
  /// Each cell has one particle in each of as many equal parts of the distribution, and all cells together divide each
  /// part evenly. A cell starts at a random part, or the same places in every cell would get the same velocities.
  [[nodiscard]] SINTER_POINT double part_along_x(long long particle) const {
    const long long number = particle / per_cell, first_part = static_cast<long long>(mix(number + 1) >> 2U);
    const double within = (static_cast<double>(number) + 0.5) / static_cast<double>(global_cells);
    return (static_cast<double>((first_part + particle) % per_cell) + within) / static_cast<double>(per_cell);
  }
};

}  // namespace sinter::particles
