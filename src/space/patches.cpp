// The parts of a Discretization that put its nodes on the batches of a domain.
#include "space/discretization.hpp"

namespace sinter::petsc {
namespace {

/// The end of a line, from its node and the ones behind it. The difference of the first two points out.
std::shared_ptr<const Basis> end_of_line(int nodes) {
  Basis basis{.nodes = nodes, .points = 1, .value = {1}, .rule = {.weights = {1}}};
  basis.value.resize(nodes);
  if (nodes > 1) basis.gradient = {1, -1};
  return std::make_shared<const Basis>(std::move(basis));
}

}  // namespace

std::shared_ptr<const Basis> Discretization::basis(Shape shape, int degree) const {
  if (shape == Shape::point) return end_of_line(1);
  std::shared_ptr<const Basis>& made = bases_[{shape, degree}];
  if (made) return made;
  const bool given = adopted && dimension(shape) == mesh->dim && !is_tensor(shape);
  return made = std::make_shared<const Basis>(lagrange(
             shape, degree, given ? adopted->rule() : quadrature(shape, options.degree + 1 + options.q_extra)));
}

Patch Discretization::make_patch(const Batch& batch) const {
  return {&batch,
          {batch.geometry, batch.shape == Shape::point ? end_of_line(2) : basis(batch.shape, mesh->degree)},
          {batch.pick(*mesh, options.degree, numbering.restrictions[batch.block]), basis(batch.shape, options.degree)}};
}

std::span<Patch> Discretization::patches(const Region& region) {
  const Domain& domain = domains_->of(region);
  if (const auto known = patches_.find(&domain); known != patches_.end()) return known->second;
  std::vector<Patch> made;
  agree(layout_.comm, [&] {
    for (const Batch& batch : domain) made.push_back(make_patch(batch));
  });
  return patches_[&domain] = std::move(made);
}

spec::Element Discretization::active(Patch& patch) const {
  // A local vector starts with the rank's part of the global one.
  if (!patch.active && !patch.batch->outer && !adopted) {
    patch.active =
        std::make_shared<const spec::Restriction>(spec::through({patch.local.restriction, layout_.size}, layout_.size));
  }
  if (!patch.active) {
    spec::Restriction direct = *patch.local.restriction;
    direct.size = patch.batch->outer ? std::ssize(layout_.halo_indices) : layout_.size;
    for (std::int32_t& offset : direct.offsets) {
      if (patch.batch->outer) {
        offset = halo_offsets_[offset / options.components];
      } else if (offset >= numbering.owned_end) {
        offset = -1;
      } else {
        offset = static_cast<std::int32_t>(adopted_indices_.global[offset] - layout_.start);
      }
    }
    patch.active = std::make_shared<const spec::Restriction>(std::move(direct));
  }
  return {patch.active, patch.local.basis};
}

}  // namespace sinter::petsc
