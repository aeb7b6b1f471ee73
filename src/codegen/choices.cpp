#include "codegen/choices.hpp"

#include <algorithm>
#include <charconv>

#include "support/check.hpp"

namespace sinter::codegen {

Choices parse_choices(std::string_view text, Choices choices) {
  while (!text.empty()) {
    const std::string_view item = text.substr(0, text.find(',')), key = item.substr(0, item.find('='));
    text.remove_prefix(std::min(item.size() + 1, text.size()));
    int value = -1;
    const char* end =
        std::from_chars(item.data() + std::min(key.size() + 1, item.size()), item.data() + item.size(), value).ptr;
    bool known = false;
    const auto take = [&]<class T>(std::string_view name, std::optional<T>& choice, int least) {
      if (key != name || value < least) return;
      choice = static_cast<T>(value);
      known = true;
    };
    take("store_geometry", choices.store_geometry, 0);
    take("store_coefficients", choices.store_coefficients, 0);
    take("collocate", choices.collocate, 0);
    take("thread_a_cell", choices.thread_a_cell, 0);
    take("interleave", choices.interleave, 0);
    take("by_entry", choices.by_entry, 0);
    take("stage", choices.stage, 0);
    take("roll", choices.roll, 0);
    take("tiles", choices.tiles, 0);
    take("private_sums", choices.private_sums, 0);
    take("exchange", choices.exchange, 0);
    take("zero", choices.zero, 0);
    take("relay", choices.relay, 0);
    take("overlap", choices.overlap, 0);
    take("cells_a_block", choices.cells_a_block, 1);
    take("blocks_a_processor", choices.blocks_a_processor, 0);
    check(known && end == item.data() + item.size(),
          "SINTER_PLAN has '{}', which is not a choice of the plan with its value", item);
  }
  return choices;
}

}  // namespace sinter::codegen
