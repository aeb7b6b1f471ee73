// Seeded operators with several fields of mixed kinds, against the reference.
#include "fields.hpp"

namespace sinter::testing {
namespace {

using spec::Eval;
using spec::Restriction;

class RandomSpec {
 public:
  Problem problem;

  RandomSpec(unsigned seed, const Context& context) : random_(seed), context_(context), at_points_(seed % 3 == 2) {
    box_ = {
        std::array{Shape::line, Shape::quadrilateral, Shape::hexahedron, Shape::triangle, Shape::tetrahedron}[seed % 5],
        {1 + below(5), 1 + below(3), 1 + below(2)}};
    rule_ = quadrature(box_.shape, 1 + below(is_tensor(box_.shape) ? 4 : 3));
    if (at_points_) move_to_points(problem, box_, seed % 2 == 0 ? 90 : 12);

    spec::Operator& op = problem.spec;
    op.name = "random " + std::to_string(seed);
    const spec::Element unknown = element();
    add(op.inputs, unknown, spec::active);
    add(op.outputs, unknown, spec::active);
    if (below(3) == 0) {
      // A second unknown after the first in the same vectors.
      spec::Element second = element();
      Restriction shifted = *second.restriction, first = *unknown.restriction;
      for (std::int32_t& offset : shifted.offsets) offset += offset < 0 ? 0 : static_cast<std::int32_t>(first.size);
      first.size = shifted.size += first.size;
      const auto widened = std::make_shared<Restriction>(first);
      for (auto* fields : {&op.inputs, &op.outputs}) {
        for (spec::Field& field : *fields) field.restriction = widened;
      }
      second.restriction = std::make_shared<Restriction>(shifted);
      add(below(2) == 0 ? op.inputs : op.outputs, second, spec::active);
    }
    for (int n = below(3); n > 0; n--) add_passive_field(op.inputs);
    if (below(2) == 0) op.inputs.push_back({"weight", Eval::weight, nullptr, unknown.basis});
    if (below(2) == 0) add_passive_field(op.outputs);
    std::shuffle(op.inputs.begin(), op.inputs.end(), random_);
    std::shuffle(op.outputs.begin(), op.outputs.end(), random_);
    mix(problem);
  }

 private:
  int below(int n) { return static_cast<int>(random_() % n); }

  spec::Element element() {
    const int degree = 1 + below(box_.dim() == 3 ? 2 : 4);
    const auto restriction = box_.restriction(degree, 1 + below(2), below(2) == 0);
    const int twist = below(4);
    for (std::int32_t& offset : restriction->offsets) {
      if (twist == 0) restriction->flipped.push_back(below(2));
      if (twist == 1 && offset % 7 == 3) offset = -1;
    }
    Basis basis = lagrange(box_.shape, degree, rule_);
    const int form = at_points_ ? 0 : below(5);
    if (form == 1) basis = expand(basis);
    // Tables with no symmetry, which no polynomials give.
    if (form == 2) basis.value = random_values(std::ssize(basis.value), below(100));
    return {restriction, std::make_shared<Basis>(basis)};
  }

  void add(std::vector<spec::Field>& fields, const spec::Element& element, int array) {
    const int modes = 1 + below(3);
    if ((modes & 1) != 0) fields.push_back({"value", Eval::value, element.restriction, element.basis, array});
    if ((modes & 2) != 0) fields.push_back({"gradient", Eval::gradient, element.restriction, element.basis, array});
    if (below(6) == 0) fields.push_back(fields.back());
  }

  void add_passive_field(std::vector<spec::Field>& fields) {
    if (below(2) == 0) {
      const spec::Element other = element();
      return add(fields, other, add_passive(problem, other.restriction->size));
    }
    const int components = 1 + below(3), points = lagrange(box_.shape, 1, rule_).cell_points();
    Restriction stored = point_storage(context_, box_.cell_count(), points, components);
    if (at_points_) {
      stored = *problem.spec.points->restriction;
      stored.size = stored.size / stored.components * components;
      stored.components = components;
    } else if (below(2) == 0) {
      stored.kind = Restriction::Kind::strided;
      stored.strides = {components, 1, std::int64_t{components} * points};
    }
    fields.push_back(
        {"stored", Eval::none, std::make_shared<Restriction>(stored), nullptr, add_passive(problem, stored.size)});
  }

  std::mt19937 random_;
  const Context& context_;
  bool at_points_;
  Box box_;
  Quadrature rule_;
};

void expect_seed(unsigned seed, bool every_action) {
  std::vector actions{Action::apply, Action::transpose, Action::diagonal, Action::coo, Action::linearize};
  if (!every_action) actions = {Action::apply, actions[1 + seed / 3 % 4]};
  for (const Context& context : backends(static_cast<int>(seed), seed % 4 == 3 ? ":deterministic" : "")) {
    expect_reference(RandomSpec(seed, context).problem, context, actions);
  }
}

class Seed : public ::testing::TestWithParam<unsigned> {};
TEST_P(Seed, AgreesWithReference) { expect_seed(GetParam(), false); }
TEST_P(Seed, LongAgreesWithReference) {
  for (const unsigned more : {15U, 30U, 45U, 60U}) expect_seed(GetParam() + more, true);
}
INSTANTIATE_TEST_SUITE_P(RandomSpec, Seed, ::testing::Range(0U, 15U));

}  // namespace
}  // namespace sinter::testing
