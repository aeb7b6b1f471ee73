#include <map>
#include <sinter/form.hpp>

#include "form/term.hpp"

namespace sinter {

std::vector<double> integrate(const MixedSpace& space, const Physics& integrand, ::Vec u, const Region& region) {
  return integrate(space, std::vector<Piece>{{integrand, region}}, u);
}

std::vector<double> integrate(const MixedSpace& space, const std::vector<Piece>& pieces, ::Vec u, int extra_points) {
  petsc::Unknowns& on = *space.unknowns();
  const Context& context = on.first().context;
  check(!pieces.empty() && extra_points >= 0, "an integral needs an integrand, and at least the space's points");
  std::vector<petsc::Term> terms;
  std::vector<const petsc::Domain*> domains;
  std::int64_t size = 0;
  for (const Piece& piece : pieces) {
    const petsc::Term& term = terms.emplace_back(on, piece);
    check(term.results() == terms[0].results(), "the integrands must all have {} results", terms[0].results());
    check(!term.reads_rates(), "an integrand cannot read a Rate: give it the rate's vector as a coefficient");
    term.refresh();
    for (const petsc::Batch& batch : *domains.emplace_back(&term.domain(*on.domains)))
      size += std::ssize(batch.sides) * term.results();
  }
  const int results = terms[0].results();
  const petsc::Tables finer(on.tables()->points() + extra_points);

  // Each cell gets its own integral, so that no two add into one place.
  Composite parts;
  petsc::one_a_node_first(on.comm(), [&] {
    std::int64_t next = 0;
    for (std::size_t i = 0; i < terms.size(); i++) {
      const std::shared_ptr<const petsc::Tables> own = terms[i].own_tables();
      const petsc::Tables& at = own ? *own : extra_points > 0 ? finer : *on.tables();
      for (const petsc::Batch& batch : *domains[i]) {
        petsc::Pose posed("integral", on, terms[i], {on.in(), {}}, batch, at);
        posed.integral.test = {{petsc::apart(batch, 1, results, next, size), at.basis(batch, 0)}};
        next += std::ssize(batch.sides) * results;
        posed.update(parts.parts.emplace_back(), petsc::recompute);
      }
    }
    std::erase(parts.parts, nullptr);
    parts.prepare(Action::apply);
  });

  const petsc::Event event(petsc::Event::Kind::integrate);
  on.expand(u, on.in());
  std::vector<long double> sums(results);
  petsc::agree(on.comm(), [&] {
    Vector cells(context, size);
    parts.overwrite(Action::apply, nullptr, &cells);
    const double* values = cells.read(Memory::host);
    for (std::int64_t i = 0; i < size; i++) sums[i % results] += values[i];
  });
  petsc::Event::count(context, parts.flops(Action::apply));
  std::vector<double> integrals(sums.begin(), sums.end());
  MPI_Allreduce(MPI_IN_PLACE, integrals.data(), results, MPI_DOUBLE, MPI_SUM, on.comm());
  return integrals;
}

}  // namespace sinter
