#include <fmt/ranges.h>

#include <sinter/input.hpp>
#include <sinter/point/physics.hpp>

#include "io/file_field.hpp"
#include "io/grid.hpp"
#include "io/read_grid.hpp"
#include "mesh/read/formats.hpp"
#include "mesh/read/read.hpp"
#include "mesh/source.hpp"
#include "space/discretization.hpp"
#include "support/suggest.hpp"

namespace sinter {
namespace {

struct Choice {
  std::string name;
  const read::DataArray* array;
  int component;
};

Choice choose(const read::Draft& draft, const std::string& wanted, const std::string& otherwise) {
  std::vector<Choice> all, scalars;
  std::vector<std::string> names;
  for (const read::DataArray& array : draft.arrays) {
    for (int c = 0; c < std::min(array.components, max_coefficients); c++)
      names.push_back(
          all.emplace_back(array.components == 1 ? array.name : fmt::format("{}_{}", array.name, c), &array, c).name);
    // Every file of Output has the cells' groups.
    if (array.components == 1 && array.name != "group") scalars.push_back(all.back());
  }
  check(!all.empty(), "it has no numbers on its nodes or cells");
  const std::string& name = wanted.empty() ? otherwise : wanted;
  auto found = std::ranges::find(all, name, &Choice::name);
  if (found == all.end())
    found = std::ranges::find(all, lower_case(name), [](const Choice& each) { return lower_case(each.name); });
  if (found != all.end()) return *found;
  check(wanted.empty(), "it has no array '{}', but these: {}", wanted, fmt::join(names, ", "));
  check(scalars.size() == 1, "name one of its arrays, as FILE:ARRAY. It has these: {}", fmt::join(names, ", "));
  return scalars[0];
}

}  // namespace

InputField read_field(const Context& context, const Mesh& mesh, const std::filesystem::path& path,
                      const std::string& array, const std::string& otherwise) {
  const petsc::Mesh& cells = *mesh.source().mesh;
  const auto naming = [&](const std::function<void()>& work) {
    petsc::agree(cells.comm(), [&] {
      try {
        work();
      } catch (const Error& error) {
        fail("{}: {}", path.string(), error.what());
      }
    });
  };
  read::Draft draft;
  petsc::agree(cells.comm(), [&] {
    const bool is_output = petsc::ending_of(path) == ".vtu" || petsc::ending_of(path) == ".vtkhdf";
    check(is_output || read::is_known_format(path), "{}: a field comes from a .vtkhdf, .vtu, Gmsh or Exodus II file",
          path.string());
    draft = is_output ? petsc::read_grid(path) : read::draft_of(path, true);
  });
  std::optional<petsc::FileField> field;
  naming([&] {
    const Choice chosen = choose(draft, array, otherwise);
    field.emplace(draft, *chosen.array, chosen.component, cells);
  });

  const Space space(context, mesh, {.degree = field.value().degree(), .discontinuous = true});
  const petsc::Discretization& on = *space.discretization();
  std::vector<double> values(on.numbering.owned_end), of_cell;
  naming([&] {
    for (petsc::Index cell = 0; cell < cells.cells(); cell++) {
      const std::span<const std::int32_t> offsets = on.numbering.of_cell(*on.mesh, cell);
      of_cell.resize(offsets.size());
      field.value().evaluate(cell, of_cell);
      for (std::size_t i = 0; i < offsets.size(); i++) values[offsets[i]] = of_cell[i];
    }
  });
  InputField result{space, space.create_vector()};
  on.set_global(values, result.values);
  return result;
}

}  // namespace sinter
