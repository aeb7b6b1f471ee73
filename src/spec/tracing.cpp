#include "spec/tracing.hpp"

#include <bit>

#include "support/check.hpp"

namespace sinter::spec {
namespace {

using detail::Role;
using detail::Trace;
using Number = Dual<Trace>;

class Tracer {
 public:
  Tracer(const Physics& physics, int dim, const Question& question)
      : physics_(physics.data()), model_(physics_.instances[dim - 1]), dim_(dim), question_(question) {}

  Answer run() && {
    const std::vector<Number> arguments = traced_arguments(), site = traced_site();
    std::vector<Number> results(model_.results_size, Number(0.0));
    model_.trace(physics_.object.get(), physics_.potential, arguments.data(), site.data(), results.data());
    answer_.writes.resize(model_.results.size());
    each_wanted([&](int entry, bool& writes) { writes = writes || !outcome(results[entry]).zero; });
    each_wanted([&](int entry, bool writes) { answer_.reads |= writes ? inputs_of(outcome(results[entry])) : 0; });
    // The physics' own tangent knows only of its arguments.
    answer_.own_tangent =
        question_.tangent && model_.trace_tangent != nullptr && answer_.moving == 0 && question_.by_source == nullptr;
    if (answer_.own_tangent) trace_own_tangent(arguments, site);
    check(answer_.coefficients() >> physics_.coefficients.size() == 0,
          "The physics in {} reads more coefficients than the {} it was given", physics_.header,
          physics_.coefficients.size());
    answer_.moving &= answer_.coefficients();
    return std::move(answer_);
  }

 private:
  static Input::Bits inputs_of(const Trace& trace) { return trace.inputs | trace.fragile; }
  [[nodiscard]] const Trace& outcome(const Number& result) const {
    return question_.tangent ? result.slope : result.value;
  }
  [[nodiscard]] int size_of(const detail::PhysicsPart& part) const {
    return (part.role == Role::field || part.role == Role::rate ? 1 + dim_ : 1) * part.components;
  }
  [[nodiscard]] bool has_direction(int field) const {
    return question_.tangent && question_.by_source == nullptr && question_.directions[field];
  }

  /// Calls `visit(entry of the flat results, whether its row is written)`.
  void each_wanted(const auto& visit) {
    for (std::size_t r = 0; r < model_.results.size(); r++) {
      const detail::PhysicsPart& part = model_.results[r];
      for (int i = 0; i < size_of(part) && question_.results[r]; i++)
        visit(part.first + i, answer_.writes[r][i < part.components ? 0 : 1]);
    }
  }

  [[nodiscard]] std::vector<Number> traced_arguments() const {
    std::vector<Number> flat;
    const int fields = model_.count(Role::field);
    for (int a = 0; a < std::ssize(model_.arguments); a++) {
      const detail::PhysicsPart& part = model_.arguments[a];
      const int field = a % fields;
      for (int i = 0; i < size_of(part); i++) {
        const bool gradient = i >= part.components;
        const Trace value = Trace::of(Input::argument(a, gradient));
        const Trace slope = Trace::of(Input::direction(field, gradient) | (part.role == Role::rate ? Input::shift : 0));
        flat.push_back(part.role != Role::history && has_direction(field) ? Number(value, slope)
                                                                          : Number::constant(value));
      }
    }
    return flat;
  }

  std::vector<Number> traced_site() {
    std::vector<Number> site(detail::site_normal, Number::constant(Trace::of(Input::position)));
    site.resize(detail::site_coefficients, Number::constant(Trace::of(Input::normal)));
    for (int i = 0; i < max_coefficients; i++) {
      Input::Bits value = Input::Bits{1} << i, slope = 0;
      const Coefficient::Scalar* given = i < std::ssize(physics_.coefficients) ? &physics_.coefficients[i] : nullptr;
      for (std::size_t k = 0; given != nullptr && k < given->used.size(); k++) {
        const detail::DataEntry& entry = given->entries[given->used[k]];
        if (!entry.source) value |= Input::argument(entry.field, entry.row > 0);
        if (!entry.source && has_direction(entry.field)) slope |= Input::direction(entry.field, entry.row > 0);
        if (entry.source && entry.source.get() == question_.by_source) slope |= Input::source_direction;
        if (!entry.source || entry.source.get() == question_.by_source) answer_.moving |= 1U << i;
      }
      if (given != nullptr && given->formula.constant() == 0.0) {
        site.push_back(Number::constant(Trace()));
      } else {
        site.push_back(slope != 0 ? Number(Trace::of(value), Trace::of(value | slope))
                                  : Number::constant(Trace::of(value)));
      }
    }
    return site;
  }

  /// Adds what the physics' own linearisation reads, which may be more than the derivative depends on.
  void trace_own_tangent(const std::vector<Number>& duals, const std::vector<Number>& site) {
    std::vector<Number> state, direction, results(model_.results_size, Number(0.0));
    for (const Number& entry : duals) {
      state.push_back(Number::constant(entry.value));
      direction.push_back(Number::constant(entry.slope));
    }
    const std::vector<Number> stored = model_.trace_tangent(physics_.object.get(), physics_.potential, state.data(),
                                                            direction.data(), site.data(), results.data());
    check(stored.size() <= 64, "The linearisation in {} has {} entries; 64 are the most", physics_.header,
          stored.size());
    for (std::size_t i = 0; i < stored.size(); i++) {
      if (inputs_of(stored[i].value) != 0) answer_.varying_linearization |= std::uint64_t{1} << i;
    }
    // A long linearisation may have loops that a compiler fails to drop, so an apply must not need it for its
    // constants.
    if (std::ssize(stored) > long_linearization &&
        2 * std::popcount(answer_.varying_linearization) > std::ssize(stored))
      answer_.varying_linearization = ~std::uint64_t{0} >> (64 - stored.size());
    each_wanted([&](int entry, bool writes) { answer_.reads |= writes ? inputs_of(results[entry].value) : 0; });
  }

  const detail::PhysicsData& physics_;
  const detail::PhysicsInstance& model_;
  int dim_;
  const Question& question_;
  Answer answer_;
};

}  // namespace

Answer trace(const Physics& physics, int space_dim, const Question& question) {
  return Tracer(physics, space_dim, question).run();
}

}  // namespace sinter::spec
