#include "solvers/galerkin.hpp"

#include <algorithm>

#include "mesh/refine.hpp"
#include "solvers/transfer.hpp"
#include "space/modes.hpp"

namespace sinter::petsc {
namespace {

/// A node of a space that is not wholly prescribed.
class Node {
 public:
  Node(const Discretization& space, std::int32_t offset)
      : frame_(space.frames.at(offset)), first_(space.layout().start + offset) {
    const VectorLayout& layout = space.layout();
    const std::int32_t place = space.halo_offsets().empty() ? -1 : space.halo_offsets()[offset / layout.components];
    if (place < 0) return;
    in_halo_ = std::span(layout.halo_indices).subspan(place, layout.components);
    if (offset < space.numbering.owned_end) return;
    // The halo has no index for a prescribed component, but the node's others lie beside it.
    const auto known = std::ranges::max_element(in_halo_);
    first_ = *known < 0 ? -1 : *known - static_cast<PetscInt>(known - in_halo_.begin());
  }

  /// In the global vector. That of the first is negative for a ghost whose rollers leave it no unknown.
  [[nodiscard]] PetscInt index(int component) const { return first_ + component; }
  [[nodiscard]] bool is_free(int component) const { return in_halo_.empty() || in_halo_[component] >= 0; }
  [[nodiscard]] std::ptrdiff_t prescribed() const {
    return std::ranges::count_if(in_halo_, [](PetscInt index) { return index < 0; });
  }
  /// Cartesian component i of the axis of a component.
  [[nodiscard]] double axis(int component, int i) const {
    return frame_ != nullptr ? frame_->axes[3 * i + component] : i == component ? 1 : 0;
  }

 private:
  const NodeFrame* frame_;
  PetscInt first_;
  std::span<const PetscInt> in_halo_;
};

/// The entries of an interpolation.
struct Triplets {
  int components = 1;
  std::vector<PetscInt> rows, columns;
  std::vector<double> values;
  /// The coarser entries whose vertex is constrained alike on the finer mesh. If all are, the matrix has full rank.
  std::int64_t matched = 0;

  void add(PetscInt row, PetscInt column, double value) {
    rows.push_back(row);
    columns.push_back(column);
    values.push_back(value);
  }

  /// What the unknowns of a coarser node give to those of a finer one.
  void add_free(const Node& to, const Node& from, double weight) {
    for (int row = 0; row < components; row++) {
      for (int column = 0; column < components; column++) {
        double cosine = 0;
        for (int i = 0; i < components; i++) cosine += to.axis(row, i) * from.axis(column, i);
        if (cosine != 0 && to.is_free(row) && from.is_free(column))
          add(to.index(row), from.index(column), weight * cosine);
      }
    }
  }

  /// Joins the prescribed components of one vertex on both meshes, which keeps the identity's rows in the product.
  void add_prescribed(const Node& to, const Node& from) {
    if (to.prescribed() != from.prescribed() || from.index(0) < 0) return;
    matched += components;
    for (int row = 0, column = 0; row < components; row++) {
      if (to.is_free(row)) continue;
      while (from.is_free(column)) column++;
      add(to.index(row), from.index(column++), 1);
    }
  }
};

/// The rows that the rank owns. The functions are continuous, so each node takes its row from the first cell at it.
Triplets interpolation(const Discretization& coarse, const Discretization& fine) {
  Triplets entries{.components = fine.options.components};
  std::vector<bool> taken(fine.numbering.owned_end);
  for (int b = 0; b < std::ssize(coarse.mesh->blocks); b++) {
    const CellBlock& block = coarse.mesh->blocks[b];
    const Basis table = expand(*at_nodes(block.shape, 1, 2));
    const std::vector<Index> vertices = vertices_in_parents(*fine.mesh, b);
    for (std::size_t i = 0; i < vertices.size(); i++) {
      const std::int32_t to = vertices[i] < 0 ? -1 : fine.numbering.offsets[vertices[i]];
      if (to < 0 || to >= fine.numbering.owned_end || taken[to]) continue;
      taken[to] = true;
      const auto corners = coarse.numbering.of_cell(*coarse.mesh, block.first + static_cast<Index>(i / table.points));
      for (int corner = 0; corner < table.nodes; corner++) {
        const double weight = table.value[i % table.points * table.nodes + corner];
        if (weight == 0 || corners[corner] >= coarse.numbering.ghost_end) continue;
        const Node row(fine, to), column(coarse, corners[corner]);
        entries.add_free(row, column, weight);
        // Any other node has at most a half from one corner.
        if (weight > 0.75) entries.add_prescribed(row, column);
      }
    }
  }
  return entries;
}

/// Null if a vertex is constrained otherwise on the two meshes, as where only one of them has a kink in a roller.
Handle<Mat> create_prolongation(const Discretization& coarse, const Discretization& fine, MatType type) {
  const VectorLayout &rows = fine.layout(), &columns = coarse.layout();
  Triplets entries;
  agree(rows.comm, [&] { entries = interpolation(coarse, fine); });
  if (all_reduce(rows.comm, entries.matched - columns.size, MPI_SUM) != 0) return {};
  Handle<Mat> matrix;
  call(MatCreate(rows.comm, matrix.out()));
  call(MatSetSizes(matrix, rows.size, columns.size, PETSC_DETERMINE, PETSC_DETERMINE));
  call(MatSetBlockSizes(matrix, rows.components, columns.components));
  call(MatSetType(matrix, type));
  call(MatSetPreallocationCOO(matrix, std::ssize(entries.rows), entries.rows.data(), entries.columns.data()));
  call(MatSetValuesCOO(matrix, entries.values.data(), INSERT_VALUES));
  return matrix;
}

}  // namespace

GalerkinLevels::GalerkinLevels(const Discretization& space, MatType type, std::int64_t few) {
  for (const Discretization* above = &space; exist(*above) && above->dofs() > few; above = levels_.back().space.get()) {
    const std::shared_ptr<Discretization> below = above->coarser();
    if (below->dofs() == 0) break;
    Handle<Mat> prolongation = create_prolongation(*below, *above, type);
    if (prolongation == nullptr) break;
    levels_.push_back({below, std::move(prolongation), {}});
  }
}

void GalerkinLevels::refresh(Mat fine) {
  for (Level& level : levels_) {
    if (Mat made = level.matrix; made != nullptr) {
      call(MatPtAP(fine, level.prolongation, MAT_REUSE_MATRIX, PETSC_DETERMINE, &made));
    } else {
      call(MatPtAP(fine, level.prolongation, MAT_INITIAL_MATRIX, PETSC_DETERMINE, level.matrix.out()));
      // Algebraic multigrid goes on from the last level.
      if (&level == &levels_.back()) call(MatSetNearNullSpace(level.matrix, rigid_body_modes(*level.space)));
    }
    fine = level.matrix;
  }
}

}  // namespace sinter::petsc
