#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <sinter/error.hpp>
#include <sinter/point/dual.hpp>

#include "emitted.inc"
#include "formula/emit.hpp"
#include "formula/slope.hpp"

namespace {

using sinter::Formula;
constexpr std::array<double, 4> site = {0.3, 0.7, 1.9, -2.5};

std::string refusal(const std::string& text, const std::vector<std::string>& variables = {"x", "y", "z", "t"}) {
  try {
    const Formula formula(text, variables);
  } catch (const sinter::Error& error) {
    return error.what();
  }
  return "";
}

TEST(Formula, AtManyPointsHasTheValueAndTheRateOfEach) {
  constexpr std::size_t count = 150;
  std::vector<double> variables;
  for (std::size_t i = 0; i < count; i++) variables.insert(variables.end(), {0.01 * static_cast<double>(i), 2, 0, NAN});
  const std::array<std::pair<const char*, const char*>, 5> cases{
      {{"3", "0"},
       {"x*y", "0"},
       {"exp(2*t)", "2*exp(2*t)"},
       {"sqrt(x)*sin(5*t) + y", "5*sqrt(x)*cos(5*t)"},
       {"if(x > 1, cos(x - y*t), t)", "if(x > 1, y*sin(x - y*t), 1)"}}};
  for (const auto& [value, rate] : cases) {
    sinter::formula::AtPoints points(Formula(value), variables, count, 3);
    for (const double time : {0.3, 0.3, 1.5}) {
      const auto results = points.at(time);
      for (std::size_t i = 0; i < count; i++) {
        const std::array at{variables[4 * i], 2.0, 0.0, time};
        ASSERT_NEAR(results[i].value, Formula(value)(at), 1e-13) << value;
        ASSERT_NEAR(results[i].slope, Formula(rate)(at), 1e-13) << value;
      }
    }
  }
}

TEST(Formula, FollowsTheUsualPrecedence) {
  const std::vector<std::pair<const char*, double>> cases = {
      {"1 + 2*3", 7},    {"2^3^2", 512},     {"-2^2", -4},    {"2**-1", 0.5},   {"8/4/2", 1},
      {"1 - 2 - 3", -4}, {"2*3**2", 18},     {"1E-3", 0.001}, {".5 + 5.", 5.5}, {"\t+2\r\n", 2},
      {"1 < 2 - 3", 0},  {"1 || 1 && 0", 1}, {"!0 + 1", 2},   {"3 && 4", 1},    {"if(2 >= 2, 5, x)", 5},
      {"Cos(PI)", -1},   {"LN(1)", 0}};
  for (const auto& [text, value] : cases) EXPECT_EQ(Formula(text).constant(), value) << text;
}

TEST(Formula, KnowsItsVariables) {
  const Formula formula("X*t + if(0, y, 1)");
  EXPECT_EQ(formula(site), 0.3 * -2.5 + 1);
  EXPECT_TRUE(formula.uses(0) && formula.uses(3));
  EXPECT_FALSE(formula.uses(1) || formula.constant());
  EXPECT_EQ(Formula("e - E + λ", {"e", "E", "λ"})(site), 0.3 - 0.7 + 1.9);
  EXPECT_NE(refusal("MU", {"mu", "Mu"}).find("letter case"), std::string::npos);
  EXPECT_THROW((void)formula(std::span(site).first(2)), sinter::Error);
}

TEST(Formula, PointsAtTheFault) {
  EXPECT_EQ(refusal("1 + sine(x)"),
            "Bad formula at column 5: unknown function 'sine'. Did you mean 'sin'?\n    1 + sine(x)\n        ^");
  const std::vector<std::pair<std::string, const char*>> cases = {
      {"", "column 1: expected a number"},
      {"2x", "column 2: expected an operator, not 'x'. Is a '*' missing?"},
      {"2*(x", "column 3: this '(' is never closed"},
      {"x)", "column 2"},
      {"0<x<1", "do not chain"},
      {"x = 1", "'=='"},
      {"1,5", "decimal mark"},
      {"min(x)", "takes 2 arguments, not 1"},
      {"sin x", "is a function"},
      {"1e999", "range"},
      {"x + 1/0", "column 6: the value here is not finite"},
      {"nan", "unknown name"},
      {"pii", "Did you mean 'pi'"},
      {"x; exit(1)", "column 2"},
      {std::string(65, '(') + "x" + std::string(65, ')'), "more than 64 deep"},
      {std::string(4000, '-'), "more than 64 deep"},
      {std::string(4097, '1'), "4096"}};
  for (const auto& [text, part] : cases) EXPECT_NE(refusal(text).find(part), std::string::npos) << refusal(text);
  EXPECT_EQ(refusal(std::string(64, '(') + "x" + std::string(64, ')')), "");
}

/// Random expressions, each with its value worked out apart from the parser, and with no more brackets than it needs.
class Generator {
 public:
  struct Expression {
    std::string text;
    double value;
    int precedence;
  };

