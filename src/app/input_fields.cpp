#include <algorithm>
#include <regex>
#include <sinter/app.hpp>
#include <sinter/data.hpp>
#include <sinter/input.hpp>

#include "app/options.hpp"
#include "support/check.hpp"
#include "support/suggest.hpp"

namespace sinter {

InputFields::InputFields(const Options& options, const std::vector<std::string>& own)
    : options_(options), own_(own.size()) {
  for (const std::string& name : options.list("field", "Names of fields from files, which formulas may use")) {
    static const std::regex word("[A-Za-z][A-Za-z0-9_]*");
    if (!std::regex_match(name, word))
      options.reject("field",
                     "'" + name + "' cannot be a name in a formula: use a letter, and then letters, digits or _.");
    if (lower_case(name) == "pi" || std::ranges::count(variables_, name) > 0 || std::ranges::count(own, name) > 0)
      options.reject("field", "'" + name + "' has another meaning in a formula.");
    Field& field = fields_.emplace_back(Field{"field_" + name});
    if (!options.has(field.key))
      options.reject("field", "the field '" + name + "' needs -" + field.key + " FILE or FILE:ARRAY.");
    app::Setting file = *options.state().look_up(field.key);
    std::error_code ignored;
    if (const std::size_t colon = file.value.rfind(':'); colon != std::string::npos && !exists(file.path(), ignored)) {
      field.array = file.value.substr(colon + 1);
      file.value.resize(colon);
    }
    if (file.value.empty()) file.reject("needs a file.");
    options.state().files.add({file, field.path = file.path()});
    variables_.push_back(name);
  }
  options.describe("field_NAME FILE[:ARRAY]", "An app's -output, or a Gmsh or Exodus II file with data");
  variables_.insert(variables_.end(), own.begin(), own.end());
}

std::vector<std::string> InputFields::variables(bool own) const {
  return {variables_.begin(), variables_.end() - (own ? 0 : static_cast<int>(own_))};
}

void InputFields::note(const Formula& formula) {
  for (int i = 0; i < std::ssize(fields_); i++)
    fields_[i].used = fields_[i].used || formula.uses(Coefficient::Scalar::first_entry + i);
}

Formula InputFields::formula(std::string_view key, std::string_view help, const std::optional<Formula>& fallback,
                             bool own) {
  Formula read = options_.formula(key, help, fallback, variables(own));
  note(read);
  return read;
}

std::vector<Formula> InputFields::formulas(std::string_view key, std::string_view help, bool own, bool one_will_do) {
  std::vector<Formula> read = options_.formulas(key, help, variables(own), one_will_do);
  for (const Formula& each : read) note(each);
  return read;
}

void InputFields::load(const Context& context, const Mesh& mesh) {
  for (Field& field : fields_) {
    if (!field.used) options_.reject(field.key, "no formula uses this field.");
    try {
      const InputField read =
          read_field(context, mesh, field.path, field.array, field.key.substr(field.key.find('_') + 1));
      std::array<double, 2> norms{};
      call(VecNorm(read.values, NORM_1_AND_2, norms.data()));
      field.summary = fmt::format("a field of norms {:.9g} and {:.9g}", norms[0], norms[1]);
      values_.push_back(Given(read.space, read.values));
    } catch (const Error& error) {
      options_.reject(field.key, error.what());
    }
  }
}

std::vector<std::pair<std::string, std::string>> InputFields::summaries() const {
  std::vector<std::pair<std::string, std::string>> all;
  all.reserve(fields_.size());
  for (const Field& field : fields_) all.emplace_back(lower_case(field.key), field.summary);
  return all;
}

}  // namespace sinter
