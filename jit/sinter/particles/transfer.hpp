// Between particles and cells: making particles, interpolating and depositing.
#pragma once

#include <sinter/particles/polynomial.hpp>

namespace sinter::particles {

/// For each cell: a stretch of Halton's sequence, with weights that sum to the cell's volume.
template <class Geometry>
struct Fill : FillData {
  static constexpr int dim = Geometry::dim;

  SINTER_POINT double operator()(long long where) const {
    double volume = 0, total = 0;
    for (long long q = 0; q < rule_points; q++) {
      const double* point = rule + q * (dim + 1);
      volume += point[dim] * sinter::abs(Map<Geometry>(mesh, where, load<dim>(point, 0)).determinant);
    }
    for (long long n = 0; n < per_cell; n++) {
      const long long i = where * per_cell + n;
      id[i] = numbers[where] * per_cell + n;
      const Vec<double, dim> at = sample(id[i] + 1);
      const Map<Geometry> map(mesh, where, at);
      cell[i] = static_cast<int>(where);
      store(reference, i, at);
      store(position, i, map.x);
      total += sinter::abs(map.determinant);
      if (weight != nullptr) weight[i] = sinter::abs(map.determinant);
    }
    for (long long n = 0; weight != nullptr && n < per_cell; n++) weight[where * per_cell + n] *= volume / total;
    return 0;
  }

 private:
  SINTER_POINT static Vec<double, dim> sample(long long index) {
    Vec<double, dim> u = generate<dim>([&](int d) {
      const int base = d == 2 ? 5 : d + 2;
      double sum = 0, unit = 1;
      for (long long rest = index; rest > 0; rest /= base) sum += static_cast<double>(rest % base) * (unit /= base);
      return sum;
    });
    if (!Geometry::simplex) return generate<dim>([&](int d) { return 2 * u[d] - 1; });
    // The gaps between sorted uniform numbers are uniform in a simplex.
    repeat<dim - 1>([&](int) {
      repeat<dim - 1>([&](int d) {
        const double a = u[d], b = u[d + 1];
        u[d] = a < b ? a : b;
        u[d + 1] = a < b ? b : a;
      });
    });
    return generate<dim>([&](int d) { return d == 0 ? u[0] : u[d] - u[d - 1]; });
  }
};

/// For each particle.
template <class Geometry, class Field>
struct Interpolate : TransferData {
  SINTER_POINT double operator()(long long i) const {
    const auto at = load<Field::dim>(reference, i);
    if (gradient != 0) {
      const auto slope = particles::gradient<Field>(modes, cell[i], at, Map<Geometry>(mesh, cell[i], at));
      repeat<Field::dim>([&](int d) { values[i * width + d] = slope[d]; });
    } else {
      typename Field::Point slope;
      values[i * width] = Field(at).evaluate(modes + static_cast<long long>(cell[i]) * Field::count, slope);
    }
    return 0;
  }
};

/// For each run of particles. Those of one cell are summed in registers, so atomic additions are few however the
/// particles are spread.
template <class Field>
struct Deposit : TransferData {
  SINTER_POINT double operator()(long long index) const {
    const long long end = (index + 1) * run < particles ? (index + 1) * run : particles;
    for (long long i = index * run; i < end;) {
      const long long where = cell[i], stop = starts[where + 1] < end ? starts[where + 1] : end;
      double sums[Field::count] = {};
      for (; i < stop; i++) Field(load<Field::dim>(reference, i)).accumulate(values[i * width], sums);
      repeat<Field::count, Field::unrolled>([&](int m) { target::add(modes + where * Field::count + m, sums[m]); });
    }
    return 0;
  }
};

}  // namespace sinter::particles
