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
/// The text is the same for other values of the potential's parameters.
std::string emit(const Expansion& expansion, std::vector<double>& numbers, int max_numbers = 256);
/// The same for whole physics, with an expression in place of each entry of `v`. A compiler would not take so long an
/// array apart.
std::string emit_physics(const Expansion& expansion, const std::vector<std::string>& variables,
                         std::vector<double>& numbers);

}  // namespace sinter::formula