  Expression operator()(int depth) {
    Expression result = depth == 0 ? leaf() : branch(depth - 1);
    finite = finite && std::isfinite(result.value);
    return result;
  }
  std::size_t below(std::size_t count) { return random_() % count; }

  bool finite = true;

 private:
  static constexpr int atom = 7;

  Expression leaf() {
    const std::size_t kind = below(7);
    if (kind < 4) return {std::string(1, "xyztXYZT"[kind + 4 * below(2)]), site[kind], atom};
    if (kind == 4) return {"pi", std::numbers::pi, atom};
    const double number = static_cast<double>(below(40)) / 8;
    return {kind == 5 ? fmt::format("{}", number) : fmt::format("{:E}", number), number, atom};
  }

  Expression branch(int depth) {
    const Expression left = (*this)(depth);
    const Expression right = (*this)(static_cast<int>(below(depth + 1)));
    const double a = left.value;
    const double b = right.value;
    const auto within = [](const Expression& e, int precedence) {
      return e.precedence < precedence ? fmt::format("({})", e.text) : e.text;
    };
    const auto infix = [&](const char* symbol, double value, int level, int left_level, int right_level) {
      return Expression{fmt::format("{} {}{}", within(left, left_level), symbol, within(right, right_level)), value,
                        level};
    };
    const auto call = [&](const char* name, double value, const std::string& more = "") {
      return Expression{fmt::format("{}({}{})", name, left.text, more), value, atom};
    };
    const auto bit = [](bool truth) { return truth ? 1.0 : 0.0; };
    const std::string second = fmt::format(", {}", right.text);
    const std::vector<Expression> choices = {infix("||", bit(a != 0 || b != 0), 0, 0, 1),
                                             infix("&&", bit(a != 0 && b != 0), 1, 1, 2),
                                             infix("<", bit(a < b), 2, 3, 3),
                                             infix(">", bit(a > b), 2, 3, 3),
                                             infix("<=", bit(a <= b), 2, 3, 3),
                                             infix(">=", bit(a >= b), 2, 3, 3),
                                             infix("==", bit(a == b), 2, 3, 3),
                                             infix("!=", bit(a != b), 2, 3, 3),
                                             infix("+", a + b, 3, 3, 4),
                                             infix("-", a - b, 3, 3, 4),
                                             infix("*", a * b, 4, 4, 5),
                                             infix("/", a / b, 4, 4, 5),
                                             infix("^", std::pow(a, b), 6, atom, 5),
                                             infix("**", std::pow(a, b), 6, atom, 5),
                                             {fmt::format("-{}", within(left, 5)), -a, 5},
                                             {fmt::format("!{}", within(left, 5)), bit(a == 0), 5},
                                             call("if", a != 0 ? b : site[2], second + ", z"),
                                             call("min", std::min(a, b), second),
                                             call("max", std::max(a, b), second),
                                             call("atan2", std::atan2(a, b), second),
                                             call("pow", std::pow(a, b), second),
                                             call("abs", std::abs(a)),
                                             call("floor", std::floor(a)),
                                             call("ceil", std::ceil(a)),
                                             call("sqrt", std::sqrt(a)),
                                             call("cbrt", std::cbrt(a)),
                                             call("exp", std::exp(a)),
                                             call("expm1", std::expm1(a)),
                                             call("ln", std::log(a)),
                                             call("log", std::log(a)),
                                             call("log1p", std::log1p(a)),
                                             call("log10", std::log10(a)),
                                             call("sin", std::sin(a)),
                                             call("cos", std::cos(a)),
                                             call("tan", std::tan(a)),
                                             call("asin", std::asin(a)),
                                             call("acos", std::acos(a)),
                                             call("atan", std::atan(a)),
                                             call("sinh", std::sinh(a)),
                                             call("cosh", std::cosh(a)),
                                             call("tanh", std::tanh(a)),
                                             call("erf", std::erf(a))};
    return choices[below(below(2) == 0 ? 16 : choices.size())];
  }

