#include "codegen/memory.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace sinter::codegen {
namespace {

using Body = KernelPlan::Body;

/// Shared memory serves this many bytes at a time, if they lie in different banks.
constexpr int bank_bytes = 128;
/// The lanes of more numbers than this would crowd a core's second cache. More components share each offset so
/// well that they gain nothing.
constexpr int most_staged = 1100, most_staged_components = 3;

bool same_arrays(const FieldPlan& a, const FieldPlan& b) {
  return a.method == b.method && a.is_relayed() == b.is_relayed() && a.line_nodes() == b.line_nodes() &&
         a.line_points() == b.line_points();
}

int tiled_entries(const FieldPlan& field) { return static_cast<int>(field.rows.size()) * field.basis->points; }

/// Whether a line's results may replace its arguments, since one thread handles both.
bool can_replace(const FieldPlan& output, const FieldPlan& input) {
  if (input.method == Method::tiled && output.method == Method::tiled)
    return tiled_entries(input) == tiled_entries(output);
  return input.has_lines() && same_arrays(input, output);
}

/// Of a tensor method's arrays. All but the collocated one contract the last direction in registers.
std::array<int, 3> extents(const FieldPlan& field) {
  const int dim = field.basis->dim, nodes = field.line_nodes(), points = field.line_points();
  std::array extent{1, 1, 1};
  std::fill_n(extent.begin(), dim, field.method == Method::factored ? std::max(nodes, points) : points);
  if (field.method != Method::collocated) {
    extent[0] = std::max(nodes, points);
    extent[dim - 1] = nodes;
  }
  return extent;
}

void set_pitches(FieldPlan& field, int pad_y, int pad_z) {
  const auto [x, y, z] = extents(field);
  field.pitch_y = x + pad_y;
  field.pitch_z = field.pitch_y * y + pad_z;
  field.array_size = (z - 1) * field.pitch_z + (y - 1) * field.pitch_y + x;
}

/// A field on a prism is one function on the triangle in each layer, or two with its derivative in z.
int functions_a_layer(const FieldPlan& field) { return field.at(spec::Eval::gradient) < 0 ? 1 : 2; }

int work_size(const FieldPlan& field, bool output, const KernelPlan& kernel) {
  if (field.method == Method::pointwise || field.method == Method::weight) return 0;
  if (field.method == Method::parallelepiped) return field.components * (1 + field.basis->dim);
  if (field.is_relayed()) return field.array_size;
  if (field.has_lines()) return field.components * field.arrays() * field.array_size;
  if (field.method == Method::tiled) return field.components * (tiled_entries(field) | 1);
  if (field.method == Method::private_sums) return kernel.chunk * (kernel.batch | 1);
  if (field.method == Method::layered && output && kernel.schedule == KernelPlan::Schedule::team) {
    return field.components * functions_a_layer(field) * kernel.lines * (field.basis->triangle->nodes | 1);
  }
  const bool fluxes = field.method == Method::dense && output && kernel.schedule == KernelPlan::Schedule::team;
  const int nodes = !fluxes || field.route.is_curl_oriented() ? field.basis->cell_nodes() : 0;
  return field.components * (nodes + (fluxes ? static_cast<int>(field.rows.size()) * field.basis->points : 0));
}

/// The numbers that an output at points keeps for each point.
int kept_size(const FieldPlan& field) {
  const int rows = static_cast<int>(field.rows.size());
  if (field.method == Method::modal_at_points) return rows * (field.components + field.basis->nodes);
  if (field.method != Method::tensor_at_points) return 0;
  return rows * field.components + field.basis->dim * field.basis->nodes * (field.at(spec::Eval::gradient) < 0 ? 1 : 2);
}

void place_assembly(KernelPlan& kernel, const auto& take) {
  Assembly& assembly = kernel.assembly.value();
  FieldPlan &test = assembly.test, &trial = assembly.trial;
  if (kernel.body == Body::assemble_tensor) {
    kernel.scratch = take(static_cast<int>(classes(assembly).kind_x.size()) * kernel.chunk * (kernel.lines | 1));
    return;
  }
  if (kernel.body == Body::assemble_prism && assembly.sink == Assembly::Sink::diagonal) {
    const int kinds = functions_a_layer(test) + functions_a_layer(trial) - 1;
    kernel.scratch = take(kinds * kernel.lines * (test.basis->triangle->nodes | 1));
    return;
  }
  kernel.scratch = take(static_cast<int>(test.rows.size() * trial.rows.size()) * kernel.batch);
  if (kernel.body == Body::assemble_prism) {
    take(functions_a_layer(test) * functions_a_layer(trial) * kernel.chunk * kernel.lines *
         trial.basis->triangle->nodes);
  }
  if (!kernel.at_points()) return;
  const auto shapes = [&](const FieldPlan& f) {
    return take(static_cast<int>(f.rows.size()) * f.basis->cell_nodes() * (kernel.batch | 1));
  };
  const bool same =
      test.basis == trial.basis && std::ranges::equal(test.rows, trial.rows, {}, &Row::direction, &Row::direction);
  test.scratch = shapes(test);
  trial.scratch = same ? test.scratch : shapes(trial);
}

void place(KernelPlan& kernel) {
  kernel.work = kernel.held = 0;
  const auto take = [&](int size) { return (kernel.work += size) - size; };
  const auto hold = [&](FieldPlan& field, int first) {
    if (!field.is_relayed()) return;
    field.held = first;
    kernel.held = std::max(kernel.held, first + field.components * field.arrays() * field.line_points());
  };
  std::vector<FieldPlan*> waiting;
  waiting.reserve(kernel.outputs.size());
  for (FieldPlan& output : kernel.outputs) waiting.push_back(&output);
  for (FieldPlan& input : kernel.inputs) {
    int size = work_size(input, false, kernel);
    hold(input, kernel.held);
    const auto heir =
        std::ranges::find_if(waiting, [&](const FieldPlan* output) { return can_replace(*output, input); });
    if (heir != waiting.end()) {
      (*heir)->work = kernel.work;
      hold(**heir, input.held);
      size = std::max(size, work_size(**heir, true, kernel));
      waiting.erase(heir);
    }
    input.work = take(size);
  }
  // Private sums come to work memory after a barrier, when the inputs are done with.
  const int of_inputs = kernel.private_sums ? std::exchange(kernel.work, 0) : 0;
  for (FieldPlan* output : waiting) {
    if (output->method == Method::private_sums)
      output->held = std::exchange(kernel.held, kernel.held + output->components * output->basis->cell_nodes());
    hold(*output, kernel.held);
    output->work = take(work_size(*output, true, kernel));
    output->scratch = take(kept_size(*output) * (kernel.batch | 1));
  }
  kernel.work = std::max(kernel.work, of_inputs);
  if (kernel.assembly) place_assembly(kernel, take);
}

void each_with_lines(KernelPlan& kernel, const auto& f) {
  for (auto* fields : {&kernel.inputs, &kernel.outputs}) {
    for (FieldPlan& field : *fields) {
      if (field.has_lines()) f(field);
    }
  }
}

/// Lines that neighbouring threads take: their counts and pitches in the two other directions, and how many times
/// each entry of a line is touched.
struct Sweep {
  int fast, fast_pitch, slow, slow_pitch, weight;
};

std::vector<Sweep> sweeps(const FieldPlan& field) {
  const int p = field.line_nodes(), q = field.line_points(), y = field.pitch_y, z = field.pitch_z;
  const int arrays = field.arrays(), carried = std::min(arrays, 2);
  if (field.basis->dim < 3) return {{p, y, 1, 0, 1}, {q, 1, 1, 0, 1}};
  if (field.method != Method::collocated) {
    return {{p, 1, p, z, carried * q}, {q, y, p, z, carried * p + arrays * q}, {q, 1, q, y, arrays * p}};
  }
  if (!field.interpolates) return {{q, 1, q, y, 5}, {q, y, q, z, 2}, {q, 1, q, z, 2}};
  return {{p, 1, p, y, 2}, {p, 1, q, z, 4}, {q, y, q, z, 7}, {q, 1, q, z, 4}, {q, 1, q, y, 6}};
}

/// In rounds of access.
int conflicts(const FieldPlan& field, int cells, int cell_pitch, int banks) {
  int total = 0;
  for (const Sweep& sweep : sweeps(field)) {
    std::array<int, bank_bytes / sizeof(float)> hits{};
    int thread = 0, worst = 0;
    for (int cell = 0; cell < cells; cell++) {
      for (int b = 0; b < sweep.slow; b++) {
        for (int a = 0; a < sweep.fast; a++) {
          if (thread++ % banks == 0) {
            hits = {};
            worst = 0;
          }
          const int count = ++hits[(cell * cell_pitch + a * sweep.fast_pitch + b * sweep.slow_pitch) % banks];
          if (count > worst) total += sweep.weight;
          worst = std::max(worst, count);
        }
      }
    }
  }
  return total;
}

}  // namespace

