#include "material.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>
#include <sinter/physics/materials.hpp>
#include <sstream>

#include "rest_state.hpp"
#include "stretches.hpp"
#include "text.hpp"

namespace elasticity {
namespace {

using sinter::Formula;

/// From this ratio on, displacements alone are too stiff, and their solver is slow.
constexpr double locking_ratio = 0.49;
/// In shear moduli. The return to the yield surface has a fixed number of steps, which are enough up to this.
constexpr double steepest_saturation = 30;

/// In the order of Material::Model.
const std::vector<std::string> models{"linear", "neo-hookean", "neo-hookean-isochoric", "mooney-rivlin", "energy",
                                      "j2",     "j2-finite"};
/// In the order of Material::plasticity.
constexpr std::array plastic_keys{"yield_stress", "hardening", "saturation_stress", "saturation_rate",
                                  "kinematic_hardening"};

std::string lower_case(std::string name) {
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return name;
}

/// What follows the prefix in each key of a material that was given with it.
std::vector<std::string> names_given(const sinter::Options& options, const std::string& prefix) {
  std::vector<std::string> names;
  for (const char* name : {"model", "E", "nu", "mu_1", "mu_2", "energy", "formulation"}) {
    if (options.has(prefix + name)) names.emplace_back(name);
  }
  for (const char* name : plastic_keys) {
    if (options.has(prefix + name)) names.emplace_back(name);
  }
  for (const std::string& name : options.names_after(prefix + "parameters_")) {
    if (options.has(prefix + "parameters_" + name)) names.push_back("parameters_" + name);
  }
  return names;
}

/// Reads one material, and adds the keys that decide it to `taken`, in lower case.
class Reader {
 public:
  Reader(const sinter::App& app, sinter::InputFields& fields, const Place& place, std::set<std::string>& taken)
      : app_(app), options_(app.options()), fields_(fields), place_(place), prefix_(place.prefix), taken_(taken) {}

  /// Call it after `read`.
  void refuse_other_keys() const {
    for (const std::string& name : names_given(options_, prefix_)) {
      if (taken_.contains(lower_case(prefix_ + name))) continue;
      if (model_ == "energy" && name.starts_with("parameters_"))
        options_.reject(prefix_ + name, "the energy '" + energy_ + "' has no such parameter.");
      const bool inherited = !prefix_.empty() && !options_.has(prefix_ + "model");
      options_.reject(prefix_ + name,
                      "the model " + model_ + " takes no " + name + "." +
                          (inherited ? " -" + prefix_ + "model gives this group a model of its own." : ""));
    }
  }

  Material read(bool plane_stress, int degree) {
    model_ = options_.choice(take("model"), "", models);
    if (!given("model") && given("energy")) model_ = "energy";
    if (plane_stress && model_ != "linear")
      options_.reject("plane", "plane stress is for the linear model only, not for " + model_ + ".");
    Material material{static_cast<Material::Model>(std::ranges::find(models, model_) - models.begin())};
    if (model_ == "energy") {
      read_energy(material);
    } else {
      read_moduli(material);
    }
    if (model_.starts_with("j2")) {
      read_plasticity(material);
    } else {
      choose_formulation(material, plane_stress, degree);
    }
    return material;
  }

 private:
  [[nodiscard]] std::string key(const std::string& name) const {
    return options_.has(prefix_ + name) ? prefix_ + name : name;
  }
  [[nodiscard]] bool given(const std::string& name) const { return options_.has(key(name)); }

  [[nodiscard]] std::string take(const std::string& name) const {
    taken_.insert(lower_case(key(name)));
    return key(name);
  }

  [[nodiscard]] std::string need(const std::string& name) const {
    if (given(name)) return take(name);
    throw sinter::Error("the model " + model_ + " needs -" + (prefix_.empty() ? "" : prefix_ + name + " or -") + name +
                        ".");
  }

  [[nodiscard]] double number(const std::string& name) const { return options_.number(need(name), ""); }

  [[nodiscard]] Formula modulus(const std::string& name) const {
    Formula formula = fields_.formula(need(name), "");
    if (formula.uses(sinter::Coefficient::Scalar::time)) options_.reject(key(name), "a material does not depend on t.");
    if (!std::isfinite(formula.constant() ? formula.constant().value_or(0) : place_.integrals(formula)[0]))
      options_.reject(key(name), "the formula '" + formula.text() + "' is NaN or infinite in the mesh");
    return formula;
  }

  /// Whether a comparison holds at any point.
  [[nodiscard]] bool anywhere(const std::string& condition) const {
    const Formula formula = fields_.parse(condition);
    return (formula.constant() ? formula.constant().value_or(0) : place_.integrals(formula)[0]) > 0;
  }

