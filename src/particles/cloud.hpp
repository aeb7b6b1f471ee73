#pragma once

#include <deque>
#include <map>

#include "particles/expansion.hpp"
#include "particles/tracking_mesh.hpp"
#include "spec/operator.hpp"

namespace sinter::particles {

class Rule;

/// What Particles are. Members that move particles or run kernels are collective.
class Cloud {
 public:
  /// A field, as [particle][width].
  struct Column {
    std::string name;
    int width;
    Array<double> values;
    /// Grows whenever the values are set.
    std::uint64_t changes = 0;
    /// See `lend`: the vector, and the cloud's version and the changes that it was lent at.
    std::shared_ptr<Vector> lent;
    std::pair<std::int64_t, std::uint64_t> lent_at{-1, 0};
  };
  /// The columns before the user's. The first has the bits of 64-bit integers.
  static constexpr int id = 0, position = 1, reference = 2, first_own = 3;

  /// `degree` is that of the space that the particles are likely to work with.
  Cloud(Context backend, std::shared_ptr<const petsc::Mesh> cells, const ParticleOptions& options, int degree);

  const Context context;
  const std::shared_ptr<const petsc::Mesh> shared_mesh;
  const petsc::Mesh& mesh = *shared_mesh;
  /// See TrackingMesh::type_of.
  const std::string map_type = TrackingMesh::type_of(mesh);
  Launcher launcher;
  const TrackingMesh tracking;

  const std::vector<Wall> walls;
  const bool material;
  /// Where the mesh lies, for material points.
  Placement placement;

  /// A new column leaves the others where they are.
  std::deque<Column> columns;
  /// Each particle's cell, and where each cell's particles start.
  Array<int> cell, starts;
  std::int64_t size = 0, count = 0, absorbed = 0, dropped = 0;
  /// Changes whenever particles move.
  std::int64_t version = 0;
  /// For each wall, the weights that have been absorbed on its faces, on all ranks.
  std::vector<double> collected;
  /// By their kind. See Rule::of.
  std::map<int, std::weak_ptr<Rule>> rules;

  /// Null if there is no such field.
  [[nodiscard]] Column* find(const std::string& name);
  /// Throws unless the field has that component and, if it is to be written, is the user's.
  Column& column(const std::string& name, int component = 0, bool writes = false);
  /// Gives the particles a field of zeros, unless they have it with that width.
  Column& add_column(const std::string& name, int width);
  /// Makes a column's `lent` vector show its values as they are now. It lasts until particles move. Not collective.
  const std::shared_ptr<Vector>& lend(Column& column);
  /// Overwrites a column. Not collective.
  void assign(Column& column, Vector& values);
  /// The particles of some cells, for an operator at points. `key` stands for that list. Not collective.
  spec::Points::Runs runs(const std::shared_ptr<const void>& key, const std::vector<petsc::Side>& cells);
  /// For a field of all particles on those runs. Not collective.
  [[nodiscard]] std::shared_ptr<const spec::Restriction> at_points(std::int64_t cells, int components) const;
  /// The modes of a scalar Lagrange field, whose `nodes` are given for each block of the mesh.
  const Expansion& expansion(int degree, const std::vector<std::shared_ptr<const spec::Restriction>>& nodes);

  /// Adds particles from one array a column; an empty one is zeros.
  void add(std::int64_t added, const std::vector<std::span<const double>>& values);
  /// With a `lattice`, tensor cells get one with so many particles a direction.
  void fill(int per_cell, int lattice = 0);
  double distribute(const Maxwellian& gas);
  /// Removes the others, and gives their memory back.
  void keep(const std::vector<bool>& kept);
  void copy(const Cloud& other);
  /// Along straight paths.
  void move_to(std::span<const double> positions);
  /// Moves material points by some displacements, and their mesh to another place.
  void move_by(Vector& displacements, const Placement& next);
  /// These two take a field as its expansion and a local vector of its nodal values, which `deposit` overwrites.
  double push(const Expansion& modes, Vector& potential, const Push& step);
  void deposit(const Expansion& modes, Vector& nodal, Column& from, int component);

