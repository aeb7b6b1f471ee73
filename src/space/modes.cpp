#include "space/modes.hpp"

#include <algorithm>

namespace sinter::petsc {

Handle<MatNullSpace> span_of(MPI_Comm comm, PetscBool has_constant, const std::vector<Handle<Vec>>& vectors) {
  std::vector<Vec> basis;
  for (Vec vector : vectors) {
    double before = 0, after = 0, share = 0;
    call(VecNorm(vector, NORM_2, &before));
    // Once is not enough for a rotation about a far origin.
    for (int pass = 0; pass < 2; pass++) {
      if (has_constant) {
        call(VecMean(vector, &share));
        call(VecShift(vector, -share));
      }
      for (Vec other : basis) {
        call(VecDot(vector, other, &share));
        call(VecAXPY(vector, -share, other));
      }
    }
    call(VecNorm(vector, NORM_2, &after));
    if (after <= 1e-11 * before) continue;
    call(VecScale(vector, 1 / after));
    basis.push_back(vector);
  }
  Handle<MatNullSpace> modes;
  if (has_constant || !basis.empty())
    call(MatNullSpaceCreate(comm, has_constant, static_cast<PetscInt>(basis.size()), basis.data(), modes.out()));
  return modes;
}

Handle<MatNullSpace> rigid_body_modes(const Discretization& space) {
  const int dim = space.mesh->space_dim;
  if (dim == 1 || space.options.components != dim) return {};
  const VectorLayout& layout = space.layout();
  std::vector<Formula> formulas{Formula("x"), Formula("y"), Formula("z")};
  formulas.resize(dim);
  const std::vector<double> x = space.interpolate(Coefficients(formulas));

  std::vector<Handle<Vec>> vectors;
  // A translation along a if b is a, and else a rotation from a to b.
  const auto add = [&](int a, int b) {
    std::vector<double> entries(x.size());
    for (std::size_t node = 0; node < x.size(); node += dim) {
      entries[node + a] = -x[node + b];
      entries[node + b] = a == b ? 1 : x[node + a];
    }
    space.frames.from_cartesian(entries);
    for (const PetscInt prescribed : layout.prescribed_indices) entries[prescribed] = 0;
    space.set_global(entries, vectors.emplace_back(layout.create_vector()));
  };
  for (int gap = 0; gap < dim; gap++) {
    for (int a = 0; a + gap < dim; a++) add(a, a + gap);
  }
  return span_of(layout.comm, PETSC_FALSE, vectors);
}

}  // namespace sinter::petsc
