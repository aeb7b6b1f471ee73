// Backends, meshes, spaces and particles.
#include "bindings.hpp"

namespace sinter::python {
namespace {

using Indices = std::map<std::string, Input<std::int64_t>>;

Mesh mesh_from_arrays(const Input<double>& points,
                      const std::vector<std::pair<std::string, Input<std::int64_t>>>& blocks,
                      const Indices& cell_groups, const Indices& node_groups, int refinements) {
  const auto copy = [](const auto& array) { return std::vector(array.data(), array.data() + array.size()); };
  MeshData data{.dim = static_cast<int>(points.shape(1)), .points = copy(points)};
  for (const auto& [type, nodes] : blocks) data.blocks.push_back({type, copy(nodes)});
  for (const auto& [name, cells] : cell_groups) data.cell_groups[name] = copy(cells);
  for (const auto& [name, nodes] : node_groups) data.node_groups[name] = copy(nodes);
  return Mesh::from_data(PETSC_COMM_WORLD, data, refinements);
}

/// The values are by component. There are none for a roller.
Dirichlet condition_of(const std::string& group, const std::map<int, std::string>& values) {
  if (values.empty()) return Dirichlet::roller(group);
  Dirichlet condition(group);
  for (const auto& [component, formula] : values) {
    condition.components.push_back(component);
    condition.values.emplace_back(formula);
  }
  return condition;
}

Space create_space(const Context& context, const Mesh& mesh, int degree, int components, int q_extra,
                   bool discontinuous,
                   const std::vector<std::pair<std::string, std::map<int, std::string>>>& conditions) {
  SpaceOptions options{.degree = degree, .components = components, .q_extra = q_extra, .discontinuous = discontinuous};
  for (const auto& [group, values] : conditions) options.dirichlet.push_back(condition_of(group, values));
  return {context, mesh, options};
}

Particles create_particles(const Space& space, const std::map<std::string, int>& fields,
                           const std::vector<std::pair<std::string, bool>>& absorbing, bool material) {
  ParticleOptions options{.fields = fields, .material = material};
  for (const auto& [group, absorbs] : absorbing)
    options.walls.push_back({group, absorbs ? Wall::Kind::absorbing : Wall::Kind::reflecting});
  return {space, options};
}

void bind_particles(nb::module_& module) {
  nb::class_<Particles>(module, "Particles")
      .def(nb::new_(&create_particles))
      .def("add",
           [](Particles& self, const Input<std::int64_t>& ids, const Input<double>& positions,
              const std::map<std::string, Input<double>>& given) {
             std::map<std::string, std::span<const double>> fields;
             for (const auto& [name, values] : given) fields[name] = span_of(values);
             self.add(span_of(ids), span_of(positions), fields);
           })
      .def("fill", &Particles::fill_evenly)
      .def("count", &Particles::count)
      .def("ids", [](const Particles& self) { return to_numpy(self.ids()); })
      .def("get", [](const Particles& self, const std::string& field) { return to_numpy(self.get(field)); })
      .def("set", [](Particles& self, const std::string& field,
                     const Input<double>& values) { self.set(field, span_of(values)); })
      .def("region", &Particles::region)
      .def("given", &Particles::given)
      .def("carry", [](Particles& self, const Space& space, const Vector& u) { self.carry(space, u); })
      .def("interpolate", [](Particles& self, const Space& space, const Vector& u,
                             const std::string& field) { self.interpolate(space, u, field); })
      .def("deposit", [](Particles& self, const Space& space, Vector& f,
                         const std::string& field) { self.deposit(space, f, field); })
      .def("push",
           [](Particles& self, const Space& space, const Vector& potential, double step, double charge_over_mass,
              const std::array<double, 3>& magnetic_field) {
             return self.push(space, potential, {charge_over_mass, magnetic_field, step, step});
           })
      .def("write", [](const Particles& self, const std::string& path) { self.write(path); });
}

}  // namespace

Coefficients coefficients_of(const CoefficientList& list) {
  std::vector<Coefficient> all;
  for (const auto& entry : list) {
    const auto* text = std::get_if<std::string>(&entry);
    all.push_back(text != nullptr ? Coefficient(Formula(*text)) : Coefficient(std::get<PointValues>(entry)));
  }
  return all;
}

void bind_spaces(nb::module_& module) {
  nb::class_<Context>(module, "Context")
      .def(nb::init<std::string_view>())
      .def("backend", &Context::backend)
      .def("compilations", &Context::compilations);
  nb::class_<Mesh>(module, "Mesh")
      .def_static("from_options", [] { return Mesh::from_options(PETSC_COMM_WORLD); })
      .def_static("from_arrays", mesh_from_arrays)
      .def_static("from_handle", [](std::uintptr_t handle) { return Mesh::from_dm(from_handle<DM>(handle)); })
      .def("to_petsc4py", [](const Mesh& self) { return to_petsc4py("DM", self.dm()); })
      .def("cells", &Mesh::cells)
      .def("space_dimension", &Mesh::space_dimension);
  nb::class_<Region>(module, "Region")
      .def_static("cells", &Region::cells)
      .def_static("faces", &Region::faces)
      .def_static("edges", &Region::edges)
      .def_static("points", &Region::points);
  const nb::class_<PointValues> values(module, "PointValues");
  nb::class_<Space>(module, "Space")
      .def(nb::new_(&create_space))
      .def("to_petsc4py", [](const Space& self) { return to_petsc4py("DM", self.dm()); })
      .def("dofs", &Space::dofs)
      .def("create_vector", [](const Space& self) { return vector_of(self.create_vector()); })
      .def("coordinates", [](const Space& self) { return to_numpy(self.coordinates()); })
      .def("interpolate", [](const Space& self, const CoefficientList& list,
                             Vector& u) { self.interpolate(coefficients_of(list), u); })
      .def("given", [](const Space& self, const Vector& u, bool gradient) -> PointValues {
        return gradient ? Given::gradient(self, u) : Given(self, u);
      });
  nb::class_<MixedSpace>(module, "MixedSpace")
      .def(nb::init<const std::vector<Space>&>())
      .def("create_vector", [](const MixedSpace& self) { return vector_of(self.create_vector()); })
      .def("part", [](const MixedSpace& self, int field, const Vector& u) { return vector_of(self.part(field, u)); })
      .def("set_part",
           [](const MixedSpace& self, int field, const Vector& part, Vector& u) { self.set_part(field, part, u); });
  bind_particles(module);
}

}  // namespace sinter::python
