// Operators made from another: a coarse level with its transfers, and the inverse by fast diagonalisation.
#include <algorithm>
#include <cmath>
#include <functional>

#include "basis/matrix.hpp"
#include "ceed/assembly.hpp"
#include "ceed/dense.hpp"
#include "operator/algebra.hpp"
#include "reference/reference.hpp"

using namespace sinter;
using namespace sinter::ceed;

namespace {

struct Element {
  CeedElemRestriction restriction;
  CeedBasis basis;
};

/// The one restriction and basis that the active fields share.
Element active_element(CeedOperator op) {
  single(op)->check_ready();
  const auto first = std::ranges::find_if(op->fields, &CeedOperatorField_private::is_active);
  require(first != op->fields.end(), CEED_ERROR_INCOMPLETE, "The operator has no active field");
  for (const auto& field : op->fields) {
    require(!field.is_active() || field.is_output != first->is_output || field.basis->spec == first->basis->spec,
            CEED_ERROR_MINOR, "The active fields '{}' and '{}' have different bases", first->argument->name,
            field.argument->name);
  }
  return {first->restriction, first->basis};
}

/// out = `to`^T (factors * `from` in), where the factors have a restriction of their own.
Ref<CeedOperator> scaled(const Element& from, CeedElemRestriction layout, CeedVector factors, const Element& to) {
  const auto mode = [](const Element& element) {
    return element.basis == CEED_BASIS_NONE ? CEED_EVAL_NONE : CEED_EVAL_INTERP;
  };
  Ceed ceed = factors->ceed;
  auto op = make<CeedOperator>(ceed, scaling(ceed, layout->spec->components, mode(from), mode(to)), false);
  op->set_field("input", from.restriction, from.basis, CEED_VECTOR_ACTIVE);
  op->set_field("scale", layout, CEED_BASIS_NONE, factors);
  op->set_field("output", to.restriction, to.basis, CEED_VECTOR_ACTIVE);
  return op;
}

struct Level {
  CeedOperator *coarse, *prolongation, *restriction;
};

/// `transfer` makes the basis from the coarse nodes to the fine ones, given the fine basis.
void coarsen(CeedOperator fine, CeedVector ranks, const Element& coarse, const Level& level,
             const std::function<Ref<CeedBasis>(CeedBasis)>& transfer) {
  single(fine)->check_ready();
  const auto op = make<CeedOperator>(fine->ceed, fine->function, fine->at_points);
  op->name = fine->name;
  op->point_restriction = fine->point_restriction;
  op->point_coordinates = fine->point_coordinates;
  for (const auto& field : fine->fields) {
    const Element element = field.is_active() ? coarse : Element{field.restriction, field.basis};
    op->set_field(field.argument->name, element.restriction, element.basis, field.vector);
  }

  if (level.prolongation != nullptr || level.restriction != nullptr) {
    const Element own = active_element(fine);
    require(own.restriction->spec->tridiagonal.empty(), CEED_ERROR_UNSUPPORTED,
            "Transfers between levels cannot have a curl-oriented restriction");
    // Every cell, on every rank, that has a fine node writes its share of it.
    const auto layout = without_signs(own.restriction, false);
    const CeedSize size = layout->spec->size;
    const double* multiplicity = for_reading(ranks, size, "the fine multiplicity").read(Memory::host);
    const auto shares = make<CeedVector>(fine->ceed, size);
    double* counts = for_writing(shares).write(Memory::host);
    std::fill_n(counts, size, 0.0);
    gather_and_scatter(*layout->spec, multiplicity, counts);
    algebra::reciprocal(for_updating(shares), CEED_EPSILON);

    const auto basis = transfer(own.basis);
    const Element below{coarse.restriction, basis}, above{own.restriction, CEED_BASIS_NONE};
    const auto up = scaled(below, layout, shares, above), down = scaled(above, layout, shares, below);
    const std::string suffix = fine->name.empty() ? "" : " for " + fine->name;
    up->name = "prolongation" + suffix;
    down->name = "restriction" + suffix;
    give(level.prolongation, up);
    give(level.restriction, down);
  }
  give(level.coarse, op);
}

Ref<CeedBasis> given_transfer(CeedBasis coarse, CeedBasis fine, bool tensor, const double* matrix) {
  require(matrix != nullptr, CEED_ERROR_INCOMPATIBLE, "Transfers between levels need the interpolation matrix");
  const Basis &from = *coarse->spec, &to = *fine->spec;
  if (!tensor) return transfer_basis(fine, false, from.cell_nodes(), to.cell_nodes(), matrix);
  require(from.tensor && to.tensor, CEED_ERROR_MINOR, "The bases are not tensor products");
  return transfer_basis(fine, true, from.nodes, to.nodes, matrix);
}

/// table^T W table, in one direction.
std::vector<double> weighted_square(const Basis& basis, const std::vector<double>& table) {
  std::vector<double> weighted = table;
  for (std::size_t i = 0; i < weighted.size(); i++) weighted[i] *= basis.rule.weights[i / basis.nodes];
  return multiply(transposed(table, basis.points), basis.nodes, weighted);
}

/// Each cell's coefficient: the mean of the entries of the QFunction's matrix that are not zero, without the weights.
std::vector<double> mean_coefficients(CeedOperator op, const Basis& basis) {
  CeedOperator_private::Linearization matrix;
  linearize(op, matrix);
  Vector& values = for_reading(matrix.values);
  const double noise = 100 * CEED_EPSILON * algebra::norm(values, algebra::Norm::max);
  const std::vector<double> weights = reference::weights(basis);
  std::vector<double> means;
  for (CeedSize cell = 0; cell < op->cells(); cell++) {
    const std::vector<double> entries = reference::gather(*matrix.restriction->spec, cell, values.read(Memory::host));
    double sum = 0;
    int count = 0;
    for (std::size_t i = 0; i < entries.size(); i++) {
      if (std::abs(entries[i]) <= noise) continue;
      sum += entries[i] / weights[i % weights.size()];
      count++;
    }
    means.push_back(count > 0 ? sum / count : 1);
  }
  return means;
}

Ref<CeedOperator> fast_diagonalization(CeedOperator op) {
  const Element element = active_element(op);
  const Basis& basis = *element.basis->spec;
  require(basis.tensor && !op->at_points, CEED_ERROR_BACKEND,
          "Fast diagonalisation needs a tensor basis at its quadrature points");
  const auto reads = [&](CeedEvalMode mode) {
    return std::ranges::any_of(op->fields, [&](const auto& field) {
      return field.is_active() && !field.is_output && field.argument->mode == mode;
    });
  };

  // The shift, which is libCEED's, keeps the constants from making the Laplacian singular.
  std::vector<double> stiffness = weighted_square(basis, basis.gradient);
  for (std::size_t i = 0; i < stiffness.size(); i += basis.nodes + 1) stiffness[i] += basis.dim == 3 ? 1e-6 : 1e-4;
  const Eigenpairs modes = eigenpairs(stiffness, weighted_square(basis, basis.value), basis.nodes);
  const int nodes = basis.cell_nodes();
  std::vector<double> spectrum(nodes, reads(CEED_EVAL_INTERP) ? 1 : 0);
  if (reads(CEED_EVAL_GRAD)) {
    for (int node = 0; node < nodes; node++) {
      for (int d = 0, rest = node; d < basis.dim; d++, rest /= basis.nodes)
        spectrum[node] += modes.values[rest % basis.nodes];
    }
  }

  const auto layout = cell_by_cell(op->ceed, op->cells(), nodes, element.basis->components);
  const auto factors = make<CeedVector>(op->ceed, layout->spec->size);
  double* factor = for_writing(factors).write(Memory::host);
  for (const double mean : mean_coefficients(op, basis)) {
    for (int i = 0; i < nodes * element.basis->components; i++)
      *factor++ = 1 / (mean * std::max(spectrum[i % nodes], nodes * CEED_EPSILON));
  }
  const auto to_modes =
      transfer_basis(element.basis, true, basis.nodes, basis.nodes, transposed(modes.vectors, basis.nodes).data());
  return scaled({element.restriction, to_modes}, layout, factors, {element.restriction, to_modes});
}

}  // namespace

