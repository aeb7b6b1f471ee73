#include <sinter/form.hpp>

#include "form/at_particles.hpp"
#include "form/integrate.hpp"
#include "io/evaluator.hpp"

namespace sinter {
namespace {

/// A large mesh would lose more by posing its operators twice in each run than it gains in the first.
bool is_small(const petsc::Unknowns& space) {
  constexpr std::int64_t most_cells = 20000;
  return space.first().mesh->global_cells <= most_cells;
}

/// An operator's forecast lasts as long as the operator.
void expect(const Composite& operators, std::vector<std::shared_ptr<const void>>& kept) {
  operators.expect(Action::apply);
  kept.insert(kept.end(), operators.parts.begin(), operators.parts.end());
}

}  // namespace

void Forecast::integral(const MixedSpace& space, const std::vector<Piece>& pieces, int extra_points) {
  petsc::Unknowns& on = *space.unknowns();
  if (!is_small(on)) return;
  const petsc::CellIntegrals of_cells(on, pieces, extra_points);
  petsc::agree(on.comm(), [&] { expect(of_cells.pose(), operators_); });
}

void Forecast::peaks(const MixedSpace& space, const std::vector<Piece>& pieces) {
  petsc::Unknowns& on = *space.unknowns();
  if (!is_small(on)) return;
  if (pieces.empty() || !pieces[0].region.cloud) {
    const petsc::Evaluator evaluator(on, pieces, nullptr);
    return petsc::agree(on.comm(), [&] { expect(evaluator.operators(on.first().options.degree), operators_); });
  }
  for (const Piece& piece : pieces) {
    const petsc::Term term(on, piece);
    check(term.rule != nullptr, "either all pieces are on particles, or none is");
    term.refresh();
    const petsc::Domain& domain = term.domain(*on.domains);
    petsc::agree(on.comm(), [&] { expect(petsc::pose_at_particles(on, term, domain), operators_); });
  }
}

}  // namespace sinter
