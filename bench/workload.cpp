#include "workload.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <regex>

#include "support/check.hpp"

namespace sinter::bench {
namespace {

/// As many points as the smallest rule for a Laplacian of that degree has: its cost, though not its accuracy.
Quadrature scattered_rule(int degree) {
  check(degree <= 4, "Cases on tetrahedra have degrees 1 to 4, not {}", degree);
  const int count = std::array{1, 4, 14, 24}.at(degree - 1);
  Quadrature rule{std::vector<double>(3 * static_cast<std::size_t>(count)),
                  std::vector<double>(count, 1.0 / 6 / count)};
  std::mt19937 random(7);
  for (double& x : rule.points) x = std::uniform_real_distribution(0.05, 0.3)(random);
  return rule;
}

/// In the skewed case, one cell in 64 has 33 times the mean.
std::shared_ptr<spec::Restriction> place_particles(std::int64_t cells, int mean, bool skewed) {
  spec::Restriction particles{.kind = spec::Restriction::Kind::points, .cells = cells, .components = 3, .starts = {0}};
  for (std::int64_t cell = 0; cell < cells; cell++) {
    const int uneven = cell % 64 == 37 ? 33 * mean : mean / 2;
    particles.starts.push_back(particles.starts.back() + (skewed ? uneven : mean));
  }
  particles.size = 3L * particles.starts.back();
  return std::make_shared<spec::Restriction>(std::move(particles));
}

}  // namespace

Workload::Workload(const std::string& name, double target_unknowns) {
  static const std::regex form(
      "(?:bp([1-6])|solid|poisson|stokes):([1-9][0-9]?)(?::(apply|diagonal|coo)(?::(hex|affine|cartesian|tet|prism|"
      "pyramid|even|skewed|full))"
      "?)?");
  std::smatch part;
  check(std::regex_match(name, part, form), "'{}' is not a case. Try bp3:4, solid:2:diagonal or bp1:2:apply:skewed.",
        name);
  const int number = part[1].matched ? std::stoi(part[1]) : 0;
  const bool poisson = name.starts_with("poisson");
  equation = poisson || number > 2 ? Equation::laplace : number == 0 ? Equation::solid : Equation::mass;
  components = poisson || number % 2 == 1 ? 1 : 3;
  lobatto = number >= 5;
  degree = std::stoi(part[2]);
  if (name.starts_with("stokes")) equation = Equation::stokes;
  const bool simplex = part[4] == "tet", at_points = part[4] == "even" || part[4] == "skewed" || part[4] == "full";
  check(equation != Equation::stokes || (degree > 1 && part[3] != "diagonal" && part[3] != "coo" && !at_points),
        "Stokes' equations have a degree of 2 or more, only an apply, and no particles");
  if (part[3] == "diagonal") action = spec::Action::diagonal;
  if (part[3] == "coo") action = spec::Action::coo;

  const int n = static_cast<int>(std::max(1L, std::lround((std::cbrt(target_unknowns / components) - 1) / degree)));
  if (simplex) shape = Shape::tetrahedron;
  if (part[4] == "prism") shape = Shape::prism;
  if (part[4] == "pyramid") shape = Shape::pyramid;
  const testing::Box box{shape, {n, n, n}};
  const int points = degree + (number >= 1 && number <= 4 && !at_points ? 2 : 1);
  Quadrature rule = simplex ? scattered_rule(degree) : quadrature(shape, points);
  if (lobatto && is_tensor(shape)) rule = sinter::lobatto(points);
  field = box.element(degree, components, rule);
  if (equation == Equation::stokes) {
    pressure = box.element(degree - 1, 1, rule);
    spec::Restriction first = *field.restriction, second = *pressure.restriction;
    for (std::int32_t& offset : second.offsets) offset += static_cast<std::int32_t>(first.size);
    second.size = first.size += second.size;
    field.restriction = std::make_shared<const spec::Restriction>(std::move(first));
    pressure.restriction = std::make_shared<const spec::Restriction>(std::move(second));
  }
  map = box.element(1, 3, rule);
  coordinates = box.coordinates(1, part[4] == "affine" || part[4] == "cartesian" ? 0 : 0.1, false);
  for (std::size_t i = 0; part[4] == "affine" && i < coordinates.size(); i += 3) {
    coordinates[i] += 0.25 * coordinates[i + 1] + 0.125 * coordinates[i + 2];
    coordinates[i + 1] += 0.25 * coordinates[i + 2];
  }
  input.resize(unknowns());
  for (std::int64_t i = 0; i < unknowns(); i++) input[i] = std::cos(1.3 * i);
  if (!at_points) return;
  particles = place_particles(box.cell_count(), part[4] == "full" ? 64 : points * points * points, part[4] == "skewed");
  for (std::int64_t i = 0; i < particles->size; i++) positions.push_back(0.95 * std::sin(0.73 * i * (1 + i % 7)));
}

std::int64_t Workload::points() const {
  return particles ? particles->starts.back() : field.restriction->cells * field.basis->cell_points();
}

std::int64_t Workload::result_size() const {
  return action == spec::Action::coo ? spec::coo_size(*field.restriction, *field.restriction) : unknowns();
}

}  // namespace sinter::bench
