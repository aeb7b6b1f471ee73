#include "particles/launcher.hpp"

#include "formula/emit.hpp"
#include "formula/tree.hpp"

namespace sinter::particles {

std::string formulas_text(const std::string& name, const std::vector<Formula>& formulas, std::vector<double>& numbers) {
  std::string functions, calls;
  for (std::size_t i = 0; i < formulas.size(); i++) {
    check(formulas[i].tree().variables <= 4, "'{}' must be a formula in x, y, z and t", formulas[i].text());
    functions +=
        fmt::format("template <class T> SINTER_POINT static T formula{}(const T* v, const double* n) {{\n{}}}\n", i,
                    formula::emit(formulas[i], numbers));
    calls += fmt::format("values[{0}] = formula{0}(v, n);\n", i);
  }
  return fmt::format(
      "namespace sinter {{\nstruct {} {{\n{}"
      "template <class T> SINTER_POINT static void at(const T* v, const double* n, T* values) {{\n{}}}\n}};\n}}\n",
      name, functions, calls);
}

}  // namespace sinter::particles
