#include "codegen/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "codegen/memory.hpp"
#include "codegen/methods.hpp"
#include "codegen/team.hpp"

namespace sinter::codegen {
namespace {

using Body = KernelPlan::Body;
using Kind = spec::Restriction::Kind;
using Schedule = KernelPlan::Schedule;

/// Cells with at most so many points are worked on by one thread each, if their numbers fit its registers.
constexpr int small_cell = 27, solo_numbers = 96;
/// With more points than this, a block has too few cells for their entries to fill a line of the cache.
constexpr int most_interleaved = 64;
/// A lane holds half of a cell's nodes in its registers.
constexpr int most_tiled_nodes = 128;
/// At points, a thread has registers for so many sums beside what a point needs.
constexpr int most_private_sums = 64;
/// A thread on AMD's cards has registers for 256 doubles, and the points need some.
constexpr int most_held = 150;
constexpr int max_cpu_numbers = 1 << 20;
constexpr std::size_t max_table_entries = 400000;

/// The size of equal parts of `total`, none larger than `most`.
int even_share(int total, int most) {
  const int parts = (total + most - 1) / most;
  return (total + parts - 1) / parts;
}

/// The number of layers if every basis is a prism's with its points in as many, and otherwise 0.
int prism_layers(KernelPlan& kernel) {
  if (const auto& assembly = kernel.assembly) {
    const bool one_basis = assembly->test.basis == assembly->trial.basis;
    if (!assembly->test.basis || !assembly->trial.basis || assembly->is_curl_oriented() ||
        (assembly->sink == Assembly::Sink::diagonal && !one_basis))
      return 0;
  }
  int layers = 0;
  for (const FieldPlan* field : all_fields(kernel)) {
    if (!field->basis) continue;
    if (!field->basis->line || (layers > 0 && field->basis->line->points != layers)) return 0;
    layers = field->basis->line->points;
  }
  return layers;
}

void choose_lines(KernelPlan& kernel, int points) {
  if (const int layers = prism_layers(kernel); layers > 0) {
    kernel.in_layers = true;
    kernel.lines = layers;
    kernel.length = points / layers;
    return;
  }
  int dense_entries = 0;
  for (const FieldPlan* field : all_fields(kernel)) {
    if (!field->basis || field->method == Method::weight) continue;
    // A cell of one dimension is one line, which would leave a team's work to one thread.
    if (field->basis->dim == 1 && kernel.schedule == Schedule::team && !kernel.assembly) continue;
    if (field->basis->tensor || field->factors) {
      kernel.length = field->line_points();
      kernel.lines = points / kernel.length;
      return;
    }
    dense_entries = std::max(dense_entries, field->components * static_cast<int>(field->rows.size()));
  }
  // A CPU takes a few points at once, so that each node it loads serves them all.
  kernel.length = kernel.schedule == Schedule::lanes && dense_entries > 0 ? std::max(1, 21 / dense_entries) : 1;
  // A team has two threads for each component of tiles, and a longer line works out an affine cell's map less often.
  if (kernel.in_tiles) kernel.length = std::clamp(points / tile_threads(kernel), 1, 8);
  while (points % kernel.length != 0) kernel.length--;
  kernel.lines = points / kernel.length;
}

void choose_assembly(KernelPlan& kernel, int points, int memory) {
  Assembly& assembly = kernel.assembly.value();
  const auto &test = assembly.test.basis, &trial = assembly.trial.basis;
  if (points > 0 && assembly.is_tensor()) {
    kernel.body = Body::assemble_tensor;
    const int pairs = test->nodes * (assembly.sink == Assembly::Sink::diagonal ? 1 : trial->nodes);
    const int groups = static_cast<int>(classes(assembly).kind_x.size());
    // Each pass evaluates the physics again, so take as many pairs as registers and memory allow.
    const int fitting =
        std::min(kernel.schedule == Schedule::lanes ? 96 : 36, memory / 2 / (kernel.lines | 1)) / groups;
    kernel.chunk = even_share(pairs, std::max(1, fitting));
    return;
  }
  if (kernel.in_layers) {
    kernel.body = Body::assemble_prism;
    kernel.batch = points;
    // Each of the chunk's nodes takes four sums in registers, and as many in memory for each layer and column.
    const int fitting = memory / 2 / (4 * kernel.lines * trial->triangle->nodes);
    kernel.chunk = even_share(test->triangle->nodes, std::clamp(fitting, 1, 6));
    return;
  }
  if (points > 0) {
    make_dense(assembly.test, points);
    make_dense(assembly.trial, points);
    kernel.batch = points;
  }
  kernel.chunk = even_share(assembly.test.basis->cell_nodes(), 14);
}

void choose_unrolling(KernelPlan& kernel) {
  for (FieldPlan* field : all_fields(kernel)) {
    if (!field->basis || kernel.schedule == Schedule::solo) continue;
    const int nodes = field->basis->cell_nodes();
    // Copies of a loop over several components would crowd a CPU's few registers.
    const bool few = nodes <= 10 && (kernel.schedule != Schedule::lanes || nodes * field->components <= 12);
    field->unrolled = (field->basis->tensor ? nodes <= 125 : few) ||
                      (kernel.schedule == Schedule::team && nodes <= 35 && kernel.lines <= 64);
    if (field->method == Method::tiled) field->unrolled = nodes * field->basis->points <= 1000;
  }
}

/// Whether the points of a prism's layer are unrolled. A GPU then finds the triangle's table in its instructions, but
/// the code grows with the points times the nodes.
bool unrolls_layers(KernelPlan& kernel) {
  constexpr int most_on_gpu = 200, most_on_cpu = 24;
  int numbers = 1;
  for (const FieldPlan* field : all_fields(kernel)) {
    if (!field->basis || field->method == Method::weight || field->route.array >= 0) continue;
    numbers = std::max(numbers, field->components * field->basis->triangle->nodes);
  }
  return numbers * kernel.length <= (kernel.schedule == Schedule::lanes ? most_on_cpu : most_on_gpu);
}

/// Calls `visit(layout, components)` for the data at points, and for unknowns that are strided.
void each_dense_array(const KernelPlan& kernel, const auto& visit) {
  for (const auto* fields : {&kernel.inputs, &kernel.outputs}) {
    for (const FieldPlan& field : *fields) {
      const spec::Restriction* layout = field.route.layout.get();
      if (layout != nullptr && (layout->kind != Kind::indexed || (!field.basis && field.route.array >= 0)))
        visit(*layout, field.components);
    }
  }
}

/// Whether many of those numbers lie cell by cell, as a caller's own layouts often have it. With a thread for each
/// cell, neighbouring threads would then reach entries that are far apart.
bool has_data_by_cell(const KernelPlan& kernel) {
  constexpr int few_a_point = 2, few_a_cell = 16;
  int a_point = 0, a_cell = 0;
  each_dense_array(kernel, [&](const spec::Restriction& layout, int components) {
    const bool apart = layout.kind == Kind::indexed || (layout.kind == Kind::blocked && layout.block == 1) ||
                       (layout.kind == Kind::strided && layout.strides[2] > 1);
    if (layout.nodes <= 1 || !apart) return;
    const int numbers = components + (layout.kind == Kind::indexed ? 1 : 0);
    a_point += numbers;
    a_cell += numbers * layout.nodes;
  });
  return a_point > few_a_point || a_cell > few_a_cell;
}

/// Whether most of them lie side by side with those of the next cell.
bool has_data_across_cells(const KernelPlan& kernel) {
  int balance = 0;
  each_dense_array(kernel, [&](const spec::Restriction& layout, int components) {
    const bool across = layout.block > 1 || (layout.kind == Kind::strided && layout.strides[2] == 1);
    balance += across ? components : -components;
  });
  return balance > 0;
}

/// Whether the cells are lines that have enough entries to keep several threads busy.
bool has_long_lines(const KernelPlan& kernel) {
  constexpr int few_entries = 6;
  return std::ranges::any_of(kernel.outputs, [](const FieldPlan& field) {
    return field.basis && field.basis->dim == 1 && field.basis->nodes * field.components > few_entries;
  });
}

/// Whether sum factorisation, which takes a team, would spare a thread that is alone a large table.
bool gains_from_factors(KernelPlan& kernel) {
  constexpr int small_table = 200;
  return std::ranges::any_of(all_fields(kernel), [](const FieldPlan* field) {
    return field->basis && field->basis->nodes * field->basis->points > small_table && find_factors(*field->basis);
  });
}

/// Whether a thread that is alone would take over half of the registers on AMD's cards. No other wave could then work
/// while its own waits.
bool would_fill_simd(const KernelPlan& kernel, const Limits& limits) {
  return is_memory_scarce(limits) && std::ranges::any_of(kernel.outputs, [](const FieldPlan& field) {
           return field.basis && field.basis->tensor && field.basis->dim == 3 && field.components > 2 &&
                  field.at(spec::Eval::gradient) >= 0;
         });
}

/// Whether the kernel has dense tables, and all of them could go to matrix instructions.
bool can_take_tiles(KernelPlan& kernel) {
  bool any = false;
  for (const FieldPlan* field : all_fields(kernel)) {
    if (!field->basis || field->method == Method::weight) continue;
    const Basis& basis = *field->basis;
    if (basis.tensor || basis.line || field->route.is_curl_oriented() || basis.nodes > most_tiled_nodes ||
        basis.value.size() + basis.gradient.size() > max_table_entries || find_factors(basis))
      return false;
    any = any || !is_affine(basis);
  }
  return any && kernel.body == Body::apply && kernel.precision == Precision::full;
}

/// A small cell is faster with a thread to itself.
bool gains_from_tiles(const KernelPlan& kernel) {
  constexpr int few_nodes = 14;
  return std::ranges::any_of(kernel.outputs,
                             [](const FieldPlan& field) { return field.basis && field.basis->nodes > few_nodes; });
}

int sums_at_nodes(const KernelPlan& kernel) {
  int sums = 0;
  for (const FieldPlan& field : kernel.outputs) sums += field.basis ? field.components * field.basis->cell_nodes() : 0;
  return sums;
}

bool can_sum_privately(const KernelPlan& kernel) {
  return kernel.body == Body::apply_at_points && sums_at_nodes(kernel) > 0 &&
         std::ranges::none_of(kernel.outputs, [](const FieldPlan& field) { return field.route.is_curl_oriented(); });
}

/// Whether the kernel gathers both the corners of a hexahedron and a field along lines.
bool can_overlap(const KernelPlan& kernel) {
  const auto has = [&](Method one, Method other) {
    return std::ranges::any_of(kernel.inputs, [&](const FieldPlan& field) {
      return (field.method == one || field.method == other) && field.basis->dim == 3;
    });
  };
  return kernel.body == Body::apply && has(Method::multilinear, Method::parallelepiped) &&
         has(Method::direct, Method::collocated);
}

/// Whether a field's gather leaves no thread free for the corners. Short lines lose more by repeated jobs than they
/// gain.
bool gathers_fill_team(const KernelPlan& kernel) {
  return std::ranges::any_of(kernel.inputs, [](const FieldPlan& field) {
    return field.has_lines() && field.line_nodes() == field.line_points() && field.line_nodes() * field.components > 3;
  });
}

bool has_adjacent_components(const FieldPlan& field) {
  const spec::Restriction& layout = *field.route.layout;
  return field.components > 1 && layout.kind == Kind::indexed && layout.component_stride == 1;
}

/// See KernelPlan::exchanged.
int exchanged_numbers(const KernelPlan& kernel, const Limits& limits, const Choices& choices) {
  if (kernel.body != Body::apply || kernel.outputs.size() != 1) return 0;
  const FieldPlan& field = kernel.outputs[0];
  if (!field.basis || field.method == Method::pointwise || field.route.is_curl_oriented()) return 0;
  const int numbers = (field.route.layout->nodes * field.components) | 1;
  // Neighbouring tensor cells have neighbouring nodes anyway.
  const bool gains = !field.basis->tensor && has_adjacent_components(field) && !is_memory_scarce(limits);
  const bool fits = numbers * kernel.threads * bytes_of(kernel.precision) <= limits.block_shared_bytes;
  return fits && choices.exchange.value_or(gains) ? numbers : 0;
}

/// All but the number of cells in a block.
void arrange(KernelPlan& kernel, Schedule schedule, int points, int memory, const Choices& choices) {
  kernel.schedule = schedule;
  // A thread that is alone on a GPU could not index its registers by the places of the nodes.
  if (kernel.body == Body::apply && schedule != Schedule::solo) {
    for (FieldPlan* field : all_fields(kernel)) {
      if (field->basis && field->method != Method::weight && !field->route.is_curl_oriented())
        field->factors = find_factors(*field->basis);
    }
  }
  if (points > 0) choose_lines(kernel, points);
  for (FieldPlan& field : kernel.inputs) choose_method(field, false, kernel, choices);
  for (FieldPlan& field : kernel.outputs) choose_method(field, true, kernel, choices);
  if (kernel.assembly) choose_assembly(kernel, points, memory);
  choose_unrolling(kernel);
  kernel.interleaved =
      schedule == Schedule::team && choices.interleave.value_or(points > 0 && points <= most_interleaved &&
                                                                !kernel.assembly && has_data_across_cells(kernel));
  for (FieldPlan& field : kernel.outputs) {
    field.by_entry = schedule == Schedule::team && !kernel.interleaved && has_adjacent_components(field) &&
                     choices.by_entry.value_or(field.method != Method::dense || field.route.layout->nodes <= 10);
  }
  if (schedule == Schedule::team && can_overlap(kernel) && choices.overlap.value_or(gathers_fill_team(kernel))) {
    for (FieldPlan& field : kernel.inputs) field.overlaps = true;
  }
  if (points == 0) {
    const auto small = [](const FieldPlan* field) { return !field->basis || field->basis->cell_nodes() <= 10; };
    const int for_apply = schedule == Schedule::team && !std::ranges::all_of(all_fields(kernel), small) ? 16 : 8;
    kernel.batch = schedule == Schedule::solo ? 1 : kernel.assembly ? 32 : for_apply;
    if (kernel.private_sums) {
      kernel.batch = 2 * sums_at_nodes(kernel) > most_private_sums ? 8 : 4;
      kernel.chunk = std::min(sums_at_nodes(kernel), 2 * kernel.batch);
    }
  }
  lay_out_work(kernel);
  while (points == 0 && kernel.batch > 1 && kernel.work > memory) {
    kernel.batch /= 2;
    lay_out_work(kernel);
  }
  if (kernel.in_layers) {
    kernel.rolled = true;
    kernel.unrolled = !choices.roll.value_or(!unrolls_layers(kernel));
    return;
  }
  if (schedule == Schedule::lanes) kernel.unrolled = !choices.roll.value_or(has_heavy_points(kernel));
  // Unrolled lines that crowd the registers spill. Arrays in registers take constant indices only.
  const bool crowded = kernel.length > 1 && kernel.work + kernel.function.inputs + kernel.function.outputs > 104;
  kernel.rolled = choices.roll.value_or(kernel.lines > 4 || crowded) &&
                  std::ranges::none_of(all_fields(kernel), &FieldPlan::has_lines);
}

}  // namespace

void choose_zeroing(KernelPlan& kernel, const Limits& limits, const Choices& choices) {
  // A block waits for its zeros after the points, which is too late for a pointwise scatter.
  const auto adds_through_offsets = [](const FieldPlan& field) {
    const Route& route = field.route;
    return route.array == out_array && route.layout->kind == Kind::indexed && !route.terms &&
           field.method != Method::pointwise;
  };
  // Such a team is so busy with arithmetic that a few more instructions cost it more than the caller's zeros do.
  const bool is_busy =
      recomputes_geometry(kernel) && std::ranges::any_of(kernel.outputs, [](const FieldPlan& field) {
        return field.has_lines() && field.at(spec::Eval::gradient) >= 0 && field.line_points() > field.line_nodes();
      });
  kernel.zeroes = limits.starts_in_order && kernel.body == Body::apply &&
                  std::ranges::all_of(kernel.outputs, adds_through_offsets) && choices.zero.value_or(!is_busy);
}

int storage_block(const Limits& limits, int points) {
  if (limits.warp == 0) return limits.lanes;
  return points <= small_cell ? limits.warp : 1;
}

int storage_block(const Limits& limits, const spec::Operator& op) {
  // A tensor cell with so many results takes a team, which scatters best if it takes one cell after the other.
  const bool takes_team = std::ranges::any_of(op.outputs, [](const spec::Field& field) {
    return field.basis && field.basis->tensor && 2 * field.basis->cell_nodes() * field.components() > solo_numbers;
  });
  return limits.warp > 0 && takes_team ? 1 : storage_block(limits, op.cell_points());
}

std::string schedule(KernelPlan& kernel, int points, const Limits& limits, const Choices& choices) {
  const int memory = limits.warp == 0 ? max_cpu_numbers : limits.block_shared_bytes / bytes_of(kernel.precision);
  kernel.blocks_a_processor = choices.blocks_a_processor.value_or(0);
  const bool in_tiles = limits.has_tiles && can_take_tiles(kernel) && choices.tiles.value_or(gains_from_tiles(kernel));
  const bool private_sums = limits.warp > 0 && can_sum_privately(kernel) &&
                            choices.private_sums.value_or(sums_at_nodes(kernel) <= most_private_sums);
  if (in_tiles || private_sums) {
    KernelPlan team = kernel;
    team.in_tiles = in_tiles;
    team.private_sums = private_sums;
    arrange(team, Schedule::team, points, memory, choices);
    // Both need several cells in a block.
    if (team.work <= memory / 8) {
      kernel = team;
      size_team(kernel, limits, choices);
      return "";
    }
  }
  if (limits.warp > 0 && !kernel.assembly &&
      choices.thread_a_cell.value_or(points <= small_cell && !has_data_by_cell(kernel) && !has_long_lines(kernel) &&
                                     !gains_from_factors(kernel) && !would_fill_simd(kernel, limits))) {
    KernelPlan solo = kernel;
    arrange(solo, Schedule::solo, points, memory, choices);
    if (solo.work <= (choices.thread_a_cell ? 4 * solo_numbers : solo_numbers)) {
      kernel = solo;
      kernel.cells = kernel.threads = round_up(std::min(choices.cells_a_block.value_or(64), 256), limits.warp);
      kernel.exchanged = exchanged_numbers(kernel, limits, choices);
      return "";
    }
  }
  if (limits.warp > 0 && kernel.body == Body::apply && choices.relay.value_or(is_memory_scarce(limits))) {
    KernelPlan team = kernel;
    team.relays = true;
    arrange(team, Schedule::team, points, memory, choices);
    if (team.held > 0 && team.held <= most_held && team.lines <= most_team_threads && team.work <= memory) {
      kernel = team;
      size_team(kernel, limits, choices);
      return "";
    }
  }
  const KernelPlan unarranged = kernel;
  arrange(kernel, limits.warp == 0 ? Schedule::lanes : Schedule::team, points, memory, choices);
  if (kernel.work > memory && !choices.collocate) {
    // The direct method's arrays are shorter if there are fewer nodes than points.
    Choices direct = choices;
    direct.collocate = false;
    const Schedule chosen = std::exchange(kernel, unarranged).schedule;
    arrange(kernel, chosen, points, memory, direct);
  }
  for (const FieldPlan* field : all_fields(kernel)) {
    if (kernel.in_layers) break;
    if (field->basis && !field->factors &&
        field->basis->value.size() + field->basis->gradient.size() > max_table_entries) {
      return fmt::format("a basis has over {} entries in its tables", max_table_entries);
    }
  }
  if (kernel.work > memory) {
    return fmt::format("a cell needs {} KiB of work memory, and the device allows {}", kernel.work / 128, memory / 128);
  }
  if (limits.warp == 0) {
    kernel.cells = limits.lanes;
    if (kernel.body == Body::apply && choices.stage.value_or(!kernel.in_layers)) stage_indexed_fields(kernel);
  } else {
    size_team(kernel, limits, choices);
  }
  return "";
}

}  // namespace sinter::codegen