  // These are for the sources of new particles.

  /// Throws unless there are the fields "velocity" and "weight".
  void check_kinetic(const char* purpose);
  /// Adds particles whose fields are zero, and whose cells are unspecified. Returns the index of the first.
  std::int64_t append(std::int64_t added);
  /// Room for a goal and for a number of each particle, which lasts until the next sort. Not collective.
  double* goals() { return spares_.at(mesh.space_dim).reserve(size * mesh.space_dim); }
  Array<int>& numbers() {
    spare_cell_.reserve(size);
    return spare_cell_;
  }
  Array<int>& counters() { return counters_; }
  /// Moves the particles from one on to their `goals`.
  void move_from(std::int64_t first);
  /// Sorts the particles by cell, leaves out those that are gone, and counts those of all ranks.
  void regroup(std::int64_t gone);

  /// Of the kernel that gives a Rule its Jacobians and weights.
  [[nodiscard]] runtime::Source frame_source() const;

 private:
  /// Says which kernels will be needed, before the launcher waits for its first. Returns that.
  Launcher& start_launcher(const ParticleOptions& options, int degree);
  [[nodiscard]] runtime::Source trace_source() const;
  [[nodiscard]] runtime::Source fill_source() const;
  /// `modes` is an Expansion's type, and `outside` the text of the fields that vary in space, if there are any.
  [[nodiscard]] runtime::Source push_source(const std::string& modes, const std::string& outside = {}) const;
  [[nodiscard]] runtime::Source deposit_source(const std::string& modes) const;
  /// Particles on the host, as rows of all columns and then the cell.
  struct Parcel {
    std::vector<double> rows;
    std::vector<PetscSFNode> ranks;
  };

  static void check_room(std::int64_t wanted);
  /// Makes room for more particles, whose entries are then unspecified.
  void grow(std::int64_t added);
  /// Follows some particles' paths as far as this rank's cells go. The job says which particles, and where to.
  void trace(std::int64_t particles, TraceData job);
  /// After `trace`: sends on those that left, until all have arrived, and groups them. `drift` is that of the push.
  void settle(double drift);
  std::vector<double> take_leavers(std::int64_t leavers);
  Parcel address(std::vector<double> rows, std::int64_t& outside, std::string& example) const;
  /// Adds what the last `trace` has seen absorbed to some sums for each wall.
  void take_collected(std::span<double> sums);
  void take_in(const std::vector<double>& rows);
  /// Sorts this rank's particles by cell, and leaves out those that are gone.
  void group(std::int64_t remaining);
  void group_on_host(std::int64_t remaining);
  void group_on_device(std::int64_t remaining);
  /// Sets the fields of a push, and returns the text of those that vary in space.
  std::string take_fields(const Push& step, MoveData& data);

  bool drop_outside_;
  int row_width_ = 1;
  /// Of the last `fill`, or -1 if the ids are not its own.
  int per_cell_ = -1;
  runtime::Kernel* trace_ = nullptr;
  /// Whether the last `trace` had any particles. If not, a device need not be asked for its counters.
  bool traced_ = false;
  Array<int> slot_, spare_cell_, counters_, tallies_;
  /// One for each width of a column, which takes the sorted copy and then changes places with it.
  std::map<int, Array<double>> spares_;
  Array<double> modes_, work_, collected_, push_numbers_;
  std::vector<double> pushed_numbers_;
  struct Cut {
    Array<int> cells;
    spec::Points::Runs runs;
    std::int64_t version = -1;
  };
  std::map<std::shared_ptr<const void>, Cut> cuts_;
  std::map<std::shared_ptr<const spec::Restriction>, Expansion> expansions_;
};

/// Throws unless a name is of letters, digits and underscores.
void check_name(const std::string& name);

}  // namespace sinter::particles
