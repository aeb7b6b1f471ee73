#include "space/adopted.hpp"

#include <petscfe.h>

#include <algorithm>
#include <cmath>

#include "petsc/call.hpp"

namespace sinter::petsc {
namespace {

constexpr const char* wanted =
    "Space::adopt takes Lagrange functions at PETSc's default nodes, as from PetscFECreateLagrange";

PetscFE only_element(DM dm) {
  PetscInt fields = 0;
  call(DMGetNumFields(dm, &fields));
  check(fields == 1, "Space::adopt takes a DM with one field, not {}: MixedSpace::adopt takes several", fields);
  PetscObject field = nullptr;
  PetscClassId kind = 0;
  call(DMGetField(dm, 0, nullptr, &field));
  call(PetscObjectGetClassId(field, &kind));
  check(kind == PETSCFE_CLASSID, "the DM's field is not a PetscFE");
  PetscSection anchors = nullptr;
  PetscBool transformed = PETSC_FALSE;
  call(DMPlexGetAnchors(dm, &anchors, nullptr));
  call(DMHasBasisTransform(dm, &transformed));
  check(anchors == nullptr && !transformed, "Space::adopt takes no DM with anchors or a basis transform");
  return reinterpret_cast<PetscFE>(field);
}

/// A rule's points in Sinter's reference cell, and its weights for each of its components.
Quadrature read(PetscQuadrature rule, Shape shape) {
  PetscInt dim = 0, components = 0, count = 0;
  const PetscReal *points = nullptr, *weights = nullptr;
  call(PetscQuadratureGetData(rule, &dim, &components, &count, &points, &weights));
  Quadrature result{{points, points + std::int64_t{count} * dim},
                    {weights, weights + std::int64_t{count} * components}};
  // PETSc's simplices reach from -1 to 1.
  for (double& x : result.points) x = is_tensor(shape) ? x : (x + 1) / 2;
  return result;
}

/// Which of `points` is `x`; their count if none is.
std::size_t find_point(std::span<const double> points, std::span<const double> x) {
  const auto near = [](double a, double b) { return std::abs(a - b) < 1e-12; };
  std::size_t i = 0;
  while (i < points.size() && !std::ranges::equal(points.subspan(i, x.size()), x, near)) i += x.size();
  return i / x.size();
}

}  // namespace

Adopted::Adopted(DM dm, const Mesh& mesh) : dm_(share(dm)) {
  PetscFE element = only_element(dm);
  PetscSpace functions = nullptr;
  PetscInt degree = 0, components = 0;
  call(PetscFEGetBasisSpace(element, &functions));
  call(PetscSpaceGetDegree(functions, &degree, nullptr));
  call(PetscFEGetNumComponents(element, &components));
  PetscDualSpace dual = nullptr;
  PetscBool is_sum = PETSC_FALSE, is_lagrange = PETSC_FALSE, continuous = PETSC_TRUE;
  call(PetscFEGetDualSpace(element, &dual));
  call(PetscObjectTypeCompare(object(dual), PETSCDUALSPACESUM, &is_sum));
  // A field of several components is the sum of one scalar element for each.
  if (is_sum) call(PetscDualSpaceSumGetSubspace(dual, 0, &dual));
  call(PetscObjectTypeCompare(object(dual), PETSCDUALSPACELAGRANGE, &is_lagrange));
  if (is_lagrange) call(PetscDualSpaceLagrangeGetContinuity(dual, &continuous));
  options_.discontinuous = degree == 0 || !continuous;
  options_.degree = static_cast<int>(degree);
  options_.components = static_cast<int>(components);
  const Shape shape = mesh.blocks[0].shape;
  check(mesh.blocks.size() == 1 && (is_tensor(shape) || is_simplex(shape)) && mesh.rotations.matrices.empty(),
        "Space::adopt takes cells of one shape, which are no prisms or pyramids, and no rotated periodic pairs");
  read_functionals(element, shape);
  read_rule(element, shape);
  call(DMGetLocalSection(dm, &section_));
  call(DMGetGlobalSection(dm, &global_section_));
  agree(mesh.comm(), [&] { check_section(mesh); });
}

void Adopted::read_functionals(PetscFE element, Shape shape) {
  const std::vector<double> own = lagrange_nodes(shape, options_.degree);
  const std::size_t dim = dimension(shape), components = options_.components, count = own.size() / dim;
  PetscDualSpace dual = nullptr;
  PetscInt size = 0;
  call(PetscFEGetDualSpace(element, &dual));
  call(PetscDualSpaceGetDimension(dual, &size));
  check(std::cmp_equal(size, count * components), "the DM's field has {} functions a cell at degree {}, not {}. {}",
        size, options_.degree, count * components, wanted);
  for (PetscInt i = 0; i < size; i++) {
    PetscQuadrature functional = nullptr;
    call(PetscDualSpaceGetFunctional(dual, i, &functional));
    const Quadrature at = read(functional, shape);
    const std::size_t node = at.points.size() == dim ? find_point(own, at.points) : count;
    check(node < count && at.weights.size() == components && std::abs(at.weights[i % components] - 1) < 1e-12,
          "the unknowns of the DM's field are not its values at Sinter's nodes. {}", wanted);
    if (i % components == 0) nodes_.push_back(static_cast<int>(node));
  }
}

void Adopted::read_rule(PetscFE element, Shape shape) {
  PetscQuadrature given = nullptr;
  call(PetscFEGetQuadrature(element, &given));
  check(given != nullptr, "the DM's field has no quadrature");
  Quadrature rule = read(given, shape);
  const int dim = dimension(shape);
  if (!is_tensor(shape)) {
    for (double& weight : rule.weights) weight /= 1 << dim;
    rule_ = std::move(rule);
    return;
  }
  const auto side = static_cast<int>(std::lround(std::pow(rule.weights.size(), 1.0 / dim)));
  const std::vector<double> points = gauss(side).points;
  check(std::pow(side, dim) == static_cast<double>(rule.weights.size()) &&
            std::ranges::all_of(rule.points, [&](double x) { return find_point(points, {&x, 1}) < points.size(); }),
        "the quadrature of the DM's field, of {} points, is not a product of Gauss rules", rule.weights.size());
  options_.q_extra = side - options_.degree - 1;
}

void Adopted::check_section(const Mesh& mesh) const {
  const int components = options_.components;
  for_each_point(mesh, Elements(mesh, options_.degree, options_.discontinuous), [&](PetscInt point, int count) {
    PetscInt entries = 0, prescribed = 0;
    const PetscInt* which = nullptr;
    call(PetscSectionGetDof(section_, point, &entries));
    check(entries == count * components, "point {} of the DM has {} unknowns, not {}. {}, on all cells", point, entries,
          count * components, wanted);
    call(PetscSectionGetConstraintDof(section_, point, &prescribed));
    if (prescribed > 0) call(PetscSectionGetConstraintIndices(section_, point, &which));
    const std::span all(which, prescribed);
    for (const PetscInt entry : all) {
      check(std::ranges::count(all, entry % components, [&](PetscInt i) { return i % components; }) == count,
            "point {} of the DM has a component that is prescribed at only some of its nodes", point);
    }
  });
}

Constraints Adopted::constraints(const Mesh& mesh) const {
  std::vector by_component(options_.components, std::vector<bool>(mesh.points()));
  for (PetscInt point = 0; point < mesh.points(); point++) {
    PetscInt prescribed = 0;
    const PetscInt* which = nullptr;
    call(PetscSectionGetConstraintDof(section_, point, &prescribed));
    if (prescribed > 0) call(PetscSectionGetConstraintIndices(section_, point, &which));
    for (const PetscInt entry : std::span(which, prescribed)) by_component[entry % options_.components][point] = true;
  }
  return {mesh, by_component};
}

PetscInt Adopted::size() const {
  PetscInt size = 0;
  call(PetscSectionGetConstrainedStorageSize(global_section_, &size));
  return size;
}

Adopted::Indices Adopted::indices(const Mesh& mesh, const Numbering& numbering) const {
  const int components = options_.components;
  Indices result{std::vector<PetscInt>(numbering.size, -1), std::vector<PetscInt>(numbering.size, -1)};
  agree(mesh.comm(), [&] {
    for (std::int64_t cell = 0; cell < mesh.cells(); cell++) {
      const std::span<const std::int32_t> offsets = numbering.of_cell(mesh, cell);
      const PetscInt point = mesh.closure(cell).cell();
      for (const bool local : {true, false}) {
        PetscSection numbers = local ? section_ : global_section_;
        PetscInt count = 0, *closure = nullptr;
        call(DMPlexGetClosureIndices(dm_, section_, numbers, point, PETSC_FALSE, &count, &closure, nullptr, nullptr));
        for (PetscInt i = 0; i < count; i++) {
          // A prescribed entry i of the local vector is given as -(i + 1).
          (local ? result.local : result.global)[offsets[nodes_[i / components]] + i % components] =
              local && closure[i] < 0 ? -1 - closure[i] : closure[i];
        }
        call(DMPlexRestoreClosureIndices(dm_, section_, numbers, point, PETSC_FALSE, &count, &closure, nullptr,
                                         nullptr));
      }
    }
  });
  return result;
}

std::vector<double> Adopted::boundary_values(double time) const {
  Handle<Vec> local;
  PetscInt size = 0;
  const double* values = nullptr;
  call(DMCreateLocalVector(dm_, local.out()));
  call(DMPlexInsertBoundaryValues(dm_, PETSC_TRUE, local, time, nullptr, nullptr, nullptr));
  call(VecGetLocalSize(local, &size));
  call(VecGetArrayRead(local, &values));
  std::vector<double> result(values, values + size);
  call(VecRestoreArrayRead(local, &values));
  return result;
}

}  // namespace sinter::petsc
