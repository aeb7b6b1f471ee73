#include "form/integrate.hpp"

#include <sinter/form.hpp>

namespace sinter {
namespace petsc {

CellIntegrals::CellIntegrals(Unknowns& space, const std::vector<Piece>& pieces, int extra_points)
    : space_(space), finer_(space.tables()->points() + extra_points), has_extra_points_(extra_points > 0) {
  check(!pieces.empty() && extra_points >= 0, "an integral needs an integrand, and at least the space's points");
  for (const Piece& piece : pieces) {
    const Term& term = terms_.emplace_back(space, piece);
    check(term.results() == results(), "the integrands must all have {} results", results());
    check(!term.reads_rates(), "an integrand cannot read a Rate: give it the rate's vector as a coefficient");
    term.refresh();
    for (const Batch& batch : *domains_.emplace_back(&term.domain(*space.domains)))
      size_ += std::ssize(batch.sides) * term.results();
  }
}

Composite CellIntegrals::pose() const {
  Composite all;
  std::int64_t next = 0;
  for (std::size_t i = 0; i < terms_.size(); i++) {
    const std::shared_ptr<const Tables> own = terms_[i].own_tables();
    const Tables& at = own ? *own : has_extra_points_ ? finer_ : *space_.tables();
    for (const Batch& batch : *domains_[i]) {
      Pose posed("integral", space_, terms_[i], {space_.in(), {}}, batch, at);
      posed.integral.test = {{apart(batch, 1, results(), next, size_), at.basis(batch, 0)}};
      next += std::ssize(batch.sides) * results();
      posed.update(all.parts.emplace_back(), recompute);
    }
  }
  std::erase(all.parts, nullptr);
  return all;
}

}  // namespace petsc

std::vector<double> integrate(const MixedSpace& space, const Physics& integrand, ::Vec u, const Region& region) {
  return integrate(space, std::vector<Piece>{{integrand, region}}, u);
}

std::vector<double> integrate(const MixedSpace& space, const std::vector<Piece>& pieces, ::Vec u, int extra_points) {
  petsc::Unknowns& on = *space.unknowns();
  const Context& context = on.first().context;
  const petsc::CellIntegrals of_cells(on, pieces, extra_points);
  Composite parts;
  petsc::one_a_node_first(on.comm(), [&] {
    parts = of_cells.pose();
    parts.prepare(Action::apply);
  });

  const petsc::Event event(petsc::Event::Kind::integrate);
  on.expand(u, on.in());
  const int results = of_cells.results();
  std::vector<long double> sums(results);
  petsc::agree(on.comm(), [&] {
    Vector cells(context, of_cells.size());
    parts.overwrite(Action::apply, nullptr, &cells);
    const double* values = cells.read(Memory::host);
    for (std::int64_t i = 0; i < of_cells.size(); i++) sums[i % results] += values[i];
  });
  petsc::Event::count(context, parts.flops(Action::apply));
  std::vector<double> integrals(sums.begin(), sums.end());
  MPI_Allreduce(MPI_IN_PLACE, integrals.data(), results, MPI_DOUBLE, MPI_SUM, on.comm());
  return integrals;
}

}  // namespace sinter
