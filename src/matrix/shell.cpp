#include "matrix/shell.hpp"

#include <algorithm>

#include "matrix/products.hpp"
#include "matrix/sparsity.hpp"
#include "operator/algebra.hpp"
#include "operator/engine.hpp"
#include "petsc/device.hpp"

namespace sinter::petsc {
namespace {

void check_entries(const VectorLayout& layout, std::int64_t count) {
  const std::int64_t most = all_reduce(layout.comm, count + std::ssize(layout.prescribed_indices), MPI_MAX);
  check(most <= max_index,
        "assembling this matrix takes {} entries on one rank, too many for 32-bit indices: use more ranks, or a "
        "preconditioner that needs no matrix",
        most);
}

/// The rows and columns of entries in coordinate format.
struct Pattern {
  std::vector<PetscInt> rows, columns;

  Pattern(const VectorLayout& layout, std::int64_t count) {
    check_entries(layout, count);
    agree(layout.comm, [&] {
      rows.resize(count);
      columns.resize(count);
      for (const PetscInt prescribed : layout.prescribed_indices) {
        rows.push_back(layout.start + prescribed);
        columns.push_back(layout.start + prescribed);
      }
    });
  }

  void give_to(Mat sparse) { call(MatSetPreallocationCOO(sparse, std::ssize(rows), rows.data(), columns.data())); }
};

PetscInt global_index(const VectorLayout& layout, bool in_halo, std::int64_t index) {
  if (index < 0) return -1;
  return in_halo ? layout.halo_indices[index] : layout.start + static_cast<PetscInt>(index);
}

/// Runs `work` on a vector that is a stretch of another.
template <class Work>
void on_stretch(Vector& whole, std::int64_t first, std::int64_t count, const Work& work) {
  if (count == 0) return;
  Vector stretch(whole.context(), count);
  stretch.borrow(Memory::device, whole.update(Memory::device) + first);
  work(stretch);
  stretch.give_back(Memory::device);
}

}  // namespace

Shell::Ends::Ends(const Context& context, std::shared_ptr<const VectorLayout> of, Precision precision)
    : layout(std::move(of)),
      in(context, layout->size, precision),
      out(context, layout->size, precision),
      halo_in(context, std::ssize(layout->halo_indices), precision),
      halo_out(context, halo_in.size(), precision) {
  agree(layout->comm, [&] { halo_in.zero(); });
}

Shell::Shell(const Context& context, std::shared_ptr<const VectorLayout> layout,
             std::shared_ptr<const VectorLayout> columns)
    : context_(context),
      layout_(std::move(layout)),
      columns_(columns ? std::move(columns) : layout_),
      row_ends_(std::make_shared<Ends>(context, layout_)),
      column_ends_(columns_ == layout_ ? row_ends_ : std::make_shared<Ends>(context, columns_)),
      prescribed_(context, columns_ == layout_ ? std::ssize(layout_->prescribed_indices) : 0) {
  if (context.on_device()) clear_memory_of_products();
  agree(layout_->comm, [&] { prescribed_.zero(); });
}

void Shell::set_operators(Composite inner, Composite outer, bool symmetric) {
  replace_operators(std::move(inner), std::move(outer));
  symmetric_ = symmetric;
  prepared_ = {};
}

void Shell::replace_operators(Composite inner, Composite outer) {
  if (inner.parts != inner_.parts || outer.parts != outer_.parts) patterned_.clear();
  inner_ = std::move(inner);
  outer_ = std::move(outer);
  flops_ = {};
}

void Shell::touch(Mat matrix) const {
  call(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  call(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
  // Assembly forgot the flag, and physics that does not claim symmetry may still have it.
  if (is_symmetric()) call(MatSetOption(matrix, MAT_SYMMETRIC, PETSC_TRUE));
}

void Shell::expect(Action action, Precision precision) {
  catch_up();
  for (const Composite* part : {&inner_, &outer_}) part->expect(action, {precision, precision});
  if (action == Action::diagonal && layout_->halo_rotation) outer_.expect(Action::block_diagonal);
}

void Shell::prepare(Action action, Precision precision) {
  catch_up();
  bool& prepared = prepared_[static_cast<std::size_t>(precision)][static_cast<std::size_t>(action)];
  if (prepared) return;
  if (precision == Precision::single && !single_ends_)
    single_ends_ = std::make_shared<Ends>(context_, layout_, precision);
  check_operators();
  one_a_node_first(layout_->comm, [&] {
    layout_->check_mesh();
    refresh(action);
    outer_.expect(action, {precision, precision});
    inner_.prepare(action, {precision, precision});
    outer_.prepare(action, {precision, precision});
  });
  prepared = true;
}

double Shell::flops(Action action, Precision precision) {
  std::optional<double>& known = flops_[static_cast<std::size_t>(action)];
  if (!known) known = inner_.flops(action, {precision, precision}) + outer_.flops(action, {precision, precision});
  return *known;
}

void Shell::run_in(Precision precision, Action action, Vec x, Vec y) {
  if (action == Action::transpose && is_symmetric()) action = Action::apply;
  prepare(action, precision);
  Ends &rows = precision == Precision::single ? *single_ends_ : *row_ends_,
       &columns = precision == Precision::single ? *single_ends_ : *column_ends_;
  Ends &from = action == Action::transpose ? rows : columns, &to = action == Action::transpose ? columns : rows;
  const Scatter none, &prescribed = columns_ == layout_ ? layout_->prescribed : none;
  const NodeRotation* rotation = to.layout->halo_rotation.get();
  if (rotation != nullptr && x == nullptr) prepare(Action::block_diagonal);
  const Event event(x != nullptr ? Event::Kind::mult : Event::Kind::diagonal);
  Failure failure;
  failure.attempt([&] {
    layout_->check_mesh();
    refresh(action);
  });
  Access out(to.out, y, Access::Mode::overwrite, failure);
  std::optional<Access> in;
  Vector *own_x = nullptr, *halo_x = nullptr;
  // Half of the inner cells hide the messages that fill the halo, and the rest those that return its sums.
  const bool split = !to.layout->halo.empty() && size_of(layout_->comm) > 1 &&
                     context_.on_device() == (out.place().memory == Memory::device);
  const auto start = [&] {
    if (!split) return inner_.overwrite(action, own_x, &to.out);
    to.out.zero();
    inner_.run(action, own_x, &to.out, Cells::first_half);
  };
  if (x != nullptr) {
    in.emplace(from.in, x, Access::Mode::read, failure);
    own_x = &from.in;
    halo_x = from.layout->needs_no_halo ? own_x : &from.halo_in;
    from.layout->fill_halo(in->place(), from.in, from.halo_in, failure, start);
    prescribed.pull(in->place(), from.in, prescribed_, MPI_REPLACE, failure);
  } else {
    failure.attempt([&] {
      start();
      if (prescribed_.size() > 0) std::fill_n(prescribed_.write(Memory::host), prescribed_.size(), 1.0);
    });
  }
  failure.attempt([&] {
    if (prescribed_.size() > 0 && prescribed_diagonal() != 1) algebra::scale(prescribed_, prescribed_diagonal());
    if (to.layout->needs_no_halo) outer_.run(action, halo_x, &to.out);
  });
  if (!to.layout->halo.empty()) {
    failure.attempt([&] {
      if (rotation != nullptr && x == nullptr) return find_rotated_diagonal();
      outer_.overwrite(action, halo_x, &to.halo_out);
      if (rotation != nullptr) rotation->apply_transpose(to.halo_out);
    });
    to.layout->halo.push(out.place(), to.halo_out, to.out, MPI_SUM, failure, [&] {
      if (split) inner_.run(action, own_x, &to.out, Cells::second_half);
    });
  }
  prescribed.push(out.place(), prescribed_, to.out, MPI_REPLACE, failure);
  out.close(failure);
  if (in) in->close(failure);
  failure.attempt([&] { Event::count(context_, flops(action, precision)); });
  if (x == nullptr) return failure.raise(layout_->comm);
  failure.poison(context_, y);
}

void Shell::find_rotated_diagonal() {
  const std::int64_t components = layout_->components;
  Vector& halo = row_ends_->halo_out;
  if (halo.size() == 0) return;
  Vector blocks(context_, halo.size() * components);
  outer_.overwrite(Action::block_diagonal, nullptr, &blocks);
  layout_->halo_rotation->transform_blocks(blocks);
  const double* entries = blocks.read(Memory::host);
  double* diagonal = halo.write(Memory::host);
  for (std::int64_t i = 0; i < halo.size(); i++) diagonal[i] = entries[i * components + i % components];
}

Handle<Mat> Shell::create_sparse(MatType type) const {
  Handle<Mat> sparse;
  call(MatCreate(layout_->comm, sparse.out()));
  call(MatSetSizes(sparse, layout_->size, columns_->size, PETSC_DETERMINE, PETSC_DETERMINE));
  call(MatSetBlockSizes(sparse, layout_->components, columns_->components));
  call(MatSetType(sparse, type != nullptr ? type : layout_->matrix_type.c_str()));
  return sparse;
}

void Shell::set_values(Mat sparse, std::int64_t count, const std::function<void(Vector&)>& fill,
                       const Summation* entries) const {
  // A matrix takes its values where it keeps its vectors.
  Handle<Vec> column;
  call(MatCreateVecs(sparse, column.out(), nullptr));
  Vector probe(context_, columns_->size);
  Failure failure;
  PetscBool on_host = PETSC_FALSE;
  call(PetscObjectTypeCompareAny(object(column), &on_host, VECSEQ, VECMPI, ""));
  const Memory where = on_host ? Memory::host : Access(probe, column, Access::Mode::read, failure).place().memory;

  Vector values(context_, count + prescribed_.size()), summed(context_, entries != nullptr ? entries->count() : 0);
  const double* array = nullptr;
  failure.attempt([&] {
    layout_->check_mesh();
    check_stream_for(sparse);
    values.zero();
    fill(values);
    if (prescribed_.size() > 0) {
      const std::vector<double> diagonal(prescribed_.size(), prescribed_diagonal());
      context_.engine().device().copy(values.update(Memory::device) + count, diagonal.data(), prescribed_.bytes(),
                                      runtime::Copy::to_device);
    }
    if (entries != nullptr) {
      summed.zero();
      entries->add(values.read(Memory::device), summed.update(Memory::device));
    }
    array = (entries != nullptr ? summed : values).read(where);
  });
  failure.raise(layout_->comm);
  call(MatSetValuesCOO(sparse, array, INSERT_VALUES));
  context_.engine().device().synchronize();
  if (is_symmetric()) call(MatSetOption(sparse, MAT_SYMMETRIC, PETSC_TRUE));
}

void Shell::preallocate(Mat sparse) {
  catch_up();
  PetscObjectId id = 0;
  call(PetscObjectGetId(object(sparse), &id));
  if (all_reduce(layout_->comm, patterned_.contains(id) ? 1 : 0, MPI_MIN) == 1) return;
  check_entries(*layout_, inner_.coo_size() + outer_.coo_size());
  Sparsity pattern;
  agree(layout_->comm, [&] { pattern = sparsity(*layout_, *columns_, inner_, outer_); });
  const auto sums = std::make_shared<const spec::Sums>(std::move(pattern.sums));
  one_a_node_first(layout_->comm, [&] { entries_.emplace(context_.engine(), sums); });
  call(MatSetPreallocationCOO(sparse, std::ssize(pattern.rows), pattern.rows.data(), pattern.columns.data()));
  patterned_.insert(id);
}

void Shell::assemble(Mat sparse) {
  const Event event(Event::Kind::assemble);
  preallocate(sparse);
  prepare(Action::coo);
  const std::int64_t count = inner_.coo_size() + outer_.coo_size();
  set_values(
      sparse, count,
      [&](Vector& values) {
        on_stretch(values, 0, inner_.coo_size(), [&](Vector& part) { inner_.run(Action::coo, nullptr, &part); });
        on_stretch(values, inner_.coo_size(), outer_.coo_size(), [&](Vector& part) {
          outer_.run(Action::coo, nullptr, &part);
          if (layout_->halo_rotation) layout_->halo_rotation->transform_cell_matrices(outer_, false, part);
          if (columns_->halo_rotation) columns_->halo_rotation->transform_cell_matrices(outer_, true, part);
        });
      },
      &entries_.value());
  Event::count(context_, flops(Action::coo));
}

Handle<Mat> Shell::block_diagonal() {
  const int components = layout_->components;
  const std::int64_t own = layout_->size, halo = std::ssize(layout_->halo_indices);
  const std::int64_t inner_count = own * components, outer_count = halo * components;
  // The operators may have more components than the layout has in a block.
  const Action action = components == 1 ? Action::diagonal : Action::block_diagonal;
  prepare(action);
  const Event event(Event::Kind::diagonal);
  if (blocks_ == nullptr) {
    Pattern pattern(*layout_, inner_count + outer_count);
    for (const bool in_halo : {false, true}) {
      const spec::Restriction nodes{.components = components, .size = in_halo ? halo : own};
      for (std::int64_t offset = 0; offset < nodes.size; offset += components) {
        for (int entry = 0; entry < components * components; entry++) {
          const int row = entry / components, column = entry % components;
          const std::int64_t at = (in_halo ? inner_count : 0) + spec::block_diagonal_index(nodes, offset, row, column);
          pattern.rows[at] = global_index(*layout_, in_halo, offset + row);
          pattern.columns[at] = global_index(*layout_, in_halo, offset + column);
        }
      }
    }
    Handle<Mat> blocks = create_sparse();
    pattern.give_to(blocks);
    blocks_ = std::move(blocks);
  }
  set_values(blocks_, inner_count + outer_count, [&](Vector& values) {
    on_stretch(values, 0, inner_count, [&](Vector& part) { inner_.run(action, nullptr, &part); });
    on_stretch(values, inner_count, outer_count, [&](Vector& part) {
      outer_.run(action, nullptr, &part);
      if (layout_->halo_rotation) layout_->halo_rotation->transform_blocks(part);
    });
  });
  Event::count(context_, flops(action));
  return share<Mat>(blocks_);
}

}  // namespace sinter::petsc
