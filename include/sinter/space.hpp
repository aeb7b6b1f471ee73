#pragma once

#include <petscdm.h>

#include <cstdint>
#include <memory>
#include <sinter/coefficient.hpp>
#include <sinter/context.hpp>
#include <sinter/handle.hpp>
#include <sinter/mesh.hpp>
#include <string>
#include <vector>

namespace sinter {

namespace petsc {
class Discretization;
class Unknowns;
}  // namespace petsc

/// Prescribed values on a group of faces, edges or points. Where conditions meet, the later one holds.
struct Dirichlet {
  Dirichlet(const char* name) : group(name) {}  // NOLINT(google-explicit-constructor): {"wall"} is zero on a wall
  Dirichlet(std::string name, std::vector<Formula> formulas = {},  // NOLINT(google-explicit-constructor)
            std::vector<int> which = {})
      : group(std::move(name)), values(std::move(formulas)), components(std::move(which)) {}
  /// For a vector field: its component along the normal of a group of faces is zero, whatever their direction. Other
  /// conditions that meet it hold too.
  static Dirichlet roller(std::string name) {
    Dirichlet condition(std::move(name));
    condition.is_roller = true;
    return condition;
  }

  /// As for a Region; a number is looked for among the faces, then the edges, then the points.
  std::string group;
  /// In x, y, z and t: one for each prescribed component, or none for zero.
  std::vector<Formula> values;
  /// Empty for all.
  std::vector<int> components;
  /// Where it was written, such as a file and a line: the start of the message if the mesh lacks the group.
  std::string origin;
  bool is_roller = false;
  /// The values of the formulas' variables after t. They are read once, when the space is made.
  std::vector<PointValues> given;
};

struct SpaceOptions {
  int degree = 1;
  int components = 1;
  /// Integrals use degree + 1 + q_extra Gauss points a direction, or a simplex rule as exact.
  int q_extra = 0;
  std::vector<Dirichlet> dirichlet;
  /// A field with a component for each direction of space is a vector, which a periodic pair rotates, unless this is
  /// set.
  bool separate_scalars = false;
  /// Each cell has nodes of its own. The degree may then be 0, and there are no Dirichlet conditions.
  bool discontinuous = false;
  /// If not empty, only the nodes of these regions' cells have unknowns, and the functions are zero at all others.
  std::vector<Region> support;
};

/// Lagrange functions on a conforming mesh of any shapes. Copies share everything.
///
/// A global vector is [node][component] over the nodes that the rank owns. It lacks the nodes whose components are all
/// prescribed. A prescribed component of another node is there, with an equation of its own: u - value = 0.
/// The components of a node on a roller are along axes of its own, one of which is the normal.
class Space {
 public:
  /// Reads the topology, coordinates, labels, and vector and matrix types of `dm` now, and leaves it as it is. A GPU
  /// backend gets PETSc's device types, if there are any and no others were chosen. The space shares in owning `dm`. If
  /// the DM's coordinates change, any later use of the space or of its forms is an error. Collective.
  Space(const Context& context, DM dm, const SpaceOptions& options);
  /// Likewise, but with no DMPlex until `dm()` asks for one. Collective.
  Space(const Context& context, const Mesh& mesh, const SpaceOptions& options);
  /// The space of a DM that has its own PetscFE: one field of Lagrange functions at PETSc's default nodes.
  /// Its degree, components, quadrature on cells and essential conditions are the DM's, and so are its global vectors,
  /// which lack all prescribed entries. It shares in owning `dm`, whose section must not change. A form needs a
  /// term on the faces of each natural condition of the DM, or else it throws when it is used. Collective.
  static Space adopt(const Context& context, DM dm);

  /// An adopted DM, or else a clone of the DM with this space's section. The space owns it. Collective.
  [[nodiscard]] DM dm() const;
  /// Of all ranks.
  [[nodiscard]] std::int64_t cells() const;
  /// Of all ranks, without the prescribed ones.
  [[nodiscard]] std::int64_t dofs() const;
  /// The values that Dirichlet conditions fix, of all ranks.
  [[nodiscard]] std::int64_t prescribed() const;

  /// A global vector of zeros. Collective.
  [[nodiscard]] Handle<::Vec> create_vector() const;
  /// Sets a global vector to the values of formulas at the nodes, one formula a component. They may use the values of
  /// fields and of cells. Collective.
  void interpolate(const Coefficients& formulas, ::Vec u) const;
  /// Of the nodes that this rank's part of a global vector has, as [node][direction]. Collective.
  [[nodiscard]] std::vector<double> coordinates() const;
  /// The least and the greatest value at the nodes, with the Dirichlet values. Collective.
  [[nodiscard]] std::array<double, 2> extremes(::Vec u) const;
  /// Sets t, at first 0, for the Dirichlet values and for all other formulas on this space. Collective.
  void set_time(double time) const;
  /// From now on, the Dirichlet values are their change since a time, as the displacement of one step has them.
  /// Collective.
  void count_from(double time) const;

  /// For Sinter's own layers.
  [[nodiscard]] const std::shared_ptr<petsc::Discretization>& discretization() const { return discretization_; }

  explicit Space(std::shared_ptr<petsc::Discretization> made) : discretization_(std::move(made)) {}

 private:
  std::shared_ptr<petsc::Discretization> discretization_;
};

/// Several fields on one mesh, each with a space of its own. A rank's part of a global vector is its part of each
/// field's, one after the other. Copies share everything, and every member but the first two accessors is collective.
class MixedSpace {
 public:
  // NOLINTBEGIN(google-explicit-constructor): a list of spaces is a mixed space, and so is one space
  MixedSpace(const Space& space) : MixedSpace(std::vector{space}) {}
  MixedSpace(std::initializer_list<Space> spaces) : MixedSpace(std::vector<Space>(spaces)) {}
  MixedSpace(const std::vector<Space>& spaces);
  // NOLINTEND(google-explicit-constructor)
  /// As Space::adopt, for a DM with any number of fields. The global vectors are the DM's, and those of a field are
  /// those of its DMCreateSubDM.
  static MixedSpace adopt(const Context& context, DM dm);

  [[nodiscard]] int size() const;
  [[nodiscard]] Space operator[](int field) const;

  /// Of all fields, as Space::dofs.
  [[nodiscard]] std::int64_t dofs() const;
  [[nodiscard]] Handle<::Vec> create_vector() const;
  /// A copy of one field of `u`, as a global vector of that field's space; and the way back.
  [[nodiscard]] Handle<::Vec> part(int field, ::Vec u) const;
  void set_part(int field, ::Vec part, ::Vec u) const;
  /// Where that field is in a global vector, as PCFieldSplitSetIS takes it. The space owns it.
  [[nodiscard]] IS indices(int field) const;
  /// Sets the time of each field.
  void set_time(double time) const;

  /// For Sinter's own layers.
  [[nodiscard]] const std::shared_ptr<petsc::Unknowns>& unknowns() const { return unknowns_; }
  explicit MixedSpace(std::shared_ptr<petsc::Unknowns> made) : unknowns_(std::move(made)) {}

 private:
  std::shared_ptr<petsc::Unknowns> unknowns_;
};

}  // namespace sinter
