#pragma once

#include <sinter/formula.hpp>
#include <string>
#include <vector>

namespace sinter::formula {

struct Expansion;

/// The body of `template <class T> T f(const T* v, const double* n)`, for use inside namespace sinter with
/// <sinter/point/number.hpp>. Variable i is `v[i]`. Numbers are appended to `numbers` and read from `n`, so that other
/// values give the same text; only small whole exponents, and numbers past `max_numbers` in all, are written out.
std::string emit(const Formula& formula, std::vector<double>& numbers, int max_numbers = 128);

/// Likewise, the body of `template <class T> void f(const T* v, const double* n, T* w)`, which sets `w[i]` to root i.
/// The text is the same for other values of the parameters. Past the `heaviest` number of steps, it is a table.
std::string emit(const Expansion& expansion, std::vector<double>& numbers, int max_numbers = 256, int heaviest = 1200);

}  // namespace sinter::formula
