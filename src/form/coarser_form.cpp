#include "form/coarser_form.hpp"

#include <algorithm>

#include "mesh/refine.hpp"

namespace sinter::petsc {
namespace {

std::shared_ptr<Linearization> on_parent(const Unknowns& finer) {
  Unknowns::Fields fields;
  for (const auto& field : finer.fields) fields.push_back(field->coarser());
  return std::make_shared<Linearization>(std::make_shared<Unknowns>(std::move(fields)), false);
}

Scatter injection(const Discretization& fine, const Discretization& coarse) {
  const Mesh& mesh = *coarse.mesh;
  std::vector<PetscInt> sources(coarse.numbering.size);
  for (int b = 0; b < std::ssize(mesh.blocks); b++) {
    const CellBlock& block = mesh.blocks[b];
    const std::vector<Index> vertices = vertices_in_parents(*fine.mesh, b);
    const CellNodes quadratic(block.shape, 2);
    const int corners = CellNodes(block.shape, 1).count();
    for (std::int64_t cell = 0; cell < block.count; cell++) {
      for (int corner = 0; corner < corners; corner++) {
        const std::int32_t to = coarse.numbering.offsets[mesh.closure(block.first + cell).vertex(corner)],
                           from = fine.numbering.offsets[vertices[cell * quadratic.count() + quadratic.corner(corner)]];
        for (int c = 0; c < coarse.options.components; c++) sources[to + c] = from + c;
      }
    }
  }
  return Scatter::local(fine.numbering.size, sources);
}

}  // namespace

bool CoarserForm::exists(const Linearization& finer) {
  const auto has_data = [](const Linearization::Entry& entry) {
    return !entry.term.sources.empty() || entry.term.history || entry.term.rule;
  };
  const auto can_follow = [&](const auto& field) {
    return field->has_coarser() && field->mesh == finer.space->first().mesh;
  };
  return std::ranges::all_of(finer.space->fields, can_follow) && std::ranges::none_of(finer.entries(), has_data);
}

CoarserForm::CoarserForm(std::shared_ptr<const Linearization> finer)
    : linearization(on_parent(*finer->space)), finer_(std::move(finer)) {}

void CoarserForm::follow() {
  linearization->copy_terms(*finer_);
  const LocalState &from = finer_->state(), &to = linearization->state();
  if (from.values.empty()) return;
  const Unknowns& space = *linearization->space;
  // Any vector tells where PETSc works.
  const Handle<Vec> any = space.layout()->create_vector();
  agree(space.comm(), [&] {
    for (auto f = injections_.size(); f < space.fields.size(); f++)
      injections_.push_back(injection(*finer_->space->fields[f], *space.fields[f]));
    Failure failure;
    Vector entries(space.first().context, space.layout()->size);
    Access access(entries, any, Access::Mode::read, failure);
    for (const auto& [finer, own] : {std::tie(from.values, to.values), std::tie(from.rates, to.rates)}) {
      for (std::size_t f = 0; f < own.size(); f++) {
        own[f]->zero();
        injections_[f].pull(access.place(), *finer[f], *own[f], MPI_REPLACE, failure);
      }
    }
    access.close(failure);
    failure.raise(PETSC_COMM_SELF);
  });
}

}  // namespace sinter::petsc
