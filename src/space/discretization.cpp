#include "space/discretization.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mesh/plex/convert.hpp"
#include "operator/engine.hpp"
#include "space/coordinate_watch.hpp"
#include "space/node_variables.hpp"

namespace sinter::petsc {
namespace {

constexpr int max_components = 64, max_extra_points = 16;

SpaceOptions checked(SpaceOptions options, const Mesh& mesh) {
  const int least = options.discontinuous ? 0 : 1;
  check(!options.discontinuous || options.dirichlet.empty(),
        "a discontinuous space has no nodes on the boundary, so it takes no Dirichlet conditions");
  for (const CellBlock& block : mesh.blocks) {
    check(options.degree >= least && options.degree <= max_degree(block.shape),
          "the degree is {}; on {} it must be from {} to {}", options.degree, plural_name(block.shape), least,
          max_degree(block.shape));
  }
  check(options.components >= 1 && options.components <= max_components, "a space has 1 to {} components, not {}",
        max_components, options.components);
  check(options.q_extra >= -options.degree && options.q_extra <= max_extra_points,
        "q_extra is {}; at degree {} it must be from {} to {}", options.q_extra, options.degree, -options.degree,
        max_extra_points);
  return options;
}

/// The options of a level of multigrid, whose conditions are in the same places and are zero.
SpaceOptions homogeneous(SpaceOptions options, int degree) {
  options.degree = degree;
  options.q_extra = 0;
  for (Dirichlet& condition : options.dirichlet) {
    condition.values.clear();
    condition.given.clear();
  }
  return options;
}

/// Sets the first entries of `to`.
void copy_start(Vector& from, Vector& to, std::int64_t count) {
  if (count == 0) return;
  const double* source = from.read(Memory::device);
  double* target = count == to.size() ? to.write(Memory::device) : to.update(Memory::device);
  to.context().engine().device().copy(target, source, count * sizeof(double), runtime::Copy::on_device);
}

}  // namespace

Discretization::Discretization(const Context& backend, std::shared_ptr<const Mesh> cells, SpaceOptions settings,
                               StorageTypes types, std::optional<Constraints> given,
                               std::shared_ptr<const Adopted> foreign, std::shared_ptr<Domains> shared)
    : context(backend),
      mesh(std::move(cells)),
      coordinates(mesh->coordinates_on(context)),
      options(checked(std::move(settings), *mesh)),
      constraints(given ? std::move(*given) : Constraints(*mesh, options)),
      numbering(*mesh, constraints, options.degree, options.components, options.discontinuous),
      frames(*mesh, constraints, numbering, options.degree),
      adopted(std::move(foreign)),
      domains(shared ? std::move(shared) : std::make_shared<Domains>(mesh, constraints.outer())),
      tables(std::make_shared<Tables>(options.degree + 1 + options.q_extra,
                                      adopted ? std::optional(adopted->rule()) : std::nullopt)),
      local_in(context, numbering.size),
      local_out(context, numbering.size),
      dirichlet_(*mesh, constraints, numbering, frames, options.degree),
      values_(context, std::ssize(dirichlet_.entries())),
      rates_(context, values_.size()) {
  layout_.comm = mesh->comm();
  layout_.vector_type = std::move(types.vector);
  layout_.matrix_type = std::move(types.matrix);
  layout_.components = options.components;
  layout_.size = numbering.owned_end;
  if (adopted) {
    adopted_indices_ = adopted->indices(*mesh, numbering);
    layout_.size = adopted->size();
    // Nodes that lack some components are no blocks.
    if (all_reduce(layout_.comm, numbering.owned_end - layout_.size, MPI_MAX) > 0) layout_.components = 1;
  }
  layout_.start = static_cast<PetscInt>(sum_before(layout_.comm, layout_.size));
  connect();
  rotation_ = frames.rotation(context, numbering.size, [](std::int32_t offset) { return offset; });
  layout_.halo_rotation = frames.rotation(context, std::ssize(layout_.halo_indices), [&](std::int32_t offset) {
    return halo_offsets_[offset / options.components];
  });
  for (const PetscInt entry : dirichlet_.entries()) {
    if (!adopted && entry < numbering.owned_end) layout_.prescribed_indices.push_back(entry);
  }
  to_prescribed_ = Scatter::local(numbering.size, dirichlet_.entries());
  layout_.prescribed = Scatter::local(layout_.size, layout_.prescribed_indices);
  dofs_ = all_reduce(layout_.comm, layout_.size - std::ssize(layout_.prescribed_indices), MPI_SUM);
  set_time(0);
}

std::shared_ptr<Discretization> Discretization::at_degree(int degree) const {
  const Event event(Event::Kind::space);
  return std::make_shared<Discretization>(context, mesh, homogeneous(options, degree),
                                          StorageTypes{layout_.vector_type, layout_.matrix_type},
                                          constraints.homogeneous(), nullptr, domains);
}

std::shared_ptr<Discretization> Discretization::coarser() const {
  const Event event(Event::Kind::space);
  return std::make_shared<Discretization>(context, mesh->coarser, homogeneous(options, 1),
                                          StorageTypes{layout_.vector_type, layout_.matrix_type});
}

spec::Element Discretization::on(const Batch& batch, const Tables& at) const {
  return {batch.pick(*mesh, options.degree, numbering.restrictions[batch.block]), at.basis(batch, options.degree)};
}

std::int64_t Discretization::owned_index(std::int32_t offset) const {
  if (offset >= numbering.owned_end) return -1;
  if (!adopted) return offset;
  return adopted_indices_.global[offset] < 0 ? -1 : adopted_indices_.global[offset] - layout_.start;
}

std::function<PetscSFNode(Index, int)> Discretization::roots() const {
  std::vector<std::int32_t> owners(mesh->points(), rank_in(layout_.comm)), offsets = numbering.offsets;
  std::vector<PetscInt> starts(size_of(layout_.comm));
  mesh->combine(owners, MPI_REPLACE);
  mesh->combine(offsets, MPI_REPLACE);
  MPI_Allgather(&layout_.start, 1, MPIU_INT, starts.data(), 1, MPIU_INT, layout_.comm);
  return [this, owner = std::move(owners), offset = std::move(offsets), starts](Index point, int i) -> PetscSFNode {
    if (!adopted) return {owner[point], offset[point] + i};
    const PetscInt global = adopted_indices_.global[numbering.offsets[point] + i];
    return {owner[point], global < 0 ? -1 : global - starts[owner[point]]};
  };
}

Halo Discretization::halo_of(const std::vector<bool>& outer) const {
  const int components = options.components;
  const auto root_of = roots();
  Halo halo;
  const auto add_node = [&](Index point, int node) {
    const std::int32_t offset = numbering.offsets[point] + node * components;
    std::int32_t& place = halo.offsets[offset / components];
    if (place >= 0) return;
    place = static_cast<std::int32_t>(std::exchange(halo.size, halo.size + components));
    for (int c = 0; c < components; c++) {
      if (is_prescribed(constraints, frames, point, offset, c)) continue;
      halo.leaves.push_back(place + c);
      halo.roots.push_back(root_of(point, node * components + c));
    }
  };
  agree(layout_.comm, [&] {
    halo.offsets.assign(numbering.size / components, -1);
    for (Index cell = 0; cell < mesh->cells(); cell++) {
      if (!outer[cell]) continue;
      for (const Entity& entity : mesh->closure(cell)) {
        if (constraints.kind(entity.point) == Constraints::Kind::all) continue;
        const int count = numbering.elements.nodes_on(mesh->shape_of_point(entity.point));
        for (int node = 0; node < count; node++) add_node(entity.point, node);
      }
    }
  });
  return halo;
}

void set_halo(VectorLayout& layout, const Halo& halo) {
  std::vector<PetscInt> starts(size_of(layout.comm));
  MPI_Allgather(&layout.start, 1, MPIU_INT, starts.data(), 1, MPIU_INT, layout.comm);
  layout.halo_indices.assign(halo.size, -1);
  for (std::size_t i = 0; i < halo.leaves.size(); i++)
    layout.halo_indices[halo.leaves[i]] = starts[halo.roots[i].rank] + halo.roots[i].index;
  layout.halo = Scatter(star_forest(layout.comm, layout.size, halo.leaves, halo.roots));
}

void Discretization::connect() {
  const bool has_outer = std::ranges::count(constraints.outer(), true) > 0 || numbering.ghost_end > numbering.owned_end;
  const bool has_halo = all_reduce(layout_.comm, has_outer ? 1 : 0, MPI_MAX) == 1;
  if (has_halo) {
    Halo halo = halo_of(constraints.outer());
    set_halo(layout_, halo);
    halo_offsets_ = std::move(halo.offsets);
  } else if (!adopted) {
    return;
  }
  const auto root_of = roots();
  std::vector<PetscInt> leaves;
  std::vector<PetscSFNode> sources_of_leaves;
  agree(layout_.comm, [&] {
    for_each_point(*mesh, numbering.elements, [&](Index point, int count) {
      if ((!adopted && !mesh->ghost[point]) || constraints.kind(point) == Constraints::Kind::all) return;
      for (int i = 0; i < count * options.components; i++) {
        if (root_of(point, i).index < 0) continue;
        leaves.push_back(numbering.offsets[point] + i);
        sources_of_leaves.push_back(root_of(point, i));
      }
    });
  });
  global_to_local_ = Scatter(star_forest(layout_.comm, layout_.size, leaves, sources_of_leaves));
}

std::vector<double> Discretization::values_at(double time) const {
  std::vector<double> values;
  const std::vector<double> given = adopted ? adopted->boundary_values(time) : std::vector<double>();
  agree(layout_.comm, [&] {
    layout_.check_mesh();
    values = dirichlet_.at(time);
    for (std::size_t i = 0; adopted && i < values.size(); i++)
      values[i] = given[adopted_indices_.local[dirichlet_.entries()[i]]];
    for (std::size_t i = 0; i < origin_.size(); i++) values[i] -= origin_[i];
  });
  return values;
}

void Discretization::set_time(double time) {
  // The functions of an adopted DM may depend on more than the time.
  if (values_.version() == 0 || adopted || (dirichlet_.move() && time != time_))
    values_.copy_from(Memory::host, values_at(time).data());
  time_ = time;
}

void Discretization::count_from(double time) {
  origin_.clear();
  origin_ = values_at(time);
  values_.copy_from(Memory::host, values_at(time_).data());
}

DM Discretization::plex() {
  if (plex_ == nullptr) plex_ = plex_of(mesh);
  return plex_;
}

void Discretization::keep_plex(DM source) {
  call(DMClone(source, plex_.out()));
  watch(source);
}

DM Discretization::dm() {
  if (adopted) return adopted->dm();
  if (dm_ == nullptr) {
    call(DMClone(plex(), dm_.out()));
    call(DMSetVecType(dm_, layout_.vector_type.c_str()));
    call(DMSetMatType(dm_, layout_.matrix_type.c_str()));
    call(DMSetLocalSection(dm_, create_section(*mesh, constraints, numbering)));
    watch(dm_);
  }
  return dm_;
}

void Discretization::watch(DM source) {
  agree(layout_.comm, [&] {
    layout_.check_mesh();
    CoordinateWatch made(source, mesh->ghost);
    layout_.check_mesh = [others = layout_.check_mesh, watch = std::make_shared<CoordinateWatch>(std::move(made))] {
      others();
      watch->check();
    };
  });
}

void Discretization::expand(Vec u, Vector& local) { fill(u, values_, local); }

void Discretization::expand_rate(Vec rate, Vector& local, double step) {
  // A central difference over this share of a step errs far less than the step does.
  constexpr double share = 1e-3;
  if (step == 0) step = 0.01 * (time_ != 0 ? std::abs(time_) : share);
  if (adopted) {
    std::vector<double> rates = values_at(time_ + share * step);
    const std::vector<double> before = values_at(time_ - share * step);
    for (std::size_t i = 0; i < rates.size(); i++) rates[i] = (rates[i] - before[i]) / (2 * share * step);
    rates_.copy_from(Memory::host, rates.data());
  } else if (!rates_time_ || (dirichlet_.move() && rates_time_ != time_)) {
    agree(layout_.comm, [&] { rates_.copy_from(Memory::host, dirichlet_.at(time_, true).data()); });
  }
  rates_time_ = time_;
  fill(rate, rates_, local);
}

void Discretization::fill(Vec u, Vector& prescribed, Vector& local) {
  if (u == nullptr) return fill(layout_.create_vector(), prescribed, local);
  Vector global(context, layout_.size);
  Failure failure;
  failure.attempt([&] {
    throw_deferred_failure(layout_.comm);
    layout_.check_mesh();
  });
  Access in(global, u, Access::Mode::read, failure);
  failure.attempt([&] {
    if (!local.has_data()) local.zero();
    if (!adopted) copy_start(global, local, layout_.size);
  });
  global_to_local_.pull(in.place(), global, local, MPI_REPLACE, failure);
  to_prescribed_.push(in.place(), prescribed, local, MPI_REPLACE, failure);
  if (rotation_) failure.attempt([&] { rotation_->apply(local); });
  in.close(failure);
  failure.raise(layout_.comm);
}

void Discretization::reduce(Vector& local, Vec u, Vec f, bool is_rate) {
  Vector& values = is_rate ? rates_ : values_;
  std::vector<double> negated;
  for (std::int64_t i = 0; i < values.size() && !layout_.prescribed_indices.empty(); i++) {
    if (dirichlet_.entries()[i] < numbering.owned_end) negated.push_back(-values.read(Memory::host)[i]);
  }
  Vector global(context, layout_.size), prescribed(context, negated);
  Failure failure;
  if (u != nullptr && !layout_.prescribed.empty()) {
    Access in(global, u, Access::Mode::read, failure);
    layout_.prescribed.pull(in.place(), global, prescribed, MPI_SUM, failure);
    in.close(failure);
  }
  Access out(global, f, Access::Mode::overwrite, failure);
  if (rotation_) failure.attempt([&] { rotation_->apply_transpose(local); });
  failure.attempt([&] { adopted ? global.zero() : copy_start(local, global, layout_.size); });
  global_to_local_.push(out.place(), local, global, MPI_SUM, failure);
  layout_.prescribed.push(out.place(), prescribed, global, MPI_REPLACE, failure);
  out.close(failure);
  // PETSc's kernels may still be reading `prescribed`.
  if (!layout_.prescribed.empty()) failure.attempt([&] { context.engine().device().synchronize(); });
  failure.raise(layout_.comm);
}

std::vector<double> Discretization::interpolate(const Coefficients& formulas) const {
  const int components = options.components;
  check(std::ssize(formulas) == components, "there are {} formulas for {} components", formulas.size(), components);
  const std::int32_t size = numbering.owned_end;
  std::vector<double> values;
  NodeVariables variables(*mesh, options.degree, formulas);
  agree(layout_.comm, [&] {
    layout_.check_mesh();
    values.resize(size);
    std::vector<bool> seen(size);
    for (Index cell = 0; cell < mesh->cells(); cell++) {
      const std::span<const std::int32_t> offsets = numbering.of_cell(*mesh, cell);
      for (std::size_t node = 0; node < offsets.size(); node++) {
        const std::int32_t offset = offsets[node];
        if (offset >= size || seen[offset]) continue;
        seen[offset] = true;
        for (int c = 0; c < components; c++) {
          const std::span<double> at = variables.at(cell, static_cast<int>(node), c);
          at[Coefficient::Scalar::time] = time_;
          values[offset + c] = checked_value(formulas[c].formula, at, formulas[c].formula(at));
        }
      }
    }
  });
  return values;
}

bool Discretization::has_nodes_of(const Discretization& other) const {
  return other.mesh == mesh && &other.context.engine() == &context.engine() && other.options.degree == options.degree &&
         other.options.components == options.components && other.options.discontinuous == options.discontinuous &&
         !adopted && !rotation_;
}

void Discretization::take_nodal(const std::shared_ptr<Discretization>& other, Vector& local, Vec u) {
  const auto [known, is_new] = from_others_.try_emplace(other);
  if (is_new) {
    std::vector<PetscInt> roots(layout_.size);
    for (std::size_t b = 0; b < numbering.restrictions.size(); b++) {
      const std::vector<std::int32_t>& own = numbering.restrictions[b]->offsets;
      for (std::size_t i = 0; i < own.size(); i++) {
        if (own[i] < layout_.size)
          std::iota(&roots[own[i]], &roots[own[i]] + options.components, other->numbering.restrictions[b]->offsets[i]);
      }
    }
    known->second = Scatter::local(local.size(), roots);
  }
  Vector global(context, layout_.size);
  Failure failure;
  Access out(global, u, Access::Mode::overwrite, failure);
  failure.attempt([&] { global.zero(); });
  known->second.pull(out.place(), local, global, MPI_REPLACE, failure);
  out.close(failure);
  failure.raise(layout_.comm);
}

void Discretization::set_global(const std::vector<double>& owned, Vec u) const {
  agree(layout_.comm, [&] {
    PetscInt size = 0;
    call(VecGetLocalSize(u, &size));
    check(size == layout_.size, "a vector has {} entries on this rank, where the space has {}", size, layout_.size);
    double* array = nullptr;
    call(VecGetArrayWrite(u, &array));
    for (PetscInt i = 0; i < numbering.owned_end; i++) {
      const PetscInt global = adopted ? adopted_indices_.global[i] : layout_.start + i;
      if (global >= 0) array[global - layout_.start] = owned[i];
    }
    call(VecRestoreArrayWrite(u, &array));
  });
}

}  // namespace sinter::petsc
