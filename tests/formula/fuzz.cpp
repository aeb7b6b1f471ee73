// For libFuzzer, by `make fuzz`: any text is refused with an Error, or can be evaluated, differentiated and emitted.
#include <array>
#include <cstdint>
#include <cstdlib>
#include <sinter/error.hpp>

#include "formula/emit.hpp"
#include "formula/expansion.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const sinter::Formula formula(std::string_view(reinterpret_cast<const char*>(data), size));
    (void)formula(std::array{0.3, 0.7, 1.9, -2.5});
    std::vector<double> numbers;
    std::string code = sinter::formula::emit(formula, numbers);
    code += sinter::formula::emit(sinter::formula::expand({formula, {2.0}, {false, false, true}}), numbers);
    // Nothing of the text may reach the code.
    if (code.find_first_of("\"#{}\\$") != std::string::npos) std::abort();
  } catch (const sinter::Error&) {  // NOLINT(bugprone-empty-catch)
  }
  return 0;
}
