// The arguments of the particles' kernels, in words of 8 bytes. The host fills them in.
#pragma once

namespace sinter::particles {

/// A job is called for each index below `count`. What it returns is added into one of `partial_sums`, if there are any.
struct Range {
  static constexpr int block_threads = 128, partial_sums = 128;
  long long count, threads_a_block, threads;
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
  static constexpr int gone = -1;
  /// After n ranks were searched in vain, it is `stray - 2 n`. Having left by link k, it is `linked - 2 k`.
  static constexpr int stray = -2, linked = -3;
};

/// The faces of a tensor cell are 2 d and 2 d + 1, at the ends of direction d. Those of a simplex are d, where that
/// coordinate is zero, and then the slanted one.
struct MeshData {
  long long cells;
  const double* geometry;  ///< [direction][cell][mode]
  const int* behind;       ///< [cell][face]
  const int* link_cells;   ///< Negative for another rank's.
  const double* shifts;    ///< [link][direction]
  /// A binary tree over the cells, as [node][low, high][direction]. The root is node 1, and cell 0 is node `leaves`.
  const double* boxes;
  long long leaves;
  /// How far outside the reference cell rounding may put a point of it.
  double tolerance;
};

struct MoveData {
  MeshData mesh;
  long long first;
  /// The hops after which a walk no longer looks for a way around a wall.
  long long patience;
  int* cell;
  double *position, *reference, *velocity;
  /// Gets the particles that the host must send on. `counters` has their number, and that of the absorbed ones.
  int *leavers, *counters;

  // Of a push.
  const int* starts;
  const double *weight, *potential;
  /// q dt / 2 m; that times the magnetic field; and 2 / (1 + |turn|^2), or zero if there is no such field.
  double half_kick, turn[3], turn_scale;
  double drift;
};

struct FillData {
  MeshData mesh;
  /// The first pass places each particle, and the second weighs those of each cell.
  long long per_cell, weighs;
  const long long* numbers;
  /// [point][directions, weight]
  const double* rule;
  long long rule_points;
  long long* id;
  int* cell;
  double *position, *reference, *weight;
};

struct MaxwellianData {
  /// The job is for each of `shares`, which takes every so-manyth particle.
  long long particles, shares, per_cell;
  const long long* id;
  const double *position, *numbers;
  double *weight, *velocity;
  double thermal_speed, drift[3];
  /// For each share: its largest density, or `bad` if one is negative or not finite.
  static constexpr double bad = 1e308;
  double* densest;
};

/// Cuts cells' particles into the runs of an operator at points, by a counting sort on their lengths.
struct CutData {
  const int *cells, *starts;
  long long longest;
  /// [longest - length]
  int* tallies;
  /// Null while the runs are being counted.
  int* runs;
  /// A cell with fewer particles than `enough` gets the penalty, and the others get zero.
  long long enough;
  double penalty, *penalties;
};

/// Between a field of the particles and a polynomial in each cell.
struct TransferData {
  MeshData mesh;
  long long particles;
  /// The particles that one thread deposits.
  long long run;
  const int *cell, *starts;
  const double* reference;
  double* modes;   ///< [cell][mode]
  double* values;  ///< [particle][width]
  long long width, gradient;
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

/// The stages of a counting sort, and other work that does not depend on the cells' shape.
struct SortData {
  enum class Kind : long long { count, total, scan, place, thin, pick, gather, take, sum, lines };
  /// The entries that one thread scans, and the particles in a row that share a counter.
  static constexpr int chunk = 32, stretch = 64;

  Kind kind;
  long long size;
  int *cell, *slot, *starts, *other;
  const double* in;
  double* out;
  LinesData lines;
};

}  // namespace sinter::particles
