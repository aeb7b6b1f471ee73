#pragma once

#include <filesystem>
#include <sinter/space.hpp>
#include <string>

namespace sinter {

/// A scalar field, and the discontinuous space that it is in.
struct InputField {
  Space space;
  Handle<::Vec> values;
};

/// Reads numbers on nodes or cells from a file of Output, or from the data of a Gmsh or Exodus II file. On the file's
/// own cells, and on their refinements, the field is exactly the file's; on any other mesh it is interpolated at the
/// nodes. `array` is a name, with _0, _1 and so on for a component. If it is empty, the array is the one called
/// `otherwise`, or else the only scalar one. Every rank reads the whole file. Collective.
InputField read_field(const Context& context, const Mesh& mesh, const std::filesystem::path& path,
                      const std::string& array = {}, const std::string& otherwise = {});

}  // namespace sinter