int CeedOperatorMultigridLevelCreate(CeedOperator op_fine, CeedVector p_mult_fine, CeedElemRestriction rstr_coarse,
                                     CeedBasis basis_coarse, CeedOperator* op_coarse, CeedOperator* op_prolong,
                                     CeedOperator* op_restrict) {
  return guard(op_fine, [&] {
    coarsen(op_fine, p_mult_fine, {rstr_coarse, basis_coarse}, {op_coarse, op_prolong, op_restrict},
            [&](CeedBasis fine) { return projection(basis_coarse, fine); });
  });
}

int CeedOperatorMultigridLevelCreateTensorH1(CeedOperator op_fine, CeedVector p_mult_fine,
                                             CeedElemRestriction rstr_coarse, CeedBasis basis_coarse,
                                             const CeedScalar* interp_c_to_f, CeedOperator* op_coarse,
                                             CeedOperator* op_prolong, CeedOperator* op_restrict) {
  return guard(op_fine, [&] {
    coarsen(op_fine, p_mult_fine, {rstr_coarse, basis_coarse}, {op_coarse, op_prolong, op_restrict},
            [&](CeedBasis fine) { return given_transfer(basis_coarse, fine, true, interp_c_to_f); });
  });
}

int CeedOperatorMultigridLevelCreateH1(CeedOperator op_fine, CeedVector p_mult_fine, CeedElemRestriction rstr_coarse,
                                       CeedBasis basis_coarse, const CeedScalar* interp_c_to_f, CeedOperator* op_coarse,
                                       CeedOperator* op_prolong, CeedOperator* op_restrict) {
  return guard(op_fine, [&] {
    coarsen(op_fine, p_mult_fine, {rstr_coarse, basis_coarse}, {op_coarse, op_prolong, op_restrict},
            [&](CeedBasis fine) { return given_transfer(basis_coarse, fine, false, interp_c_to_f); });
  });
}

int CeedOperatorCreateFDMElementInverse(CeedOperator op, CeedOperator* fdm_inv, CeedRequest* /*request*/) {
  return guard(op, [&] { *fdm_inv = fast_diagonalization(op).share(); });
}
