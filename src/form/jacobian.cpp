#include "form/jacobian.hpp"

#include <algorithm>
#include <numeric>

#include "space/modes.hpp"

namespace sinter::petsc {
namespace {

Jacobian::Fields all_of(std::shared_ptr<Unknowns> unknowns) {
  std::vector<int> numbers(unknowns->size());
  std::iota(numbers.begin(), numbers.end(), 0);
  return {std::move(unknowns), std::move(numbers)};
}

std::shared_ptr<const VectorLayout> layout_of(const Jacobian::Fields& fields,
                                              const std::shared_ptr<detail::DataSource>& source) {
  if (fields.unknowns) return fields.unknowns->layout();
  const auto* store = dynamic_cast<const PointStore*>(source.get());
  check(store != nullptr, "there is no derivative by a field of particles");
  return {source, &store->places.layout};
}

/// For each of a term's fields, where the vector has it; nothing for those that it lacks.
std::vector<spec::Element> elements_of(const Jacobian::Fields& fields, const Term& term, const Batch& batch,
                                       const Tables& at) {
  std::vector<spec::Element> elements(term.fields.size());
  for (int f = 0; f < std::ssize(fields.numbers); f++) {
    const auto found = std::ranges::find(term.fields, fields.numbers[f]);
    if (found != term.fields.end()) elements[found - term.fields.begin()] = fields.unknowns->active(f, batch, at);
  }
  return elements;
}

bool share_any(const std::vector<int>& a, const std::vector<int>& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

}  // namespace

Jacobian::Jacobian(std::shared_ptr<Linearization> at, Fields of_rows, Fields of_columns,
                   std::shared_ptr<const Tables> tables, std::shared_ptr<detail::DataSource> source)
    : Shell(at->space->first().context, of_rows.unknowns->layout(), layout_of(of_columns, source)),
      linearization(std::move(at)),
      rows(std::move(of_rows)),
      columns(std::move(of_columns)),
      tables_(std::move(tables)),
      source_(std::move(source)) {}

std::shared_ptr<Jacobian> Jacobian::of_form(const std::shared_ptr<Linearization>& at) {
  return std::make_shared<Jacobian>(at, all_of(at->space), all_of(at->space), at->space->tables());
}

std::shared_ptr<Jacobian> Jacobian::by_source(const std::shared_ptr<Linearization>& at,
                                              const std::shared_ptr<detail::DataSource>& source) {
  std::shared_ptr<Unknowns> equations = at->space;
  Fields data;
  if (dynamic_cast<FieldSource*>(source.get()) != nullptr) {
    Unknowns::Fields all = equations->fields;
    all.push_back(source_of(source).space);
    // Domains of its own keep this matrix from being taken for a square one.
    equations = equations->in_domains(std::make_shared<Domains>(equations->first().mesh, common_domains(all)->outer()));
    data.unknowns = std::make_shared<Unknowns>(Unknowns::Fields{all.back()}, equations->domains);
  }
  return std::make_shared<Jacobian>(at, all_of(equations), data, at->space->tables(), source);
}

Jacobian* Jacobian::of_square(Mat matrix) {
  auto* jacobian = dynamic_cast<Jacobian*>(Shell::of(matrix));
  return jacobian != nullptr && jacobian->is_square() ? jacobian : nullptr;
}

std::shared_ptr<Jacobian> Jacobian::on(const std::shared_ptr<Discretization>& level) const {
  const Fields fields{std::make_shared<Unknowns>(Unknowns::Fields{level}, rows.unknowns->domains), rows.numbers};
  return std::make_shared<Jacobian>(linearization, fields, fields, level->tables);
}

std::shared_ptr<Jacobian> Jacobian::in(const std::shared_ptr<Linearization>& other) const {
  const Fields fields{other->space->subset(rows.numbers), rows.numbers};
  return std::make_shared<Jacobian>(other, fields, fields, other->space->tables());
}

void Jacobian::pose(std::size_t number, const Domain& domain) {
  const Term& term = linearization->entries()[number].term;
  std::vector<std::shared_ptr<Operator>>& operators = operators_[number];
  const auto source = std::ranges::find(term.sources, source_);
  if (!share_any(term.fields, rows.numbers) ||
      (source_ ? source == term.sources.end() : !share_any(term.fields, columns.numbers)))
    return operators.clear();
  operators.resize(domain.size());
  const std::shared_ptr<const Tables> own = term.own_tables();
  const std::string name = fmt::format("Jacobian of term {}", number);
  const auto posed_at = [&](const Batch& batch, const Tables& at) {
    Pose posed(name.c_str(), *linearization->space, term, linearization->state(), batch, at);
    spec::Integral& integral = posed.integral;
    integral.tangent = true;
    integral.time = linearization->time();
    integral.shift = linearization->shift();
    integral.test = elements_of(rows, term, batch, at);
    if (source_) {
      integral.by_source = static_cast<int>(source - term.sources.begin());
      integral.trial = {columns.unknowns ? columns.unknowns->active(0, batch, at) : source_of(source_).on(batch, at)};
    } else {
      integral.trial = elements_of(columns, term, batch, at);
    }
    return posed;
  };
  for (std::size_t i = 0; i < domain.size(); i++) {
    const Batch& batch = domain[i];
    Pose posed = posed_at(batch, own ? *own : *tables_);
    // A space's rule allows for varying coefficients. Without those, quadratic tetrahedra need 4 of its 14 points.
    if (!own && batch.kind == Batch::Kind::cells && is_simplex(batch.shape)) {
      if (const std::optional<int> degree = spec::polynomial_degree(spec::weak_form(posed.integral)))
        posed = posed_at(batch, tables_->for_polynomial(batch.shape, *degree));
    }
    posed.update(operators[i], {});
  }
}

void Jacobian::catch_up() {
  if (linearization->particles_have_moved()) linearization->refresh_data();
  if (version_ == linearization->version()) return;
  const std::vector<Linearization::Entry>& entries = linearization->entries();
  std::vector<const Domain*> domains;
  domains.reserve(entries.size());
  for (const auto& entry : entries) domains.push_back(&entry.term.domain(*rows.unknowns->domains));
  operators_.resize(entries.size());
  std::array<Composite, 2> sums;
  agree(rows.unknowns->comm(), [&] {
    for (std::size_t number = 0; number < entries.size(); number++) {
      if (entries[number].version > version_) pose(number, *domains[number]);
      for (std::size_t i = 0; i < operators_[number].size(); i++) {
        if (operators_[number][i]) sums[(*domains[number])[i].outer ? 1 : 0].parts.push_back(operators_[number][i]);
      }
    }
  });
  set_operators(std::move(sums[0]), std::move(sums[1]), is_symmetric());
  version_ = linearization->version();
}

const Jacobian::Fields& Jacobian::subset(const std::vector<int>& chosen) {
  if (std::ssize(chosen) == rows.unknowns->size()) return rows;
  Fields& fields = subsets_[chosen];
  if (fields.unknowns) return fields;
  fields.unknowns = rows.unknowns->subset(chosen);
  for (const int field : chosen) fields.numbers.push_back(rows.numbers[field]);
  return fields;
}

std::shared_ptr<Jacobian> Jacobian::block(const std::vector<int>& of_rows, const std::vector<int>& of_columns) {
  std::shared_ptr<Jacobian>& made = blocks_[{of_rows, of_columns}];
  if (made) return made;
  Fields column_fields = subset(of_columns);
  // Two fields of one space would share its layout, and so pass for the rows and columns of a square matrix.
  if (of_rows != of_columns && column_fields.unknowns->layout() == subset(of_rows).unknowns->layout())
    column_fields.unknowns =
        column_fields.unknowns->in_domains(std::make_shared<Domains>(space()->mesh, rows.unknowns->domains->outer()));
  return made = std::make_shared<Jacobian>(linearization, subset(of_rows), column_fields, tables_);
}

std::shared_ptr<Shell> Jacobian::block(IS of_rows, IS of_columns) {
  if (!is_square() || rows.unknowns->size() == 1) return nullptr;
  const std::vector<int> some = rows.unknowns->fields_at(of_rows), others = rows.unknowns->fields_at(of_columns);
  // Only a square block has the entries of the prescribed rows.
  if (some.empty() || others.empty() || (some != others && share_any(some, others))) return nullptr;
  return block(some, others);
}

void Jacobian::run(Action action, Vec x, Vec y) {
  Unknowns& unknowns = *rows.unknowns;
  check(action != Action::diagonal || is_square(), "only a square block of a Jacobian has a diagonal");
  if (action != Action::diagonal || unknowns.size() == 1) return Shell::run(action, x, y);
  for (int f = 0; f < unknowns.size(); f++) {
    Vec part = unknowns.part_to_set(f, y);
    block(std::vector{f}, std::vector{f})->run(action, nullptr, part);
    unknowns.set_part(f, part, y);
  }
}

Handle<Mat> Jacobian::block_diagonal() {
  check(is_square(), "only a square block of a Jacobian has a diagonal");
  if (rows.unknowns->size() == 1) return Shell::block_diagonal();
  const Handle<Vec> diagonal = rows.unknowns->layout()->create_vector();
  run(Action::diagonal, nullptr, diagonal);
  if (diagonal_ == nullptr) {
    diagonal_ = create_sparse();
    call(MatSetUp(diagonal_));
  }
  call(MatDiagonalSet(diagonal_, diagonal, INSERT_VALUES));
  return share<Mat>(diagonal_);
}

Handle<MatNullSpace> Jacobian::near_null_space() const {
  return is_square() && rows.unknowns->size() == 1 ? rigid_body_modes(*space()) : Handle<MatNullSpace>();
}

}  // namespace sinter::petsc
