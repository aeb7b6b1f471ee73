#pragma once

#include <map>

#include "particles/expansion.hpp"
#include "particles/tracking_mesh.hpp"

namespace sinter::particles {

/// What Particles are. Members that move particles or run kernels are collective.
class Cloud {
 public:
  /// A field, as [particle][width].
  struct Column {
    std::string name;
    int width;
    Array<double> values;
  };
  /// The columns before the user's. The first has the bits of 64-bit integers.
  static constexpr int id = 0, position = 1, reference = 2, first_own = 3;

  Cloud(Context backend, std::shared_ptr<const petsc::Mesh> cells, const ParticleOptions& options);

  const Context context;
  const std::shared_ptr<const petsc::Mesh> shared_mesh;
  const petsc::Mesh& mesh = *shared_mesh;
  Launcher launcher;
  const TrackingMesh tracking;

  std::vector<Column> columns;
  /// Each particle's cell, and where each cell's particles start.
  Array<int> cell, starts;
  std::int64_t size = 0, count = 0, absorbed = 0, dropped = 0;
  /// Changes whenever particles move.
  std::int64_t version = 0;

  /// Null if there is no such field.
  [[nodiscard]] Column* find(const std::string& name);
  /// Throws unless the field has that component and, if it is to be written, is the user's.
  Column& column(const std::string& name, int component = 0, bool writes = false);
  /// The modes of a scalar Lagrange field, whose `nodes` are given for each block of the mesh.
  const Expansion& expansion(int degree, const std::vector<std::shared_ptr<const spec::Restriction>>& nodes);

  /// Adds particles from one array a column; an empty one is zeros.
  void add(std::int64_t added, const std::vector<std::span<const double>>& values);
  void fill(int per_cell);
  double distribute(const Maxwellian& gas);
  /// Along straight paths.
  void move_to(std::span<const double> positions);
  /// These three take a field as its expansion and a local vector of its nodal values, which `deposit` overwrites.
  double push(const Expansion& modes, Vector& potential, const Push& step);
  void interpolate(const Expansion& modes, Vector& nodal, Column& to, int component, bool gradient);
  void deposit(const Expansion& modes, Vector& nodal, Column& from, int component);

 private:
  [[nodiscard]] runtime::Source fill_source() const;
  [[nodiscard]] runtime::Source push_source(const Expansion& modes) const;
  [[nodiscard]] runtime::Source deposit_source(const Expansion& modes) const;
  /// Particles on the host, as rows of all columns and then the cell.
  struct Parcel {
    std::vector<double> rows;
    std::vector<PetscSFNode> ranks;
  };

  static void check_room(std::int64_t wanted);
  /// Throws unless there are the fields "velocity" and "weight".
  void check_kinetic(const char* purpose);
  /// Makes room for more particles, whose entries are then unspecified.
  void grow(std::int64_t added);
  /// Follows some particles' paths as far as this rank's cells go. The job says which particles, and where to.
  void trace(std::int64_t particles, TraceData job);
  /// After `trace`: sends on those that left, until all have arrived, and groups them. `drift` is that of the push.
  void settle(double drift);
  std::vector<double> take_leavers(std::int64_t leavers);
  Parcel address(std::vector<double> rows, std::int64_t& outside, std::string& example) const;
  void take_in(const std::vector<double>& rows);
  /// Sorts this rank's particles by cell, and leaves out those that are gone.
  void group(std::int64_t remaining);
  /// Also counts those of all ranks.
  void regroup(std::int64_t gone);
  void expand(const Expansion& modes, Vector& nodal);

  bool drop_outside_;
  int row_width_ = 1;
  /// Of the last `fill`, or -1 if the ids are not its own.
  int per_cell_ = -1;
  /// Of a CPU, or 0 on a device.
  int lanes_;
  runtime::Kernel* trace_ = nullptr;
  /// Whether the last `trace` had any particles. If not, a device need not be asked for its counters.
  bool traced_ = false;
  Array<int> slot_, spare_cell_, counters_, tallies_;
  /// One for each width of a column, which takes the sorted copy and then changes places with it.
  std::map<int, Array<double>> spares_;
  Array<double> modes_, work_;
  std::map<std::shared_ptr<const spec::Restriction>, Expansion> expansions_;
};

/// Throws unless a name is of letters, digits and underscores.
void check_name(const std::string& name);

}  // namespace sinter::particles
