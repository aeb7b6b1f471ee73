#include "form/term.hpp"

#include <algorithm>
#include <numeric>

#include "basis/simplex_rules.hpp"
#include "reference/reference.hpp"

namespace sinter::petsc {

using detail::Role;

Term::Term(const Unknowns& space, Physics given, Region where, std::vector<int> which)
    : physics(std::move(given)),
      region(std::move(where)),
      fields(std::move(which)),
      model(&spec::instance_of(physics, space.first().mesh->space_dim)),
      sources(physics.data().coefficients.sources()) {
  const char* header = physics.data().header;
  const int count = model->count(Role::field);
  if (fields.empty()) {
    fields.resize(std::min(count, space.size()));
    std::iota(fields.begin(), fields.end(), 0);
  }
  check(std::ssize(fields) == count, "the physics of {} takes {} fields, but is given {}", header, count,
        fields.size());
  for (int i = 0; i < count; i++) {
    check(fields[i] >= 0 && fields[i] < space.size() && std::ranges::count(fields, fields[i]) == 1,
          "the physics of {} is given field {} twice, or the space has no such field", header, fields[i]);
    const int components = space.fields[fields[i]]->options.components;
    check(model->arguments[i].components == components, "the physics of {} takes {} components, but the space has {}",
          header, model->arguments[i].components, components);
  }
  for (const auto& source : sources) {
    source_of(source).check_mesh(*space.first().mesh);
    check(&source_of(source).space->context.engine() == &space.first().context.engine(),
          "a coefficient of the physics of {} belongs to another context", header);
  }
  if (physics.data().reduced) {
    const int points = std::max(1, space.fields[fields[0]]->options.degree), dim = space.first().mesh->dim;
    // On a simplex, the least rule that is exact for a product of two gradients.
    reduced = std::make_shared<const Tables>(points,
                                             dim > 1 ? std::optional(simplex_rule(dim, 2 * points - 2)) : std::nullopt);
  }
  for (const auto& source : sources) {
    const auto* carried = dynamic_cast<const ParticleSource*>(source.get());
    check(carried != nullptr ? carried->cloud == region.cloud : !region.cloud || !source_of(source).tables(),
          "a coefficient of the physics of {} is given at other points than those of its term", header);
  }
  if (region.kind == Region::Kind::particles) take_particles(space);
}

void Term::take_particles(const Unknowns& space) {
  const Discretization& first = space.first();
  check(region.cloud && &region.cloud->context.engine() == &first.context.engine(),
        "the space and the particles have different contexts");
  if (first.mesh != region.cloud->shared_mesh) {
    agree(space.comm(), [&] {
      check(first.mesh->has_cells_of(region.cloud->mesh), "the space and the particles are on different meshes");
    });
  }
  rule = particles::Rule::of(region.cloud, reduced ? reduced->points() : particles::Rule::full, [&](Shape shape) {
    Batch cells;
    cells.shape = cells.cell_shape = shape;
    return expand(*reduced->basis(cells, 0)).rule.points;
  });
  if (model->count(Role::history) == 0) return;
  history = std::make_shared<ParticleSource>(
      space.fields[0], region.cloud, region.cloud->add_column(region.history, model->arguments.back().components));
}

Term::Term(const Unknowns& space, const Piece& piece) : Term(space, piece.integrand, piece.region, piece.fields) {
  const char* header = physics.data().header;
  check(model->results.size() == 1, "the physics of {} is no integrand: it has several results", header);
  if (model->count(Role::history) == 0 || rule) return;
  const int components = model->arguments.back().components;
  history = piece.history ? piece.history->store() : nullptr;
  check(history && history->components == components, "the integrand of {} needs a history of {} numbers", header,
        components);
}

std::shared_ptr<const Tables> Term::own_tables() const {
  if (reduced) return reduced;
  for (const auto& source : sources) {
    if (auto tables = source_of(source).tables()) return tables;
  }
  return history ? history->tables() : nullptr;
}

void Term::refresh() const {
  for (const auto& source : sources) source_of(source).refresh();
  if (history) history->refresh();
  if (rule) agree(rule->cloud->mesh.comm(), [&] { rule->follow(); });
}

Pose::Pose(const char* name, const Unknowns& space, const Term& term, const LocalState& state, const Batch& batch,
           const Tables& at)
    : integral{.name = name,
               .physics = term.physics,
               .time = space.first().time(),
               .face_normal = Tables::face_normal(batch),
               .cell_map = batch.cell_map,
               .coordinates = at.geometry(*space.first().mesh, batch)},
      context_(space.first().context),
      passive_{space.first().coordinates} {
  const std::size_t count = term.fields.size();
  for (std::size_t a = 0; a < term.model->arguments.size(); a++) {
    spec::Element& element = integral.state.emplace_back();
    const Role role = term.model->arguments[a].role;
    const Locals& locals = role == Role::rate ? state.rates : state.values;
    const int field = term.fields[a % count];
    if (role == Role::history) {
      element = in(term.history->on(batch, at), term.history->local);
    } else if (!locals.empty()) {
      element = in(space.fields[field]->on(batch, at), locals[field]);
    }
  }
  for (const auto& source : term.sources)
    integral.data.push_back(in(source_of(source).on(batch, at), source_of(source).local));
  if (term.rule) take_particles(term, batch);
}

void Pose::take_particles(const Term& term, const Batch& batch) {
  const particles::Rule& rule = *term.rule;
  particles::Cloud& cloud = *rule.cloud;
  const int dim = cloud.mesh.dim;
  const auto at_points = [&](const std::shared_ptr<Vector>& vector, int components) {
    return in({cloud.at_points(std::ssize(batch.sides), components), nullptr}, vector);
  };
  const auto column = [&](particles::Cloud::Column& of) { return at_points(cloud.lend(of), of.width); };
  const spec::Element reference = at_points(rule.reference, dim);
  integral.points = {reference.restriction, reference.array, cloud.runs(batch.geometry, batch.sides)};
  integral.carried = {column(cloud.column(rule.gradient != nullptr ? "origin" : "position")),
                      at_points(rule.jacobians, dim * dim), at_points(rule.weights, 1)};
  if (rule.gradient == nullptr || term.fields[0] != 0 || term.model->arguments[0].components != dim) return;
  integral.carried->value = column(cloud.column("displacement"));
  integral.carried->gradient = column(*rule.gradient);
}

spec::Element Pose::in(const spec::Element& element, const std::shared_ptr<Vector>& vector) {
  passive_.push_back(vector);
  return element.in(static_cast<int>(passive_.size()) - 1);
}

void Pose::update(std::shared_ptr<Operator>& made, const codegen::Choices& choices) const {
  spec::Operator spec = spec::weak_form(integral);
  if (spec.outputs.empty() || (integral.tangent && std::ranges::none_of(spec.inputs, &spec::Field::is_active)))
    return made.reset();
  // New values in a vector that the operator does not read must not make it store its data again.
  std::vector<std::shared_ptr<Vector>> used(passive_.size());
  for (const auto* fields : {&spec.inputs, &spec.outputs}) {
    for (const spec::Field& field : *fields) {
      if (field.restriction && !field.is_active()) used[field.array] = passive_[field.array];
    }
  }
  if (spec.points) used[spec.points->array] = passive_[spec.points->array];
  if (made) return made->update(std::move(spec), std::move(used));
  made = std::make_shared<Operator>(context_, std::move(spec), std::move(used), choices);
}

void Pose::add_on_host(double* out) const {
  const spec::Operator spec = spec::weak_form(integral);
  reference::Arrays arrays{.out = out, .passive = std::vector<double*>(passive_.size())};
  for (const spec::Field& field : spec.inputs) {
    if (field.restriction) arrays.passive[field.array] = const_cast<double*>(passive_[field.array]->read(Memory::host));
  }
  if (!spec.outputs.empty()) reference::run(spec, Action::apply, arrays, 1);
}

RestrictionPointer apart(const Batch& batch, int nodes, int components, std::int64_t first, std::int64_t size) {
  check(size <= max_index, "one rank has {} results of cells, too many for 32-bit indices", size);
  spec::Restriction each{.cells = std::ssize(batch.sides), .nodes = nodes, .components = components, .size = size};
  each.offsets.resize(each.cells * nodes);
  for (std::int32_t& offset : each.offsets)
    offset = static_cast<std::int32_t>(std::exchange(first, first + components));
  return std::make_shared<const spec::Restriction>(std::move(each));
}

}  // namespace sinter::petsc