void lay_out_work(KernelPlan& kernel) {
  each_with_lines(kernel, [&](FieldPlan& field) {
    set_pitches(field, 0, 0);
    // Planes that are a large power of two apart would compete for the same few sets of a CPU's first cache.
    if (kernel.schedule == KernelPlan::Schedule::lanes && field.pitch_z % 32 == 0) set_pitches(field, 0, 2);
  });
  place(kernel);
}

void stage_indexed_fields(KernelPlan& kernel) {
  int end = kernel.work;
  const auto stage = [&](FieldPlan& field, int& next) {
    const Route& route = field.route;
    if (!route.layout || route.layout->kind != spec::Restriction::Kind::indexed || route.is_curl_oriented() ||
        field.method == Method::parallelepiped || field.components > most_staged_components ||
        field.components * route.layout->nodes > most_staged)
      return;
    field.staged = std::exchange(next, next + field.components * route.layout->nodes);
    end = std::max(end, next);
  };
  // Only fields at the points are still read when the outputs are stored, so the others share their places with those.
  for (FieldPlan& field : kernel.inputs) {
    if (field.method == Method::pointwise) stage(field, kernel.work);
  }
  int of_inputs = kernel.work, of_outputs = kernel.work;
  for (FieldPlan& field : kernel.inputs) {
    if (field.method != Method::pointwise) stage(field, of_inputs);
  }
  for (FieldPlan& field : kernel.outputs) stage(field, of_outputs);
  kernel.work = end;
}

