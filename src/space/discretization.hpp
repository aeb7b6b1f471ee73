#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <sinter/space.hpp>
#include <vector>

#include "petsc/layout.hpp"
#include "space/adopted.hpp"
#include "space/dirichlet_values.hpp"
#include "space/node_frames.hpp"
#include "space/numbering.hpp"
#include "space/tables.hpp"

namespace sinter::petsc {

/// PETSc's types for a space's vectors and sparse matrices.
struct StorageTypes {
  std::string vector, matrix;
};

class FieldSource;

/// The entries of a space that some outer cells have. See VectorLayout.
struct Halo {
  /// For each node of a local vector, where it is in the halo, or -1.
  std::vector<std::int32_t> offsets;
  std::int64_t size = 0;
  /// Each entry of the halo that is not prescribed, and where the global vector has it.
  std::vector<PetscInt> leaves;
  std::vector<PetscSFNode> roots;
};

/// What a Space is. All members but the accessors are collective.
class Discretization {
 public:
  /// `given` takes the place of the Dirichlet conditions of the settings, and `shared` must fit them.
  Discretization(const Context& backend, std::shared_ptr<const Mesh> cells, SpaceOptions settings, StorageTypes types,
                 std::optional<Constraints> given = {}, std::shared_ptr<const Adopted> foreign = nullptr,
                 std::shared_ptr<Domains> shared = nullptr);
  /// The space of another degree whose Dirichlet conditions are in the same places, and are zero.
  [[nodiscard]] std::shared_ptr<Discretization> at_degree(int degree) const;
  /// The same at degree 1 on the mesh's parent, if `has_coarser`.
  [[nodiscard]] std::shared_ptr<Discretization> coarser() const;
  [[nodiscard]] bool has_coarser() const { return mesh->coarser && !adopted && !options.discontinuous; }

  const Context context;
  const std::shared_ptr<const Mesh> mesh;
  const std::shared_ptr<Vector> coordinates;
  const SpaceOptions options;
  const Constraints constraints;
  const Numbering numbering;
  const NodeFrames frames;
  /// Null unless the global vectors are another DM's. Otherwise a rank's part of them is the start of its local vector.
  const std::shared_ptr<const Adopted> adopted;
  const std::shared_ptr<Domains> domains;
  /// At the space's own quadrature points.
  const std::shared_ptr<const Tables> tables;

  [[nodiscard]] const VectorLayout& layout() const { return layout_; }
  [[nodiscard]] std::int64_t dofs() const { return dofs_; }
  [[nodiscard]] double time() const { return time_; }
  void set_time(double time);
  void count_from(double time);
  /// The mesh as a DMPlex, and a DM with this space's section. The first call makes each.
  DM plex();
  DM dm();
  /// Makes a clone of the DMPlex that the mesh came from the space's own, and watches the original.
  void keep_plex(DM source);

  /// A batch's nodes in a local vector, and their functions at some points. Not collective.
  [[nodiscard]] spec::Element on(const Batch& batch, const Tables& at) const;
  /// Where this rank's part of the global vector has an entry of a local one; negative if it does not.
  [[nodiscard]] std::int64_t owned_index(std::int32_t offset) const;
  /// That of the space's own domains, of which it keeps just the offsets; and that of any outer cells.
  [[nodiscard]] const std::vector<std::int32_t>& halo_offsets() const { return halo_offsets_; }
  [[nodiscard]] Halo halo_of(const std::vector<bool>& outer) const;

  /// Sets a local vector from a global one, which may be null for zero, and from the Dirichlet values. Every evaluation
  /// starts here, so this is also where a moved mesh and the deferred failure of a product are thrown.
  void expand(Vec u, Vector& local);
  /// Likewise for a rate. An adopted DM gives no formulas, so its Dirichlet values are differenced over a small share
  /// of `step`, or of the time if that is 0.
  void expand_rate(Vec rate, Vector& local, double step);
  /// Overwrites `f` with the sum of the ranks' local residuals, and with u - value for the prescribed entries. It
  /// leaves `local` along the nodes' own axes. After `expand_rate`, `u` may be that rate. The prescribed entries then
  /// have differential equations, which a time stepper solves to its full order.
  void reduce(Vector& local, Vec u, Vec f, bool is_rate = false);
  /// From a global vector to the entries of a local one that do not lie at the same place in both.
  [[nodiscard]] const Scatter& global_to_local() const { return global_to_local_; }

  /// The values of formulas at the nodes that the rank owns, as at the start of a local vector.
  [[nodiscard]] std::vector<double> interpolate(const Coefficients& formulas) const;
  /// Sets a global vector from such values, which must be along the nodes' own axes.
  void set_global(const std::vector<double>& owned, Vec u) const;
  /// Whether another space differs from this by no more than its conditions, and this has no axes of its own.
  [[nodiscard]] bool has_nodes_of(const Discretization& other) const;
  /// Sets a global vector from a local one of such a space, without leaving the device.
  void take_nodal(const std::shared_ptr<Discretization>& other, Vector& local, Vec u);

  /// Local vectors for work that ends with the call that does it.
  Vector local_in, local_out;

  /// Grows whenever the Dirichlet values change.
  [[nodiscard]] std::uint64_t values_version() const { return values_.version(); }
  /// The coefficients that read vectors of this space. See space/sources.hpp.
  std::map<Vec, std::weak_ptr<FieldSource>> sources;

 private:
  /// From now on, `layout().check_mesh` throws if the coordinates of this DM differ from the mesh's.
  void watch(DM source);
  void connect();
  /// A function that gives the owner and the index there of a point's entry; negative if the global vector lacks it.
  [[nodiscard]] std::function<PetscSFNode(Index point, int entry)> roots() const;
  [[nodiscard]] std::vector<double> values_at(double time) const;
  void fill(Vec u, Vector& prescribed, Vector& local);

  VectorLayout layout_;
  std::int64_t dofs_ = 0;
  double time_ = 0;
  Handle<DM> plex_, dm_;
  Adopted::Indices adopted_indices_;
  Scatter global_to_local_;
  /// Of a local vector. See VectorLayout::halo_rotation.
  std::shared_ptr<const NodeRotation> rotation_;
  std::vector<std::int32_t> halo_offsets_;

  const DirichletValues dirichlet_;
  /// The values of its entries and their rates, and a scatter from either to a local vector.
  Vector values_, rates_;
  std::optional<double> rates_time_;
  Scatter to_prescribed_;
  /// Empty, or what is taken off those values.
  std::vector<double> origin_;
  std::map<std::weak_ptr<Discretization>, Scatter, std::owner_less<>> from_others_;
};

/// Gives a layout, which has its size, the scatter and the indices of a halo. Collective.
void set_halo(VectorLayout& layout, const Halo& halo);

}  // namespace sinter::petsc
