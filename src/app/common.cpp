// Options that the apps read alike.
#include <algorithm>
#include <sinter/app.hpp>

namespace sinter {

std::vector<MaterialGroup> material_groups(const Options& options) {
  const auto names = std::make_shared<const std::vector<std::string>>(
      options.list("material", "Groups of cells with properties of their own"));
  std::vector<MaterialGroup> groups{{{.among = names->empty() ? nullptr : names}, ""}};
  for (const std::string& name : *names) groups.push_back({{.group = name, .among = names}, "material_" + name + "_"});
  return groups;
}

SpaceOptions space_options(const Options& options) {
  options.alias("order", "degree");
  return {.degree = options.integer("degree", "The polynomial degree (-order too)", 2, 1, 20),
          .q_extra = options.integer("q_extra", "Gauss points a direction beyond degree + 1", 0, -1, 16)};
}

std::vector<Probe> probes(const Options& options) {
  std::vector<Probe> all;
  for (const std::string& name : options.list("probe", "Names of points at which to report")) {
    if (!options.has("probe_" + name))
      options.reject("probe", "the probe '" + name + "' needs -probe_" + name + " x,y,z.");
    all.push_back({name, options.vector("probe_" + name, "")});
  }
  options.describe("probe_NAME X,Y,Z", "That point, in the mesh as it is given");
  return all;
}

std::span<const double> Probe::in(const Options& options, int dim) const {
  const std::span<const double> all(point);
  if (std::ssize(all) < dim || all.size() > 3 || (std::ssize(all) != dim && all.size() != 3) ||
      std::ranges::any_of(all.subspan(dim), [](double x) { return x != 0; }))
    options.reject("probe_" + name, "expected " + std::to_string(dim) + " coordinates.");
  return all.first(dim);
}

void check_axisymmetric(const Options& options, const Mesh& mesh) {
  // Nodes of the axis may be off it by the rounding of a file.
  constexpr double rounding = 1e-9;
  if (mesh.dimension() != 2 || mesh.space_dimension() != 2)
    options.reject("plane", "a body of revolution needs a mesh of the xy plane.");
  const auto [low, high] = mesh.bounds();
  if (low[0] < -rounding * high[0])
    options.reject("plane", "x is the distance from the axis, which is y, but the mesh has negative values of it.");
}

}  // namespace sinter