  std::mt19937 random_{2718};
};

TEST(Formula, RandomExpressionsKeepTheirValue) {
  Generator generate;
  int compared = 0;
  for (int trial = 0; trial < 5000; trial++) {
    generate.finite = true;
    const auto expression = generate(1 + trial % 5);
    if (!generate.finite) continue;
    ASSERT_EQ(Formula(expression.text)(site), expression.value) << expression.text;
    compared++;
  }
  EXPECT_GT(compared, 2500);
}

TEST(Formula, DamagedTextIsParsedOrRefused) {
  Generator generate;
  int refused = 0;
  for (int trial = 0; trial < 5000; trial++) {
    std::string text = generate(3).text;
    for (int edit = 0; edit <= trial % 3; edit++) {
      const char letter = trial % 2 == 0 ? "()+-*^,.e1x<!"[generate.below(13)] : static_cast<char>(generate.below(256));
      text.replace(generate.below(text.size() + 1), generate.below(3), generate.below(2), letter);
    }
    if (const std::string message = refusal(text); message.empty()) {
      std::vector<double> numbers;
      ASSERT_TRUE(sinter::formula::emit(Formula(text), numbers).ends_with(";\n")) << text;
    } else {
      ASSERT_TRUE(message.starts_with("Bad formula at column")) << message;
      refused++;
    }
  }
  EXPECT_GT(refused, 2000);
  EXPECT_LT(refused, 4900);
}

TEST(Emit, CodeGivesTheValueAndItsDerivative) {
  each_emitted<double>(
      [](const char* text, double (*code)(const double*, const double*), const std::vector<double>& n) {
        EXPECT_NEAR(code(site.data(), n.data()), Formula(text)(site), 1e-13) << text;
      });
  using Dual = sinter::Dual<double>;
  each_emitted<Dual>([](const char* text, Dual (*code)(const Dual*, const double*), const std::vector<double>& n) {
    const Formula formula(text);
    const auto moved = [&](double h) {
      return formula(std::array{site[0] + h, site[1] + 2 * h, site[2] - h, site[3]});
    };
    const std::array<Dual, 4> v = {{{site[0], 1}, {site[1], 2}, {site[2], -1}, {site[3], 0}}};
    EXPECT_NEAR(code(v.data(), n.data()).slope, (moved(1e-6) - moved(-1e-6)) / 2e-6, 1e-7) << text;
  });
}

TEST(Emit, ALongFormulaIsATableWithFewRegisters) {
  std::string text = "0";
  for (int k = 1; k <= 300; k++) text += "+sin(" + std::to_string(k) + "*x)";
  std::vector<double> numbers;
  const std::string code = sinter::formula::emit(Formula(text), numbers);
  EXPECT_EQ(code.find("sinter::sin"), code.rfind("sinter::sin"));
  EXPECT_NE(code.find("T r[4];"), std::string::npos);
}

TEST(Emit, SharesSubexpressionsAndLeavesNumbersOut) {
  std::vector<double> numbers;
  const std::string code = sinter::formula::emit(Formula("sin(2*3*x)^2 + 6*sin(6*x)"), numbers);
  EXPECT_EQ(code,
            "T a0 = n[0] * v[0];\nT a1 = sinter::sin(a0);\nT a2 = sinter::power<2>(a1);\n"
            "T a3 = n[1] * a1;\nT a4 = a2 + a3;\nreturn a4;\n");
  EXPECT_EQ(numbers, (std::vector<double>{6, 6}));
  numbers.clear();
  EXPECT_EQ(sinter::formula::emit(Formula("sin(1*x)^2 + 0*sin(1*x)"), numbers), code);
}

}  // namespace