  void read_moduli(Material& material) const {
    if (model_ == "mooney-rivlin") {
      const Formula first = modulus("mu_1");
      material.second_shear = modulus("mu_2");
      material.shear = fields_.parse(text(first, " + ", material.second_shear));
      if (anywhere(text(material.shear, " <= 0")))
        options_.reject(key("mu_1"), "mu_1 + mu_2 is the shear modulus, and must be positive.");
    } else {
      material.shear = modulus("E");
      if (anywhere(text(material.shear, " <= 0"))) options_.reject(key("E"), "Young's modulus must be positive.");
    }
    const Formula& nu = material.poisson = modulus("nu");
    if (anywhere(text("(", nu, " <= -1) + (", nu, " > 0.5)")))
      options_.reject(key("nu"),
                      "Poisson's ratio must be over -1, and at most 0.5, where the bulk modulus is infinite.");
    if (model_ != "mooney-rivlin") material.shear = fields_.parse(text(material.shear, " / (2*(1 + ", nu, "))"));
    material.typical_shear = material.shear.constant().value_or(0);
    if (material.shear.constant()) return;
    const std::vector<double> sums = place_.integrals(material.shear);
    material.typical_shear = sums[4] > 0 ? sums[4] / sums[3] : 1;
  }

  void read_plasticity(Material& material) const {
    for (const std::string name : plastic_keys) {
      const bool is_yield = name == "yield_stress", is_taken = name != "kinematic_hardening" || model_ == "j2";
      const Formula& value =
          material.plasticity.emplace_back(is_yield || (is_taken && given(name)) ? modulus(name) : 0.0);
      if (anywhere(text(value, is_yield ? " <= 0" : " < 0")))
        options_.reject(key(name),
                        is_yield
                            ? "it must be positive."
                            : "it cannot be negative: a material that softens has no solution apart from its mesh.");
    }
    const Formula &saturation = material.plasticity[2], &rate = material.plasticity[3];
    if (anywhere(text("(", saturation, " > 0)*(", rate, " == 0)")))
      options_.reject(key("saturation_stress"), "it acts only with a positive -saturation_rate.");
    if (anywhere(text(saturation, "*", rate, " > ", steepest_saturation, "*", material.shear)))
      options_.reject(key("saturation_rate"),
                      text("its product with the saturation stress is the first slope of the hardening, and may be ",
                           steepest_saturation, " shear moduli at most."));
    if (anywhere(text(material.poisson, " >= 0.5")))
      options_.reject(key("nu"),
                      "Poisson's ratio of a plastic material is that of its elastic strain, and must be under 0.5.");
    material.reduced = options_.choice(take("formulation"), "", {"mixed", "displacement"}) == "mixed";
  }

  void choose_formulation(Material& material, bool plane_stress, int degree) const {
    // A sheet that may get thinner does not lock.
    const bool locks = !plane_stress && anywhere(text(material.poisson, " >= ", locking_ratio));
    const bool reaches_half = locks && anywhere(text(material.poisson, " >= 0.5"));
    material.incompressible = reaches_half && !anywhere(text(material.poisson, " < 0.5"));
    material.mixed = given("formulation")
                         ? options_.choice(take("formulation"), "", {"displacement", "mixed"}) == "mixed"
                         : locks && degree > 1;
    if (material.mixed && (plane_stress || degree == 1))
      options_.reject(key("formulation"), plane_stress ? "plane stress needs no pressure, and has none."
                                                       : "the mixed formulation needs -degree 2 or more.");
    if (reaches_half && !material.mixed)
      options_.reject(key("nu"),
                      "Poisson's ratio must be under 0.5 here. At 0.5 the bulk modulus is infinite, which needs "
                      "-formulation mixed and -degree 2 or more.");
    if (locks && degree == 1 && !given("formulation"))
      app_.print(options_.where(key(model_ == "energy" ? "energy" : "nu")) +
                 ": at degree 1, a material this close to incompressible comes out far too stiff. Use -degree 2.");
  }

  void read_energy(Material& material) {
    const std::string energy_key = need("energy");
    std::vector<std::string> names{"I1", "I2", "J"};
    const std::size_t invariants = names.size();
    std::set<std::string> seen;
    for (const std::string& start : {prefix_ + "parameters_", std::string("parameters_")}) {
      for (const std::string& name : options_.names_after(start)) {
        if (std::set<std::string>{"i1", "i2", "j", "pi"}.contains(lower_case(name)))
          options_.reject(start + name, "I1, I2, J and pi cannot be the names of parameters.");
        if (seen.insert(lower_case(name)).second) names.push_back(name);
      }
    }
    // A parameter may have taken the name of a stretch.
    std::vector<std::string> all = names;
    if (std::ranges::none_of(stretch_names, [&](const char* name) { return seen.contains(name); }))
      all.insert(all.end(), stretch_names.begin(), stretch_names.end());
    sinter::Potential potential{.logarithmic = {false, false, true}};
    try {
      potential.formula = options_.formula(energy_key, "", {}, all);
    } catch (const sinter::Error& error) {
      const std::string message = error.what();
      if (message.find("unknown name") == std::string::npos) throw;
      throw sinter::Error(message + "\nA parameter gets its value from -" + prefix_ + "parameters_NAME.");
    }
    energy_ = potential.formula.text();
    for (std::size_t i = invariants; i < names.size(); i++)
      potential.parameters.push_back(potential.formula.uses(static_cast<int>(i)) ? number("parameters_" + names[i])
                                                                                 : 0);
    for (std::size_t i = names.size(); i < all.size(); i++)
      material.in_stretches = material.in_stretches || potential.formula.uses(static_cast<int>(i));
    potential.formula = material.in_stretches ? in_stretches(energy_, names) : Formula(energy_, names);
    if (material.in_stretches) potential.logarithmic = {true, true, true};
    if (material.in_stretches && !treats_stretches_alike(potential))
      options_.reject(
          energy_key,
          "the energy '" + energy_ +
              "' changes when two stretches are exchanged. They have no order, so it must treat them alike.");
    const RestState rest{potential};
    check_at_rest(rest);
    material.potential = potential;
    material.shear = material.typical_shear = rest.shear;
    material.poisson = (3 * rest.bulk - 2 * rest.shear) / (6 * rest.bulk + 2 * rest.shear);
  }

