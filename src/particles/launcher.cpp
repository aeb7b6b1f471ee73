#include "particles/launcher.hpp"

#include "formula/emit.hpp"
#include "formula/tree.hpp"

namespace sinter::particles {

runtime::Source job_source(const std::string& header, const std::string& job, const std::string& preamble) {
  return {
      fmt::format("#include <sinter/particles/{}.hpp>\nusing namespace sinter::particles;\n{}using Job = {};\n"
                  "#include <sinter/particles/kernel.hpp>\n",
                  header, preamble, job)};
}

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

runtime::Source Launcher::source(const std::string& header, const std::string& job, const std::string& preamble,
                                 bool once) const {
  const Engine& engine = context_.engine();
  runtime::Source text = job_source(header, job, preamble);
  if (engine.workload && !context_.on_device() &&
      codegen::is_short_lived(once ? 1 : engine.workload->solves, *engine.workload))
    text.text += codegen::quick_pragma;
  return text;
}

}  // namespace sinter::particles
