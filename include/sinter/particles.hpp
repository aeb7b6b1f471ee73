// Particles in the cells of a mesh. See docs/particles.md.
#pragma once

#include <petscksp.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <sinter/data.hpp>
#include <sinter/formula.hpp>
#include <sinter/output.hpp>
#include <sinter/space.hpp>
#include <span>
#include <string>
#include <vector>

namespace sinter {

namespace particles {
class Cloud;
class ProjectionState;
}  // namespace particles

/// A group of faces that mirrors a particle, with its "velocity", or that removes it.
struct Wall {
  enum class Kind { reflecting, absorbing };

  /// As for a Region.
  std::string group;
  Kind kind = Kind::reflecting;
  /// A group that has no faces, but only edges or points, is refused unless this is set.
  bool may_lack_faces = false;
};

struct ParticleOptions {
  /// The name of each field, of letters, digits and `_`, and its components. There are also "position" and "reference"
  /// (the coordinates in the reference cell), with as many components as the mesh has dimensions.
  std::map<std::string, int> fields;
  /// Where they overlap, the later one holds.
  std::vector<Wall> walls;
  /// A particle that is in no cell, and met no wall, is removed and counted. Unless this is set, the call then
  /// throws an Error that names it. The others are in order either way.
  bool drop_outside = false;
  /// Whether they are the points of a body, which the mesh only carries through one step at a time. They then have the
  /// fields "origin", "displacement", "displacement_gradient" ([component][direction]) and "weight" too. The last is a
  /// volume of the undeformed body.
  bool material = false;
};

/// Where a mesh lies under material points: its coordinates times a scale, plus a shift.
struct Placement {
  std::array<double, 3> scale{1, 1, 1}, shift{};
};

/// A gas whose velocities are normally distributed.
struct Maxwellian {
  /// A formula in x, y and z; t is 0.
  Formula density = 1.0;
  /// The standard deviation of each component of velocity, and the mean.
  double thermal_speed = 0;
  std::array<double, 3> drift{};
  /// What the mean gains from place to place.
  std::array<Formula, 3> flow{};
};

/// One step of Boris's method.
struct Push {
  double charge_over_mass = 1;
  std::array<double, 3> magnetic_field{};
  /// The time over which velocities change, and then positions. Both are the step in a leapfrog.
  double kick = 0, drift = 0;
  /// Further fields, as formulas in x, y, z and t, and the time that they are taken at.
  std::array<Formula, 3> outer_electric_field{}, outer_magnetic_field{};
  double time = 0;
};

/// Particles in the backend's memory, each on the rank that owns its cell. A rank's particles are grouped by cell, so
/// their order changes whenever some are added or moved. Arrays are the caller's, on the host, and hold this rank's
/// particles as [particle][component]. Copies share everything. Members are collective unless they say otherwise.
/// `add` and `fill` refuse to give a rank more than 2^31 - 1 particles, before they take memory or change any.
///
/// A `space` argument is any space of a scalar or of a vector on the same DM and context, and a Vec beside it is one of
/// its global vectors.
class Particles {
 public:
  /// None yet, on the mesh and the backend of `space`.
  Particles(const Space& space, const ParticleOptions& options);

  /// Adds particles; any rank may give any. Fields that are left out are zero. Ids are carried, not checked.
  void add(std::span<const std::int64_t> ids, std::span<const double> positions,
           const std::map<std::string, std::span<const double>>& fields = {});
  /// Adds those of a DMSwarm: its coordinates, its DMSwarm_pid, and a real field for each of ParticleOptions::fields.
  void add(DM swarm);
  /// Replaces the particles by `per_cell` in each cell, spread evenly, with ids from 0 that count through one cell
  /// after another. Neither depends on the number of ranks. A field "weight" gets each one's share of its cell's
  /// volume, and the others are zero.
  void fill(int per_cell);
  /// Likewise in some cells alone. If `per_cell` is a square in 2D or a cube in 3D, the particles of quadrilaterals and
  /// hexahedra are evenly spaced.
  void fill_evenly(int per_cell, const Region& region = {});
  /// Removes the particles of this rank whose entries are false.
  void keep(const std::vector<bool>& kept);
  /// Makes them copies of others that have the same options.
  void assign(const Particles& other);
  /// Gives them a field of zeros, unless they have it.
  void add_field(const std::string& field, int components);
  /// After `fill`, multiplies each "weight" (1) by the density and sets each "velocity" (3), for a quiet start that
  /// does not depend on the number of ranks. Particles whose weight becomes zero are removed. Returns the largest
  /// density at a particle, and throws an Error if one is negative or not finite.
  double distribute(const Maxwellian& gas);
  /// A new DMSwarm of type DMSWARM_PIC with a copy of everything, whose cell DM is a clone of the mesh.
  [[nodiscard]] Handle<DM> to_swarm() const;

