// The arguments of the particles' kernels, in words of 8 bytes. The host fills them in.
#pragma once

#include <sinter/point/config.hpp>

namespace sinter::particles {

/// A job is called for each index below `count`. What it returns is added into one of the sums, if there are any.
struct Range {
  static constexpr int block_threads = 128;
  long long count, threads_a_block, threads, sum_count;
  double* sums;
};

/// What lies behind a face, if not a cell of this rank. A link leads over a periodic seam or to another rank.
struct Behind {
  static constexpr int nothing = -1, reflector = -2, absorber = -3;
  /// Link k is `first_link - k`.
  static constexpr int first_link = -4;
};

/// In place of the cell of a particle that is in none of this rank's.
struct Away {
  /// A particle that is lost could not be followed. It is counted as such, and is then gone too.
  static constexpr int gone = -1, lost = -2;
  /// After n ranks were searched in vain, it is `stray - 2 n`. Having left by link k, it is `linked - 2 k`.
  static constexpr int stray = -4, linked = -3;

  SINTER_POINT static int by_link(int link) { return linked - 2 * link; }
  /// Whether the host must send it on.
  SINTER_POINT static bool leaves(int code) { return code <= linked; }
  SINTER_POINT static bool is_stray(int code) { return code <= stray && code % 2 == 0; }
};

/// The entries of the array in which kernels count the particles that did not simply go on.
struct Counter {
  static constexpr int deferred = 0, leavers = 1, absorbed = 2, lost = 3, collisions = 4, births = 5, size = 6;
};

/// Faces are numbered as in kernel/outline.hpp.
struct MeshData {
  long long cells;
  /// The first cell of each shape that the mesh has.
  long long block_starts[4];
  const double* geometry;  ///< [direction][cell][mode]
  const int* behind;       ///< [cell][face]
  /// Likewise, for a face that absorbs: which of the tallies of TraceData::collected is its own.
  const int* collectors;
  const int* link_cells;  ///< Negative for another rank's.
  const double* shifts;   ///< [link][direction]
  /// The tree of src/mesh/locator.hpp, as [node][low, high][direction] from `origin`. The root is node 1, and cell 0 is
  /// node `leaves`.
  const float* boxes;
  double origin[3];
  long long leaves;
  /// How far outside the reference cell rounding may put a point of it.
  double tolerance;
  /// Whether any rank has a wall, and the length of the longest path that is followed.
  long long has_walls;
  double longest_path;
  /// For each cell, or null if there is no bound. See src/particles/reach.hpp.
  const double* squared_reach;
};

struct MoveData {
  MeshData mesh;
  int* cell;
  double *position, *reference, *velocity;
  /// Gets the particles whose paths must be traced.
  int *deferred, *counters;
  const int* starts;
  const double *weight, *potential;
  /// q dt / 2 m; that times the magnetic field; and 2 / (1 + |turn|^2), or zero if there is no such field.
  double half_kick, turn[3], turn_scale;
  /// That first factor times a uniform electric field.
  double pull[3];
  double drift;
  /// For the formulas of fields that vary in space.
  double time;
  const double* numbers;
};

struct TraceData {
  MeshData mesh;
  /// The particles are those listed, or if that is null, those from `first` on.
  const int* listed;
  long long first;
  /// Where each particle's path ends. If null, that is `drift` times its velocity away.
  const double* goals;
  double drift;
  /// How often particles have been sent on in this move.
  long long round;
  /// Where there are no walls, the faces that a particle crosses before its goal is looked up instead.
  long long patience;
  int* cell;
  double *position, *reference, *velocity;
  /// Gets the particles that the host must send on.
  int *leavers, *counters;
  /// Gets the weights of those that are absorbed. With no weights, each counts as 1.
  const double* weight;
  double* collected;
};

struct FillData {
  MeshData mesh;
  /// The first pass places each particle, and the second weighs those of each cell.
  long long per_cell, weighs;
  /// If not 0, a tensor cell's particles are a lattice with so many a direction.
  long long lattice;
  const long long* numbers;
  /// The second pass is over one block of cells, whose rule this is, as [point][directions, weight].
  long long first_cell;
  const double* rule;
  long long rule_points;
  long long* id;
  int* cell;
  double *position, *reference, *weight;
};

struct MaxwellianData {
  /// The job is for each of `shares`, which takes every so-manyth particle.
  long long particles, shares, per_cell, global_cells;
  const long long* id;
  int* cell;
  const double *position, *numbers;
  double *weight, *velocity;
  double thermal_speed, drift[3];
  /// For each share: its largest density, or `bad` if one is negative, or it or a drift is not finite.
  static constexpr double bad = 1e308;
  double* densest;
};

/// Makes particles the points of an integral. See spec::Integral::Carried.
struct FrameData {
  MeshData mesh;
  const int* cell;
  /// The second is null for weights of 1. The third is a material point's displacement gradient, or else null.
  const double *reference, *weight, *gradient;
  /// Of the mesh, in each direction.
  double stretch[3];
  /// If there are any, the particles of the cells from `first_cell` up to `end_cell` move to the nearest of these.
  const double* stations;
  long long station_count, first_cell, end_cell;
  double *moved, *jacobians, *weights;
};

/// Starts new particles on faces of the boundary.
struct EmitData {
  /// A face is origin + s first + t second in its reference cell, where it has that inward normal. `most` bounds the
  /// area that the cell's map gives to a unit of s and t.
  struct Face {
    double origin[3], first[3], second[3], normal[3], is_triangle, most;
  };