void pad_work(KernelPlan& kernel, int most) {
  FieldPlan* largest = nullptr;
  each_with_lines(kernel, [&](FieldPlan& field) {
    if (largest == nullptr || work_size(field, false, kernel) > work_size(*largest, false, kernel)) largest = &field;
  });
  if (kernel.in_tiles) {
    // Neighbouring rows of a tile meet different banks if they are the same odd distance apart, modulo 4.
    const auto tiled = std::ranges::find(kernel.outputs, Method::tiled, &FieldPlan::method);
    const int wanted = tiled == kernel.outputs.end() ? 1 : work_size(*tiled, true, kernel) | 1;
    kernel.work = std::min(kernel.work + ((wanted - kernel.work) & 3), most);
    return;
  }
  if (largest == nullptr || kernel.interleaved) {
    kernel.work = std::min(kernel.work | 1, most);
    return;
  }
  const auto pad = [&](int y, int z) {
    each_with_lines(kernel, [&](FieldPlan& field) {
      if (same_arrays(field, *largest)) set_pitches(field, y, z);
    });
    place(kernel);
  };
  const int plain = kernel.work, banks = bank_bytes / bytes_of(kernel.precision);
  double lowest = std::numeric_limits<double>::max();
  std::array best{0, 0, plain};
  for (int y = 0; y < 3; y++) {
    for (int z = 0; z < (largest->basis->dim == 3 ? banks : 1); z++) {
      pad(y, z);
      for (int work = kernel.work; work < kernel.work + (kernel.cells > 1 ? banks : 1) && work <= most; work++) {
        // Padding also costs: it leaves room for fewer blocks.
        const double cost = conflicts(*largest, kernel.cells, work, banks) * (1.0 + 1.0 * work / plain);
        if (cost < lowest) {
          lowest = cost;
          best = {y, z, work};
        }
      }
    }
  }
  pad(best[0], best[1]);
  kernel.work = best[2];
}

}  // namespace sinter::codegen
