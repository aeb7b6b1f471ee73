#include "codegen/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "codegen/memory.hpp"
#include "codegen/methods.hpp"

namespace sinter::codegen {
namespace {

using Body = KernelPlan::Body;
using Kind = spec::Restriction::Kind;
using Schedule = KernelPlan::Schedule;

/// Cells with at most so many points are worked on by one thread each, if their numbers fit its registers.
constexpr int small_cell = 27, solo_numbers = 96;
/// With more points than this, a block has too few cells for their entries to fill a line of the cache.
constexpr int most_interleaved = 64;
constexpr int processor_registers = 65536;
constexpr int max_cpu_numbers = 1 << 20;
constexpr std::size_t max_table_entries = 400000;

int round_up(int n, int step) { return (n + step - 1) / step * step; }

/// The size of equal parts of `total`, none larger than `most`.
int even_share(int total, int most) {
  const int parts = (total + most - 1) / most;
  return (total + parts - 1) / parts;
}

std::vector<FieldPlan*> all_fields(KernelPlan& kernel) {
  std::vector<FieldPlan*> fields;
  if (kernel.assembly) fields = {&kernel.assembly->test, &kernel.assembly->trial};
  for (FieldPlan& field : kernel.outputs) fields.push_back(&field);
  for (FieldPlan& field : kernel.inputs) fields.push_back(&field);
  return fields;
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

/// Whether a point takes so much work that a CPU gains nothing from a copy of that for each point of a line. The
/// compiler's time grows faster than those copies do.
bool has_heavy_points(const KernelPlan& kernel) {
  constexpr int few_numbers = 24;
  return kernel.assembly || kernel.function.form != FunctionPlan::Form::plain ||
         kernel.function.inputs + kernel.function.outputs > few_numbers;
}

/// Whether the kernel works out the map of straight tensor cells, which makes arithmetic its bound.
bool recomputes_geometry(const KernelPlan& kernel) {
  return std::ranges::any_of(kernel.inputs, [](const FieldPlan& field) {
    return (field.method == Method::multilinear || field.method == Method::linear_prism) &&
           field.route.array != in_array;
  });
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
  int numbers = 0;
  each_dense_array(kernel, [&](const spec::Restriction& layout, int components) {
    if (layout.nodes > 1 && layout.kind == Kind::strided && layout.strides[2] > 1) numbers += components;
    if (layout.nodes > 1 && layout.kind == Kind::indexed) numbers += components + 1;
  });
  return numbers > 2;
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
    const spec::Restriction& layout = *field.route.layout;
    field.by_entry = schedule == Schedule::team && !kernel.interleaved && field.components > 1 &&
                     layout.kind == Kind::indexed && layout.component_stride == 1 &&
                     choices.by_entry.value_or(field.method == Method::dense && layout.nodes <= 10);
  }
  if (points == 0) {
    const auto small = [](const FieldPlan* field) { return !field->basis || field->basis->cell_nodes() <= 10; };
    const int for_apply = schedule == Schedule::team && !std::ranges::all_of(all_fields(kernel), small) ? 16 : 8;
    kernel.batch = schedule == Schedule::solo ? 1 : kernel.assembly ? 32 : for_apply;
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

/// Left to itself the compiler saves registers, and so waits for each point's stored numbers in turn. With a bound it
/// spends them on loading ahead. A kernel that stores nothing has no bound, unless it would just miss a fifth warp for
/// each scheduler.
int blocks_for_loading_ahead(const KernelPlan& kernel, bool memory_is_scarce) {
  int numbers = kernel.function.inputs + kernel.function.outputs;
  bool stored = false;
  for (const FieldPlan& field : kernel.inputs) {
    stored = stored || (field.method == Method::pointwise && field.components > 2);
    if (field.method == Method::direct || field.method == Method::factored)
      numbers += field.components * static_cast<int>(field.rows.size()) * kernel.length;
    if (field.method == Method::collocated) numbers += field.components * kernel.length;
    if (field.method == Method::layered) numbers += field.components * 4 * field.basis->triangle->nodes;
    if (field.method == Method::linear_prism) numbers += field.components * 6;
    if (field.method == Method::multilinear) numbers += field.components * 5;
    if (field.method == Method::parallelepiped) numbers += field.components * 3;
  }
  if (kernel.body != Body::apply) return 0;
  numbers = numbers * bytes_of(kernel.precision) / 8;
  if (!stored) {
    // Physics with more numbers than a gradient each way and the geometry has too many temporaries for that.
    const bool is_light = kernel.function.inputs + kernel.function.outputs <= 16 && !kernel.in_layers;
    const bool just_misses = is_light && recomputes_geometry(kernel) && numbers >= 48 && numbers <= 55;
    return just_misses && !memory_is_scarce ? processor_registers / (96 * kernel.threads) : 0;
  }
  const int registers = numbers <= 50 ? 128 : numbers <= (recomputes_geometry(kernel) ? 100 : 75) ? 168 : 255;
  return std::max(1, processor_registers / (registers * kernel.threads));
}

/// Fills whole warps, with blocks small enough that several share a processor and hide each other's barriers.
void size_team(KernelPlan& kernel, const Limits& limits, const Choices& choices) {
  int jobs = kernel.at_points() ? kernel.batch : kernel.lines;
  if (kernel.in_layers && kernel.assembly && kernel.assembly->sink != Assembly::Sink::diagonal) {
    jobs *= kernel.assembly->trial.basis->triangle->nodes;
  }
  const int bytes = bytes_of(kernel.precision) * (kernel.work + 16), most_threads = std::min(limits.block_threads, 256);
  // AMD's cards have 64 KiB of shared memory for as many registers as NVIDIA's have beside 228, so that is what limits
  // the threads of a processor. Past this many, the registers do.
  constexpr int enough_threads = 1024;
  const bool memory_is_scarce = limits.processor_shared_bytes <= cdna_limits.processor_shared_bytes;
  const auto blocks_held = [&](int cells) {
    return std::max(1, std::min(limits.processor_shared_bytes / (cells * bytes),
                                enough_threads / round_up(cells * jobs, limits.warp)));
  };
  const auto score = [&](int cells) {
    const int threads = round_up(cells * jobs, limits.warp);
    // Sixteen cells side by side fill a line of the cache.
    if (kernel.interleaved && !recomputes_geometry(kernel)) return 1.0 * std::gcd(cells, 16) - cells / 256.0;
    // A lane with no job takes the processor's time all the same, and a larger block hides fewer barriers.
    if (memory_is_scarce)
      return std::log(1.0 * blocks_held(cells) * cells * jobs * cells * jobs / threads) - threads / 1024.0;
    return 1.0 * cells * jobs / threads - std::abs(threads - 96) / 384.0;
  };
  kernel.cells = 1;
  for (int cells = 2;
       cells * jobs <= most_threads && cells * bytes <= limits.processor_shared_bytes / (memory_is_scarce ? 2 : 4);
       cells++) {
    if (score(cells) > score(kernel.cells)) kernel.cells = cells;
  }
  kernel.cells =
      std::clamp(choices.cells_a_block.value_or(kernel.cells), 1, std::max(1, limits.block_shared_bytes / bytes));
  kernel.threads = round_up(kernel.cells * jobs, limits.warp);
  if (kernel.body == Body::assemble_at_points) kernel.threads = std::max(kernel.threads, 64);
  if (kernel.threads > 2 * most_threads) kernel.threads = most_threads;
  kernel.blocks_a_processor = choices.blocks_a_processor.value_or(blocks_for_loading_ahead(kernel, memory_is_scarce));
  // Padding must then not cost a block. Shared memory is dealt out in pieces of this size.
  constexpr int piece = 512;
  const int room = memory_is_scarce ? limits.processor_shared_bytes / blocks_held(kernel.cells) / piece * piece
                                    : limits.block_shared_bytes;
  pad_work(kernel, std::max(kernel.work, room / bytes_of(kernel.precision) / kernel.cells));
}

}  // namespace

int storage_block(const Limits& limits, int points) {
  if (limits.warp == 0) return limits.lanes;
  return points <= small_cell ? limits.warp : 1;
}

std::string schedule(KernelPlan& kernel, int points, const Limits& limits, const Choices& choices) {
  const int memory = limits.warp == 0 ? max_cpu_numbers : limits.block_shared_bytes / bytes_of(kernel.precision);
  kernel.blocks_a_processor = choices.blocks_a_processor.value_or(0);
  if (limits.warp > 0 && !kernel.assembly &&
      choices.thread_a_cell.value_or(points <= small_cell && !has_data_by_cell(kernel) && !has_long_lines(kernel) &&
                                     !gains_from_factors(kernel))) {
    KernelPlan solo = kernel;
    arrange(solo, Schedule::solo, points, memory, choices);
    if (solo.work <= (choices.thread_a_cell ? 4 * solo_numbers : solo_numbers)) {
      kernel = solo;
      kernel.cells = kernel.threads = round_up(std::min(choices.cells_a_block.value_or(64), 256), limits.warp);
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
