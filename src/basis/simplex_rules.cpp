#include "basis/simplex_rules.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <numbers>
#include <utility>

#include "support/check.hpp"

namespace sinter {
namespace {

/// All the permutations of a point's barycentric coordinates.
struct Orbit {
  int dim, degree;
  /// Of each point, as a share of the simplex's volume.
  double weight;
  std::array<double, 4> point;
};

/// In order of degree.
constexpr std::initializer_list<Orbit> orbits = {
#include "basis/simplex_orbits.inc"
};

/// The Jacobi polynomial P_n^(alpha, 0) and its slope, inside (-1, 1).
std::pair<double, double> jacobi(int n, double alpha, double x) {
  double before = 1;
  double value = (alpha + (alpha + 2) * x) / 2;
  for (int k = 2; k <= n; k++) {
    const double c = 2 * k + alpha;
    const double next =
        (c - 1) * (c * (c - 2) * x + alpha * alpha) * value - 2 * (k + alpha - 1) * (k - 1) * c * before;
    before = std::exchange(value, next / (2 * k * (k + alpha) * (c - 2)));
  }
  const double c = 2 * n + alpha;
  return {value, n * ((alpha - c * x) * value + 2 * (n + alpha) * before) / (c * (1 - x * x))};
}

/// A simplex is a stack of ever smaller simplices of one dimension less.
Quadrature collapsed(int dim, int n) {
  Quadrature rule{.weights = {1}};
  for (int below = 0; below < dim; below++) {
    const Quadrature slice = std::exchange(rule, {});
    const Quadrature height = gauss_jacobi(n, below);
    for (int h = 0; h < n; h++) {
      for (std::size_t q = 0; q < slice.weights.size(); q++) {
        for (int d = 0; d < below; d++) rule.points.push_back(slice.points[q * below + d] * (1 - height.points[h]));
        rule.points.push_back(height.points[h]);
        rule.weights.push_back(slice.weights[q] * height.weights[h]);
      }
    }
  }
  return rule;
}

}  // namespace

Quadrature gauss_jacobi(int n, int alpha) {
  Quadrature rule;
  std::vector<double> roots;
  for (int k = 0; k < n; k++) {
    // Newton's method from the roots' asymptotic places, with the earlier roots divided out.
    double x = std::cos(std::numbers::pi * (k + 0.75 + alpha / 2.0) / (n + (alpha + 1) / 2.0));
    double step = 1;
    while (std::abs(step) > 1e-12) {
      auto [value, slope] = jacobi(n, alpha, x);
      for (const double root : roots) slope -= value / (x - root);
      step = value / slope;
      x -= step;
    }
    roots.push_back(x);
    rule.points.push_back((1 + x) / 2);
    rule.weights.push_back(1 / ((1 - x * x) * std::pow(jacobi(n, alpha, x).second, 2)));
  }
  return rule;
}

Quadrature simplex_rule(int dim, int degree) {
  check((dim == 2 || dim == 3) && degree >= 0, "There is no simplex rule of degree {} in dimension {}.", degree, dim);
  Quadrature rule;
  if (degree == 2) {
    // One point lies toward each vertex, at the distance that gives the second moments.
    const double near = (1 - 1 / std::sqrt(dim + 2.0)) / (dim + 1);
    for (int i = 0; i < (dim + 1) * dim; i++) rule.points.push_back(i / dim == i % dim ? 1 - dim * near : near);
    rule.weights.assign(dim + 1, dim == 2 ? 1.0 / 6 : 1.0 / 24);
    return rule;
  }
  const int odd = degree | 1;
  for (Orbit orbit : orbits) {
    if (orbit.dim != dim || orbit.degree != odd) continue;
    const auto first = orbit.point.begin();
    const auto last = first + (dim == 2 ? 3 : 4);
    std::ranges::stable_sort(first, last);
    do {
      rule.points.insert(rule.points.end(), first, last - 1);
      rule.weights.push_back(orbit.weight / (dim == 2 ? 2 : 6));
    } while (std::next_permutation(first, last));
  }
  // With one point a direction, the collapsed rule is the centroid.
  return rule.weights.empty() ? collapsed(dim, degree / 2 + 1) : rule;
}

Quadrature small_triangle_rule(int degree) {
  if ((degree | 1) == 3) return collapsed(2, 2);
  if ((degree | 1) != 7) return simplex_rule(2, degree);
  // The weight and two barycentric coordinates of each point that a third of a turn does not give (Gatermann, 1988).
  constexpr std::array<std::array<double, 3>, 4> thirds{
      {{0.026517028157436253, 0.06238226509440212, 0.06751786707391609},
       {0.043881408714446055, 0.05522545665692661, 0.3215024938519818},
       {0.028775042784981587, 0.03432430294509715, 0.6609491961867356},
       {0.06749318700980278, 0.5158423343535917, 0.2777161669763918}}};
  Quadrature rule;
  for (const auto& [weight, a, b] : thirds) {
    rule.points.insert(rule.points.end(), {a, b, b, 1 - a - b, 1 - a - b, a});
    rule.weights.insert(rule.weights.end(), 3, weight);
  }
  return rule;
}

}  // namespace sinter
