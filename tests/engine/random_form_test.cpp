// Seeded weak forms with several fields, rates, history and data, against the reference and against differences.
#include "fields.hpp"
#include "several_fields.hpp"

namespace sinter::testing {
namespace {

using enum Action;
using spec::Element;
using spec::Restriction;

class RandomForm {
 public:
  explicit RandomForm(unsigned seed) : random_(seed) {
    constexpr std::array shapes{Shape::quadrilateral, Shape::tetrahedron, Shape::hexahedron,
                                Shape::triangle,      Shape::prism,       Shape::line};
    const Box box{shapes[seed % shapes.size()], {1 + below(3), 1 + below(2), 1}};
    const Quadrature rule = quadrature(box.shape, 2 + below(box.dim() < 3 ? 3 : 1));
    const int map_degree = 1 + below(2), most = box.dim() < 3 ? 3 : 2;
    const Element u = box.element(1 + below(most), 2, rule), p = box.element(1 + below(most), 1, rule);
    const Element map = box.element(map_degree, box.dim(), rule), given = box.element(1 + below(2), 2, rule);
    const auto apart = [&](int nodes, int components) {
      Restriction made{.cells = box.cell_count(), .nodes = nodes, .components = components};
      for (std::int64_t i = 0; i < made.cells * nodes; i++, made.size += components)
        made.offsets.push_back(static_cast<std::int32_t>(made.size));
      return std::make_shared<Restriction>(made);
    };
    const Element history{apart(map.basis->cell_points(), 2), nullptr};
    const Element by_cell{apart(1, 1), std::make_shared<Basis>(lagrange(box.shape, 0, rule))};

    passive_ = {box.coordinates(map_degree, 0.1)};
    const auto add = [&](const Element& element) {
      passive_.push_back(random_values(element.restriction->size, random_()));
      return element.in(static_cast<int>(passive_.size()) - 1);
    };
    integral_ = {.physics = physics(), .time = 0.3, .shift = 1.7, .coordinates = map};
    integral_->state = {add(u), add(p), add(u), add(history)};
    integral_->data = {add(given), add(by_cell)};
    const std::int64_t first = u.restriction->size, size = first + p.restriction->size;
    const auto part = [&](const Element& of, std::int64_t shift) {
      return Element{std::make_shared<Restriction>(spec::through({of.restriction, of.restriction->size, shift}, size)),
                     of.basis};
    };
    integral_->test = {part(u, 0), part(p, first), add(history)};
  }

  [[nodiscard]] Problem residual() const { return {spec::weak_form(*integral_), passive_}; }

  /// By the fields, or by a source.
  [[nodiscard]] Problem tangent(int source = -1) const {
    spec::Integral integral = *integral_;
    integral.tangent = true;
    integral.by_source = source;
    integral.test.pop_back();
    integral.trial = source < 0 ? integral.test : std::vector{integral.data[source].in(spec::active)};
    return {spec::weak_form(integral), passive_};
  }

  /// The residual, with the fields and their rates or else a source moved along a direction.
  [[nodiscard]] Values moved(int source, const Values& direction, double step) const {
    Problem problem = residual();
    const auto move = [&](const Element& element, std::size_t first, double factor) {
      Values& values = problem.passive[element.array];
      for (std::size_t i = 0; i < values.size(); i++) values[i] += factor * step * direction[first + i];
    };
    if (source >= 0) {
      move(integral_->data[source], 0, 1);
    } else {
      move(integral_->state[0], 0, 1);
      move(integral_->state[1], integral_->state[0].restriction->size, 1);
      move(integral_->state[2], 0, integral_->shift);
    }
    return result(*problem.make(reference_backend()), apply);
  }

 private:
  int below(int n) { return static_cast<int>(random_() % n); }

  Physics physics() {
    const auto field = std::make_shared<detail::DataSource>(2), cells = std::make_shared<detail::DataSource>(1);
    const PointValues given{{{field, 0, 0, 1}, {field, 0, 1, 0}}}, by_cell{{{cells}}};
    const std::vector<std::string> names{"x", "y", "z", "t", "a", "b", "c"};
    const Coefficient nonlinear(Formula("2 + a*b + x*c^2", names), {given, below(2) == 0 ? by_cell : Unknown(0, 1)});
    return {Everything(), {nonlinear, Formula("1 + x*t"), by_cell, given[below(2)]}};
  }

  std::mt19937 random_;
  std::optional<spec::Integral> integral_;
  std::vector<Values> passive_;
};

void expect_seed(unsigned seed, bool every_action) {
  const RandomForm form(seed);
  for (const int source : {-1, 0, 1}) {
    constexpr double step = 1e-5;
    const Problem tangent = form.tangent(source);
    const Values direction = random_values(spec::active_length(tangent.spec.inputs).value());
    Values difference = form.moved(source, direction, step);
    const Values before = form.moved(source, direction, -step);
    for (std::size_t i = 0; i < before.size(); i++) difference[i] = (difference[i] - before[i]) / (2 * step);
    EXPECT_LT(relative_error(result(*tangent.make(reference_backend()), apply, direction), difference), 1e-7);
  }
  const std::vector<Context> all = backends(static_cast<int>(seed));
  for (const Context& context : every_action ? all : std::vector{all[seed % all.size()]}) {
    expect_reference(form.residual(), context, {apply});
    expect_reference(form.tangent(), context,
                     every_action ? std::vector{apply, transpose, diagonal, coo} : std::vector{apply});
    expect_reference(form.tangent(static_cast<int>(seed / 2 % 2)), context,
                     every_action ? std::vector{apply, transpose} : std::vector{transpose});
  }
}

TEST(RandomForm, AgreesWithReference) {
  for (const unsigned seed : {0U, 3U}) expect_seed(seed, false);
}

class FormSeed : public ::testing::TestWithParam<unsigned> {};
TEST_P(FormSeed, LongAgreesWithReference) { expect_seed(GetParam(), true); }
INSTANTIATE_TEST_SUITE_P(RandomForm, FormSeed, ::testing::Range(0U, 12U));

TEST(RandomForm, OtherNumbersChangeOnlyArguments) {
  const Context context = backends()[0];
  Problem problem = RandomForm(0).tangent();
  const auto op = problem.make(context);
  (void)result(*op, apply);
  const std::int64_t compilations = context.compilations();
  auto& form = std::get<spec::WeakForm>(problem.spec.function);
  form.time = 2;
  form.shift = 9;
  form.physics = {Everything{-3}, form.physics.data().coefficients};
  op->update(problem.spec, op->passive());
  EXPECT_LT(relative_error(result(*op, apply), result(*problem.make(reference_backend()), apply)), 1e-12);
  EXPECT_EQ(context.compilations(), compilations);
}

}  // namespace
}  // namespace sinter::testing
