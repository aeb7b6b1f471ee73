// A potential on the host's number types, for the reference evaluator and the trace.
#include "formula/interpret.hpp"
#include "formula/strain_energy.hpp"
#include "support/check.hpp"

namespace sinter::detail {
namespace {

template <class T>
Derivatives<T> interpret(const formula::Expansion& expansion, const Vec<T, 3>& variables) {
  Vec<T, 10> all{};
  formula::interpret(expansion, variables.entry, all.entry);
  return {all[0], generate<3>([&](int i) { return all[1 + i]; }), generate<6>([&](int i) { return all[4 + i]; })};
}

const formula::Expansion& as_given(const HostPotential& potential) {
  if (potential.expansion == nullptr) fail("The physics reads a potential, but was given none");
  return *potential.expansion;
}

const formula::Expansion& as_energy(const HostPotential& potential) {
  if (potential.about_rest == nullptr) {
    fail("The strain energy '{}' needs logarithmic = {{false, false, true}}", as_given(potential).tree.text);
  }
  return *potential.about_rest;
}

}  // namespace

HostPotential::HostPotential(const Potential& potential)
    : expansion(std::make_shared<const formula::Expansion>(formula::expand(potential))), nonzero(expansion->nonzero) {
  if (potential.logarithmic == std::array{false, false, true})
    about_rest = std::make_shared<const formula::Expansion>(formula::expand_about_rest(*expansion));
}

Derivatives<Dual<double>> HostPotential::operator()(const Vec<Dual<double>, 3>& variables) const {
  return interpret(as_given(*this), variables);
}

Derivatives<Dual<Trace>> HostPotential::operator()(const Vec<Dual<Trace>, 3>& variables) const {
  return interpret(as_given(*this), variables);
}

Derivatives<Dual<double>> HostPotential::strain_energy(const Vec<Dual<double>, 3>& strain) const {
  return interpret(as_energy(*this), strain);
}

Derivatives<Dual<Trace>> HostPotential::strain_energy(const Vec<Dual<Trace>, 3>& strain) const {
  return interpret(as_energy(*this), strain);
}

}  // namespace sinter::detail
