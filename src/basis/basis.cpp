#include "basis/basis.hpp"

#include <algorithm>
#include <numeric>

#include "basis/matrix.hpp"
#include "support/check.hpp"

namespace sinter {
namespace {

int to_the(int base, int exponent) { return exponent == 0 ? 1 : base * to_the(base, exponent - 1); }

std::vector<std::array<int, 3>> box_lattice(int dim, int degree, bool simplex) {
  std::vector<std::array<int, 3>> points;
  for (int k = 0; k <= (dim > 2 ? degree : 0); k++) {
    for (int j = 0; j <= (dim > 1 ? degree : 0); j++) {
      for (int i = 0; i <= (dim > 0 ? degree : 0); i++) {
        if (!simplex || i + j + k <= degree) points.push_back({i, j, k});
      }
    }
  }
  return points;
}

/// The barycentric coordinates of a simplex's node: a weighted mean of its places on the facets (Isaac, 2020).
std::vector<double> barycentric(const std::vector<int>& index) {
  if (index.size() == 1) return {1.0};
  const int degree = std::accumulate(index.begin(), index.end(), 0);
  const std::vector<double> line = lobatto(degree + 1).points;
  std::vector<double> result(index.size());
  double total = 0;
  for (int i = 0; i < std::ssize(index); i++) {
    if (index[i] == degree) continue;
    std::vector<int> facet = index;
    facet.erase(facet.begin() + i);
    const std::vector<double> place = barycentric(facet);
    const double weight = 1 + line[degree - index[i]];
    for (int j = 0; j < std::ssize(place); j++) result[j < i ? j : j + 1] += weight * place[j];
    total += weight;
  }
  for (double& entry : result) entry /= total;
  return result;
}

int mode_dim(const Basis& basis) { return basis.tensor ? 1 : basis.dim; }

/// The modes at points as [point][mode]; differentiated in a direction, unless that is -1.
std::vector<double> mode_table(const Basis& basis, int degree, std::span<const double> points, int direction) {
  const int dim = mode_dim(basis);
  const long double stretch = basis.tensor ? 1 : 2;
  const auto exponents = modes(dim, degree);
  std::vector<double> table;
  for (std::size_t first = 0; first < points.size(); first += dim) {
    std::vector<std::vector<long double>> factor;
    for (int d = 0; d < dim; d++) {
      const long double x = stretch * points[first + d] + 1 - stretch;
      std::vector<long double> value{1, x}, slope{0, stretch};
      for (int n = 2; n <= degree; n++) {
        value.push_back(2 * x * value[n - 1] - value[n - 2]);
        slope.push_back(2 * stretch * value[n - 1] + 2 * x * slope[n - 1] - slope[n - 2]);
      }
      factor.push_back(d == direction ? slope : value);
    }
    for (const auto& exponent : exponents) {
      long double product = 1;
      for (int d = 0; d < dim; d++) product *= factor[d][exponent[d]];
      table.push_back(static_cast<double>(product));
    }
  }
  return table;
}

/// Fills the tables from the expansion.
void tabulate_modes(Basis& basis, std::span<const double> points) {
  const int dim = mode_dim(basis);
  basis.points = static_cast<int>(points.size()) / dim;
  const std::vector<double> by_mode = transposed(basis.expansion, basis.nodes);
  basis.value = multiply(mode_table(basis, basis.degree, points, -1), basis.points, by_mode);
  basis.gradient.clear();
  for (int d = 0; d < dim; d++) {
    const auto row = multiply(mode_table(basis, basis.degree, points, d), basis.points, by_mode);
    basis.gradient.insert(basis.gradient.end(), row.begin(), row.end());
  }
}

/// The expansion of the functions that have `values` ([point][node]) at the points.
bool fit(Basis& basis, int degree, std::span<const double> points, std::span<const double> values) {
  const int count = static_cast<int>(points.size()) / mode_dim(basis);
  const std::vector<double> table = mode_table(basis, degree, points, -1);
  const auto solution = least_squares(table, count, values);
  if (!solution || !nearly_equal(values, multiply(table, count, *solution), 1e-9)) return false;
  basis.degree = degree;
  basis.expansion = transposed(*solution, static_cast<int>(table.size()) / count);
  return true;
}

/// In product form, which is exact at the nodes.
void tabulate_line(Basis& basis, std::span<const double> nodes) {
  for (const long double x : basis.rule.points) {
    for (std::size_t n = 0; n < nodes.size(); n++) {
      long double value = 1, slope = 0;
      for (std::size_t m = 0; m < nodes.size(); m++) {
        if (m == n) continue;
        const long double gap = static_cast<long double>(nodes[n]) - nodes[m];
        slope = (slope * (x - nodes[m]) + value) / gap;
        value *= (x - nodes[m]) / gap;
      }
      basis.value.push_back(static_cast<double>(value));
      basis.gradient.push_back(static_cast<double>(slope));
    }
  }
  basis.points = static_cast<int>(basis.rule.points.size());
}

/// The tables of the whole cell, where `line(d, point, differentiated)` is the row of a factor in direction d.
template <class Line>
Basis tensor_products(const Basis& basis, int points, const Line& line) {
  Basis result{.dim = basis.dim, .nodes = basis.cell_nodes(), .points = points};
  const auto nodes = box_lattice(basis.dim, basis.nodes - 1, false);
  for (int direction = -1; direction < (basis.gradient.empty() ? 0 : basis.dim); direction++) {
    for (int q = 0; q < points; q++) {
      for (const auto& node : nodes) {
        double product = 1;
        for (int d = 0; d < basis.dim; d++) product *= line(d, q, d == direction)[node[d]];
        (direction < 0 ? result.value : result.gradient).push_back(product);
      }
    }
  }
  return result;
}

const double* table_row(const Basis& basis, int point, bool differentiated) {
  return (differentiated ? basis.gradient : basis.value).data() + static_cast<std::ptrdiff_t>(point) * basis.nodes;
}

}  // namespace

int Basis::cell_nodes() const { return tensor ? to_the(nodes, dim) : nodes; }
int Basis::cell_points() const { return tensor ? to_the(points, dim) : points; }

std::vector<std::array<int, 3>> lattice(Shape shape, int degree) {
  return box_lattice(dimension(shape), degree, !is_tensor(shape));
}

std::vector<std::array<int, 3>> modes(int dim, int degree) { return box_lattice(dim, degree, true); }

std::vector<double> lagrange_nodes(Shape shape, int degree) {
  const int dim = dimension(shape);
  std::vector<double> nodes;
  if (degree == 0) {
    nodes.assign(dim, is_tensor(shape) ? 0.0 : 1.0 / (dim + 1));
    return nodes;
  }
  const std::vector<double> line = lobatto(degree + 1).points;
  for (const auto& at : lattice(shape, degree)) {
    if (is_tensor(shape)) {
      for (int d = 0; d < dim; d++) nodes.push_back(line[at[d]]);
    } else {
      std::vector<int> index(at.begin(), at.begin() + dim);
      index.push_back(degree - at[0] - at[1] - at[2]);
      const std::vector<double> place = barycentric(index);
      nodes.insert(nodes.end(), place.begin(), place.end() - 1);
    }
  }
  return nodes;
}

Basis lagrange(Shape shape, int degree, const Quadrature& rule) {
  Basis basis{.dim = dimension(shape), .tensor = is_tensor(shape), .rule = rule};
  if (shape == Shape::point) {
    basis.nodes = basis.points = 1;
    basis.value = {1.0};
    return basis;
  }
  const int limit = basis.tensor ? max_tensor_degree : max_simplex_degree;
  check(degree >= 0 && degree <= limit, "Degree {} is out of range: {} take degrees up to {}", degree,
        basis.tensor ? "lines, quadrilaterals and hexahedra" : "triangles and tetrahedra", limit);
  const int dim = mode_dim(basis);
  const std::vector<double> nodes = lagrange_nodes(basis.tensor ? Shape::line : shape, degree);
  basis.nodes = static_cast<int>(nodes.size()) / dim;
  check(fit(basis, degree, nodes, identity_matrix(basis.nodes)), "The Lagrange nodes of degree {} are degenerate",
        degree);
  if (basis.tensor) {
    tabulate_line(basis, nodes);
  } else {
    tabulate_modes(basis, rule.points);
  }
  return basis;
}

bool fit_expansion(Basis& basis) {
  const int dim = mode_dim(basis);
  const std::size_t points = basis.points;
  if (dim == 0 || basis.rule.points.size() != points * dim || basis.value.size() != points * basis.nodes) return false;
  for (int degree = 0; modes(dim, degree).size() <= points; degree++) {
    if (std::ssize(modes(dim, degree)) >= basis.nodes && fit(basis, degree, basis.rule.points, basis.value)) {
      return true;
    }
  }
  return false;
}

Basis tabulate(const Basis& basis, std::span<const double> points) {
  check(!basis.expansion.empty(), "This basis is known at its quadrature points only");
  Basis at{.dim = basis.dim,
           .tensor = basis.tensor,
           .nodes = basis.nodes,
           .expansion = basis.expansion,
           .degree = basis.degree};
  tabulate_modes(at, points);
  if (basis.tensor) {
    at = tensor_products(at, at.points / basis.dim,
                         [&](int d, int q, bool slope) { return table_row(at, q * basis.dim + d, slope); });
  }
  at.rule.points.assign(points.begin(), points.end());
  return at;
}

Basis expand(const Basis& basis) {
  if (!basis.tensor) return basis;
  const auto points = box_lattice(basis.dim, basis.points - 1, false);
  Basis result = tensor_products(basis, basis.cell_points(),
                                 [&](int d, int q, bool slope) { return table_row(basis, points[q][d], slope); });
  for (const auto& point : points) {
    if (!basis.rule.weights.empty()) result.rule.weights.push_back(1);
    for (int d = 0; d < basis.dim; d++) {
      if (!basis.rule.points.empty()) result.rule.points.push_back(basis.rule.points[point[d]]);
      if (!basis.rule.weights.empty()) result.rule.weights.back() *= basis.rule.weights[point[d]];
    }
  }
  return result;
}

}  // namespace sinter
