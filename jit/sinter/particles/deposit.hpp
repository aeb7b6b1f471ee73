#pragma once

#include <sinter/particles/polynomial.hpp>

namespace sinter::particles {

/// For each run of particles. Those of one cell are summed in registers, so atomic additions are few however the
/// particles are spread.
template <class Field>
struct Deposit : DepositData {
  SINTER_POINT double operator()(long long index) const {
    const long long group = index / sharers, last = (group + 1) * run * sharers;
    const long long end = run == 0 ? starts[index + 1] : last < particles ? last : particles;
    for (long long i = run == 0 ? starts[index] : group * run * sharers + index % sharers; i < end;) {
      const long long where = cell[i], stop = starts[where + 1] < end ? starts[where + 1] : end;
      double sums[Field::count] = {};
      for (; i < stop; i += sharers)
        Field(mesh, where, load<Field::dim>(reference, i)).accumulate(values[i * width], sums);
      repeat<Field::count, Field::unrolled>([&](int m) {
        if (m < Field::size(mesh, where)) target::add(modes + Field::first(mesh, where) + m, sums[m]);
      });
    }
    return 0;
  }
};

}  // namespace sinter::particles
