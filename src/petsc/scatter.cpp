#include "petsc/scatter.hpp"

#include <limits>

#include "operator/smoothing.hpp"

namespace sinter::petsc {

namespace {

/// The arrays of one exchange.
struct Ends {
  Ends(Place place, Vector& source, Vector& target, Failure& failure) : type(place.type) {
    failure.attempt([&] {
      from = source.read(place.memory);
      to = target.update(place.memory);
    });
    if (!failure) return;
    spare.assign(source.size() + target.size(), std::numeric_limits<double>::quiet_NaN());
    type = PETSC_MEMTYPE_HOST;
    from = spare.data();
    to = spare.data() + source.size();
  }

  PetscMemType type;
  const double* from = nullptr;
  double* to = nullptr;
  /// Stands in for both after a failure, which may be the device's.
  std::vector<double> spare;
};

}  // namespace

Scatter Scatter::local(std::int64_t root_count, std::span<const PetscInt> roots) {
  if (roots.empty()) return {};
  std::vector<PetscSFNode> nodes;
  nodes.reserve(roots.size());
  for (const PetscInt root : roots) nodes.push_back({0, root});
  return Scatter(star_forest(PETSC_COMM_SELF, root_count, {}, nodes));
}

struct Scatter::Staging {
  /// The entries that the forest has on one side, and their values.
  struct Side {
    Side(const Context& context, std::vector<std::int32_t> indices)
        : entries(context, std::move(indices)), values(context, entries.size()) {}

    algebra::Selection entries;
    Vector values;
  };

  Side roots, leaves;
  Scatter compact;

  static std::shared_ptr<Staging> of(const Context& context, PetscSF forest) {
    PetscInt root_count = 0, leaf_count = 0;
    const PetscInt *places = nullptr, *degrees = nullptr;
    const PetscSFNode* remote = nullptr;
    call(PetscSFGetGraph(forest, &root_count, &leaf_count, &places, &remote));
    call(PetscSFComputeDegreeBegin(forest, &degrees));
    call(PetscSFComputeDegreeEnd(forest, &degrees));
    std::vector<std::int32_t> roots, leaves(leaf_count);
    std::vector<PetscInt> numbers(root_count), of_leaves(leaf_count);
    for (PetscInt root = 0; root < root_count; root++) {
      numbers[root] = std::ssize(roots);
      if (degrees[root] > 0) roots.push_back(static_cast<std::int32_t>(root));
    }
    for (PetscInt i = 0; i < leaf_count; i++) leaves[i] = static_cast<std::int32_t>(places != nullptr ? places[i] : i);

    std::vector<PetscSFNode> nodes(remote, remote + leaf_count);
    const Handle<PetscSF> in_order = star_forest(comm_of(forest), root_count, {}, nodes);
    call(PetscSFBcastBegin(in_order, MPIU_INT, numbers.data(), of_leaves.data(), MPI_REPLACE));
    call(PetscSFBcastEnd(in_order, MPIU_INT, numbers.data(), of_leaves.data(), MPI_REPLACE));
    for (PetscInt i = 0; i < leaf_count; i++) nodes[i].index = of_leaves[i];
    Scatter compact(star_forest(comm_of(forest), std::ssize(roots), {}, nodes));
    return std::make_shared<Staging>(Side(context, std::move(roots)), Side(context, std::move(leaves)),
                                     std::move(compact));
  }
};

void Scatter::exchange(Direction direction, Place place, Vector& source, Vector& target, MPI_Op op, Failure& failure,
                       const std::function<void()>& meanwhile) const {
  if (empty()) return failure.attempt(meanwhile);
  const bool pulls = direction == Direction::pull;
  if (source.precision() == Precision::full && target.precision() == Precision::full) {
    const Ends ends(place, source, target, failure);
    const auto begin = pulls ? PetscSFBcastWithMemTypeBegin : PetscSFReduceWithMemTypeBegin;
    const auto end = pulls ? PetscSFBcastEnd : PetscSFReduceEnd;
    call(begin(forest_, MPIU_SCALAR, ends.type, ends.from, ends.type, ends.to, op));
    failure.attempt(meanwhile);
    return call(end(forest_, MPIU_SCALAR, ends.from, ends.to, op));
  }
  if (!staging_) staging_ = Staging::of(source.context(), forest_);
  Staging::Side &from = pulls ? staging_->roots : staging_->leaves, &to = pulls ? staging_->leaves : staging_->roots;
  failure.attempt([&] {
    algebra::convert(from.values, source, {.sources = &from.entries});
    if (op == MPI_SUM || !to.values.has_data()) to.values.zero();
  });
  staging_->compact.exchange(direction, place, from.values, to.values, op, failure, meanwhile);
  failure.attempt([&] { algebra::convert(target, to.values, {.adds = op == MPI_SUM, .targets = &to.entries}); });
}

}  // namespace sinter::petsc
