#include "obstacle.hpp"

#include <cmath>

namespace elasticity {
namespace {

sinter::Vec<double, 3> point(const sinter::Options& options, const std::string& key) {
  std::vector<double> given = options.vector(key, "");
  if (given.size() == 1 || given.size() > 3) options.reject(key, "expected a number for each direction.");
  given.resize(3);
  return {given[0], given[1], given[2]};
}

sinter::Vec<double, 3> direction(const sinter::Options& options, const std::string& key) {
  const sinter::Vec<double, 3> given = point(options, key);
  const double length = std::hypot(given[0], given[1], given[2]);
  if (length == 0) options.reject(key, "that direction has no length.");
  return given / length;
}

}  // namespace

sinter::physics::Obstacle read_obstacle(const sinter::Options& options, const std::string& start,
                                        const std::string& group) {
  const std::string shape = options.choice(start + "_shape", "", {"plane", "cylinder", "sphere"});
  const auto check = [&](const std::string& end, bool takes, bool needs) {
    if (options.has(start + end) && !takes)
      options.reject(start + end, "a " + shape + " has none. -" + start + "_shape chooses another obstacle.");
    if (!options.has(start + end) && needs)
      options.reject("bc_contact", "the " + shape + " of '" + group + "' needs -" + start + end + ".");
  };
  check("_radius", shape != "plane", shape != "plane");
  check("_axis", shape == "cylinder", false);
  check("_normal", shape == "plane", shape == "plane");

  sinter::physics::Obstacle obstacle{.center = point(options, start + "_center"),
                                     .friction = options.number(start + "_friction", "", 0.0)};
  if (obstacle.friction < 0) options.reject(start + "_friction", "it cannot be negative.");
  if (shape == "plane") {
    obstacle.direction = direction(options, start + "_normal");
    return obstacle;
  }
  obstacle.radius = options.number(start + "_radius", "");
  if (obstacle.radius <= 0) options.reject(start + "_radius", "it must be positive.");
  if (shape == "cylinder")
    obstacle.direction =
        options.has(start + "_axis") ? direction(options, start + "_axis") : sinter::Vec<double, 3>{0, 0, 1};
  return obstacle;
}

void describe_obstacle(const sinter::Options& options) {
  options.describe("bc_contact_GROUP_shape plane|cylinder|sphere", "That obstacle (plane)");
  options.describe("bc_contact_GROUP_center X,Y,Z",
                   "A point of the plane or the axis, or the sphere's center (the origin)");
  options.describe("bc_contact_GROUP_normal X,Y,Z", "Of a plane, out of the obstacle");
  options.describe("bc_contact_GROUP_axis X,Y,Z", "Of a cylinder (along z)");
  options.describe("bc_contact_GROUP_radius NUMBER", "Of a cylinder or a sphere");
  options.describe("bc_contact_GROUP_translate X,Y,Z", "The obstacle's displacement (0)");
  options.describe("bc_contact_GROUP_friction NUMBER", "Coulomb's coefficient (0)");
}

}  // namespace elasticity
