#include "space/unknowns.hpp"

#include <algorithm>

namespace sinter::petsc {

std::shared_ptr<Domains> common_domains(const Unknowns::Fields& fields) {
  check(!fields.empty(), "a mixed space needs a field");
  const Discretization& first = *fields[0];
  if (fields.size() == 1) return first.domains;
  std::vector<bool> outer = first.domains->outer();
  agree(first.layout().comm, [&] {
    for (const auto& field : fields) {
      check(&field->context.engine() == &first.context.engine() && field->mesh->has_cells_of(*first.mesh),
            "the fields of a mixed space must have one context and one mesh");
      for (std::size_t cell = 0; cell < outer.size(); cell++)
        outer[cell] = outer[cell] || field->domains->outer()[cell];
    }
  });
  if (all_reduce(first.layout().comm, outer == first.domains->outer() ? 1 : 0, MPI_MIN) == 1) return first.domains;
  return std::make_shared<Domains>(first.mesh, std::move(outer));
}

Unknowns::Unknowns(Fields all, std::shared_ptr<Domains> shared, Foreign foreign)
    : fields(std::move(all)),
      domains(shared ? std::move(shared) : common_domains(fields)),
      foreign_(std::move(foreign)),
      plain_(size() == 1 && domains == first().domains),
      layout_(fields[0], &first().layout()),
      parts_(size()),
      in_(create_locals()),
      out_(create_locals()) {
  // Two fields may have one space, so only the first uses that space's local vectors.
  in_[0] = {fields[0], &first().local_in};
  out_[0] = {fields[0], &first().local_out};
  if (!plain_) lay_out();
}

void Unknowns::lay_out() {
  struct Owner {
    Fields fields;
    VectorLayout layout;
  };
  const auto owner = std::make_shared<Owner>();
  owner->fields = fields;
  VectorLayout& layout = owner->layout;
  const VectorLayout& own = first().layout();
  layout.comm = own.comm;
  layout.vector_type = own.vector_type;
  layout.matrix_type = own.matrix_type;
  layout.components = size() == 1 ? own.components : 1;
  layout.check_mesh = [all = &owner->fields] {
    for (const auto& field : *all) field->layout().check_mesh();
  };
  std::int64_t entries = 0;
  for (int f = 0; f < size(); f++) parts_[f].start = std::exchange(entries, entries + fields[f]->layout().size);
  check(all_reduce(own.comm, entries, MPI_MAX) <= max_index && all_reduce(own.comm, entries, MPI_SUM) <= PETSC_INT_MAX,
        "the fields together have too many unknowns for 32-bit indices");
  layout.size = static_cast<PetscInt>(entries);
  layout.start = static_cast<PetscInt>(sum_before(own.comm, entries));
  for (int f = 0; f < size(); f++) {
    if (!foreign_.indices.empty()) {
      parts_[f].indices = share<IS>(foreign_.indices[f]);
      for (const PetscInt index : indices_of(parts_[f].indices)) parts_[f].places.push_back(index - layout.start);
    }
    for (const PetscInt index : fields[f]->layout().prescribed_indices)
      layout.prescribed_indices.push_back(static_cast<PetscInt>(parts_[f].place(index)));
  }
  layout.prescribed = Scatter::local(layout.size, layout.prescribed_indices);
  layout_ = {owner, &layout};

  if (all_reduce(own.comm, std::ranges::count(domains->outer(), true), MPI_MAX) == 0) return;
  Halo halo;
  std::vector<NodeRotation::Node> rotated;
  for (int f = 0; f < size(); f++) add_halo(f, halo, rotated);
  set_halo(layout, halo);
  layout.halo_rotation = NodeRotation::create(own.comm, first().context, halo.size, first().mesh->space_dim, rotated);
}

void Unknowns::add_halo(int field, Halo& whole, std::vector<NodeRotation::Node>& rotated) {
  const Discretization& space = *fields[field];
  Part& part = parts_[field];
  Halo halo = space.halo_of(domains->outer());
  // Each owner says where the whole vector has its entries.
  std::vector<PetscInt> places(space.layout().size), there(halo.roots.size());
  for (std::size_t i = 0; i < places.size(); i++) places[i] = static_cast<PetscInt>(part.place(static_cast<int>(i)));
  const Handle<PetscSF> forest = star_forest(comm(), std::ssize(places), {}, halo.roots);
  call(PetscSFBcastBegin(forest, MPIU_INT, places.data(), there.data(), MPI_REPLACE));
  call(PetscSFBcastEnd(forest, MPIU_INT, places.data(), there.data(), MPI_REPLACE));
  for (std::size_t i = 0; i < there.size(); i++) {
    whole.leaves.push_back(static_cast<PetscInt>(whole.size + halo.leaves[i]));
    whole.roots.push_back({halo.roots[i].rank, there[i]});
  }
  for (std::int32_t& offset : halo.offsets) offset += offset < 0 ? 0 : static_cast<std::int32_t>(whole.size);
  whole.size += halo.size;
  part.halo_offsets = std::move(halo.offsets);
  const auto in_halo = [&](std::int32_t offset) { return part.halo_offsets[offset / space.options.components]; };
  std::ranges::copy(space.frames.rotated_nodes(in_halo), std::back_inserter(rotated));
}

const std::shared_ptr<const Tables>& Unknowns::tables() const {
  return (*std::ranges::max_element(fields, {}, [](const auto& field) { return field->tables->points(); }))->tables;
}

DM Unknowns::adopted() const {
  return size() == 1 && first().adopted ? first().adopted->dm() : static_cast<DM>(foreign_.dm);
}

spec::Element Unknowns::active(int field, const Batch& batch, const Tables& at) const {
  const Discretization& space = *fields[field];
  const Part& part = parts_[field];
  const spec::Element local = space.on(batch, at);
  const auto make = [&] {
    // A local vector starts with the rank's part of the global one.
    if (!batch.outer && !space.adopted)
      return spec::through({local.restriction, space.layout().size, part.start}, layout_->size);
    const std::vector<std::int32_t>& in_halo = plain_ ? space.halo_offsets() : part.halo_offsets;
    spec::Restriction direct = *local.restriction;
    // Another DM may give two nodes one entry.
    direct.distinct = direct.distinct && !space.adopted;
    direct.size = batch.outer ? std::ssize(layout_->halo_indices) : layout_->size;
    for (std::int32_t& offset : direct.offsets) {
      const std::int64_t index = batch.outer ? in_halo[offset / space.options.components] : space.owned_index(offset);
      offset = static_cast<std::int32_t>(batch.outer || index < 0 ? index : part.place(index));
    }
    return direct;
  };
  // The key lives as long as the layout does, and differs from field to field.
  const void* key = plain_ ? static_cast<const void*>(layout_.get()) : &part;
  return {batch.remembered({layout_, key}, make), local.basis};
}

IS Unknowns::indices(int field) {
  Part& part = parts_[field];
  if (part.indices == nullptr) {
    const VectorLayout& own = fields[field]->layout();
    call(ISCreateStride(comm(), own.size, static_cast<PetscInt>(layout_->start + part.start), 1, part.indices.out()));
    call(ISSetBlockSize(part.indices, own.components));
  }
  return part.indices;
}

Handle<IS> Unknowns::indices(const std::vector<int>& chosen) {
  if (chosen.size() == 1) return share(indices(chosen[0]));
  std::vector<IS> each;
  each.reserve(chosen.size());
  for (const int field : chosen) each.push_back(indices(field));
  Handle<IS> all;
  call(ISConcatenate(comm(), std::ssize(each), each.data(), all.out()));
  // A DM mixes the fields of each point.
  if (!foreign_.indices.empty()) call(ISSort(all));
  return all;
}

std::vector<int> Unknowns::fields_at(IS wanted) {
  for (int f = 0; f < size(); f++) {
    if (wanted == indices(f)) return {f};
  }
  const std::vector<PetscInt> given = indices_of(wanted);
  std::vector<int> chosen;
  for (int f = 0; f < size(); f++) {
    const bool has = fields[f]->layout().size > 0 && std::ranges::count(given, layout_->start + parts_[f].place(0)) > 0;
    if (all_reduce(comm(), has ? 1 : 0, MPI_MAX) == 1) chosen.push_back(f);
  }
  if (chosen.empty() || all_reduce(comm(), indices_of(indices(chosen)) == given ? 1 : 0, MPI_MIN) == 0) return {};
  return chosen;
}

std::shared_ptr<Unknowns> Unknowns::subset(const std::vector<int>& chosen) {
  Fields some;
  for (const int field : chosen) some.push_back(fields[field]);
  Foreign mixed;
  if (!foreign_.indices.empty() && chosen.size() > 1) {
    const std::vector<PetscInt> all = indices_of(indices(chosen));
    const std::int64_t start = sum_before(comm(), std::ssize(all));
    for (const int field : chosen) {
      std::vector<PetscInt> places = indices_of(indices(field));
      for (PetscInt& place : places)
        place = static_cast<PetscInt>(start + (std::ranges::lower_bound(all, place) - all.begin()));
      call(ISCreateGeneral(comm(), std::ssize(places), places.data(), PETSC_COPY_VALUES,
                           mixed.indices.emplace_back().out()));
    }
  }
  return std::make_shared<Unknowns>(std::move(some), domains, std::move(mixed));
}

std::shared_ptr<Unknowns> Unknowns::in_domains(std::shared_ptr<Domains> wider) const {
  Foreign same;
  for (const Handle<IS>& indices : foreign_.indices) same.indices.push_back(share<IS>(indices));
  return std::make_shared<Unknowns>(fields, std::move(wider), std::move(same));
}

Vec Unknowns::work(int field, int slot) {
  Part& part = parts_[field];
  if (part.work[slot] == nullptr) part.work[slot] = fields[field]->layout().create_vector();
  if (part.scatter == nullptr)
    call(VecScatterCreate(layout_->create_vector(), indices(field), part.work[slot], nullptr, part.scatter.out()));
  return part.work[slot];
}

Vec Unknowns::part(int field, Vec u, int slot) {
  if (size() == 1 || u == nullptr) return u;
  Vec own = work(field, slot);
  call(VecScatterBegin(parts_[field].scatter, u, own, INSERT_VALUES, SCATTER_FORWARD));
  call(VecScatterEnd(parts_[field].scatter, u, own, INSERT_VALUES, SCATTER_FORWARD));
  return own;
}

Vec Unknowns::part_to_set(int field, Vec f) { return size() == 1 ? f : work(field, 2); }

void Unknowns::set_part(int field, Vec part, Vec f) {
  if (size() == 1) return call(VecCopy(part, f));
  work(field, 2);
  call(VecScatterBegin(parts_[field].scatter, part, f, INSERT_VALUES, SCATTER_REVERSE));
  call(VecScatterEnd(parts_[field].scatter, part, f, INSERT_VALUES, SCATTER_REVERSE));
}

void Unknowns::expand(Vec u, const std::vector<std::shared_ptr<Vector>>& locals) {
  for (int f = 0; f < size(); f++) fields[f]->expand(part(f, u), *locals[f]);
}

void Unknowns::reduce(Vec u, Vec f, bool is_rate) {
  for (int field = 0; field < size(); field++) {
    Vec own = part_to_set(field, f);
    fields[field]->reduce(*out_[field], part(field, u), own, is_rate);
    set_part(field, own, f);
  }
}

void Unknowns::expand_rates(Vec rate, const std::vector<std::shared_ptr<Vector>>& locals, double step) {
  for (int f = 0; f < size(); f++) fields[f]->expand_rate(part(f, rate), *locals[f], step);
}

std::vector<std::shared_ptr<Vector>> Unknowns::create_locals() const {
  std::vector<std::shared_ptr<Vector>> locals;
  for (const auto& field : fields) locals.push_back(std::make_shared<Vector>(field->context, field->numbering.size));
  return locals;
}

void Unknowns::set_time(double time) const {
  for (const auto& field : fields) field->set_time(time);
}

}  // namespace sinter::petsc