  /// An energy with no finite, positive stiffness at rest would only show as a solver's failure.
  void check_at_rest(const RestState& rest) const {
    // A modulus this much smaller than the other is what rounding leaves of none.
    constexpr double negligible = 1e-12;
    const std::string formula =
        "the energy '" + energy_ + "'" + (prefix_.empty() ? "" : ", with the parameters of -" + prefix_ + "*,");
    const auto refuse = [&](const std::string& reason) { options_.reject(key("energy"), formula + reason); };
    if (!rest.defined) {
      refuse(
          " is not finite near the undeformed state, I1 = I2 = 3 and J = 1. A root needs an argument that is never "
          "negative, such as J^(-2/3)*I1 - 3; I1 - 3 is negative under compression.");
    }
    if (!rest.bounded) {
      refuse(
          " has no finite stress or stiffness in the undeformed state. A power of J^(-2/3)*I1 - 3 must be at least 1, "
          "and one of J - 1 at least 2.");
    }
    if (rest.shear <= negligible * std::abs(rest.bulk))
      refuse(" does not resist shear: at rest, dW/dI1 + dW/dI2 must be positive.");
    if (rest.bulk <= negligible * rest.shear)
      refuse(" does not resist a change of volume. Add a term such as K/2*log(J)^2.");
    if (rest.tension == 0) return;
    // That is how a swelling or a shrink fit is written, so it is no error.
    std::ostringstream notice;
    notice << options_.where(key("energy")) << ": " << formula << " has a stress of " << rest.tension
           << " in the undeformed state, so the body " << (rest.tension > 0 ? "shrinks" : "swells")
           << " with no load. If that is not meant, add the term " << -rest.tension << "*log(J).";
    app_.print(notice.str());
  }

  const sinter::App& app_;
  const sinter::Options& options_;
  sinter::InputFields& fields_;
  const Place& place_;
  std::string prefix_, model_, energy_;
  std::set<std::string>& taken_;
};

}  // namespace

void declare_material(const sinter::Options& options, sinter::InputFields& fields, const std::string& prefix) {
  if (prefix.empty()) {
    (void)options.choice("model", "The material's model", models);
    options.describe("E FORMULA", "Young's modulus, for all models but mooney-rivlin and energy");
    options.describe("nu FORMULA", "Poisson's ratio, for all models but energy");
    options.describe("mu_1 FORMULA", "With -mu_2, the shear moduli of mooney-rivlin");
    options.describe("energy FORMULA",
                     "The model energy's W, in I1 = tr C, I2, J, the stretches lambda1 to lambda3, and parameters");
    options.describe("parameters_NAME NUMBER", "A parameter of that formula");
    options.describe("yield_stress FORMULA", "Where j2 and j2-finite first yield");
    options.describe("hardening FORMULA", "The rise of that stress with the plastic strain (0)");
    options.describe("saturation_stress FORMULA", "A further rise, which levels off at -saturation_rate (0)");
    options.describe("kinematic_hardening FORMULA", "The modulus of the back stress of j2 (0)");
    options.describe("formulation displacement|mixed",
                     "Whether the pressure is a field too (default: mixed from nu = 0.49, and if plastic)");
  }
  // This tells the fields that they are used.
  for (const std::string& name : names_given(options, prefix)) {
    if (name == "E" || name == "nu" || name.starts_with("mu_") || std::ranges::count(plastic_keys, name) > 0)
      (void)fields.formula(prefix + name, "");
  }
}

std::vector<Material> read_materials(const sinter::App& app, sinter::InputFields& fields,
                                     const std::vector<Place>& places, bool plane_stress, int degree) {
  std::vector<Material> materials;
  std::set<std::string> taken;
  for (const Place& place : places) {
    Reader reader(app, fields, place, taken);
    materials.push_back(reader.read(plane_stress, degree));
    // A key without a prefix may yet be taken by another material.
    if (!place.prefix.empty() || places.size() == 1) reader.refuse_other_keys();
  }
  for (const std::string& name : names_given(app.options(), "")) {
    if (!taken.contains(lower_case(name)))
      app.options().reject(name, "no material uses this key: each has a value of its own, or takes none.");
  }
  return materials;
}

}  // namespace elasticity
