#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "basis/matrix.hpp"
#include "codegen/text.hpp"

namespace sinter::codegen {
namespace {

using spec::Eval;
using Table = std::vector<double>;

/// Whether turning the matrix by half a turn multiplies it by `sign`.
bool has_symmetry(const Table& table, int sign) {
  Table reversed(table.rbegin(), table.rend());
  for (double& entry : reversed) entry *= sign;
  return nearly_equal(table, reversed);
}

Table slopes(const Basis& basis) { return basis.gradient.empty() ? Table(basis.value.size()) : basis.gradient; }

/// The types of the values, of the slopes, and of their transposes.
std::array<std::string, 4> line_matrices(const Basis& basis, Pools& pools) {
  const Table gradient = slopes(basis);
  // Splitting into halves pays from three entries on.
  const int split =
      std::min(basis.nodes, basis.points) > 2 && has_symmetry(basis.value, 1) && has_symmetry(gradient, -1) ? 1 : 0;
  return {pools.line_matrix(basis.value, basis.points, split), pools.line_matrix(gradient, basis.points, -split),
          pools.line_matrix(transposed(basis.value, basis.points), basis.nodes, split),
          pools.line_matrix(transposed(gradient, basis.points), basis.nodes, -split)};
}

void add_matrices(Struct& text, const Basis& basis, Pools& pools) {
  const auto [b, g, bt, gt] = line_matrices(basis, pools);
  text.type("B", b).type("G", g).type("Bt", bt).type("Gt", gt);
}

void add_arrays(Struct& text, const FieldPlan& field) {
  text.number("arrays", field.arrays()).number("array_size", field.array_size);
  text.number("pitch_y", field.pitch_y).number("pitch_z", field.pitch_z);
}

void add_factors(Struct& text, const FieldPlan& field, bool alone, Pools& pools) {
  const Factors& factors = field.factors.value();
  const bool derived = field.derived_at() >= 0;
  std::vector<int> first_arrays{0};
  std::vector<std::string> parts;
  for (const Factors::Part& part : factors.parts) {
    std::vector<std::string> directions;
    for (const Basis& along : part.along) {
      const int row = derived ? part.derivative_row.at(directions.size()) : -1;
      directions.push_back(
          fmt::format("Direction<{}, {}, {}>", along.nodes, row, fmt::join(line_matrices(along, pools), ", ")));
    }
    if (directions.size() == 2) directions.insert(directions.begin() + 1, "NoDirection");
    parts.push_back(fmt::format("Part<F, {}, {}, {}>", parts.size(), first_arrays.back(), fmt::join(directions, ", ")));
    first_arrays.push_back(first_arrays.back() + field.arrays(part));
  }
  Table places, scales;
  for (const auto& [part, index, scale] : factors.nodes) {
    places.push_back(first_arrays[part] * field.array_size + index[0] + index[1] * field.pitch_y +
                     index[2] * field.pitch_z);
    scales.push_back(scale);
  }
  const auto derivative_rows =
      std::ranges::count_if(field.rows, [](const Row& row) { return row.eval != Eval::value; });
  text.number("derivative_at", field.derived_at()).number("derivative_rows", static_cast<int>(derivative_rows));
  text.type("Places", pools.table(places, alone)).type("Scales", pools.table(scales, alone));
  text.member(fmt::format("template <class F> using Method = Factored<F, {}>;", fmt::join(parts, ", ")));
}

/// [row][point][node]
Table dense_table(const FieldPlan& field) {
  const std::size_t size = static_cast<std::size_t>(field.basis->points) * field.basis->nodes;
  Table table;
  for (const Row& row : field.rows) {
    std::ranges::copy(spec::table(*field.basis, row.eval).subspan(row.index * size, size), std::back_inserter(table));
  }
  return table;
}

/// From [node][row][point] to [line][node][point of the line][row].
Table in_order_of_use(const Table& by_node, const Basis& basis, int lines) {
  const std::size_t points = basis.points, nodes = basis.nodes, rows = by_node.size() / nodes / points;
  Table table;
  for (int line = 0; line < lines; line++) {
    for (std::size_t n = 0; n < nodes; n++) {
      for (std::size_t q = line; q < points; q += lines) {
        for (std::size_t row = 0; row < rows; row++) table.push_back(by_node[(n * rows + row) * points + q]);
      }
    }
  }
  return table;
}

/// The factors of the matrix instructions of gpu/tiled.hpp, from [entry][node]. Lane 4 i + j has row j and column i of
/// a tile.
Table in_tiles(const Table& table, int nodes, bool to_nodes) {
  const int entries = static_cast<int>(table.size()) / nodes, columns = to_nodes ? 4 : 2;
  const int inner = to_nodes ? (nodes + 7) / 8 : (nodes + 3) / 4;
  Table tiles;
  for (int outer = 0; outer < (entries + 15) / 16 * columns; outer++) {
    for (int tile = 0; tile < inner; tile++) {
      for (int lane = 0; lane < 32; lane++) {
        const int i = lane / 4, j = lane % 4, step = outer % columns;
        const int entry = 16 * (outer / columns) + (to_nodes ? 4 * j + step : 4 * (i / 2) + 2 * step + i % 2);
        const int node = to_nodes ? 8 * tile + 4 * (i % 2) + i / 2 : 4 * tile + j;
        tiles.push_back(entry < entries && node < nodes ? table[entry * nodes + node] : 0);
      }
    }
  }
  return tiles;
}

void add_expansion(Struct& text, const Basis& basis, Pools& pools) {
  text.number("degree", basis.degree)
      .flag("tensor", basis.tensor)
      .type("Expansion", pools.table(basis.expansion, true));
  if (basis.tensor) return;
  std::vector<int> exponents;
  for (const auto& mode : lattice(basis.mode_shape(), basis.degree))
    exponents.insert(exponents.end(), mode.begin(), mode.end());
  text.flag("pyramid", basis.special_modes == Shape::pyramid).list("Exponents", exponents);
}

/// A factor of a prism's basis as [point][value, then each derivative][node].
Table by_point(const Basis& factor) {
  Table table;
  for (std::ptrdiff_t q = 0; q < factor.points; q++) {
    std::copy_n(factor.value.begin() + q * factor.nodes, factor.nodes, std::back_inserter(table));
    for (std::ptrdiff_t d = 0; d < factor.dim; d++) {
      std::copy_n(factor.gradient.begin() + (d * factor.points + q) * factor.nodes, factor.nodes,
                  std::back_inserter(table));
    }
  }
  return table;
}

/// With `one_layer`, all threads are in the same layer at a time.
void add_prism_tables(Struct& text, const Basis& basis, bool one_layer, Pools& pools) {
  text.number("plane_nodes", basis.triangle->nodes)
      .type("Plane", pools.table(by_point(*basis.triangle), true))
      .type("Height", pools.table(by_point(*basis.line), one_layer));
  add_matrices(text, *basis.line, pools);
}

void add_weights(Struct& text, const Basis& basis, const KernelPlan& kernel, Pools& pools) {
  text.flag("separable", basis.tensor && !kernel.at_points()).flag("unit", kernel.at_points());
  if (kernel.at_points()) return;
  Table weights = basis.rule.weights;
  if (basis.tensor) {
    text.type("Along", pools.table(weights, true));
    if (basis.dim == 1) weights = {1};
    if (basis.dim == 3) weights = multiply(weights, basis.points, weights);
  }
  text.type("Weights", pools.table(weights, kernel.schedule != KernelPlan::Schedule::team));
}

Struct common(const std::string& name, const FieldPlan& field, const KernelPlan& kernel) {
  Struct text(name);
  text.number("components", field.components).number("lines", kernel.lines);
  if (field.method == Method::weight || !field.basis) return text.number("value_at", field.rows[0].at);
  std::vector<int> rows, directions;
  for (const Row& row : field.rows) {
    rows.push_back(row.at);
    directions.push_back(row.direction());
  }
  const Basis& basis = *field.basis;
  text.number("value_at", field.at(Eval::value)).number("gradient_at", field.at(Eval::gradient));
  text.number("dim", basis.dim).number("nodes", basis.nodes).number("cell_nodes", basis.cell_nodes());
  text.number("work", field.work)
      .flag("unrolled", field.unrolled)
      .flag("by_entry", field.by_entry)
      .flag("overlaps", field.overlaps)
      .list("Rows", rows);
  if (field.held >= 0) text.number("held", field.held).number("chunk", kernel.chunk);
  if (kernel.in_layers) text.list("Directions", directions);
  if (!kernel.at_points()) return text.number("points", basis.points).number("length", kernel.length);
  return text.number("scratch", field.scratch).number("batch", kernel.batch).list("Directions", directions);
}

}  // namespace

std::string field_text(const std::string& name, const FieldPlan& field, bool output, const KernelPlan& kernel,
                       Pools& pools) {
  Struct text = common(name, field, kernel);
  if (field.method != Method::weight) {
    std::string access = pools.array(field.route, output);
    if (field.staged >= 0) {
      access = fmt::format("Staged<{}, {}, {}, {}, {}>", access, pools.write_mode(field.route, output), field.staged,
                           field.route.layout->nodes, field.components);
    }
    if (output && kernel.exchanged > 0)
      access = fmt::format("Exchanged<{}, {}, {}>", access, field.route.layout->nodes, field.components);
    text.type("Access", access);
  }
  if (field.method == Method::pointwise) return text.text();
  const Basis& basis = *field.basis;
  const bool alone = kernel.schedule != KernelPlan::Schedule::team;
  switch (field.method) {
    case Method::weight:
      add_weights(text, basis, kernel, pools);
      break;
    case Method::collocated: {
      const int split = basis.points > 2 && has_symmetry(field.derivative, -1) ? -1 : 0;
      text.flag("interpolates", field.interpolates)
          .type("D", pools.line_matrix(field.derivative, basis.points, split))
          .type("Dt", pools.line_matrix(transposed(field.derivative, basis.points), basis.points, split));
      [[fallthrough]];
    }
    case Method::direct:
      add_arrays(text, field);
      add_matrices(text, basis, pools);
      break;
    case Method::factored:
      add_arrays(text, field);
      add_factors(text, field, alone, pools);
      break;
    case Method::parallelepiped:
      text.flag("cartesian", field.cell_map == spec::CellMap::cartesian);
      [[fallthrough]];
    case Method::multilinear: {
      const Table x = multiply(basis.value, basis.points, std::array{-1.0, 1.0});
      text.type("Along", pools.table(x, true)).type("Across", pools.table(x, alone));
      break;
    }
    case Method::layered:
    case Method::linear_prism:
      add_prism_tables(text, basis, alone, pools);
      break;
    case Method::affine:
      text.type("Values", pools.table(basis.value, alone));
      break;
    case Method::dense: {
      const Table table = dense_table(field);
      const Table by_node = transposed(table, static_cast<int>(table.size()) / basis.nodes);
      text.type("ByNode", pools.table(alone ? in_order_of_use(by_node, basis, kernel.lines) : by_node, alone));
      // A thread on a GPU has no room for more of a table than this beside its nodes.
      constexpr std::size_t most_in_registers = 64;
      text.flag("rereads", kernel.schedule == KernelPlan::Schedule::solo && kernel.rolled &&
                               table.size() / kernel.lines > most_in_registers);
      if (output && !alone) text.type("ByPoint", pools.table(table, false));
      break;
    }
    case Method::tiled:
      text.type(output ? "ToNodes" : "ToPoints", pools.table(in_tiles(dense_table(field), basis.nodes, output), false));
      break;
    default:
      add_expansion(text, basis, pools);
  }
  return text.text();
}

std::string method_type(const std::string& name, const FieldPlan& field) {
  if (field.method == Method::factored) return fmt::format("{0}::Method<{0}>", name);
  if (field.is_relayed())
    return fmt::format("Relayed{}<{}>", field.method == Method::direct ? "Values" : "Gradients", name);
  constexpr std::array templates{"Pointwise",      "Weight",        "Direct", "Collocated", "Multilinear",
                                 "Parallelepiped", "Affine",        "Dense",  "Layered",    "LinearPrism",
                                 "TensorAtPoints", "ModalAtPoints", "Tiled",  "PrivateSums"};
  return fmt::format("{}<{}>", templates.at(static_cast<int>(field.method)), name);
}

std::vector<double> triangle_products(const Basis& triangle) {
  const Table rows = by_point(triangle);
  const std::size_t nodes = triangle.nodes;
  Table products;
  for (std::size_t first = 0; first < rows.size(); first += 3 * nodes) {
    for (std::size_t high = 0; high < 3; high++) {
      for (std::size_t low = 0; low <= high; low++) {
        for (std::size_t n = first; n < first + nodes; n++)
          products.push_back(rows[high * nodes + n] * rows[low * nodes + n]);
      }
    }
  }
  return products;
}

std::string assembled_field_text(const std::string& name, const FieldPlan& field, const KernelPlan& kernel,
                                 Pools& pools) {
  Struct text = common(name, field, kernel);
  text.type("Access", pools.array(field.route, true));
  const Basis& basis = *field.basis;
  if (kernel.at_points()) {
    add_expansion(text, basis, pools);
  } else if (kernel.body == KernelPlan::Body::assemble_prism) {
    add_prism_tables(text, basis, true, pools);
    // The triangle's table again, for threads that each read a column of their own.
    text.type("Columns", pools.table(by_point(*basis.triangle), false));
  } else if (basis.tensor) {
    Table shapes = basis.value;
    std::ranges::copy(slopes(basis), std::back_inserter(shapes));
    add_matrices(text.type("Shapes", pools.table(shapes, false)), basis, pools);
  } else {
    text.type("ByPoint", pools.table(dense_table(field), false));
  }
  return text.text();
}

}  // namespace sinter::codegen
