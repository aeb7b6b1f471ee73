#pragma once

#include <array>
#include <span>
#include <vector>

#include "basis/quadrature.hpp"

namespace sinter {

/// Scalar (or, from tables, vector) shape functions, tabulated at quadrature points. A field's components all use
/// the same ones. Nodes and points of a tensor basis are in lexicographic order with x fastest.
struct Basis {
  int dim = 0;
  /// Whether the sizes and tables below are those of one direction.
  bool tensor = false;
  int nodes = 0;
  int points = 0;

  /// Each [row][point][node], and empty where the basis lacks it. A tensor basis has one row in the first two.
  std::vector<double> value, gradient, divergence, curl;
  /// May be empty if no field asks for weights.
  Quadrature rule;

  /// For evaluation at any point: the shape functions in terms of `modes(dim, degree)`, as [node][mode]. The modes of
  /// a tensor basis are those of one direction. Empty if the functions are known at the quadrature points only.
  std::vector<double> expansion;
  int degree = 0;

  [[nodiscard]] int cell_nodes() const;
  [[nodiscard]] int cell_points() const;
};

inline constexpr int max_tensor_degree = 20;
inline constexpr int max_simplex_degree = 8;

/// The nodes of a Lagrange cell as lattice points (i, j, k) in 0..degree, in lexicographic order with i fastest. A
/// simplex has those with i + j + k <= degree.
std::vector<std::array<int, 3>> lattice(Shape shape, int degree);

/// Where those nodes are, as [node][direction]: Lobatto points on tensor cells and on all edges, and their recursive
/// generalisation inside simplices, as in PetscFE. Degree 0 has one node, at the centre.
std::vector<double> lagrange_nodes(Shape shape, int degree);

/// Lagrange functions at any points, which need no weights; on a tensor cell, the points of one direction.
Basis lagrange(Shape shape, int degree, const Quadrature& rule);

/// The exponents (i, j, k), i + j + k <= degree, of the modes T_i(x) T_j(y) T_k(z) with Chebyshev polynomials T.
/// Unless the basis is a tensor one, x, y and z are first stretched from [0, 1] to [-1, 1].
std::vector<std::array<int, 3>> modes(int dim, int degree);

/// Finds `expansion` and `degree` from the table of values and the points. False if these do not determine it.
bool fit_expansion(Basis& basis);

/// A basis with an expansion, as a basis that is not a tensor one, at `points` ([point][direction]) of the whole cell.
Basis tabulate(const Basis& basis, std::span<const double> points);

/// The same functions with tables of the whole cell.
Basis expand(const Basis& basis);

}  // namespace sinter
