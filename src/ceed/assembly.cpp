// Diagonals, sparse matrices and the linearised QFunction.
#include "ceed/assembly.hpp"

#include <algorithm>

using namespace sinter;
using namespace sinter::ceed;

namespace {

CeedSize square_size(CeedOperator op) {
  const CeedSize columns = op->active_size(false), rows = op->active_size(true);
  require(rows == columns, CEED_ERROR_DIMENSION, "The operator has {} rows and {} columns, so it has no diagonal", rows,
          columns);
  return std::max<CeedSize>(rows, 0);
}

template <class Visit>
void for_each_active_restriction(CeedOperator op, const Visit& visit) {
  op->check_ready();
  std::vector<const spec::Restriction*> seen;
  op->for_each_part([&](CeedOperator part) {
    for (const auto& field : part->fields) {
      if (!field.is_active() || std::ranges::count(seen, field.restriction->spec.get()) > 0) continue;
      visit(*seen.emplace_back(field.restriction->spec.get()));
    }
  });
}

CeedSize block_diagonal_size(CeedOperator op) {
  int components = 0;
  for_each_active_restriction(op, [&](const spec::Restriction& restriction) {
    require(components == 0 || components == restriction.components, CEED_ERROR_INCOMPATIBLE,
            "Point blocks need one number of components, and the active fields have {} and {}", components,
            restriction.components);
    components = restriction.components;
  });
  return square_size(op) * components;
}

void diagonal(CeedOperator op, Action action, CeedVector result, bool add) {
  const CeedSize size = action == Action::diagonal ? square_size(op) : block_diagonal_size(op);
  const Composite& sum = op->prepared(action);
  if (add) {
    sum.run(action, nullptr, &for_updating(result, size));
  } else {
    sum.overwrite(action, nullptr, &for_writing(result, size));
  }
}

/// Two lists of indices, which become the caller's.
class Pattern {
 public:
  Pattern(CeedOperator op, CeedSize entries)
      : entries_(entries), rows_(allocate<CeedInt>(entries)), columns_(allocate<CeedInt>(entries)) {
    const CeedSize size = std::max(op->active_size(false), op->active_size(true));
    require(std::in_range<CeedInt>(size), CEED_ERROR_DIMENSION, "{} unknowns are too many to index with CeedInt", size);
  }

  void set(CeedSize entry, CeedSize row, CeedSize column) {
    rows_.get()[entry] = static_cast<CeedInt>(row);
    columns_.get()[entry] = static_cast<CeedInt>(column);
  }

  void hand_over(CeedSize* entries, CeedInt** rows, CeedInt** columns) {
    *entries = entries_;
    *rows = rows_.release();
    *columns = columns_.release();
  }

 private:
  struct Free {
    void operator()(CeedInt* list) const { std::free(list); }
  };
  CeedSize entries_;
  std::unique_ptr<CeedInt, Free> rows_, columns_;
};

}  // namespace

