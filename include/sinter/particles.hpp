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
};

/// A gas whose velocities are normally distributed.
struct Maxwellian {
  /// A formula in x, y and z; t is 0.
  Formula density = 1.0;
  /// The standard deviation of each component of velocity, and the mean.
  double thermal_speed = 0;
  std::array<double, 3> drift{};
};

/// One step of Boris's method.
struct Push {
  double charge_over_mass = 1;
  std::array<double, 3> magnetic_field{};
  /// The time over which velocities change, and then positions. Both are the step in a leapfrog.
  double kick = 0, drift = 0;
};

/// Particles in the backend's memory, each on the rank that owns its cell. A rank's particles are grouped by cell, so
/// their order changes whenever some are added or moved. Arrays are the caller's, on the host, and hold this rank's
/// particles as [particle][component]. Copies share everything. Members are collective unless they say otherwise.
/// `add` and `fill` refuse to give a rank more than 2^31 - 1 particles, before they take memory or change any.
///
/// A `space` argument is any scalar space on the same DM and context, and a Vec is one of its global vectors.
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
  /// Not collective. A cell is a point of the DM.
  [[nodiscard]] std::vector<std::int64_t> ids() const;
  [[nodiscard]] std::vector<PetscInt> cells() const;
  [[nodiscard]] std::vector<double> get(const std::string& field) const;
  /// Setting "position" moves each particle there in a straight line, on which it may meet walls. "reference" cannot
  /// be set.
  void set(const std::string& field, std::span<const double> values);
  /// Over all ranks.
  [[nodiscard]] double sum(const std::string& field, int component = 0) const;

  /// Sets a component of a field to the values of `u`, with its Dirichlet values, at the particles.
  void interpolate(const Space& space, ::Vec u, const std::string& field, int component = 0);
  /// Sets the first components of a field to the gradient.
  void interpolate_gradient(const Space& space, ::Vec u, const std::string& field);
  /// Overwrites `f` with the sum over the particles of a component of a field times each test function.
  void deposit(const Space& space, ::Vec f, const std::string& field, int component = 0) const;
  /// Accelerates the particles by the electric field -grad `potential` and by the magnetic field, and moves them. It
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

/// The function of a scalar space, with no Dirichlet conditions, that fits values at the particles best in the sum of
/// squares. If the particles have a field "weight" (1), each counts by the magnitude of that. In cells that they cover
/// sparsely or unevenly, a penalty on the gradient decides what they leave open. Copies share everything, and every
/// member is collective.
class Projection {
 public:
  Projection(const Particles& particles, const Space& space);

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

  /// Writes an HDF5 file under another name and renames it, so a failure leaves an older one as it was. Collective.
  void save(const std::filesystem::path& path) const;
  /// Replaces the numbers, the texts and the contents of the sets, which must have the names and the fields of those
  /// saved. Throws an Error that names the file if it cannot be read, is damaged or is from another mesh. Collective,
  /// on any number of ranks.
  void load(const std::filesystem::path& path);
};

}  // namespace sinter
