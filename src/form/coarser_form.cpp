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

bool reads(const Coefficient::Scalar& coefficient, bool data) {
  return std::ranges::any_of(coefficient.used,
                             [&](int k) { return (coefficient.entries[k].source != nullptr) == data; });
}

/// A box keeps no parents. There, a cell that has a corner in common with a coarser one, as the same corner, is in it.
std::vector<Index> parents_of(const Mesh& fine) {
  std::vector<Index> parents;
  parents.reserve(fine.parents.size());
  for (const auto& [parent, child] : fine.parents) parents.push_back(parent);
  if (!parents.empty() || fine.cells() == 0) return parents;
  parents.resize(fine.cells());
  const CellNodes quadratic(fine.blocks[0].shape, 2);
  for (int corner = 0; corner < 1 << fine.dim; corner++) {
    std::vector<Index> owners(fine.points(), -1);
    for (Index cell = 0; cell < fine.coarser->cells(); cell++)
      owners[fine.vertices_in_coarser[std::size_t{1} * cell * quadratic.count() + quadratic.corner(corner)]] = cell;
    for (Index cell = 0; cell < fine.cells(); cell++)
      parents[cell] = std::max(parents[cell], owners[fine.closure(cell).vertex(corner)]);
  }
  return parents;
}

}  // namespace

bool CoarserForm::exists(const Linearization& finer) {
  const Mesh& mesh = *finer.space->first().mesh;
  const bool is_box_of_simplices = !mesh.vertices_in_coarser.empty() && !is_tensor(mesh.blocks[0].shape);
  const bool has_parents = all_reduce(mesh.comm(), is_box_of_simplices ? 1 : 0, MPI_MAX) == 0;
  const auto is_bound = [&](const Linearization::Entry& entry) {
    const Coefficients& all = entry.term.physics.data().coefficients;
    bool bound = entry.term.history || entry.term.rule;
    for (std::size_t i = 0; i < all.size(); i++) {
      if ((entry.dependence.coefficients >> i & 1U) != 0 && reads(all[i], true))
        bound = bound || reads(all[i], false) || !has_parents;
    }
    return bound;
  };
  const auto can_follow = [&](const auto& field) {
    return field->has_coarser() && field->mesh == finer.space->first().mesh;
  };
  return std::ranges::all_of(finer.space->fields, can_follow) && std::ranges::none_of(finer.entries(), is_bound);
}

CoarserForm::CoarserForm(std::shared_ptr<const Linearization> finer)
    : linearization(on_parent(*finer->space)), finer_(std::move(finer)) {}

Term CoarserForm::without_data(std::size_t number, const Linearization::Entry& entry) {
  Term term = entry.term;
  if (term.sources.empty()) return term;
  std::uint64_t refreshes = 0;
  for (const auto& source : term.sources) refreshes += source_of(source).refreshes();
  detail::PhysicsData physics = term.physics.data();
  for (std::size_t i = 0; i < physics.coefficients.size(); i++) {
    Coefficient::Scalar& coefficient = physics.coefficients[i];
    if (!reads(coefficient, true)) continue;
    if ((entry.dependence.coefficients >> i & 1U) == 0) {
      coefficient = Coefficient(1.0).scalars[0];
      continue;
    }
    if (parents_.empty()) parents_ = parents_of(*finer_->space->first().mesh);
    auto found = means_.find({number, i});
    if (found == means_.end()) {
      found = means_.emplace(std::pair(number, i), Means{{*finer_->space, *linearization->space, parents_, entry.term}})
                  .first;
    }
    Means& means = found->second;
    if (const std::array version{entry.version, refreshes}; std::exchange(means.version, version) != version)
      means.values.follow(entry.term, coefficient);
    coefficient = Coefficient(Given(PointData(means.values.store()))).scalars[0];
  }
  term.physics = Physics(std::move(physics));
  term.sources = term.physics.data().coefficients.sources();
  return term;
}

void CoarserForm::follow() {
  std::vector<Term> terms;
  for (const Linearization::Entry& entry : finer_->entries()) terms.push_back(without_data(terms.size(), entry));
  linearization->copy_terms(*finer_, terms);
  follow_state();
}

void CoarserForm::follow_state() {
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
