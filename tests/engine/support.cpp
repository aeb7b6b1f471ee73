#include "support.hpp"

#include <cmath>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <random>

namespace sinter::testing {
namespace {

std::int64_t result_length(const spec::Operator& op, Action action) {
  if (action == Action::coo) return spec::coo_size(op);
  if (action == Action::linearize) return spec::matrix_storage(op, 1).size;
  return spec::active_length(action == Action::transpose ? op.inputs : op.outputs, action == Action::block_diagonal)
      .value_or(0);
}

/// Out of the backend's own layout.
Values by_cell(const Operator& op, const Values& matrices) {
  const spec::Operator& spec = op.spec();
  const auto layout =
      spec::matrix_storage(spec, point_storage(op.context(), 1, spec.points ? 0 : spec.cell_points(), 1).block);
  Values ordered;
  for (std::int64_t cell = 0; cell < layout.cells; cell++) {
    for (int i = 0; i < layout.components * layout.count(cell); i++) {
      ordered.push_back(matrices[layout.index(cell, i % layout.components, i / layout.components)]);
    }
  }
  return ordered;
}

}  // namespace

std::vector<Context> backends(int turn, const std::string& options) {
  const std::string all = options + ":no_fallback";
  if (const char* chosen = std::getenv("SINTER_TEST_BACKEND")) return {Context(chosen + all)};
  return {Context("/cpu/self/gen" + all), Context((turn % 2 == 0 ? "/gpu/emulator" : "/gpu/emulator:warp=64") + all)};
}

const Context& reference_backend() {
  static const Context context("/cpu/self/ref");
  return context;
}

Values random_values(std::int64_t size, unsigned seed) {
  std::mt19937 random(seed);
  Values values(size);
  for (double& value : values) value = std::uniform_real_distribution(-1.0, 1.0)(random);
  return values;
}

Values values_of(Vector& vector) {
  const double* values = vector.read(Memory::host);
  return {values, values + vector.size()};
}

double dot(const Values& a, const Values& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

double relative_error(const Values& actual, const Values& expected) {
  double error = 0, largest = std::numeric_limits<double>::min();
  if (actual.size() != expected.size()) return INFINITY;
  for (std::size_t i = 0; i < actual.size(); i++) {
    if (std::isnan(actual[i] - expected[i])) return INFINITY;
    error = std::max(error, std::abs(actual[i] - expected[i]));
    largest = std::max(largest, std::abs(expected[i]));
  }
  return error / largest;
}

std::shared_ptr<Operator> Problem::make(const Context& context) const {
  std::vector<std::shared_ptr<Vector>> vectors;
  vectors.reserve(passive.size());
  for (const Values& values : passive) vectors.push_back(std::make_shared<Vector>(context, values));
  auto op = std::make_shared<Operator>(context, spec, vectors, choices);
  if (!data.empty()) {
    auto mirror = std::make_shared<Mirror>(context, data.size() * sizeof(int));
    mirror->copy_from(Memory::host, data.data());
    op->set_data(mirror);
  }
  return op;
}

Problem on_box(const Box& box, const Physics& physics, int degree, int components, int points, int map_degree,
               bool tangent) {
  const Quadrature rule = points < 0 ? lobatto(-points) : quadrature(box.shape, points);
  const spec::Element field = box.element(degree, components, rule);
  return {spec::weak_form({.name = "test",
                           .physics = physics,
                           .tangent = tangent,
                           .coordinates = box.element(map_degree, box.dim(), rule),
                           .trial = {field},
                           .state = {tangent ? field.in(state_array) : field},
                           .test = {field}}),
          {box.coordinates(map_degree, 0.1), random_values(field.restriction->size, 2)}};
}

Values result(Operator& op, Action action, Values in) {
  const std::vector<spec::Field>& read = action == Action::transpose ? op.spec().outputs : op.spec().inputs;
  if (in.empty()) in = random_values(spec::active_length(read).value_or(0));
  // What an action adds to must count, and what it overwrites must not.
  const bool adds = action != Action::coo && action != Action::linearize;
  const Values before(result_length(op.spec(), action), adds ? 0x1p-20 : NAN);
  Vector from(op.context(), in), to(op.context(), before);
  op.run(action, &from, &to);
  Values values = values_of(to);
  for (std::size_t i = 0; i < values.size() && adds; i++) values[i] -= before[i];
  return action == Action::linearize ? by_cell(op, values) : values;
}

Values overwritten(const std::shared_ptr<Operator>& op) {
  Vector from(op->context(), random_values(spec::active_length(op->spec().inputs).value_or(0))),
      to(op->context(), Values(result_length(op->spec(), Action::apply), NAN));
  // The NaNs must be where the kernel adds.
  to.read(Memory::device);
  Composite{{op}}.overwrite(Action::apply, &from, &to);
  return values_of(to);
}

void expect_reference(const Problem& problem, const Context& context, const std::vector<Action>& actions) {
  const auto fused = problem.make(context), plain = problem.make(reference_backend());
  for (const Action action : actions) {
    SCOPED_TRACE(context.backend() + ", action " + std::to_string(static_cast<int>(action)));
    const Values expected = result(*plain, action);
    EXPECT_LT(relative_error(result(*fused, action), expected), 1e-12);
    // A GPU's kernel may zero the result itself. With no passive outputs, another run changes nothing else.
    if (context.on_device() && action == Action::apply &&
        std::ranges::all_of(problem.spec.outputs, &spec::Field::is_active)) {
      EXPECT_LT(relative_error(overwritten(fused), expected), 1e-12);
    }
    for (std::size_t i = 0; i < problem.passive.size(); i++) {
      EXPECT_LT(relative_error(values_of(*fused->passive()[i]), values_of(*plain->passive()[i])), 1e-12);
    }
  }
}

}  // namespace sinter::testing
