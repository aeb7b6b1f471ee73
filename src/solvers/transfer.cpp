#include "solvers/transfer.hpp"

#include <algorithm>
#include <ceed/gallery.hpp>
#include <cmath>

#include "matrix/shell.hpp"
#include "mesh/refine.hpp"
#include "operator/smoothing.hpp"
#include "space/unknowns.hpp"

namespace sinter::petsc {
namespace {

/// For each cell of a block of `from`, where a local vector of `to` has the nodes that lie in it.
std::shared_ptr<const spec::Restriction> nodes_within(const Discretization& from, const Discretization& to, int block) {
  if (from.mesh == to.mesh) return to.numbering.restrictions[block];
  spec::Restriction all{.nodes = CellNodes(from.mesh->blocks[block].shape, 2).count(),
                        .components = to.options.components,
                        .offsets = vertices_in_parents(*to.mesh, block)};
  for (std::int32_t& vertex : all.offsets) vertex = vertex < 0 ? -1 : to.numbering.offsets[vertex];
  return std::make_shared<const spec::Restriction>(std::move(all));
}

/// Those of them that are in a batch and that the rank owns, without those that are `taken` already.
std::shared_ptr<const spec::Restriction> first_touches(const spec::Restriction& all, const CellBlock& block,
                                                       const Batch& batch, std::vector<std::uint8_t>& taken) {
  spec::Restriction own{
      .cells = std::ssize(batch.sides), .nodes = all.nodes, .components = all.components, .size = std::ssize(taken)};
  own.offsets.reserve(own.cells * own.nodes);
  for (const Side side : batch.sides) {
    const std::int64_t start = std::int64_t{side.cell - block.first} * all.nodes;
    for (const std::int32_t offset : std::span(all.offsets).subspan(start, all.nodes)) {
      const bool first = offset >= 0 && offset < own.size && std::exchange(taken[offset], 1) == 0;
      own.offsets.push_back(first ? offset : -1);
    }
  }
  return std::make_shared<const spec::Restriction>(std::move(own));
}

std::shared_ptr<Operator> copy(const Context& context, const char* name, const spec::Field& in,
                               const spec::Field& out) {
  const int components = in.components();
  const spec::QFunction function{.pointer = gallery::copy<0>,
                                 .header = "ceed/gallery.hpp",
                                 .name = "sinter_gallery",
                                 .defines = {fmt::format("SINTER_GALLERY=copy<{}>", components)}};
  auto made = std::make_shared<Operator>(context, spec::Operator{name, {in}, {out}, function, std::nullopt},
                                         std::vector<std::shared_ptr<Vector>>());
  // The reference backend calls the pointer, which takes the size from here.
  const auto size = std::make_shared<Mirror>(context, sizeof components);
  size->copy_from(Memory::host, &components);
  made->set_data(size);
  return made;
}

Transfer& transfer_of(Mat matrix) {
  Transfer* transfer = nullptr;
  call(MatShellGetContext(matrix, static_cast<void*>(&transfer)));
  return *transfer;
}

PetscErrorCode mult(Mat matrix, Vec x, Vec y) {
  return guard([&] { transfer_of(matrix).interpolate(x, y); });
}

PetscErrorCode mult_add(Mat matrix, Vec x, Vec y, Vec sum) {
  return guard([&] {
    call(VecCopy(y, sum));
    transfer_of(matrix).interpolate(x, sum, Access::Mode::update);
  });
}

PetscErrorCode mult_transpose(Mat matrix, Vec y, Vec x) {
  return guard([&] { transfer_of(matrix).transpose(y, x); });
}

}  // namespace

std::shared_ptr<const Basis> at_nodes(Shape shape, int degree, int other_degree) {
  Basis basis =
      lagrange(shape, degree, {.points = lagrange_nodes(is_tensor(shape) ? Shape::line : shape, other_degree)});
  // A simplex's table has rounding errors where a function vanishes on a face, and they would reach prescribed entries.
  for (double& entry : basis.value) entry = std::abs(entry) < 1e-11 ? 0 : entry;
  return std::make_shared<const Basis>(std::move(basis));
}

Transfer::Transfer(const std::shared_ptr<Discretization>& from, const std::shared_ptr<Discretization>& to)
    : from_(from),
      to_(to),
      x_(from->context, from->layout().size),
      y_(from->context, to->layout().size),
      cartesian_(from->context, y_.size()),
      halo_in_(from->context, std::ssize(from->layout().halo_indices)),
      halo_out_(from->context, halo_in_.size()) {
  const Unknowns unknowns({from});
  const Domain& cells = from->domains->of({});
  agree(from->layout().comm, [&] {
    std::vector<std::uint8_t> taken(to->numbering.owned_end);
    for (const Batch& batch : cells) {
      const auto basis = at_nodes(batch.shape, from->options.degree, from->mesh == to->mesh ? to->options.degree : 2);
      const spec::Field source{"source", spec::Eval::value, unknowns.active(0, batch, *from->tables).restriction,
                               basis};
      const spec::Field target{
          "target", spec::Eval::none,
          first_touches(*nodes_within(*from, *to, batch.block), from->mesh->blocks[batch.block], batch, taken),
          nullptr};
      (batch.outer ? forward_.outer : forward_.inner)
          .parts.push_back(copy(from->context, "prolongation", source, target));
      (batch.outer ? backward_.outer : backward_.inner)
          .parts.push_back(copy(from->context, "restriction", target, source));
    }
    halo_in_.zero();
  });
  const auto if_owned = [&](std::int32_t offset) { return offset < to->numbering.owned_end ? offset : -1; };
  rotation_ = to->frames.rotation(to->context, y_.size(), if_owned, true);
}

void Transfer::prepare(Operators& operators, Precisions vectors) const {
  if (operators.prepared && operators.prepared->index() == vectors.index()) return;
  one_a_node_first(from_->layout().comm, [&] {
    operators.inner.prepare(Action::apply, vectors);
    operators.outer.prepare(Action::apply, vectors);
  });
  operators.prepared = vectors;
}

void Transfer::set_precisions(Precisions vectors) {
  for (Vector* coarse : {&x_, &halo_in_, &halo_out_}) *coarse = Vector(from_->context, coarse->size(), vectors.in);
  y_ = Vector(from_->context, y_.size(), vectors.out);
  agree(from_->layout().comm, [&] { halo_in_.zero(); });
}

Vector& Transfer::fine_side(Vector& local) { return to_->adopted ? local : rotation_ ? cartesian_ : y_; }

void Transfer::expect(Precisions vectors) const {
  const Precision fine = fine_precision(vectors);
  for (const Composite* part : {&forward_.inner, &forward_.outer}) part->expect(Action::apply, {vectors.in, fine});
  for (const Composite* part : {&backward_.inner, &backward_.outer}) part->expect(Action::apply, {fine, vectors.in});
}

Handle<Mat> Transfer::create_matrix(const std::shared_ptr<Transfer>& transfer, Precisions vectors) {
  transfer->set_precisions(vectors);
  const Precision fine = transfer->fine_precision(vectors);
  transfer->prepare(transfer->forward_, {vectors.in, fine});
  transfer->prepare(transfer->backward_, {fine, vectors.in});
  const VectorLayout &rows = transfer->to_->layout(), &columns = transfer->from_->layout();
  Handle<Mat> matrix;
  call(MatCreateShell(rows.comm, packed_size(rows.size, vectors.out), packed_size(columns.size, vectors.in),
                      PETSC_DETERMINE, PETSC_DETERMINE, transfer.get(), matrix.out()));
  call(MatShellSetVecType(matrix, rows.vector_type.c_str()));
  // Else PETSc would do MatMultAdd through a vector of its own.
  call(MatShellSetManageScalingShifts(matrix));
  set_operation(matrix, MATOP_MULT, mult);
  set_operation(matrix, MATOP_MULT_ADD, mult_add);
  set_operation(matrix, MATOP_MULT_TRANSPOSE, mult_transpose);
  keep_alive(object(matrix), "sinter_transfer", transfer);
  return matrix;
}

void Transfer::interpolate(Vec x, Vec y, Access::Mode mode) {
  Vector& owned = fine_side(to_->local_out);
  prepare(forward_, {x_.precision(), owned.precision()});
  const Event event(Event::Kind::transfer);
  Failure failure;
  Access in(x_, x, Access::Mode::read, failure), out(y_, y, mode, failure);
  from_->layout().fill_halo(in.place(), x_, halo_in_, failure, [&] {
    if (mode == Access::Mode::overwrite) y_.zero();
    if (&owned != &y_) owned.zero();
    forward_.inner.run(Action::apply, &x_, &owned);
  });
  failure.attempt([&] {
    forward_.outer.run(Action::apply, &halo_in_, &owned);
    if (!rotation_) return;
    rotation_->apply_transpose(owned);
    algebra::convert(y_, owned, {.adds = true});
  });
  if (to_->adopted) to_->global_to_local().push(out.place(), owned, y_, MPI_SUM, failure);
  out.close(failure);
  in.close(failure);
  failure.poison(from_->context, y);
  Event::count(from_->context, forward_.flops());
}

void Transfer::transpose(Vec y, Vec x) {
  const Event event(Event::Kind::transfer);
  Failure failure;
  Access in(y_, y, Access::Mode::read, failure), out(x_, x, Access::Mode::overwrite, failure);
  Vector& owned = fine_side(to_->local_in);
  if (to_->adopted) {
    failure.attempt([&] { owned.zero(); });
    to_->global_to_local().pull(in.place(), y_, owned, MPI_REPLACE, failure);
  }
  failure.attempt([&] {
    if (rotation_ && y_.size() > 0) {
      algebra::convert(owned, y_);
      rotation_->apply(owned);
    }
    x_.zero();
    backward_.inner.run(Action::apply, &owned, &x_);
    halo_out_.zero();
    backward_.outer.run(Action::apply, &owned, &halo_out_);
    if (from_->layout().halo_rotation) from_->layout().halo_rotation->apply_transpose(halo_out_);
  });
  from_->layout().halo.push(out.place(), halo_out_, x_, MPI_SUM, failure);
  out.close(failure);
  in.close(failure);
  failure.poison(from_->context, x);
  Event::count(from_->context, backward_.flops());
}

}  // namespace sinter::petsc