void sinter::ceed::linearize(CeedOperator op, CeedOperator_private::Linearization& result) {
  Ceed ceed = single(op)->ceed;
  const Composite& sum = op->prepared(Action::linearize);
  const spec::Operator& spec = op->bound().spec();
  spec::Restriction layout = spec::matrix_storage(spec, 1);
  const int block =
      op->at_points ? 1 : point_storage(ceed->context, layout.cells, layout.nodes, layout.components).block;
  if (result.values == nullptr || result.values->size() != layout.size)
    result.values = make<CeedVector>(ceed, layout.size);
  if (op->at_points) {
    result.restriction = make_restriction(ceed, std::move(layout));
  } else if (result.restriction == nullptr || result.restriction->spec->size != layout.size) {
    result.restriction = cell_by_cell(ceed, layout.cells, layout.nodes, layout.components);
  }
  if (block == 1) return sum.run(Action::linearize, nullptr, &for_writing(result.values));

  // Callers index the values by three strides, which cannot describe the kernels' layout.
  const auto blocked = make_restriction(ceed, spec::matrix_storage(spec, block));
  Vector values(ceed->context, blocked->spec->size);
  sum.run(Action::linearize, nullptr, &values);
  const auto copy =
      make<CeedOperator>(ceed, identity(ceed, blocked->spec->components, CEED_EVAL_NONE, CEED_EVAL_NONE), false);
  copy->set_field("input", blocked, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  copy->set_field("output", result.restriction, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  copy->prepared(Action::apply).overwrite(Action::apply, &values, &for_writing(result.values));
}

int CeedOperatorLinearAssembleQFunction(CeedOperator op, CeedVector* assembled, CeedElemRestriction* rstr,
                                        CeedRequest* /*request*/) {
  return guard(op, [&] {
    CeedOperator_private::Linearization fresh;
    linearize(op, fresh);
    give(assembled, fresh.values);
    give(rstr, fresh.restriction);
  });
}

int CeedOperatorLinearAssembleQFunctionBuildOrUpdate(CeedOperator op, CeedVector* assembled, CeedElemRestriction* rstr,
                                                     CeedRequest* /*request*/) {
  return guard(op, [&] {
    auto& kept = op->linearization;
    if (kept.values == nullptr || !kept.reuse || kept.out_of_date || op->changed) linearize(op, kept);
    kept.out_of_date = false;
    if (*assembled != nullptr) {
      release(*assembled);
      release(*rstr);
    }
    give(assembled, kept.values);
    give(rstr, kept.restriction);
  });
}

int CeedOperatorSetQFunctionAssemblyReuse(CeedOperator op, bool reuse_assembly_data) {
  return guard(op, [&] {
    op->for_each_part([&](CeedOperator part) {
      part->linearization.reuse = reuse_assembly_data;
      part->linearization.out_of_date = true;
    });
  });
}

int CeedOperatorSetQFunctionAssemblyDataUpdateNeeded(CeedOperator op, bool needs_data_update) {
  return guard(
      op, [&] { op->for_each_part([&](CeedOperator part) { part->linearization.out_of_date = needs_data_update; }); });
}

int CeedOperatorAssemblyDataStrip(CeedOperator op) {
  return guard(op, [&] { op->for_each_part([](CeedOperator part) { part->linearization = {}; }); });
}

int CeedOperatorLinearAssembleDiagonal(CeedOperator op, CeedVector assembled, CeedRequest* /*request*/) {
  return guard(op, [&] { diagonal(op, Action::diagonal, assembled, false); });
}

int CeedOperatorLinearAssembleAddDiagonal(CeedOperator op, CeedVector assembled, CeedRequest* /*request*/) {
  return guard(op, [&] { diagonal(op, Action::diagonal, assembled, true); });
}

int CeedOperatorLinearAssemblePointBlockDiagonal(CeedOperator op, CeedVector assembled, CeedRequest* /*request*/) {
  return guard(op, [&] { diagonal(op, Action::block_diagonal, assembled, false); });
}

int CeedOperatorLinearAssembleAddPointBlockDiagonal(CeedOperator op, CeedVector assembled, CeedRequest* /*request*/) {
  return guard(op, [&] { diagonal(op, Action::block_diagonal, assembled, true); });
}

int CeedOperatorLinearAssemblePointBlockDiagonalSymbolic(CeedOperator op, CeedSize* num_entries, CeedInt** rows,
                                                         CeedInt** cols) {
  return guard(op, [&] {
    const CeedSize size = block_diagonal_size(op);
    Pattern pattern(op, size);
    for_each_active_restriction(op, [&](const spec::Restriction& restriction) {
      require(restriction.kind == spec::Restriction::Kind::indexed, CEED_ERROR_UNSUPPORTED,
              "Point blocks need a restriction with offsets");
      const int n = restriction.components;
      const CeedSize stride = restriction.component_stride;
      for (const CeedSize offset : restriction.offsets) {
        for (int i = 0; i < n * n; i++) {
          const CeedSize entry = spec::block_diagonal_index(restriction, offset, i / n, i % n);
          require(entry < size, CEED_ERROR_DIMENSION, "The block of offset {} lies beyond the {} entries of all blocks",
                  offset, size);
          pattern.set(entry, offset + i / n * stride, offset + i % n * stride);
        }
      }
    });
    pattern.hand_over(num_entries, rows, cols);
  });
}

int CeedOperatorLinearAssembleGetNumEntries(CeedOperator op, CeedSize* num_entries) {
  return guard(op, [&] { *num_entries = op->summed().coo_size(); });
}

int CeedOperatorLinearAssembleSymbolic(CeedOperator op, CeedSize* num_entries, CeedInt** rows, CeedInt** cols) {
  return guard(op, [&] {
    Pattern pattern(op, op->summed().coo_size());
    CeedSize entry = 0;
    op->for_each_part([&](CeedOperator part) {
      spec::coo_indices(part->bound().spec(),
                        [&](CeedSize row, CeedSize column) { pattern.set(entry++, row, column); });
    });
    pattern.hand_over(num_entries, rows, cols);
  });
}

int CeedOperatorLinearAssemble(CeedOperator op, CeedVector values) {
  return guard(op, [&] {
    const Composite& sum = op->prepared(Action::coo);
    sum.overwrite(Action::coo, nullptr, &for_writing(values, sum.coo_size()));
  });
}

int CeedOperatorCompositeGetMultiplicity(CeedOperator op, CeedInt num_skip_indices, CeedInt* skip_indices,
                                         CeedVector mult) {
  return guard(op, [&] {
    Vector& result = for_writing(mult, std::max(composite(op)->active_size(false), op->active_size(true)));
    double* counts = result.write(Memory::host);
    std::fill_n(counts, result.size(), 0.0);
    for (CeedInt i = 0; i < std::ssize(op->parts); i++) {
      if (std::count(skip_indices, skip_indices + num_skip_indices, i) > 0) continue;
      std::vector<bool> touched(result.size());
      for_each_active_restriction(op->parts[i], [&](const spec::Restriction& restriction) {
        for (CeedSize cell = 0; cell < restriction.cells; cell++) {
          const int n = restriction.count(cell);
          for (int k = 0; k < n * restriction.components; k++) touched[restriction.index(cell, k / n, k % n)] = true;
        }
      });
      for (CeedSize k = 0; k < result.size(); k++) counts[k] += touched[k] ? 1 : 0;
    }
  });
}

int CeedOperatorGetOperatorAssemblyData(CeedOperator op, CeedOperatorAssemblyData* data) {
  return guard(op, [&] {
    single(op)->check_ready();
    op->active_bases = {};
    for (const auto& field : op->fields) {
      auto& list = field.is_output ? op->active_bases.outputs : op->active_bases.inputs;
      CeedBasis basis = field.basis;
      if (field.is_active() && std::ranges::count(list, basis) == 0) list.push_back(basis);
    }
    *data = &op->active_bases;
  });
}

int CeedOperatorAssemblyDataGetBases(CeedOperatorAssemblyData data, CeedInt* num_bases_in, CeedBasis** bases_in,
                                     const CeedScalar*** tables_in, CeedInt* num_bases_out, CeedBasis** bases_out,
                                     const CeedScalar*** tables_out) {
  return guard([&] {
    require(tables_in == nullptr && tables_out == nullptr, CEED_ERROR_UNSUPPORTED,
            "Assembly keeps no dense tables of the bases; ask the bases themselves");
    give(num_bases_in, data->inputs.size());
    give(bases_in, data->inputs.data());
    give(num_bases_out, data->outputs.size());
    give(bases_out, data->outputs.data());
  });
}
