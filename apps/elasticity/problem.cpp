#include "problem.hpp"

#include <algorithm>
#include <cmath>

#include "obstacle.hpp"
#include "text.hpp"

namespace elasticity {
namespace {

using sinter::Formula;

/// A clamp is turned in steps of a fraction of a turn, so its angle must have a bound.
constexpr double max_angle = 1e4;
/// A linear problem scales with its loads, so a turn of one radian may stand for a unit twist. More is a real turn.
constexpr double max_linear_angle = 1;
constexpr double most_radius_with_contact = 0.7;
constexpr int most_steps = 1'000'000'000, most_modes = 1000;

std::string analysis(const sinter::Options& options) {
  return options.choice("analysis", "What to find: equilibrium, motion or natural frequencies",
                        {"static", "dynamic", "modes"});
}

bool is_dynamic(const sinter::Options& options) { return analysis(options) == "dynamic"; }

}  // namespace

bool has_own_time(const Formula& formula) { return formula.uses(sinter::Coefficient::Scalar::time); }

bool any_moves(const std::vector<sinter::Dirichlet>& supports) {
  return std::ranges::any_of(supports, [](const sinter::Dirichlet& support) { return !support.values.empty(); });
}

Problem::Problem(const sinter::Options& options)
    : fields(options),
      space(sinter::space_options(options)),
      files(options, is_dynamic(options) ? 100 : 1),
      options_(options) {
  declare_material(options, fields, "");
  const std::string plane =
      options.choice("plane", "What a mesh in two dimensions stands for", {"strain", "stress", "axisymmetric"});
  plane_stress = plane == "stress";
  axisymmetric = plane == "axisymmetric";
  read_steps();
  read_parts();
  read_supports();
  read_loads();
  read_contacts();
  read_points();
  max_cutbacks = options.integer("max_cutbacks", "How many times a step that fails may be halved", 10, 0, 30);

  probes = sinter::probes(options);
  output = options.output_path("output", "A .vtkhdf or .vtu file for the fields; with several steps, a series too");
  options.reserve_series("output");
}

Given Problem::given(const std::string& key, const char* help) { return {fields.formulas(key, help), key}; }

Given Problem::scalar(const std::string& key, const char* help) {
  const Formula formula = fields.formula(key, help, 0.0);
  return {options_.has(key) ? std::vector{formula} : std::vector<Formula>(), key};
}

void Problem::read_steps() {
  const bool dynamic = is_dynamic(options_);
  steps = options_.integer("num_steps", "Equal steps of a static load", 1, 1, 1000000);
  end = options_.number("max_time", "The time that a dynamic run goes to", 1.0);
  const double longest = options_.number("dt", "Its longest step (a hundredth of that)", end / 100);
  output_interval = options_.integer("output_interval", "The steps between the files of a series (1, or 10 if dynamic)",
                                     dynamic ? 10 : 1, 1, most_steps);
  const Dynamics read{options_.number("spectral_radius", "The share of the highest frequencies that a step keeps", 0.5),
                      options_.number("damping_mass", "Rayleigh's damping: the factor of the mass", 0.0),
                      options_.number("damping_stiffness", "That of the stiffness", 0.0),
                      given("initial_displacement", "Of a dynamic run"), given("initial_velocity", "Of a dynamic run")};
  modes = options_.integer("num_modes", "How many of the lowest frequencies -analysis modes finds", 10, 1, most_modes);
  if (analysis(options_) != "modes") {
    if (options_.has("num_modes")) options_.reject("num_modes", "it needs -analysis modes.");
    modes = 0;
  } else if (!sinter::Eigenproblem::is_available()) {
    options_.reject("analysis", "modes need SLEPc, and this build has none. docs/installing.md says how to add it.");
  }
  if (!dynamic) {
    for (const char* key : {"max_time", "dt", "spectral_radius", "damping_mass", "damping_stiffness",
                            "initial_displacement", "initial_velocity"}) {
      if (options_.has(key)) options_.reject(key, "the run is static. It has time only with -analysis dynamic.");
    }
    return;
  }
  if (options_.has("num_steps")) options_.reject("num_steps", "a dynamic run takes its steps from -dt and -max_time.");
  if (!options_.has("max_time")) options_.reject("analysis", "a dynamic run needs -max_time.");
  if (end <= 0) options_.reject("max_time", "it must be positive.");
  if (longest <= 0 || end / longest > most_steps)
    options_.reject("dt", "it must be positive, and give at most 10^9 steps.");
  if (read.spectral_radius < 0 || read.spectral_radius > 1)
    options_.reject("spectral_radius", "it must be from 0 to 1.");
  if (std::min(read.mass_damping, read.stiffness_damping) < 0)
    options_.reject(read.mass_damping < 0 ? "damping_mass" : "damping_stiffness", "it cannot be negative.");
  steps = static_cast<int>(std::ceil(end / longest * (1 - 1e-12)));
  dynamics = read;
}

void Problem::read_parts() {
  const Part all{{},
                 given("forcing_vec", "A force for each unit of undeformed volume"),
                 scalar("density", "The mass of a unit of undeformed volume, for -gravity and for inertia"),
                 scalar("expansion", "The strain for each unit of -temperature"),
                 scalar("temperature", "The rise from the state that is free of stress")};
  gravity = given("gravity", "The acceleration that gives the body its weight");
  for (const sinter::MaterialGroup& group : sinter::material_groups(options_)) {
    declare_material(options_, fields, group.prefix);
    const auto own = [](const Given& first, const Given& otherwise) {
      return first.formulas.empty() ? otherwise : first;
    };
    parts.push_back({group, own(given(group.prefix + "forcing_vec"), all.forcing),
                     own(scalar(group.prefix + "density"), all.density),
                     own(scalar(group.prefix + "expansion"), all.expansion),
                     own(scalar(group.prefix + "temperature"), all.temperature)});
  }
  options_.describe("material_GROUP_model", "The model in that group; _E, _forcing_vec and the others likewise");

  const bool heated = std::ranges::any_of(parts, [](const Part& part) { return !part.temperature.formulas.empty(); });
  for (const Part& part : parts) {
    if (!part.density.formulas.empty() && gravity.formulas.empty() && !has_inertia())
      options_.reject(part.density.key, "a density acts only under -gravity, or with -analysis dynamic or modes.");
    if (!part.expansion.formulas.empty() && !heated)
      options_.reject(part.expansion.key, "an expansion acts only with -temperature.");
    for (const Given* property : {&part.density, &part.expansion}) {
      if (std::ranges::any_of(property->formulas, has_own_time))
        options_.reject(property->key, "a material does not depend on t.");
    }
  }
  if (axisymmetric && !gravity.formulas.empty() && gravity.formulas[0].constant() != 0.0)
    options_.reject("gravity", "on a body of revolution it acts along the axis, which is y.");
}

sinter::Coefficient Problem::weighted(const Formula& formula) const {
  return at_points(axisymmetric && formula.constant() != 0.0 ? fields.parse(text("2*pi*x*", formula)) : formula);
}

sinter::Coefficients Problem::weighted(const std::vector<Formula>& formulas) const {
  std::vector<sinter::Coefficient> list;
  list.reserve(formulas.size());
  for (const Formula& formula : formulas) list.push_back(weighted(formula));
  return list;
}

void Problem::read_supports() {
  for (const std::string& group : options_.list("bc_clamp", "Groups of faces, edges or points that are held")) {
    const std::string start = "bc_clamp_" + group;
    clamps.push_back({group, given(start + "_translate"), options_.vector(start + "_rotate", "", 4),
                      options_.vector(start + "_center", "")});
    if (clamps.back().rotation.empty() && !clamps.back().center.empty())
      options_.reject(start + "_center", "that is the center of a turn, but there is no -" + start + "_rotate.");
  }
  options_.describe("bc_clamp_GROUP_translate X,Y,Z", "Its displacement (0)");
  options_.describe("bc_clamp_GROUP_rotate X,Y,Z,ANGLE", "An axis, and the radians that it turns by");
  options_.describe("bc_clamp_GROUP_center X,Y,Z", "A point of that axis (the origin)");

  for (const std::string& group : options_.list("bc_slip", "Groups that are held in some directions")) {
    const std::string key = "bc_slip_" + group + "_components";
    Slip& slip = slips.emplace_back(Slip{group, {}, given("bc_slip_" + group + "_translate")});
    if (!options_.has(key))
      options_.reject("bc_slip", "'" + group + "' needs -" + key + ", the directions that are held.");
    for (const double component : options_.vector(key, "")) {
      if ((component != 0 && component != 1 && component != 2) || std::ranges::count(slip.components, component) > 0)
        options_.reject(key, "the directions are 0, 1 and 2, each at most once.");
      slip.components.push_back(static_cast<int>(component));
    }
  }
  options_.describe("bc_slip_GROUP_components I,J", "Those directions: 0 is x");
  options_.describe("bc_slip_GROUP_translate A,B", "The displacement in each of them (0)");
  rollers = options_.list("bc_roller", "Groups of faces that are held along their normal, and may slide");
}

void Problem::read_loads() {
  const auto read = [&](const std::string& key, const char* help, std::vector<Load>& loads) {
    for (const std::string& group : options_.list(key, help)) {
      if (!options_.has(key + "_" + group))
        options_.reject(key, "'" + group + "' needs a value: -" + key + "_" + group + ".");
      loads.push_back({group, given(key + "_" + group)});
    }
  };
  read("bc_traction", "Groups of faces under a force of fixed direction", tractions);
  options_.describe("bc_traction_GROUP X,Y,Z", "That force, for each unit of undeformed area");
  read("bc_pressure", "Groups of faces under a pressure", pressures);
  options_.describe("bc_pressure_GROUP FORMULA", "That pressure, which follows the surface at finite strain");
  read("bc_force", "Groups of faces, edges or points under a total force", forces);
  options_.describe("bc_force_GROUP X,Y,Z", "That force, which is spread evenly and keeps its direction");
  for (const Load& load : forces) {
    for (const Formula& formula : load.value.formulas) {
      for (int variable = 0; variable < fields.first_own(); variable++) {
        if (variable != sinter::Coefficient::Scalar::time && formula.uses(variable))
          options_.reject(load.value.key, "a total force may depend on t, but not on the place. -bc_traction may.");
      }
    }
  }
}

void Problem::read_contacts() {
  for (const std::string& group : options_.list("bc_contact", "Groups of faces that may touch a rigid obstacle")) {
    const std::string start = "bc_contact_" + group;
    contacts.push_back({group, read_obstacle(options_, start, group), given(start + "_translate")});
  }
  describe_obstacle(options_);
  if (dynamics && !contacts.empty() && dynamics->spectral_radius > most_radius_with_contact)
    options_.reject("spectral_radius", "with contact it may be 0.7 at most, since an impact gains energy otherwise.");
}

void Problem::read_points() {
  material_points = options_.choice("method", "Finite elements, or material points", {"fem", "mpm"}) == "mpm";
  const int per_cell = options_.integer(
      "points_per_cell", "Material points in a whole cell (4 a direction for each degree)", 1, 1, 1 << 20);
  if (options_.has("points_per_cell")) given_points_per_cell = per_cell;
  const std::filesystem::path file =
      options_.input_path("voxels", "A file of labels, which spans the box around the mesh");
  std::vector<std::string> keys{"points_per_cell", "voxels"};
  for (Part& part : parts) {
    const std::string &prefix = part.group.prefix, region = prefix + "region", labels = prefix + "labels";
    const Formula filled =
        options_.formula(region, prefix.empty() ? "Material points fill where this is not 0" : "", 1.0);
    if (options_.has(region)) part.filled = filled;
    part.labels = options_.vector(labels, prefix.empty() ? "Or the voxels with these labels" : "");
    keys.insert(keys.end(), {region, labels});
    if (!part.labels.empty() && file.empty()) options_.reject(labels, "it needs a file of -voxels.");
    if (prefix.empty() && parts.size() > 1 && (part.filled || !part.labels.empty()))
      options_.reject(part.filled ? region : labels, "with -material, each material has its own.");
  }
  if (!material_points) {
    for (const std::string& key : keys) {
      if (options_.has(key)) options_.reject(key, "it needs -method mpm.");
    }
    return;
  }
  if (!file.empty()) {
    if (std::ranges::all_of(parts, [](const Part& part) { return part.labels.empty(); }))
      options_.reject("voxels", "no material says which labels it has: give -labels or -material_NAME_labels.");
    voxels.emplace(file);
  }
  for (const char* key : {"bc_traction", "bc_pressure", "bc_force", "bc_contact"}) {
    if (options_.has(key)) {
      options_.reject(key,
                      "material points leave the faces of the mesh behind. Load those near a surface with "
                      "-forcing_vec, whose x, y and z are where they started.");
    }
  }
  if (modes > 0) options_.reject("analysis", "modes need -method fem.");
  if (dynamics && dynamics->stiffness_damping != 0)
    options_.reject("damping_stiffness", "material points have only -damping_mass.");
  if (parts.size() > 1) parts.erase(parts.begin());
  if (!options_.has("degree")) space.degree = 1;
}

int Problem::points_per_cell(int dim) const {
  // Fewer points do not integrate the functions of a degree well.
  const auto usual = static_cast<int>(std::lround(std::pow(4 * space.degree, dim)));
  return material_points ? given_points_per_cell.value_or(usual) : 0;
}

std::vector<Formula> Problem::ramped(const Given& given, int count) const {
  std::vector<Formula> formulas = given.formulas;
  // A vector in the plane may be written with a z of zero.
  if (formulas.empty() || (count == 2 && formulas.size() == 3 && formulas[2].constant() == 0.0)) formulas.resize(count);
  if (std::ssize(formulas) != count)
    options_.reject(given.key,
                    text("expected ", count, count == 1 ? " value" : " values", ", not ", formulas.size(), "."));
  for (Formula& formula : formulas) {
    if (!has_own_time(formula) && !dynamics) formula = fields.parse(text("t*", formula));
  }
  return formulas;
}

std::vector<Formula> Problem::motion(const Clamp& clamp, int dim, bool finite_strain) const {
  const std::string start = "bc_clamp_" + clamp.group;
  if (clamp.rotation.empty() && clamp.translation.formulas.empty()) return {};
  std::vector<Formula> formulas = ramped(clamp.translation, dim);
  if (clamp.rotation.empty()) return formulas;

  if (dynamics)
    options_.reject(start + "_rotate",
                    "in a dynamic run, write the motion as formulas of t in -" + start + "_translate.");
  if (axisymmetric) options_.reject(start + "_rotate", "a body of revolution cannot turn and stay one.");
  const std::vector<double>& given = clamp.rotation;
  const double length = std::hypot(given[0], given[1], given[2]), angle = given[3];
  if (length == 0 || (dim == 2 && (given[0] != 0 || given[1] != 0)))
    options_.reject(start + "_rotate", dim == 2 ? "in the plane, the axis is 0,0,1." : "the axis has no length.");
  if (std::abs(angle) > max_angle)
    options_.reject(start + "_rotate", text("the angle is in radians, and may be ", max_angle, " at most."));
  if (!finite_strain && std::abs(angle) > max_linear_angle) {
    options_.reject(start + "_rotate",
                    "a turn of over one radian is too far for the linear model, whose rotations are infinitesimal. Use "
                    "-model neo-hookean, or scale the result of a smaller angle.");
  }
  std::vector<double> center = clamp.center;
  if (!center.empty() && std::ssize(center) != dim && center.size() != 3)
    options_.reject(start + "_center", text("expected ", dim, " numbers."));
  center.resize(3);

  // Rodrigues' formula, in a form that is accurate at small angles.
  using Text = std::array<std::string, 3>;
  const auto axis_cross = [&](const Text& v) {
    Text product;
    for (int i = 0; i < 3; i++) {
      const int j = (i + 1) % 3, k = (i + 2) % 3;
      product[i] = text("(", given[j] / length, "*", v[k], " - ", given[k] / length, "*", v[j], ")");
    }
    return product;
  };
  const Text once =
      axis_cross({text("(x - ", center[0], ")"), text("(y - ", center[1], ")"), text("(z - ", center[2], ")")});
  const Text twice = axis_cross(once);
  for (int i = 0; i < dim; i++) {
    const std::string turn = finite_strain
                                 ? text("sin(", angle, "*t)*", once[i], " + 2*sin(", angle / 2, "*t)^2*", twice[i])
                                 : text(angle, "*t*", once[i]);
    formulas[i] = fields.parse(text(formulas[i], " + ", turn));
  }
  return formulas;
}

std::vector<sinter::Dirichlet> Problem::supports(int dim, bool finite_strain) const {
  std::vector<sinter::Dirichlet> conditions;
  for (const std::string& group : rollers)
    conditions.emplace_back(sinter::Dirichlet::roller(group)).origin = options_.where("bc_roller");
  for (const Slip& slip : slips) {
    if (std::ranges::max(slip.components) >= dim)
      options_.reject("bc_slip_" + slip.group + "_components", "in the plane, the directions are 0 and 1.");
    conditions.emplace_back(slip.group, std::vector<Formula>(), slip.components).origin = options_.where("bc_slip");
    if (!slip.translation.formulas.empty())
      conditions.back().values = ramped(slip.translation, static_cast<int>(slip.components.size()));
  }
  for (const Clamp& clamp : clamps)
    conditions.emplace_back(clamp.group, motion(clamp, dim, finite_strain)).origin = options_.where("bc_clamp");
  for (sinter::Dirichlet& condition : conditions) condition.given = fields.values();
  return conditions;
}

}  // namespace elasticity
