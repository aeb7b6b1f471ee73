// Traced physics, and what evaluates it: forms, integrals, samples and output.
#include <nanobind/stl/tuple.h>

#include "bindings.hpp"

namespace sinter::python {
namespace {

using Parts = std::vector<std::pair<detail::Role, Tape::Nodes>>;
using Named = std::vector<std::tuple<std::string, Space, const Vector*>>;

Physics physics_of(const Tape& tape, const std::string& name, const Parts& arguments, const Parts& results,
                   const std::array<Tape::Nodes, 3>& site, const std::vector<double>& parameters,
                   const CoefficientList& coefficients) {
  Tape::Signature signature{
      .name = name, .dim = static_cast<int>(site[0].size()), .x = site[0], .normal = site[1], .coefficients = site[2]};
  for (const auto& [role, nodes] : arguments) signature.arguments.push_back({role, nodes});
  for (const auto& [role, nodes] : results) signature.results.push_back({role, nodes});
  // A gradient on a face would otherwise be the tangential one, which few would expect.
  signature.whole_gradient = true;
  return tape.physics(signature, parameters, coefficients_of(coefficients));
}

std::vector<NamedField> fields_of(const Named& named) {
  std::vector<NamedField> fields;
  for (const auto& [name, space, values] : named) fields.push_back({name, space, *values});
  return fields;
}

/// The residual of a form that stands for a derivative. The entries that are prescribed do not vary, so their own
/// equations, which a form with no terms has too, are taken out.
void slope(const Form& form, const Form& empty, const Vector& u, Vector& f) {
  const Handle<::Vec> own_equations = form.space().create_vector();
  form.residual(u, f);
  empty.residual(u, own_equations);
  call(VecAXPY(f, -1, own_equations));
}

void bind_tape(nb::module_& module) {
  using detail::Role;
  nb::enum_<Role>(module, "Role")
      .value("numbers", Role::numbers)
      .value("field", Role::field)
      .value("rate", Role::rate)
      .value("history", Role::history);
  const nb::class_<Physics> physics(module, "Physics");
  nb::class_<Tape>(module, "Tape")
      .def(nb::init<>())
      .def("number", &Tape::number)
      .def("input", &Tape::input)
      .def("parameter", &Tape::parameter)
      .def("apply", &Tape::apply)
      .def("constant", &Tape::constant)
      .def("gradient", &Tape::gradient)
      .def("substitute", &Tape::substitute)
      .def("physics", physics_of);
}

}  // namespace

void bind_forms(nb::module_& module) {
  bind_tape(module);
  nb::class_<PointData>(module, "PointData").def("values", [](const PointData& self) {
    return vector_of(another_reference(self.values()));
  });
  nb::class_<Form>(module, "Form")
      .def(nb::init<const MixedSpace&>())
      .def("add", &Form::add)
      .def("set", &Form::set)
      .def("residual", [](const Form& self, const Vector& u, Vector& f) { self.residual(u, f); })
      .def("slope", slope)
      .def("linearize", [](Form& self, const Vector& u) { self.linearize(u); })
      .def("apply", [](const Form& self, const Vector& x, Vector& y) { call(MatMult(self.jacobian(), x, y)); })
      .def("jacobian", [](const Form& self) { return to_petsc4py("Mat", self.jacobian()); })
      .def("pull_back",
           [](Form& self, const Space& space, const Vector& by, const Vector& u, const Vector& adjoint,
              Vector& result) { call(MatMultTranspose(self.derivative(Given(space, by), u), adjoint, result)); })
      .def("history", &Form::history)
      .def("commit", [](Form& self, const Vector& u) { self.commit(u); })
      .def("attach_ksp", [](Form& self, std::uintptr_t handle) { self.attach(from_handle<KSP>(handle)); })
      .def("attach_snes", [](Form& self, std::uintptr_t handle) { self.attach(from_handle<SNES>(handle)); })
      .def("attach_ts", [](Form& self, std::uintptr_t handle) { self.attach(from_handle<TS>(handle)); });
  nb::class_<Piece>(module, "Piece")
      .def(nb::new_([](const Physics& integrand, const Region& region, const std::optional<PointData>& history) {
             return Piece{integrand, region, {}, history};
           }),
           nb::arg("integrand"), nb::arg("region"), nb::arg("history").none());
  module.def("integrate", [](const MixedSpace& space, const Piece& piece, const Vector& u) {
    return to_numpy(integrate(space, {piece}, u));
  });
  module.def("sample_points",
             [](const MixedSpace& space, const Piece& piece, const Vector& u, const Input<double>& points) {
               return to_numpy(sample_points(space, {piece}, u, span_of(points)));
             });
  module.def("sample_nodes", [](const MixedSpace& space, const Piece& piece, const Vector& u, const Named& fields) {
    sample(space, {piece}, u, fields_of(fields));
  });
  module.def("write", [](const std::string& path, const Named& fields) {
    Output(PETSC_COMM_WORLD, path).write(fields_of(fields));
  });
}

}  // namespace sinter::python