  MeshData mesh;
  const Face* faces;
  long long first;
  /// The new particles have their ids, cells and faces already.
  const long long* id;
  const int *cell, *face;
  double *position, *reference, *velocity, *weight, *goals;
  double drift, thermal_speed, each_weight, step;
};

/// Collisions with a gas. Each energy is given as the square of the relative speed that has it.
struct CollideData {
  /// Its table is the rows from `first` up to `end`.
  struct Process {
    enum class Kind : long long { isotropic, backward, ionizing };
    Kind kind;
    long long first, end;
    double threshold;
  };
  /// The columns of a set of particles.
  struct Set {
    long long* id;
    int* cell;
    double *position, *reference, *velocity, *weight;
    /// Where new particles start.
    long long first;
  };

  Set own, ions;
  /// The second pass makes the new particles, for each of the `parents` that the first has listed.
  long long gives_birth, dim;
  int *parents, *counters;
  unsigned long long key;
  const Process* processes;
  long long process_count;
  /// [row][energy, density of the gas times cross section]
  const double* table;
  /// The gas's share of the two masses, and its thermal speed.
  double gas_share, thermal_speed, step;
  /// Of the total of those second columns: the greatest, the last, and the greatest product with a speed of the tables.
  double greatest, last, top_frequency;
};

struct WeighData {
  const int *cells, *starts;
  const double* reference;
  /// With no weights, all particles count alike. With no values, only cells with fewer particles than nodes get a
  /// penalty.
  const double *weight, *values;
  long long width, nodes;
  /// The particles cover a cell evenly if their variance in each direction is within this factor of an even cloud's.
  double evenness;
  /// The mean of the cells' weights, which a first pass with no `penalties` finds.
  double mean_total;
  /// For each particle, its weight in the fit and that times its value; and for each cell, its penalty.
  double *weights, *products, *penalties;
};

/// From a field of the particles to a polynomial in each cell.
struct DepositData {
  MeshData mesh;
  long long particles;
  /// The particles that one thread deposits, or 0 for all of one cell. So many `sharers` take those of their runs in
  /// turn, and so read neighbouring entries.
  long long run, sharers;
  const int *cell, *starts;
  const double* reference;
  double* modes;         ///< [cell][mode]
  const double* values;  ///< [particle][width]
  long long width;
};

/// Multiplies the lines of an array, of `size` entries `stride` apart, by a matrix. It gathers its input or adds into
/// its output through the offsets, where there are some.
struct LinesData {
  long long size, stride;
  const double* matrix;
  long long row_step, column_step;
  const double* in;
  double* out;
  const int *in_offsets, *out_offsets;
};

/// Cuts some cells' particles into the runs of an operator at points, by a counting sort on their lengths.
struct CutData {
  const int* cells;
  long long longest;
  /// [longest - length]
  int* tallies;
  /// Null while the runs are being counted.
  int* runs;
};

/// The stages of a counting sort, and other work that does not depend on the cells' shape.
struct SortData {
  enum class Kind : long long {
    count,
    total,
    scan,
    place,
    thin,
    order,
    pick,
    gather,
    spread,
    take,
    sum,
    aim,
    cut,
    lines
  };
  /// The entries that one thread scans, and the particles in a row that share a counter.
  static constexpr int chunk = 32, stretch = 64;

  Kind kind;
  long long size;
  int *cell, *slot, *starts, *other;
  const double* in;
  double* out;
  /// Between the rows that a spread writes.
  long long stride;
  LinesData lines;
  CutData cut;
  /// For a sum, null or a factor for each particle. For an aim, how far each has moved.
  const double* factor;
  /// An aim is (scale position + shift + that) / divisor.
  double scale[3], shift[3], divisor[3];
};

}  // namespace sinter::particles
