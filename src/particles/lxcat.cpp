// Cross sections as LXCat writes them. A block starts with a keyword, the gas, and a threshold or a ratio of masses.
// One of ions has only a line that starts with PROCESS. Comments follow, and then a table between two lines of dashes.
#include <iterator>
#include <sstream>

#include "mesh/read/text.hpp"
#include "particles/cross_section.hpp"
#include "support/check.hpp"
#include "support/suggest.hpp"

namespace sinter {
namespace {

using Kind = CrossSection::Kind;

std::vector<std::string> words_of(const std::string& line) {
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

bool is_rule(const std::string& line) { return line.size() >= 5 && line.find_first_not_of('-') == std::string::npos; }

class Reader {
 public:
  explicit Reader(const std::filesystem::path& path) : name_(path.string()) {
    lines_.str(std::string(read::plain_text(read::contents_of(path), name_, "file")));
  }

  std::vector<CrossSection> run() {
    while (next()) {
      const std::vector<std::string> words = words_of(line_);
      if (words.size() == 1 && kind_of(words[0])) {
        read_with_keyword(words[0]);
      } else if (line_.starts_with("species:")) {
        note_gas(line_.substr(line_.find_last_of(":/") + 1));
      } else if (line_.starts_with("process:")) {
        const std::string name(read::trimmed(line_.substr(line_.find_last_of(",:") + 1)));
        const std::optional<Kind> kind = kind_of(name);
        if (kind != Kind::elastic && kind != Kind::backward)
          refuse("a process with no keyword must be isotropic or backscat, and not " + read::excerpt(name));
        read_table({kind.value()}, name);
      } else if (words.size() == 2 && read::to_real(words[0]) && read::to_real(words[1])) {
        refuse(
            "these numbers are in no table. One starts with a keyword such as ELASTIC, and lies between lines of "
            "dashes");
      }
    }
    check(!sections_.empty(), "{}: there is no cross section in it, as LXCat writes them", name_);
    if (effective_) take_out_inelastic(sections_[*effective_]);
    return sections_;
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const { fail("{}:{}: {}", name_, number_, reason); }

  /// Lines are in lower case, with no blanks at their ends.
  bool next() {
    number_++;
    const bool found = static_cast<bool>(std::getline(lines_, line_));
    line_ = lower_case(read::trimmed(line_));
    return found;
  }
  void need_next() {
    if (!next()) refuse("the file ends within a cross section");
  }

  [[nodiscard]] std::optional<Kind> kind_of(const std::string& word) const {
    if (word == "attachment") refuse("attachment is not supported. Leave that block out");
    if (word == "elastic" || word == "effective" || word == "momentum" || word == "isotropic") return Kind::elastic;
    if (word == "backscat" || word == "charge exchange" || word == "charge_exchange") return Kind::backward;
    if (word == "excitation") return Kind::excitation;
    if (word == "ionization" || word == "ionisation") return Kind::ionization;
    return std::nullopt;
  }

  void note_gas(const std::string& text) {
    const std::string gas(read::trimmed(text.substr(0, std::min(text.find("<->"), text.find("->")))));
    if (!gas_.empty() && gas != gas_)
      refuse("this is of " + read::excerpt(gas) + " and an earlier block of " + read::excerpt(gas_) +
             ", but there is one gas");
    gas_ = gas;
  }

  void read_with_keyword(const std::string& keyword) {
    CrossSection section{kind_of(keyword).value()};
    need_next();
    note_gas(line_);
    if (section.kind == Kind::excitation || section.kind == Kind::ionization) {
      need_next();
      const std::optional<double> threshold = line_.empty() ? std::nullopt : read::to_real(words_of(line_)[0]);
      if (!threshold || *threshold < 0) refuse("expected the threshold, and not " + read::excerpt(line_));
      section.threshold = *threshold;
    }
    read_table(section, keyword);
  }

  void read_table(CrossSection section, const std::string& keyword) {
    // Two databases, or an effective cross section beside an elastic one, would count the same collisions twice.
    if (section.kind != Kind::excitation && std::ranges::any_of(sections_, [&](const CrossSection& known) {
          return known.kind == section.kind && known.threshold == section.threshold;
        }))
      refuse("an earlier block has this process too. Keep one of them");
    for (need_next(); !is_rule(line_); need_next()) {
      if (words_of(line_).size() == 1 && kind_of(line_)) refuse("the block before this one has no table");
    }
    for (need_next(); !is_rule(line_); need_next()) {
      const std::vector<std::string> words = words_of(line_);
      if (words.empty()) continue;
      const std::optional<double> energy = read::to_real(words[0]), area = read::to_real(words.back());
      if (words.size() != 2 || !energy || !area)
        refuse("expected an energy and a cross section, and not " + read::excerpt(line_));
      if (*energy < (section.energies.empty() ? 0 : section.energies.back()) || *area < 0)
        refuse("the energies must rise, and no number may be negative");
      section.energies.push_back(*energy);
      section.areas.push_back(*area);
    }
    if (section.energies.empty()) refuse("the table is empty");
    if (keyword == "effective" || keyword == "momentum") effective_ = sections_.size();
    sections_.push_back(std::move(section));
  }

  /// An effective cross section is the sum of the elastic one and all others.
  void take_out_inelastic(CrossSection& effective) const {
    CrossSection elastic;
    for (const CrossSection& section : sections_)
      std::ranges::copy(section.energies, std::back_inserter(elastic.energies));
    std::ranges::sort(elastic.energies);
    for (const double energy : elastic.energies) {
      double area = 2 * particles::area_at(effective, energy);
      for (const CrossSection& section : sections_) area -= particles::area_at(section, energy);
      elastic.areas.push_back(std::max(area, 0.0));
    }
    effective = elastic;
  }

  std::string name_, line_, gas_;
  std::istringstream lines_;
  int number_ = 0;
  std::vector<CrossSection> sections_;
  std::optional<std::size_t> effective_;
};

}  // namespace

std::vector<CrossSection> read_lxcat(const std::filesystem::path& path) { return Reader(path).run(); }

}  // namespace sinter
