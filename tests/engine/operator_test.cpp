#include <gmock/gmock.h>

#include <sinter/physics/diffusion.hpp>

#include "fields.hpp"
#include "operator/algebra.hpp"
#include "test_physics.hpp"

namespace sinter::testing {
namespace {

using enum Action;
using spec::Eval;
using spec::Restriction;
using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;

const Physics coupled(Coupled<3>(), {1.0});

TEST(Operator, MixedFieldsHaveTheirDiagonalInAnyOrder) {
  const auto field = [](int degree, std::vector<std::int32_t> offsets) {
    const Restriction restriction{.cells = 1, .nodes = degree + 1, .size = 5, .offsets = std::move(offsets)};
    return spec::Field{"u", Eval::value, std::make_shared<Restriction>(restriction),
                       std::make_shared<Basis>(lagrange(Shape::line, degree, gauss(3)))};
  };
  const spec::Field quadratic = field(2, {0, 1, 2}), linear = field(1, {3, 4}),
                    weight{"w", Eval::weight, nullptr, linear.basis};
  for (const auto& [a, b] : {std::pair(quadratic, linear), std::pair(linear, quadratic)}) {
    const Problem problem{{"masses", {a, b, weight}, {a, b}, qfunction(TwoMasses, TwoMasses_loc)}};
    for (const Context& context : backends()) {
      EXPECT_THAT(result(*problem.make(context), diagonal),
                  Pointwise(DoubleNear(1e-14), {2 / 15., 8 / 15., 2 / 15., 1 / 3., 1 / 3.}));
    }
  }
}

TEST(Operator, OnePeriodicCellCouplesItsNodes) {
  const spec::Element map = Box{Shape::line}.element(1, 1, gauss(2));
  const spec::Element ring{
      std::make_shared<Restriction>(Restriction{.cells = 1, .nodes = 2, .size = 1, .offsets = {0, 0}}), map.basis};
  const auto problem = [&](double conductivity, double reaction) {
    const Physics physics(physics::Diffusion(), {conductivity, reaction, 0.0});
    return Problem{
        spec::weak_form({.physics = physics, .tangent = true, .coordinates = map, .trial = {ring}, .test = {ring}}),
        {{0, 1}}};
  };
  for (const Context& context : backends()) {
    EXPECT_NEAR(result(*problem(0, 1).make(context), diagonal)[0], 1, 1e-14);
    EXPECT_NEAR(result(*problem(1, 0).make(context), block_diagonal)[0], 0, 1e-14);
  }
}

TEST(Operator, CooEntriesAreThoseOfTheApplyForARectangularOperator) {
  const Box box{Shape::quadrilateral, {3, 2, 1}};
  const spec::Element from = box.element(3, 2, gauss(3)), to = box.element(1, 1, gauss(3));
  Problem problem{{.inputs = {{"u", Eval::gradient, from.restriction, from.basis}},
                   .outputs = {{"q", Eval::value, to.restriction, to.basis}}}};
  mix(problem);
  const Values u = random_values(from.restriction->size);
  for (const Context& context : backends()) {
    const auto op = problem.make(context);
    const Values entries = result(*op, coo);
    Values product(to.restriction->size);
    std::size_t entry = 0;
    spec::coo_indices(problem.spec,
                      [&](std::int64_t row, std::int64_t column) { product[row] += entries[entry++] * u[column]; });
    EXPECT_EQ(entry, entries.size());
    EXPECT_LT(relative_error(product, result(*op, apply, u)), 1e-12);
    EXPECT_THAT([&] { result(*op, diagonal); }, ThrowsMessage<Error>(HasSubstr("has no diagonal")));
  }
}

TEST(Operator, AWindowActsAsTheOffsetsThatItShows) {
  const Box box{Shape::quadrilateral, {3, 2, 1}};
  const spec::Element u = box.element(2, 2, gauss(3));
  const Restriction seen = spec::through({u.restriction, 40, 6}, 50);
  const auto problem = [&](const Restriction& restriction) {
    const spec::Field field{"u", Eval::value, std::make_shared<Restriction>(restriction), u.basis};
    Problem made{{.inputs = {field}, .outputs = {field}}};
    mix(made);
    return made;
  };
  Restriction own = *u.restriction;
  own.size = 50;
  for (std::int32_t& offset : own.offsets) offset = offset < 40 ? offset + 6 : -1;
  for (const Context& context : backends()) {
    for (const Action action : {apply, block_diagonal}) {
      EXPECT_LT(relative_error(result(*problem(seen).make(context), action),
                               result(*problem(own).make(reference_backend()), action)),
                1e-12);
    }
  }
}

TEST(Operator, DiscontinuousResultsAreSetOrAdded) {
  const auto basis = std::make_shared<Basis>(lagrange(Shape::line, 3, gauss(4)));
  for (const std::int64_t size : {56, 60}) {
    const Restriction nodes{Restriction::Kind::strided, 7, 4, 2, size, {}, 1, {1, 4, 8}};
    const spec::Field field{"u", Eval::value, std::make_shared<Restriction>(nodes), basis};
    Problem problem{{.inputs = {field}, .outputs = {field}}};
    mix(problem);
    const Values expected = result(*problem.make(reference_backend()), apply);
    for (const Context& context : backends()) {
      const Composite one{{problem.make(context)}};
      Vector in(context, random_values(size)), out(context, Values(size, NAN));
      one.overwrite(apply, &in, &out);
      EXPECT_LT(relative_error(values_of(out), expected), 1e-12);
      EXPECT_LT(relative_error(result(*one.parts[0], apply), expected), 1e-12);
    }
  }
}

TEST(Operator, CountsEntriesPast32Bits) {
  const Box box{Shape::hexahedron, {8193, 1, 1}};
  EXPECT_EQ(spec::coo_size(on_box(box, {physics::Diffusion(), {1.0, 0.0, 0.0}}, 7, 1, 8).spec), 2147745792);
}

TEST(Operator, VectorBasesFromTables) {
  const int cells = 5, nodes = 4, points = 3;
  const auto table = [](int rows, unsigned seed) { return random_values(std::int64_t{rows} * points * nodes, seed); };
  const auto basis = std::make_shared<Basis>(Basis{.dim = 2,
                                                   .nodes = nodes,
                                                   .points = points,
                                                   .value = table(2, 1),
                                                   .divergence = table(1, 2),
                                                   .curl = table(1, 3)});
  Restriction edges{.cells = cells, .nodes = nodes, .size = 11};
  for (int i = 0; i < cells * nodes; i++) {
    edges.offsets.push_back(i * 7 % 11);
    edges.flipped.push_back(i % 3 == 0 ? 1 : 0);
  }
  const auto problem = [&](const Restriction& restriction) {
    const auto shared = std::make_shared<Restriction>(restriction);
    Problem made{{.name = "edges",
                  .inputs = {{"u", Eval::value, shared, basis}, {"div", Eval::divergence, shared, basis}},
                  .outputs = {{"v", Eval::value, shared, basis}, {"curl", Eval::curl, shared, basis}}}};
    mix(made);
    return made;
  };
  Restriction turned = edges;
  turned.flipped.clear();
  for (int i = 0; i < 3 * cells * nodes; i++) turned.tridiagonal.push_back(static_cast<std::int8_t>(i * i % 7 - 2));
  // A cell that meets one unknown twice needs its whole matrix for the diagonal.
  Restriction wrapped = turned;
  wrapped.offsets[1] = wrapped.offsets[0];
  for (const Context& context : backends()) {
    expect_reference(problem(edges), context, {apply, diagonal, coo});
    expect_reference(problem(turned), context, {apply, diagonal, coo});
    expect_reference(problem(wrapped), context, {diagonal});
  }
  // An interpolator writes to the nodes with no basis between.
  Problem to_nodes = problem(turned);
  Restriction target = turned;
  target.nodes = points;
  target.offsets.resize(std::size_t{cells} * points);
  target.tridiagonal.resize(3 * target.offsets.size());
  to_nodes.spec.outputs = {{"v", Eval::none, std::make_shared<Restriction>(target)}};
  mix(to_nodes);
  Problem in_teams = problem(turned);
  in_teams.choices.thread_a_cell = false;
  for (const Context& context : {backends().back(), backends(0, ":deterministic").back()}) {
    expect_reference(to_nodes, context, {apply});
    expect_reference(in_teams, context, {apply});
  }
  expect_reference(problem(turned), backends(0, ":deterministic").back(), {diagonal, coo});
}

TEST(Operator, TooLargeToFuseFallsBackOrFails) {
  const Problem problem = on_box({}, coupled, 10, 3, 17);
  const Context lenient("/gpu/emulator:warp=64");
  lenient.on_notice([](const std::string& /*text*/) {});
  expect_reference(problem, lenient, {apply});
  EXPECT_EQ(lenient.fallbacks(), 1);
  EXPECT_THAT([&] { problem.make(Context("/gpu/emulator:warp=64:no_fallback"))->prepare(apply); },
              ThrowsMessage<Error>(HasSubstr("work memory")));
}

TEST(Operator, NoCellsLeaveTheOutputAlone) {
  Problem problem = on_box({Shape::quadrilateral, {0, 2, 1}}, coupled, 2, 3, 3);
  problem.passive[0].assign(problem.passive[0].size(), 0.0);
  for (const Context& context : backends()) {
    EXPECT_THAT(result(*problem.make(context), apply), ::testing::AllOf(::testing::SizeIs(15), ::testing::Each(0.0)));
    EXPECT_THAT(result(*problem.make(context), coo), ::testing::IsEmpty());
  }
}

TEST(Operator, ATransposeRepeatedDoesNotRace) {
  const Problem problem = on_box({Shape::hexahedron, {3, 2, 2}}, coupled, 2, 3, 4);
  const Values expected = result(*problem.make(reference_backend()), transpose);
  for (const Context& context : backends()) {
    const auto op = problem.make(context);
    // Starting the emulator's threads takes milliseconds.
    const int runs = context.backend() == "/gpu/emulator" ? 100 : 1000;
    for (int run = 0; run < runs; run++) ASSERT_LT(relative_error(result(*op, transpose), expected), 1e-12);
  }
}

TEST(Operator, DeterministicResultsAreTheSameToTheBit) {
  const Box box{Shape::tetrahedron, {4, 4, 3}};
  const Problem at_quadrature = on_box(box, {Coupled<1>(), {1.0}}, 1, 1, 2);
  Problem at_points = on_box({Shape::quadrilateral, {9, 4, 1}}, {Coupled<1>(), {1.0}}, 1, 1, 1);
  move_to_points(at_points, {Shape::quadrilateral, {9, 4, 1}}, 150);
  const Context context = backends(0, ":deterministic").back();
  for (const Problem& problem : {at_quadrature, at_points}) {
    expect_reference(problem, context, {apply, block_diagonal, coo});
    const Composite sum{{problem.make(context), problem.make(context)}};
    const std::int64_t size = problem.spec.inputs[0].restriction->size;
    for (const Action action : {apply, block_diagonal, coo}) {
      Vector in(context, random_values(size)), out(context, action == coo ? sum.coo_size() : size);
      sum.overwrite(action, &in, &out);
      const Values first = values_of(out);
      for (int run = 0; run < 5; run++) {
        sum.overwrite(action, &in, &out);
        ASSERT_EQ(values_of(out), first);
      }
    }
  }
}

TEST(Composite, ADeterministicPartOverwritesWhatTheResultHeld) {
  const Context context = backends(0, ":deterministic").back();
  const Problem problem = on_box({Shape::tetrahedron, {4, 4, 3}}, {Coupled<1>(), {1.0}}, 1, 1, 2);
  const Composite one{{problem.make(context)}};
  const std::int64_t size = problem.spec.inputs[0].restriction->size;
  // No cell reaches the last entry of the longer one.
  for (const std::int64_t length : {size, size + 1}) {
    Vector in(context, random_values(size)), out(context, random_values(length)), sum(context, length);
    one.overwrite(apply, &in, &out);
    sum.zero();
    one.run(apply, &in, &sum);
    EXPECT_EQ(values_of(out), values_of(sum));
  }
}

TEST(Composite, RunsInHalves) {
  // A thread takes a cell of the first, and a team those of the second.
  for (const Problem& problem : {on_box({Shape::tetrahedron, {4, 4, 3}}, {Coupled<1>(), {1.0}}, 1, 1, 2),
                                 on_box({Shape::quadrilateral, {9, 7, 1}}, {Coupled<1>(), {1.0}}, 4, 1, 6)}) {
    for (const Context& context : backends(0, ":deterministic")) {
      const Composite sum{{problem.make(context), problem.make(context)}};
      const std::int64_t size = problem.spec.inputs[0].restriction->size;
      Vector in(context, random_values(size)), out(context, size);
      sum.overwrite(apply, &in, &out);
      const Values whole = values_of(out);
      out.zero();
      sum.run(apply, &in, &out, Cells::first_half);
      EXPECT_GT(relative_error(values_of(out), whole), 0.01);
      sum.run(apply, &in, &out, Cells::second_half);
      EXPECT_LT(relative_error(values_of(out), whole), 1e-14);
    }
  }
}

TEST(Composite, IsTheSumOfItsPartsAndOverwritesPassiveOutputs) {
  const Box box{Shape::quadrilateral, {5, 3, 1}};
  const Problem first = on_box(box, coupled, 2, 3, 3);
  const spec::Field& u = first.spec.inputs[0];
  Problem second{{.inputs = {u}, .outputs = {u, u}}};
  second.spec.outputs[1].array = add_passive(second, u.restriction->size);
  mix(second);
  Problem from_zero = second;
  from_zero.passive[0].assign(u.restriction->size, 0.0);
  const auto plain = from_zero.make(reference_backend());
  Values expected = result(*plain, apply);
  const Values other = result(*first.make(reference_backend()), apply);
  for (std::size_t i = 0; i < expected.size(); i++) expected[i] += 9 * other[i];
  for (const Context& context : backends()) {
    for (const bool in_order : {false, true}) {
      Composite sum{{second.make(context)}, in_order};
      for (int i = 0; i < 9; i++) sum.parts.push_back(first.make(context));
      Vector in(context, random_values(u.restriction->size)), out(context, Values(u.restriction->size, NAN));
      sum.overwrite(apply, &in, &out);
      EXPECT_LT(relative_error(values_of(out), expected), 1e-12);
      EXPECT_LT(relative_error(values_of(*sum.parts[0]->passive()[0]), values_of(*plain->passive()[0])), 1e-12);
    }
  }
}

TEST(Operator, NamesWhatDoesNotFit) {
  const Problem good = on_box({Shape::quadrilateral, {2, 2, 1}}, coupled, 2, 3, 3);
  const auto message = [&](const auto& spoil) -> std::string {
    Problem problem = good;
    spoil(problem);
    try {
      Vector small(reference_backend(), Values(3));
      problem.make(reference_backend())->run(apply, &small, &small);
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_THAT(message([](Problem& p) {
                p.spec.inputs[0].basis = std::make_shared<Basis>(lagrange(Shape::quadrilateral, 3, gauss(3)));
              }),
              HasSubstr("'trial' has 9 nodes in its restriction and 16 in its basis"));
  EXPECT_THAT(message([](Problem& p) { p.passive[0].pop_back(); }), HasSubstr("size 17, but its restriction needs 18"));
  EXPECT_THAT(message([](Problem& /*p*/) {}), HasSubstr("input vector of size 75, not 3"));
  EXPECT_THAT([] { spec::validate(Restriction{.cells = 1, .nodes = 2, .size = 4, .offsets = {0, 4}}); },
              ThrowsMessage<Error>(HasSubstr("entry 4")));
}

TEST(Algebra, WorksWhereTheDataIs) {
  for (const Context& context : backends()) {
    for (const Memory where : {Memory::host, Memory::device}) {
      Vector x(context, {3, -4, 0, 12}), y(context, 4);
      x.update(where);
      EXPECT_EQ(algebra::norm(x, algebra::Norm::two), 13);
      EXPECT_EQ(algebra::norm(x, algebra::Norm::one), 19);
      EXPECT_EQ(algebra::norm(x, algebra::Norm::max), 12);
      algebra::fill(y, 2, {1, 4, 2});
      algebra::axpby(y, 2, x, -1);
      algebra::multiply(y, y, x);
      EXPECT_EQ(values_of(y), (Values{18, 40, 0, 264}));
      algebra::filter(x, 3);
      algebra::reciprocal(x, 0);
      algebra::copy(y, x, {0, 3, 1});
      EXPECT_EQ(values_of(y), (Values{0, -0.25, 0, 264}));
    }
  }
}

}  // namespace
}  // namespace sinter::testing
