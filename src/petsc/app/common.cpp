// Options that the apps read alike.
#include <sinter/app.hpp>

namespace sinter {

std::vector<MaterialGroup> material_groups(const Options& options) {
  std::vector<MaterialGroup> groups{{Region::cells(), ""}};
  for (const std::string& group : options.list("material", "Groups of cells with properties of their own")) {
    for (MaterialGroup& earlier : groups) earlier.region.except.push_back(group);
    groups.push_back({Region::cells(group), "material_" + group + "_"});
  }
  return groups;
}

SpaceOptions space_options(const Options& options) {
  options.alias("order", "degree");
  return {.degree = options.integer("degree", "The polynomial degree (-order too)", 2, 1, 20),
          .q_extra = options.integer("q_extra", "Gauss points a direction beyond degree + 1", 0, -1, 16)};
}

}  // namespace sinter
