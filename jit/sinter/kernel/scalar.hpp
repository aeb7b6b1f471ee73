// The precision of a kernel's arithmetic. Its source defines SINTER_SINGLE first if that is single.
#pragma once

#include <sinter/point/number.hpp>

namespace sinter::kernel {

/// A float that stays one when physics multiplies it by a double.
struct Single : Arithmetic<Single> {
  float value;

  Single() = default;
  SINTER_POINT Single(double number) : value(static_cast<float>(number)) {}  // NOLINT(google-explicit-constructor)

  SINTER_POINT friend Single operator-(const Single& a) { return -a.value; }
  SINTER_POINT friend Single operator+(const Single& a, const Single& b) { return a.value + b.value; }
  SINTER_POINT friend Single operator-(const Single& a, const Single& b) { return a.value - b.value; }
  SINTER_POINT friend Single operator*(const Single& a, const Single& b) { return a.value * b.value; }
  SINTER_POINT friend Single operator/(const Single& a, const Single& b) { return a.value / b.value; }
  SINTER_POINT friend bool operator<(const Single& a, const Single& b) { return a.value < b.value; }
  SINTER_POINT friend bool operator>(const Single& a, const Single& b) { return a.value > b.value; }
  SINTER_POINT friend bool operator<=(const Single& a, const Single& b) { return a.value <= b.value; }
  SINTER_POINT friend bool operator>=(const Single& a, const Single& b) { return a.value >= b.value; }
  SINTER_POINT friend bool operator==(const Single& a, const Single& b) { return a.value == b.value; }
  SINTER_POINT friend bool operator!=(const Single& a, const Single& b) { return a.value != b.value; }

  template <class F, class... More>
  SINTER_POINT static Single map(const Single& x, const More&... more) {
    return F::value(x.value, more.value...);
  }
};

#ifdef SINTER_SINGLE
using Scalar = float;
#else
using Scalar = double;
#endif

/// The number of a GPU's thread.
using ThreadNumber = Either<is_same<Scalar, float>, Single, double>;
SINTER_POINT float plain(const Single& number) { return number.value; }
SINTER_POINT double plain(double number) { return number; }

}  // namespace sinter::kernel
