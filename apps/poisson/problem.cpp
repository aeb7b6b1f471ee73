#include "problem.hpp"

#include <algorithm>
#include <cmath>

namespace poisson {
namespace {

using sinter::Formula;
using sinter::Region;

double common_level(const std::vector<sinter::Dirichlet>& conditions) {
  double low = HUGE_VAL, high = -HUGE_VAL;
  for (const sinter::Dirichlet& condition : conditions) {
    const double value = condition.values[0].constant().value_or(0);
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return conditions.empty() ? 0 : std::clamp(0.0, low, high);
}

}  // namespace

Problem::Problem(const sinter::Options& options)
    : fields(options, {"u"}), space(sinter::space_options(options)), files(options), options_(options) {
  axisymmetric = options.choice("plane", "What a mesh in the xy plane stands for", {"cartesian", "axisymmetric"}) ==
                 "axisymmetric";
  read_time();
  read_cells();
  read_conditions();
  const Formula solution =
      checked("exact", fields.formula("exact", "The exact solution, for l2_error in the report", 0.0));
  if (options.has("exact")) exact = solution;
  const Formula start =
      checked("initial", fields.formula("initial", "u at t = 0; or the first guess, if a coefficient has u", 0.0));
  if (options.has("initial")) initial = start;
  if (initial && !is_transient() && !nonlinear)
    options.reject("initial", "the problem is steady and linear. It has time only with -max_time.");
  probes = sinter::probes(options);
  output = options.output_path("output", "A .vtkhdf or .vtu file for u and the flux; with time, a series too");
  if (is_transient()) options.reserve_series("output");

  if (is_transient() || nonlinear) return;
  dirichlet_level = common_level(space.dirichlet);
  for (sinter::Dirichlet& condition : space.dirichlet) {
    if (dirichlet_level != 0) condition.values = {fields.parse("(" + condition.values[0].text() + ") - t")};
  }
}

void Problem::read_time() {
  constexpr int default_steps = 100, most = std::numeric_limits<int>::max();
  const double end = options_.number("max_time", "The time to run to. Without it, the problem is steady", 0.0);
  options_.describe("dt NUMBER", "The longest time step (default: a hundredth of -max_time)");
  output_interval =
      options_.integer("output_interval", "Steps between the files of the series of -output", 10, 1, most);
  if (!options_.has("max_time")) {
    for (const char* key :
         {"dt", "capacity", "output_interval", "history_csv", "checkpoint", "checkpoint_interval", "restart"}) {
      if (options_.has(key)) options_.reject(key, "the problem is steady. It has time only with -max_time.");
    }
    return;
  }
  const double longest = options_.number("dt", "", end / default_steps);
  if (end <= 0) options_.reject("max_time", "it must be positive.");
  if (longest <= 0) options_.reject("dt", "it must be positive.");
  if (end / longest >= most) options_.reject("max_time", "it must be under 2^31 steps.");
  steps = static_cast<int>(std::ceil(end / longest * (1 - 1e-12)));
  dt = end / steps;
}

Formula Problem::checked(const std::string& key, const Formula& formula) {
  if (!is_transient() && formula.uses(sinter::Coefficient::Scalar::time))
    options_.reject(key, "the formula '" + formula.text() + "' has t, but the problem is steady and has no time.");
  nonlinear = nonlinear || uses_u(formula);
  return formula;
}

Coefficient Problem::read(const std::string& key, const char* help, const Coefficient& fallback) {
  return {checked(key, fields.formula(key, help, fallback.formula, true)),
          options_.has(key) || fallback.key.empty() ? key : fallback.key};
}

void Problem::read_cells() {
  const auto read_part = [&](const sinter::MaterialGroup& group, const Part& fallback, bool describe) {
    const auto help = [&](const char* text) { return describe ? text : ""; };
    Part part = fallback;
    part.region = group.region;
    const std::string key = group.prefix + "conductivity";
    std::vector<Formula> entries =
        fields.formulas(key, help("The conductivity k: a positive formula, or a tensor's entries (1)"), true, true);
    for (const Formula& entry : entries) checked(key, entry);
    if (!entries.empty()) {
      part.conductivity = {entries[0], key};
      part.tensor = entries.size() > 1 ? entries : std::vector<Formula>();
    }
    part.reaction = read(group.prefix + "reaction", help("The reaction coefficient c, a formula"), fallback.reaction);
    part.source = read(group.prefix + "source", help("The source f, a formula"), fallback.source);
    part.capacity = read(group.prefix + "capacity", help("The capacity m, a positive formula"), fallback.capacity);
    if (!is_transient() && options_.has(part.capacity.key))
      options_.reject(part.capacity.key, "the problem is steady. It has time only with -max_time.");
    return part;
  };
  const Part all =
      read_part({}, {.conductivity = {1.0, "conductivity"}, .capacity = {1.0, ""}, .key = "material"}, true);
  for (const sinter::MaterialGroup& group : sinter::material_groups(options_))
    cells.push_back(read_part(group, all, false));
  for (const auto& [coefficient, lacks] :
       {std::pair(&Part::conductivity, &Part::lacks_conductivity), std::pair(&Part::capacity, &Part::lacks_capacity)}) {
    const auto has = [&, member = coefficient](const Part& part) { return options_.has((part.*member).key); };
    if (std::ranges::none_of(cells, has)) continue;
    for (Part& part : cells) part.*lacks = !has(part);
  }
  options_.describe("material_GROUP_conductivity", "k in that group; _reaction, _source and _capacity likewise");
}

void Problem::read_conditions() {
  for (const std::string& group : options_.list("bc_dirichlet", "Groups of faces, edges or points where u is given")) {
    const std::string key = "bc_dirichlet_" + group;
    space.dirichlet.emplace_back(group, std::vector{checked(key, fields.formula(key, "", 0.0))});
    space.dirichlet.back().origin = options_.where("bc_dirichlet");
  }
  options_.describe("bc_dirichlet_GROUP", "u there, a formula (0)");
  for (const std::string& group : options_.list("bc_neumann", "Groups of faces where k du/dn = g"))
    faces.push_back(
        {.region = Region::faces(group), .source = read("bc_neumann_" + group, "", {}), .key = "bc_neumann"});
  options_.describe("bc_neumann_GROUP", "g there, a formula (0)");
  for (const std::string& group : options_.list("bc_robin", "Groups of faces where k du/dn + h u = g")) {
    const std::string key = "bc_robin_" + group + "_coefficient";
    faces.push_back({.region = Region::faces(group),
                     .reaction = {checked(key, fields.formula(key, "", {}, true)), key},
                     .source = read("bc_robin_" + group + "_value", "", {}),
                     .key = "bc_robin"});
  }
  options_.describe("bc_robin_GROUP_coefficient", "h there, a formula");
  options_.describe("bc_robin_GROUP_value", "g there, a formula (0): h times the surroundings' u");
}

void Problem::fit_to(const sinter::Context& context, const sinter::Mesh& mesh) {
  if (axisymmetric) sinter::check_axisymmetric(options_, mesh);
  fields.load(context, mesh);
  for (sinter::Dirichlet& condition : space.dirichlet) condition.given = fields.values();
  for (Part& part : cells) {
    if (!part.tensor.empty()) complete_tensor(part, mesh.space_dimension());
  }
}

void Problem::complete_tensor(Part& part, int dim) const {
  const std::vector<Formula> given = std::exchange(part.tensor, std::vector<Formula>(6));
  const auto count = static_cast<int>(given.size());
  if (dim == 1 || (count != dim && count != dim * (dim + 1) / 2 && count != dim * dim)) {
    options_.reject(part.conductivity.key,
                    "there are " + std::to_string(count) + " values. " +
                        (dim == 1   ? "In one dimension, a conductivity has one."
                         : dim == 2 ? "A tensor in the plane is xx,yy or xx,yy,xy or its four entries."
                                    : "A tensor is xx,yy,zz or xx,yy,zz,xy,yz,xz or its nine entries."));
  }
  for (int i = 0; i < dim; i++) part.tensor[i] = given[count == dim * dim ? i * (dim + 1) : i];
  for (int i = 0; i < dim * (dim - 1) / 2 && count > dim; i++) {
    const int j = (i + 1) % 3;
    part.tensor[3 + i] = given[count == dim * dim ? i * dim + j : dim + i];
    if (count == dim * dim && sinter::CaseRecord::spelling(part.tensor[3 + i].text()) !=
                                  sinter::CaseRecord::spelling(given[j * dim + i].text()))
      options_.reject(part.conductivity.key, "the tensor must be symmetric.");
  }
  // It is positive only where the leading minors are too.
  std::array<std::string, 6> k;
  for (std::size_t i = 0; i < k.size(); i++) k[i] = "(" + part.tensor[i].text() + ")";
  const std::string minor = "(" + k[0] + "*" + k[1] + " - " + k[3] + "^2)";
  const std::string determinant = minor + "*" + k[2] + " + 2*" + k[3] + "*" + k[4] + "*" + k[5] + " - " + k[0] + "*" +
                                  k[4] + "^2 - " + k[1] + "*" + k[5] + "^2";
  const std::string least = "min(" + k[0] + ", " + k[1] + ") * (" + minor + " > 0)";
  part.conductivity.formula =
      fields.parse(dim == 2 ? least : "min(" + least + ", " + k[2] + ") * (" + determinant + " > 0)");
}

sinter::Coefficient Problem::at_points(const Formula& formula) const {
  std::vector<sinter::PointValues> values = fields.values();
  values.push_back(sinter::Unknown());
  return {formula, values};
}

sinter::Coefficient Problem::weighted(const Formula& formula) const {
  return at_points(axisymmetric && formula.constant() != 0.0 ? fields.parse("2*pi*x*(" + formula.text() + ")")
                                                             : formula);
}

}  // namespace poisson
