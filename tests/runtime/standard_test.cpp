// What the standard headers give on the host, they give in a kernel: this file's own compiler says what is right.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <numbers>

#include "../engine/gpu_compiler.hpp"
#include "operator/engine.hpp"

namespace sinter::testing {
namespace {

#define TYPE_NAME(T) \
  if (std::is_same_v<Type, T>) return #T;
template <class Type>
const char* type_name() {
  // clang-format off
  TYPE_NAME(bool) TYPE_NAME(signed char) TYPE_NAME(unsigned char) TYPE_NAME(short) TYPE_NAME(unsigned short)
  TYPE_NAME(int) TYPE_NAME(unsigned) TYPE_NAME(long) TYPE_NAME(unsigned long) TYPE_NAME(long long)
  TYPE_NAME(unsigned long long) TYPE_NAME(float) TYPE_NAME(double)
  return "unknown";
  // clang-format on
}

/// Asserts that an expression is a constant of that type and value.
template <class T>
std::string constant(const char* text, T value) {
  std::string literal = fmt::format("{}ULL", static_cast<unsigned long long>(std::is_integral_v<T> ? value : T(0)));
  if constexpr (std::is_floating_point_v<T>) literal = fmt::format("{:a}", static_cast<double>(value));
  return fmt::format("static_assert(sinter::is_same<decltype(copy({0})), {1}> && ({0}) == static_cast<{1}>({2}));\n",
                     text, type_name<T>(), literal);
}

#define C(...) constant(#__VA_ARGS__, __VA_ARGS__)
#define TYPE(T) C(T(-1)) + C(std::T(-1))
#define BITS(n)                                                                                                    \
  C(INT##n##_MIN) + C(INT##n##_MAX) + C(UINT##n##_MAX) + C(INT##n##_C(1)) + C(UINT##n##_C(1)) + TYPE(int##n##_t) + \
      TYPE(uint##n##_t) + TYPE(int_least##n##_t) + TYPE(uint_least##n##_t) + TYPE(int_fast##n##_t) +               \
      TYPE(uint_fast##n##_t)
#define REAL(P)                                                                                             \
  C(P##_MANT_DIG) + C(P##_DIG) + C(P##_DECIMAL_DIG) + C(P##_MIN_EXP) + C(P##_MAX_EXP) + C(P##_MIN_10_EXP) + \
      C(P##_MAX_10_EXP) + C(P##_EPSILON) + C(P##_TRUE_MIN) + C(P##_MIN) + C(P##_MAX)
#define LIMITS(T)                                                                                                      \
  C(std::numeric_limits<T>::max()) + C(std::numeric_limits<T>::min()) + C(std::numeric_limits<T>::lowest()) +          \
      C(std::numeric_limits<T>::epsilon()) + C(std::numeric_limits<T>::denorm_min()) +                                 \
      C(std::numeric_limits<T>::digits) + C(std::numeric_limits<T>::digits10) + C(std::numeric_limits<T>::is_signed) + \
      C(std::numeric_limits<T>::is_integer)
#define NUMBER(name) C(std::numbers::name) + C(std::numbers::name##_v<float>)

struct Pair {
  int first;
  double second;
};

std::string constants() {
  return BITS(8) + BITS(16) + BITS(32) + BITS(64) + TYPE(size_t) + TYPE(ptrdiff_t) + TYPE(intptr_t) + TYPE(uintptr_t) +
         TYPE(intmax_t) + TYPE(uintmax_t) + TYPE(float_t) + TYPE(double_t) + C(SIZE_MAX) + C(PTRDIFF_MIN) +
         C(PTRDIFF_MAX) + C(INTPTR_MIN) + C(INTPTR_MAX) + C(UINTPTR_MAX) + C(INTMAX_MIN) + C(INTMAX_MAX) +
         C(UINTMAX_MAX) + C(offsetof(Pair, second)) + C(CHAR_BIT) + C(CHAR_MIN) + C(CHAR_MAX) + C(SCHAR_MIN) +
         C(SCHAR_MAX) + C(UCHAR_MAX) + C(SHRT_MIN) + C(SHRT_MAX) + C(USHRT_MAX) + C(INT_MIN) + C(INT_MAX) +
         C(UINT_MAX) + C(LONG_MIN) + C(LONG_MAX) + C(ULONG_MAX) + C(LLONG_MIN) + C(LLONG_MAX) + C(ULLONG_MAX) +
         REAL(FLT) + REAL(DBL) + C(FLT_RADIX) + C(M_E) + C(M_LOG2E) + C(M_LOG10E) + C(M_LN2) + C(M_LN10) + C(M_PI) +
         C(M_PI_2) + C(M_PI_4) + C(M_1_PI) + C(M_2_PI) + C(M_2_SQRTPI) + C(M_SQRT2) + C(M_SQRT1_2) +
         C(INFINITY > DBL_MAX) + C(-HUGE_VAL < -DBL_MAX) + C(sizeof(HUGE_VALF)) + C(sizeof(HUGE_VAL)) + C(sizeof(NAN)) +
         LIMITS(float) + LIMITS(double) + LIMITS(int) + LIMITS(unsigned char) + LIMITS(std::int64_t) +
         LIMITS(std::size_t) + C(std::numeric_limits<double>::infinity() > DBL_MAX) + NUMBER(e) + NUMBER(log2e) +
         NUMBER(log10e) + NUMBER(pi) + NUMBER(inv_pi) + NUMBER(inv_sqrtpi) + NUMBER(ln2) + NUMBER(ln10) +
         NUMBER(sqrt2) + NUMBER(sqrt3) + NUMBER(inv_sqrt3) + NUMBER(egamma) + NUMBER(phi);
}

struct Call {
  const char* text;
  double value;
};

constexpr double argument = 0.625;

/// As in C, a function of doubles must take whole numbers too.
std::vector<Call> calls() {
  const double x = argument;
  const float f = argument;
  const int i = 2;
#define CALL(...) Call{#__VA_ARGS__, static_cast<double>(__VA_ARGS__)}
#define ONE(name) CALL(name(x)), CALL(std::name(x)), CALL(name(i - 1))
#define TWO(name) CALL(name(x, 1.5)), CALL(std::name(x, i)), CALL(name(3, x)), CALL(name(3, i)), CALL(std::name(f, x))
  // clang-format off
  return {ONE(acos), CALL(std::acosh(i)), ONE(asin), ONE(asinh), ONE(atan), CALL(std::atanh(x)), ONE(cbrt), ONE(ceil),
          ONE(cos), ONE(cosh), ONE(erf), ONE(erfc), ONE(exp), ONE(exp2), ONE(expm1), ONE(fabs), ONE(floor), ONE(lgamma),
          ONE(log), ONE(log10), ONE(log1p), ONE(log2), ONE(logb), ONE(nearbyint), ONE(rint), ONE(round), ONE(sin),
          ONE(sinh), ONE(sqrt), ONE(tan), ONE(tanh), ONE(tgamma), ONE(trunc), TWO(atan2), TWO(copysign), TWO(fdim),
          TWO(fmax), TWO(fmin), TWO(fmod), TWO(hypot), TWO(nextafter), TWO(pow), TWO(remainder), CALL(std::abs(-x)),
          CALL(std::abs(-i)), CALL(labs(-i)), CALL(std::lround(x)), CALL(std::ilogb(x)), CALL(fabsf(-f)),
          CALL(std::fma(f, x, i)), CALL(std::ldexp(1, i)), CALL(std::hypot(x, 2.0, 3.0)), CALL(std::isnan(x * NAN)),
          CALL(std::isnan(x * std::numeric_limits<double>::quiet_NaN())), CALL(std::isinf(x * INFINITY)),
          CALL(std::isfinite(x)), CALL(std::signbit(-x)), CALL(std::isnormal(x)), CALL(std::isnormal(x * DBL_MIN)),
          CALL(std::fpclassify(0 * x) == FP_ZERO), CALL(std::fpclassify(x * NAN) == FP_NAN),
          CALL(std::fpclassify(x * HUGE_VAL) == FP_INFINITE), CALL(std::isgreater(x, 0.0)),
          CALL(std::isgreaterequal(x, x)), CALL(std::isless(x, x)), CALL(std::islessequal(x, x)),
          CALL(std::islessgreater(x, 1.0)), CALL(std::isunordered(x, x * NAN))};
  // clang-format on
}

/// A kernel that finds the argument in its array, and puts the value of each call there.
runtime::Source kernel() {
  std::string text = "extern \"C\" {\n#include <math.h>\n}\n";
  for (const char* header :
       {"assert.h", "float.h", "limits.h", "stdbool.h", "stddef.h", "stdint.h", "stdlib.h", "cassert", "cfloat",
        "climits", "cmath", "cstddef", "cstdint", "cstdlib", "cstring", "limits", "numbers", "sinter/point/config.hpp"})
    text += fmt::format("#include <{}>\n", header);
  text += "template <class T> T copy(T);\nstruct Pair { int first; double second; };\n" + constants() + R"(
struct Arguments { double* values; };
SINTER_KERNEL(1, 1) {
  assert(arguments.values != NULL);
  double x;
  std::memcpy(&x, arguments.values, sizeof(x));
  const float f = x;
  const int i = 4 * x;
  double* next = arguments.values;
)";
  for (const Call& call : calls()) text += fmt::format("  *next++ = {};\n", call.text);
  return {text + "}\n"};
}

TEST(StandardHeaders, GiveTheHostsValues) {
  const char* chosen = std::getenv("SINTER_TEST_BACKEND");
  for (const char* backend : {"/cpu/self", chosen != nullptr ? chosen : "/gpu/emulator"}) {
    const Context context(backend);
    runtime::Device& device = context.engine().device();
    const std::vector<Call> expected = calls();
    std::vector<double> values(expected.size(), argument);
    const std::size_t bytes = sizeof(double) * values.size();
    const runtime::Buffer buffer(device, bytes);
    device.copy(buffer.get(), values.data(), bytes, runtime::Copy::to_device);
    context.engine().kernels().get(kernel()).launch({}, std::array{reinterpret_cast<std::uint64_t>(buffer.get())});
    device.copy(values.data(), buffer.get(), bytes, runtime::Copy::to_host);
    // CUDA's least exact function, tgamma, is good to 10 units in the last place.
    for (std::size_t i = 0; i < values.size(); i++) {
      EXPECT_NEAR(values[i], expected[i].value, 10 * DBL_EPSILON * std::max(1.0, std::abs(expected[i].value)))
          << expected[i].text << " on " << backend;
    }
  }
}

class StandardHeadersOnGpus : public ::testing::TestWithParam<std::string> {};

TEST_P(StandardHeadersOnGpus, CompileWithTheHostsConstants) {
  const auto compiler = gpu_compiler(GetParam());
  if (!compiler) GTEST_SKIP() << "this build has no compiler for " << GetParam();
  EXPECT_FALSE(compiler->compile(translation_unit(kernel(), *compiler), nullptr).empty());
}

TEST_P(StandardHeadersOnGpus, LeaveSintersOwnFunctionsUsable) {
  const auto compiler = gpu_compiler(GetParam());
  if (!compiler) GTEST_SKIP() << "this build has no compiler for " << GetParam();
  const runtime::Source source{R"(#include <cmath>
#include <sinter/physics/materials.hpp>
using namespace sinter;
struct Arguments { double* x; };
SINTER_KERNEL(1, 1) {
  const double x = *arguments.x;
  *arguments.x = sqrt(2) + sqrt(x) + pow(2, x) + pow(x, 2) + pow(x, x) + atan2(1, x) + abs(x);
}
)"};
  EXPECT_FALSE(compiler->compile(translation_unit(source, *compiler), nullptr).empty());
}

INSTANTIATE_TEST_SUITE_P(Kernels, StandardHeadersOnGpus, ::testing::Values("sm_90", "gfx90a"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace sinter::testing
