#include <gtest/gtest.h>

#include <cmath>
#include <sinter/error.hpp>
#include <sinter/physics.hpp>

namespace sinter {
namespace {

using detail::HostPotential;
using Number = Dual<double>;

Potential potential_of(const std::string& text, bool logarithmic = false) {
  return {Formula(text, {"u", "v", "w", "p"}), {1.3}, {false, false, logarithmic}};
}

TEST(Potential, SymbolicDerivativesAreThoseOfDualNumbers) {
  std::vector<std::string> texts{
      "u*v/w - p/u + (-v)*w",  "u^v + w^3 + w^p + p^w + w^1 + w^(-2/3)",
      "atan2(u*w, v)",         "min(u*u, v*w) + max(u*u, v*w) + min(v*w, u*u) + max(v*w, u*u)",
      "if(u < v, u*w^2, v^3)", "if(p > 2, u, v*w) * (u < v)",
      "abs(u*v - 1)*w",        "log(w^2)*log(w)"};
  for (const std::string name : {"abs", "floor", "ceil", "sqrt", "cbrt", "exp",  "expm1", "log",  "log1p", "log10",
                                 "sin", "cos",   "tan",  "asin", "acos", "atan", "sinh",  "cosh", "tanh",  "erf"})
    texts.push_back(name + "(u*v + w/p)");
  constexpr std::array<std::array<int, 3>, 3> second{{{0, 1, 2}, {1, 3, 4}, {2, 4, 5}}};
  for (const std::string& text : texts) {
    for (const bool logarithmic : {false, true}) {
      SCOPED_TRACE(text);
      const Potential potential = potential_of(text, logarithmic);
      const std::array x{0.3, 0.6, logarithmic ? std::log(0.7) : 0.7};
      for (int i = 0; i < 3; i++) {
        const auto w = HostPotential(potential)(generate<3>([&](int j) { return Number(x[j], i == j ? 1 : 0); }));
        EXPECT_NEAR(w.value.value, potential.formula(std::array{0.3, 0.6, 0.7, 1.3}), 1e-13);
        EXPECT_NEAR(w.first[i].value, w.value.slope, 1e-12);
        for (int j = 0; j < 3; j++) EXPECT_NEAR(w.second[second[i][j]].value, w.first[j].slope, 1e-11);
      }
    }
  }
}

TEST(Potential, KnowsWhichDerivativesVanish) {
  EXPECT_EQ(HostPotential(potential_of("p*(u - 3) - log(w) + log(w)^2", true)).nonzero, 0b100'000'101U);
  EXPECT_EQ(HostPotential(potential_of("u*v + p")).nonzero, 0b000'010'011U);
  EXPECT_EQ(HostPotential(potential_of("p^2")).nonzero, 0U);
}

TEST(Potential, NeedsItsParameters) {
  EXPECT_THROW(HostPotential({Formula("p", {"u", "v", "w", "p"})}), Error);
  const Vec<Number, 3> origin{};
  EXPECT_THROW(HostPotential()(origin), Error);
}

}  // namespace
}  // namespace sinter
