// Bases on their own, on the host.
#include <algorithm>

#include "basis/matrix.hpp"
#include "ceed/basis.hpp"
#include "ceed/vector.hpp"
#include "operator/algebra.hpp"
#include "reference/reference.hpp"

using namespace sinter;
using namespace sinter::ceed;

namespace {

/// Where a cell's [row][entry] lie in a vector.
struct Place {
  CeedSize first, entry, row;
  CeedSize rows, entries;

  [[nodiscard]] CeedSize index(CeedSize i) const { return first + i % entries * entry + i / entries * row; }
  [[nodiscard]] std::vector<double> read(const double* from) const {
    std::vector<double> values(rows * entries);
    for (CeedSize i = 0; i < std::ssize(values); i++) values[i] = from[index(i)];
    return values;
  }
  void add(const std::vector<double>& values, double* to) const {
    for (CeedSize i = 0; i < std::ssize(values); i++) to[index(i)] += values[i];
  }
};

/// One call's vectors, checked and on the host.
class Evaluation {
 public:
  Evaluation(CeedBasis basis, CeedTransposeMode t_mode, CeedEvalMode mode, bool add)
      : basis_(basis),
        eval_(eval_of(mode)),
        transposed_(t_mode == CEED_TRANSPOSE),
        add_(add),
        rows_(mode == CEED_EVAL_WEIGHT ? 1 : CeedSize{basis->rows(mode)} * basis->components) {
    require(transposed_ || !add, CEED_ERROR_UNSUPPORTED, "Only the transpose of a basis can be added");
    require(!transposed_ || mode != CEED_EVAL_WEIGHT, CEED_ERROR_UNSUPPORTED, "Weights have no transpose");
  }

  [[nodiscard]] CeedSize rows() const { return rows_; }

  void bind(CeedSize cells, CeedSize points, CeedVector u, CeedVector v) {
    require(cells >= 0, CEED_ERROR_DIMENSION, "Cannot evaluate {} elements", cells);
    require(u != v, CEED_ERROR_ACCESS, "The input and the output are the same vector");
    const CeedSize at_nodes = cells * basis_->components * basis_->spec->cell_nodes(), at_points = rows_ * points;
    const CeedSize written = transposed_ ? at_nodes : at_points;
    Vector& output = add_ ? for_updating(v, written) : for_writing(v, written);
    if (eval_ != spec::Eval::weight) from_ = for_reading(u, transposed_ ? at_points : at_nodes).read(Memory::host);
    to_ = output.has_data() && (add_ || output.size() > written) ? output.update(Memory::host)
                                                                 : output.write(Memory::host);
    if (!add_) std::fill_n(to_, written, 0.0);
  }

  void run(const Basis& tables, const Place& nodes, const Place& points) const {
    if (eval_ == spec::Eval::weight) {
      points.add(reference::weights(tables), to_);
    } else if (transposed_) {
      nodes.add(reference::integrate(tables, eval_, points.read(from_)), to_);
    } else {
      points.add(reference::evaluate(tables, eval_, nodes.read(from_)), to_);
    }
  }

 private:
  CeedBasis basis_;
  spec::Eval eval_;
  bool transposed_, add_;
  CeedSize rows_;
  const double* from_ = nullptr;
  double* to_ = nullptr;
};

void apply(CeedBasis basis, CeedSize cells, Evaluation evaluation, CeedVector u, CeedVector v) {
  const Basis& tables = *basis->spec;
  evaluation.bind(cells, cells * tables.cell_points(), u, v);
  const bool on_device = basis->ceed->context.on_device();
  for (CeedSize cell = 0; cell < cells; cell++) {
    // libCEED's layouts: [row][cell][entry] on a GPU, and [row][entry][cell] on a CPU.
    const auto place = [&](CeedSize rows, CeedSize entries) {
      return Place{on_device ? cell * entries : cell, on_device ? 1 : cells, cells * entries, rows, entries};
    };
    evaluation.run(tables, place(basis->components, tables.cell_nodes()),
                   place(evaluation.rows(), tables.cell_points()));
  }
}

void apply_at_points(CeedBasis basis, CeedSize cells, const CeedInt* counts, CeedTransposeMode t_mode,
                     CeedEvalMode mode, bool add, CeedVector x_ref, CeedVector u, CeedVector v) {
  Evaluation evaluation(basis, t_mode, mode, add);
  const CeedSize dim = basis->spec->dim, nodes = basis->spec->cell_nodes(), components = basis->components;
  CeedSize total = 0;
  for (CeedSize cell = 0; cell < cells; cell++) {
    require(counts[cell] >= 0, CEED_ERROR_DIMENSION, "Element {} cannot have {} points", cell, counts[cell]);
    total += counts[cell];
  }
  if (mode == CEED_EVAL_WEIGHT) return algebra::fill(for_writing(v, total), 1);
  require(!basis->spec->expansion.empty(), CEED_ERROR_UNSUPPORTED,
          "The basis cannot be evaluated at other points: its tables do not determine its polynomials");
  const double* x = for_reading(x_ref, dim * total, "the reference coordinates").read(Memory::host);
  evaluation.bind(cells, total, u, v);

  const bool on_device = basis->ceed->context.on_device();
  for (CeedSize cell = 0, first = 0; cell < cells; first += counts[cell++]) {
    const CeedSize count = counts[cell];
    if (count == 0) continue;
    const auto points = transposed({x + dim * first, x + dim * (first + count)}, static_cast<int>(dim));
    // Both sides are laid out as the E-vectors of restrictions are.
    const Place nodal{cell * nodes * (on_device ? 1 : components), 1, on_device ? cells * nodes : nodes, components,
                      nodes};
    evaluation.run(tabulate(*basis->spec, points), nodal,
                   {evaluation.rows() * first, 1, count, evaluation.rows(), count});
  }
}

}  // namespace

int CeedBasisApply(CeedBasis basis, CeedInt num_elem, CeedTransposeMode t_mode, CeedEvalMode eval_mode, CeedVector u,
                   CeedVector v) {
  return guard(basis, [&] { apply(basis, num_elem, {basis, t_mode, eval_mode, false}, u, v); });
}

int CeedBasisApplyAdd(CeedBasis basis, CeedInt num_elem, CeedTransposeMode t_mode, CeedEvalMode eval_mode, CeedVector u,
                      CeedVector v) {
  return guard(basis, [&] { apply(basis, num_elem, {basis, t_mode, eval_mode, true}, u, v); });
}

int CeedBasisApplyAtPoints(CeedBasis basis, CeedInt num_elem, const CeedInt* num_points, CeedTransposeMode t_mode,
                           CeedEvalMode eval_mode, CeedVector x_ref, CeedVector u, CeedVector v) {
  return guard(basis, [&] { apply_at_points(basis, num_elem, num_points, t_mode, eval_mode, false, x_ref, u, v); });
}

int CeedBasisApplyAddAtPoints(CeedBasis basis, CeedInt num_elem, const CeedInt* num_points, CeedTransposeMode t_mode,
                              CeedEvalMode eval_mode, CeedVector x_ref, CeedVector u, CeedVector v) {
  return guard(basis, [&] { apply_at_points(basis, num_elem, num_points, t_mode, eval_mode, true, x_ref, u, v); });
}