  /// Of all ranks: the particles, those that walls have removed, and those dropped outside. Not collective.
  [[nodiscard]] std::int64_t count() const;
  [[nodiscard]] std::int64_t absorbed() const;
  [[nodiscard]] std::int64_t dropped() const;
  /// The sum of the weights that have been absorbed on the faces of one of the walls, of any kind. It starts again when
  /// a checkpoint is loaded. Not collective.
  [[nodiscard]] double collected(const std::string& group) const;
  /// Not collective. A cell is a point of the DM.
  [[nodiscard]] std::vector<std::int64_t> ids() const;
  [[nodiscard]] std::vector<PetscInt> cells() const;
  [[nodiscard]] std::vector<double> get(const std::string& field) const;
  /// Setting "position" moves each particle there in a straight line, on which it may meet walls. "reference" cannot
  /// be set.
  void set(const std::string& field, std::span<const double> values);
  /// A copy of a field in a vector of the spaces' type, which stays on their device; and the way back.
  [[nodiscard]] Handle<::Vec> vector(const std::string& field) const;
  void set(const std::string& field, ::Vec values);
  /// Over all ranks. Each term may have a second field as its factor.
  [[nodiscard]] double sum(const std::string& field, int component = 0, const std::string& factor = {}) const;

  /// The particles as the points of a term or an integral, each with its "weight", or else with 1. Physics with a
  /// History keeps that in the field that is named. At material points the integral is over the undeformed body, x is
  /// the origin, and the physics gets a first field that is a vector added to the displacement so far. Not collective.
  [[nodiscard]] Region region(const std::string& history = "history") const;
  /// The components of a field, as coefficients of such a term. Not collective.
  [[nodiscard]] PointValues given(const std::string& field) const;
  /// Moves material points by a displacement, which ends a step. The mesh may go to another place meanwhile.
  void carry(const Space& space, ::Vec displacement, const Placement& next = {});
  /// Says where the mesh lies, for points that a checkpoint has brought back. Not collective.
  void set_placement(const Placement& placement);

  /// Sets a field, from a component on, to the values of `u`, with its Dirichlet values, at the particles.
  void interpolate(const Space& space, ::Vec u, const std::string& field, int component = 0);
  /// Sets the first components of a field to the gradient, as [component][direction].
  void interpolate_gradient(const Space& space, ::Vec u, const std::string& field);
  /// Overwrites `f` with the sum over the particles of a component of a field times each test function of
  /// a scalar space. A Form on `region` does the like for any other.
  void deposit(const Space& space, ::Vec f, const std::string& field, int component = 0) const;
  /// Accelerates the particles by the electric field -grad `potential` and by the other fields, and moves them. It
  /// needs the fields "velocity" (3) and "weight" (1). Returns the sum of weight |v|^2 / 2 in the middle of the kick.
  double push(const Space& space, ::Vec potential, const Push& step);

  /// Writes a .vtkhdf or .vtu file of points, with the fields, for ParaView. Rank 0 writes it part by part.
  void write(const std::filesystem::path& path) const;

  /// For Sinter's own layers.
  [[nodiscard]] const std::shared_ptr<particles::Cloud>& cloud() const { return cloud_; }

 private:
  std::shared_ptr<petsc::Discretization> home_;
  std::shared_ptr<particles::Cloud> cloud_;
};

struct ProjectionOptions {
  /// Lets `matrix` and `solver` be used between projections. That takes a copy of the particles' coordinates.
  bool keep_matrix = true;
};

/// The function of a scalar space, with no Dirichlet conditions, that fits values at the particles best in the sum of
/// squares. If the particles have a field "weight" (1), each counts by the magnitude of that. In cells that they cover
/// sparsely or unevenly, a penalty on the gradient decides what they leave open. Copies share everything, and every
/// member is collective.
class Projection {
 public:
  Projection(const Particles& particles, const Space& space, ProjectionOptions options = {});

  /// Sets `u` to the fit of a component of a field, for the particles as they are now. Throws an Error if the solver
  /// fails.
  void project(const std::string& field, int component, ::Vec u);
  /// The MatShell of the normal equations, as of the last `project`. The projection owns it.
  [[nodiscard]] Mat matrix() const;
  /// Conjugate gradients with Jacobi, unless options with the prefix -projection_ say otherwise. The projection owns
  /// it, and assembles a matrix if its preconditioner needs one.
  [[nodiscard]] KSP solver() const;

 private:
  std::shared_ptr<particles::ProjectionState> state_;
};

/// Sets of particles on one mesh, and arrays of numbers and texts that are the same on all ranks. Names are as those
/// of fields.
struct Checkpoint {
  std::map<std::string, Particles> particles;
  std::map<std::string, std::vector<double>> numbers;
  std::map<std::string, std::string> texts;
  /// Global vectors of spaces on one mesh, which the caller owns. `load` overwrites them.
  std::vector<NamedField> fields;
  /// Data on the cells or faces of that mesh, such as a history. `load` overwrites them too.
  std::map<std::string, PointData> data;
  /// The names of those `fields` that `load` leaves as they are if the file lacks them.
  std::vector<std::string> optional_fields;

  /// Writes an HDF5 file under another name and renames it, so a failure leaves an older one as it was. Collective.
  void save(const std::filesystem::path& path) const;
  /// Replaces the numbers, the texts and the contents of the sets, which must have the names and the fields of those
  /// saved. Throws an Error that names the file if it cannot be read, is damaged or is from another mesh. Collective,
  /// on any number of ranks.
  void load(const std::filesystem::path& path);
};

}  // namespace sinter
