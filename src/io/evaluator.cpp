#include "io/evaluator.hpp"

#include <map>

#include "basis/fit.hpp"
#include "mesh/sampler.hpp"

namespace sinter::petsc {
namespace {

/// In each run, the reference evaluator takes a tenth as long for this many points as the compiler takes once.
constexpr std::int64_t points_worth_a_kernel = 20'000;
/// So many results are in memory at once.
constexpr std::int64_t results_at_once = 1 << 22;

Tables tables_at_nodes(int degree, bool equispaced) {
  return Tables([=](Shape shape, int of) { return tabulate_at_nodes(shape, of, degree, equispaced); });
}

}  // namespace

Evaluator::Evaluator(Unknowns& space, const std::vector<Piece>& pieces, Vec u)
    : space_(space), mesh_(*space.first().mesh), cell_pieces_(mesh_.cells(), no_piece) {
  check(!pieces.empty(), "sampling needs an integrand");
  for (int number = 0; number < std::ssize(pieces); number++) {
    const Term& term = terms_.emplace_back(space, pieces[number]);
    const Region& region = term.region;
    check(term.results() == results() && region.kind == Region::Kind::cells,
          "the pieces must all be of cells, and have {} results", results());
    check(!term.reads_rates(), "a sample cannot read a Rate");
    term.refresh();
    for (const Side side : mesh_.sides(region)) cell_pieces_[side.cell] = number;
  }
  space.expand(u, space.in());
}

Pose Evaluator::pose(const Batch& batch, const Tables& wanted) const {
  const Term& term = terms_[cell_pieces_[batch.sides[0].cell]];
  const std::shared_ptr<const Tables> own = term.own_tables();
  const Tables& at = own ? *own : wanted;
  const int points = at.basis(batch, mesh_.degree)->cell_points();
  Pose posed("sample", space_, term, {space_.in(), {}}, batch, at);
  posed.integral.test = {{apart(batch, points, results(), 0, std::ssize(batch.sides) * points * results()), nullptr}};
  return posed;
}

void Evaluator::run(std::vector<Side> cells, const Tables& wanted, bool anywhere, std::shared_ptr<Operator>* made,
                    const Visit& visit) const {
  const Batch batch = Batch::of_cells(mesh_, std::move(cells));
  const Term& term = terms_[cell_pieces_[batch.sides[0].cell]];
  const std::shared_ptr<const Tables> own = term.own_tables();
  const Pose posed = pose(batch, wanted);
  const spec::Restriction& layout = *posed.integral.test[0].restriction;
  const int points = layout.nodes, width = results();
  Vector values(space_.first().context, layout.size);
  if (made == nullptr) {
    std::fill_n(values.write(Memory::host), values.size(), 0.0);
    posed.add_on_host(values.update(Memory::host));
  } else {
    values.zero();
    posed.update(*made, recompute);
    if (*made) (*made)->run(Action::apply, nullptr, &values);
  }
  std::optional<Fit> fit;
  if (own && !anywhere) {
    const int degree = std::min(space_.fields[term.fields[0]]->options.degree, own->points() - 1);
    fit.emplace(*own->basis(batch, degree), *wanted.basis(batch, degree));
  }
  const double* next = values.read(Memory::host);
  std::vector<double> fitted;
  for (const Side side : batch.sides) {
    std::span<const double> rows(next, static_cast<std::size_t>(points) * width);
    next += rows.size();
    if (fit) rows = fitted = (*fit)(rows);
    for (int point = 0; point < std::ssize(rows) / width; point++)
      visit(side.cell, point, rows.subspan(point * width, width));
  }
}

void Evaluator::at_point(Index cell, std::span<const double> reference, const Visit& visit) const {
  if (cell_pieces_[cell] == no_piece) return;
  run({{cell}}, Tables([&](Shape shape, int degree) { return lagrange_at(shape, degree, reference); }), false, nullptr,
      visit);
}

std::vector<Evaluator::Group> Evaluator::groups(int degree) const {
  std::vector<Group> all;
  for (const CellBlock& block : mesh_.blocks) {
    const std::int64_t points = std::ssize(lattice(block.shape, degree));
    const std::int64_t at_once = std::max<std::int64_t>(results_at_once / (points * results()), 1);
    std::map<int, Group> by_piece;
    for (Index cell = block.first; cell < block.first + block.count; cell++) {
      auto& stretches = by_piece[cell_pieces_[cell]].stretches;
      if (stretches.empty() || std::ssize(stretches.back()) == at_once) stretches.emplace_back();
      stretches.back().push_back({cell});
    }
    by_piece.erase(no_piece);
    for (auto& [piece, group] : by_piece)
      all.push_back({std::move(group.stretches), block.count * points >= points_worth_a_kernel});
  }
  return all;
}

void Evaluator::in_all_cells(int degree, bool equispaced, bool anywhere, const Visit& visit) const {
  const Tables at = tables_at_nodes(degree, equispaced);
  for (Group& group : groups(degree)) {
    std::shared_ptr<Operator> made;
    for (std::vector<Side>& cells : group.stretches)
      run(std::move(cells), at, anywhere, group.has_kernel ? &made : nullptr, visit);
  }
}

Composite Evaluator::operators(int degree) const {
  const Tables at = tables_at_nodes(degree, false);
  Composite all;
  for (const Group& group : groups(degree)) {
    if (group.has_kernel)
      pose(Batch::of_cells(mesh_, group.stretches[0]), at).update(all.parts.emplace_back(), recompute);
  }
  std::erase(all.parts, nullptr);
  return all;
}

}  // namespace sinter::petsc
