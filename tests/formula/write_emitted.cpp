// Writes the emitted code of formulas that use every operation, for formula_test.cpp to compile.
#include <fmt/ranges.h>

#include <fstream>

#include "formula/emit.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::ofstream file(argv[1]);
  file << "template <class T, class Check> void each_emitted(const Check& check) {\n";
  std::vector<std::string> texts{
      "2.5",
      "y",
      "-x^2 + 3/y - z^-3*(1 - t)^0 + 2^x + y^z + x^17",
      "abs(x - y) + floor(7*x) + ceil(7*y) + sqrt(x) + cbrt(-y) + exp(x)*expm1(y) + erf(z)",
      "ln(x) + log1p(y)*log10(z) + sin(pi*x)*cos(pi*x) + tan(y) + asin(x)*acos(y) + atan(z)",
      "sinh(x)*cosh(y) - tanh(z) + atan2(x, 2) + atan2(y, x) + min(x, 0.5)*max(0.1, y) + min(y, z)",
      "if(x < y, 1, 2) + if(x, y, -3) + (x >= 0.2)*z + (x > y || z != t) + (x && !(y == 1))*t",
      "if(x > y, sqrt(x - y), sqrt(y - x)) - -2*(0.5 <= z)"};
  // This one is so long that it becomes a table.
  std::string all = fmt::format("({})", fmt::join(texts, ") + ("));
  for (int k = 1; k <= 40; k++) all += fmt::format(" + sin(x/{})*sin(x/{})/100", k, k + k % 2);
  texts.push_back(all);
  for (const std::string& text : texts) {
    for (const int max_numbers : {128, 1}) {
      std::vector<double> numbers = {0};
      const std::string body = sinter::formula::emit(sinter::Formula(text), numbers, max_numbers);
      file << fmt::format("check(\"{}\", [](const T* v, const double* n) -> T {{\n(void)v, (void)n;\n{}}}, {{", text,
                          body);
      for (const double number : numbers) file << fmt::format("{:.17e}, ", number);
      file << "});\n";
    }
  }
  file << "}\n";
  return file.flush() ? 0 : 1;
}
