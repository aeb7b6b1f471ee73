// Every decision about an action's kernels, made before any text is written. The names match those in
// jit/sinter/kernel.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "basis/factors.hpp"
#include "codegen/choices.hpp"
#include "spec/action.hpp"
#include "spec/sums.hpp"
#include "support/limits.hpp"
#include "support/precision.hpp"

namespace sinter::codegen {

/// The vectors of a launch besides the passive ones, which count from 0. The plan's own scratch vector i is
/// `first_scratch - i`.
inline constexpr int in_array = -1, out_array = -2, first_scratch = -3;

/// How a kernel reaches a vector.
struct Route {
  std::shared_ptr<const spec::Restriction> layout;
  int array = in_array;
  bool adds = true;
  Precision precision = Precision::full;
  /// Whether nodes may be left out.
  bool masked = false;
  /// For the block diagonal: offsets are multiplied by this, and components are adjacent.
  int scale = 1;
  /// Where the signs come from, if there are any.
  std::shared_ptr<const spec::Restriction> signs;

  /// Whether the restriction's tridiagonal matrix applies, if it has one.
  bool tridiagonal = true;

  /// Where the nodes go that `spec::separate_writers` has made terms of an ordered sum.
  struct Terms {
    int array = 0, components = 1;
    bool adds = false;
  };
  std::optional<Terms> terms;
  /// Whether the other nodes write each entry of the result once, so that it need not be zeroed first.
  bool can_set = false;

  [[nodiscard]] bool is_curl_oriented() const { return tridiagonal && layout && !layout->tridiagonal.empty(); }
};

enum class Method {
  pointwise,
  weight,
  direct,
  collocated,
  multilinear,
  parallelepiped,
  affine,
  dense,
  layered,
  linear_prism,
  tensor_at_points,
  modal_at_points,
  tiled,
  private_sums,
  factored
};

struct Row {
  spec::Eval eval = spec::Eval::none;
  int index = 0;
  /// Of its first component in the pointwise function's flat array.
  int at = 0;

  /// -1 for a value.
  [[nodiscard]] int direction() const { return eval == spec::Eval::gradient ? index : -1; }
};

/// Fields that are evaluated together.
struct FieldPlan {
  Method method = Method::pointwise;
  Route route;
  std::shared_ptr<const Basis> basis;
  int components = 1;
  std::vector<Row> rows;

  /// For the collocated method: the derivative at the points of what is given there, and whether they are not the
  /// nodes.
  std::vector<double> derivative;
  bool interpolates = true;
  /// If these are the coordinates of a weak form.
  spec::CellMap cell_map = spec::CellMap::general;
  /// For the factored method.
  std::optional<Factors> factors;
  /// Whether loops over nodes are unrolled.
  bool unrolled = true;
  /// In a team: neighbouring threads scatter the components of one node, so that their additions travel together.
  bool by_entry = false;
  /// In a team: its gather and those of other fields wait for memory together.
  bool overlaps = false;
  /// In a team: where its numbers begin among those that each thread holds in registers, or -1. If the direct or the
  /// collocated method has such a place, its arrays lie there, and are relayed through work memory one at a time.
  int held = -1;
  /// On a CPU: the place in work memory that the gather or the scatter goes through, or -1.
  int staged = -1;
  /// Places in a cell's work memory, and the shape of a tensor method's arrays there.
  int work = 0, scratch = 0, array_size = 0, pitch_y = 0, pitch_z = 0;

  /// Where the first row of this kind lies, or -1.
  [[nodiscard]] int at(spec::Eval eval) const;
  /// The same for the curl or the divergence.
  [[nodiscard]] int derived_at() const { return std::max(at(spec::Eval::curl), at(spec::Eval::divergence)); }
  [[nodiscard]] bool has_lines() const {
    return method == Method::direct || method == Method::collocated || method == Method::factored;
  }
  [[nodiscard]] bool is_relayed() const { return held >= 0 && has_lines(); }
  /// For those methods: the most nodes of a line, its points, and the arrays of a component or of one of its parts.
  [[nodiscard]] int line_nodes() const;
  [[nodiscard]] int line_points() const { return factors ? factors->points : basis->points; }
  [[nodiscard]] int arrays() const;
  [[nodiscard]] int arrays(const Factors::Part& part) const;
};

struct FunctionPlan {
  enum class Form { plain, transposed, linearized, factors };
  Form form = Form::plain;
  /// Where each field of the spec lies in the flat arrays; -1 for one that stored factors replace.
  std::vector<int> input_at, output_at;
  int inputs = 0, outputs = 0, active_inputs = 0, active_outputs = 0;
  /// A weak form's stored factors: among the outputs of Form::factors, and among the inputs of the others.
  int geometry_at = -1, coefficients_at = -1, linearization_at = -1;
  std::uint32_t stored_coefficients = 0;
};

struct Assembly {
  enum class Sink { entries, diagonal, coinciding };
  FieldPlan test, trial;
  Sink sink = Sink::entries;
  bool blocks = false;
  Route out;
  /// Of this block's COO entries.
  std::int64_t first = 0;

