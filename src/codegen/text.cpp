#include "codegen/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

namespace sinter::codegen {

std::string list_type(const std::vector<int>& values) { return fmt::format("List<{}>", fmt::join(values, ", ")); }

Struct& Struct::list(std::string_view name, const std::vector<int>& values) { return type(name, list_type(values)); }

Struct& Struct::member(std::string_view text) {
  members_ += fmt::format("  {}\n", text);
  return *this;
}

std::string Struct::text() const {
  std::string result = fmt::format("struct {} {{\n", name_);
  if (!numbers_.empty()) result += fmt::format("  static constexpr int {};\n", fmt::join(numbers_, ", "));
  if (!flags_.empty()) result += fmt::format("  static constexpr bool {};\n", fmt::join(flags_, ", "));
  return result + members_ + "};\n";
}

// No array may be empty.
Pools::Pools() : program{.pointers = {{Binding::Kind::runs}}, .integers = {0}, .numbers = {0}} {}

int Pools::pointer(const Binding& binding) {
  const bool apart = binding.kind == Binding::Kind::offsets && !joins_offsets;
  auto found = apart ? program.pointers.end() : std::ranges::find(program.pointers, binding);
  if (found == program.pointers.end()) found = program.pointers.insert(found, binding);
  return static_cast<int>(found - program.pointers.begin());
}

int Pools::integers(const std::vector<std::int64_t>& values) {
  program.integers.insert(program.integers.end(), values.begin(), values.end());
  return static_cast<int>(program.integers.size() - values.size());
}

std::string Pools::table(const std::vector<double>& entries, bool uniform) {
  // Constant memory has 64 KiB.
  uniform = uniform && uniform_.entries.size() + entries.size() <= 6000;
  Pool& pool = uniform ? uniform_ : varying_;
  const auto [place, added] = pool.known.try_emplace(entries, pool.entries.size());
  if (added) pool.entries.insert(pool.entries.end(), entries.begin(), entries.end());
  return fmt::format("{}<{}>", uniform ? "Uniform" : "Varying", place->second);
}

std::string Pools::line_matrix(const std::vector<double>& entries, int rows, int symmetry) {
  const int columns = static_cast<int>(entries.size()) / rows;
  std::vector<double> halves;
  for (int i = 0; 2 * i < rows; i++) {
    const auto at = [&](int j) { return entries[i * columns + j]; };
    for (int j = 0; 2 * j < columns; j++) halves.push_back((at(j) + at(columns - 1 - j)) / 2);
    for (int j = 0; 2 * j + 1 < columns; j++) halves.push_back((at(j) - at(columns - 1 - j)) / 2);
  }
  return fmt::format("LineMatrix<{}, {}, {}, {}>", rows, columns, table(symmetry == 0 ? entries : halves, true),
                     symmetry);
}

std::string Pools::layout(const Route& route) {
  using Kind = spec::Restriction::Kind;
  const spec::Restriction& r = *route.layout;
  if (r.kind == Kind::strided) return fmt::format("Strided<{}>", integers({r.strides.begin(), r.strides.end()}));
  if (r.kind == Kind::blocked)
    return fmt::format("Blocked<{}, {}, {}, {}>", integers({r.cells}), r.nodes, r.components, r.block);
  const int offsets = pointer({Binding::Kind::offsets, 0, r.window ? r.window->whole : route.layout});
  if (r.kind == Kind::points) return fmt::format("AtPoints<{}, {}>", offsets, r.components);
  const bool adjacent = r.component_stride == 1 || r.components == 1 || route.scale > 1;
  const int stride = adjacent ? -1 : integers({r.component_stride});
  const std::int64_t end = r.window ? r.window->end : std::numeric_limits<std::int32_t>::max();
  return fmt::format("Indexed<{}, {}, {}, {}, {}>", offsets, r.nodes, stride,
                     route.masked ? integers({end * route.scale}) : -1, route.scale);
}

std::string Pools::array(const Route& route, bool written) {
  const std::string where = layout(route);
  const std::int64_t shift =
      route.layout->window ? route.layout->window->shift * route.scale * bytes_of(route.precision) : 0;
  const int vector = pointer({written ? Binding::Kind::writes : Binding::Kind::reads, route.array, nullptr, shift});
  const std::string signs =
      route.signs ? fmt::format(", {}, {}", pointer({Binding::Kind::flips, 0, route.signs}), route.signs->nodes) : "";
  std::string plain =
      fmt::format("Array<{}, {}, {}, {}{}>", where, route.precision == Precision::single ? "float" : "double", vector,
                  write_mode(route, written), signs);
  const int sets = route.terms || route.can_set ? integers({0}) : -1;
  if (route.can_set) program.sets_slot = sets;
  if (route.terms) {
    plain = fmt::format("Separated<{}, {}, {}, {}, {}, Write::{}>", plain, route.scale, sets,
                        pointer({Binding::Kind::writes, route.terms->array}), route.terms->components,
                        route.terms->adds ? "add" : "set");
  } else if (route.can_set) {
    plain = fmt::format("Exclusive<{}, {}>", plain, sets);
  }
  return route.is_curl_oriented() ? fmt::format("CurlOriented<{}, {}>", plain, tridiagonal(route)) : plain;
}

std::string Pools::tridiagonal(const Route& route) {
  const int slot = route.is_curl_oriented() ? pointer({Binding::Kind::tridiagonal, 0, route.layout}) : -1;
  return fmt::format("Tridiagonal<{}, {}>", slot, route.layout->nodes);
}

std::string Pools::tables_text() const {
  return fmt::format(
      "SINTER_TABLE Scalar uniform_table[] = {{{:a}}};\n"
      "SINTER_LARGE_TABLE Scalar varying_table[] = {{{:a}}};\n"
      "SINTER_POINT Scalar uniform_entry(int i) {{ return uniform_table[i]; }}\n"
      "SINTER_POINT Scalar varying_entry(int i) {{ return varying_table[i]; }}\n",
      fmt::join(uniform_.entries, ", "), fmt::join(varying_.entries, ", "));
}

}  // namespace sinter::codegen