  [[nodiscard]] bool is_curl_oriented() const {
    return test.route.is_curl_oriented() || trial.route.is_curl_oriented();
  }
  /// Whether it can be sum-factorised.
  [[nodiscard]] bool is_tensor() const {
    return test.basis && trial.basis && test.basis->tensor && trial.basis->tensor &&
           test.basis->dim == trial.basis->dim && !is_curl_oriented();
  }
};

/// For each pair of a test and a trial row, its class and its kind in the last direction; and each class's other kinds.
struct Classes {
  std::vector<int> of_pair, kind_last, kind_x, kind_y;
};
Classes classes(const Assembly& assembly);

/// What makes a scatter deterministic: one cell adds into each entry, and the others' results are then summed in order.
struct OrderedSum {
  std::shared_ptr<const spec::Sums> sums;
  Route route;
};

struct KernelPlan {
  enum class Body { apply, assemble_tensor, assemble_dense, assemble_prism, apply_at_points, assemble_at_points };
  enum class Schedule { lanes, team, solo };

  Body body = Body::apply;
  Precision precision = Precision::full;
  FunctionPlan function;
  std::vector<FieldPlan> inputs, outputs;
  std::optional<Assembly> assembly;
  std::vector<OrderedSum> sums;

  Schedule schedule = Schedule::lanes;
  /// The quadrature points of a cell.
  int lines = 1, length = 1;
  /// Points at a time; and what an assembly job takes on at a time, or the private sums that are added up at a time.
  int batch = 1, chunk = 1;
  /// Of a block.
  int cells = 1, threads = 1;
  /// What the compiler must leave registers for; 0 lets it choose.
  int blocks_a_processor = 0;
  /// In a team: neighbouring threads take the same job of neighbouring cells, as blocked storage lies.
  bool interleaved = false;
  /// In a team: dense tables are multiplied by matrix instructions.
  bool in_tiles = false;
  /// In a team at points: each thread sums for all nodes by itself.
  bool private_sums = false;
  /// With one thread a cell: the numbers of shared memory through which each passes its results to the scatter, or 0.
  int exchanged = 0;
  /// Whether it can zero its result as it goes; see gpu/zeroing.hpp.
  bool zeroes = false;
  /// In a team: whether the fields of a hexahedron are relayed, where they can be.
  bool relays = false;
  /// As Target::shared.
  bool shared = false;
  /// With one thread a cell: its lines are a loop.
  bool rolled = false;
  /// Whether the cells are prisms, and a line is a layer of points.
  bool in_layers = false;
  /// Whether the points of a line are no loop. On a GPU they are one only in layers.
  bool unrolled = true;
  /// Numbers of work memory for a cell, and where assembly's begin.
  int work = 0, scratch = 0;
  /// In a team: the numbers that a thread has room for from one stage to the next.
  int held = 0;

  [[nodiscard]] bool at_points() const { return body == Body::apply_at_points || body == Body::assemble_at_points; }
  [[nodiscard]] int shared_bytes() const {
    return bytes_of(precision) * cells * (schedule == Schedule::team ? work : exchanged);
  }
};

struct Plan {
  /// The first run once, to fill scratch vectors.
  std::vector<KernelPlan> setup, kernels;
  /// In the precision of the kernels.
  std::vector<std::int64_t> scratch_sizes;
  /// Why there are no kernels, if the action cannot be fused.
  std::string obstacle;
};

struct Target {
  Limits limits;
  bool deterministic = false;
  /// On a CPU: other threads may add into the same vectors.
  bool shared = false;
  /// Only an apply or a transpose at quadrature points can have single ones.
  Precisions vectors;

  [[nodiscard]] bool is_gpu() const { return limits.warp > 0; }
};

Plan plan(const spec::Operator& op, spec::Action action, const Target& target, const Choices& choices = {});

/// The block of a restriction for data at so many points a cell.
int storage_block(const Limits& limits, int points);
/// The same for numbers that only one operator reads.
int storage_block(const Limits& limits, const spec::Operator& op);

/// The multiplications and additions of a kernel's basis and scatter, for all cells.
double flops(const spec::Operator& op, const KernelPlan& kernel);

}  // namespace sinter::codegen
