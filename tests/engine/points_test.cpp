#include "fields.hpp"
#include "test_physics.hpp"

namespace sinter::testing {
namespace {

using enum Action;
using spec::Eval;

/// The field's value at each point.
Problem interpolation(const Box& box, int degree, int most, unsigned seed = 3) {
  const spec::Element field = box.element(degree, 1, quadrature(box.shape, 1));
  Problem problem{{.name = "interpolation",
                   .inputs = {{"u", Eval::value, field.restriction, field.basis}},
                   .outputs = {{"at points", Eval::none, scattered_points(box.cell_count(), most, 1, seed)}},
                   .function = qfunction(Copy, Copy_loc)}};
  move_to_points(problem, box, most, seed);
  return problem;
}

TEST(Points, DepositIsTheTransposeOfInterpolationAndKeepsTheTotal) {
  for (const Box& box : {Box{Shape::hexahedron, {37, 1, 1}}, Box{Shape::triangle, {6, 3, 1}}}) {
    const Problem problem = interpolation(box, 2, 200);
    const Values u = random_values(box.node_count(2)), w = random_values(problem.spec.outputs[0].restriction->size, 2);
    for (const Context& context : backends()) {
      const auto op = problem.make(context);
      const Values deposit = result(*op, transpose, w);
      EXPECT_NEAR(dot(result(*op, apply, u), w), dot(u, deposit), 1e-11);
      EXPECT_NEAR(std::reduce(deposit.begin(), deposit.end()), std::reduce(w.begin(), w.end()), 1e-11);
    }
  }
}

TEST(Points, InterpolationReproducesAPolynomial) {
  for (const Shape shape : {Shape::quadrilateral, Shape::triangle}) {
    Problem problem = interpolation({shape, {1, 1, 1}}, 4, 40);
    const auto f = [](const double* x) { return x[0] * x[0] * x[0] * x[1] - 2 * x[1] * x[1] + 0.5; };
    const spec::Restriction &nodes = *problem.spec.inputs[0].restriction, &points = *problem.spec.points->restriction;
    const Values places = lagrange_nodes(shape, 4);
    Values u(nodes.size);
    for (std::size_t n = 0; n < places.size() / 2; n++) u[nodes.offsets[n]] = f(&places[2 * n]);
    ASSERT_GT(points.count(0), 0);
    for (const Context& context : backends()) {
      const Values values = result(*problem.make(context), apply, u);
      for (int p = 0; p < points.count(0); p++)
        EXPECT_NEAR(values[p], f(&problem.passive[0][points.index(0, 0, p)]), 1e-13);
    }
  }
}

TEST(Points, PhysicsAgreesWithReference) {
  int turn = 0;
  for (const Box& box : {Box{Shape::hexahedron, {3, 2, 1}}, Box{Shape::tetrahedron, {1, 1, 1}}}) {
    Problem problem = on_box(box, {Coupled<2>(), {Formula("1 + y")}}, 2, 2, 1);
    move_to_points(problem, box, 80);
    for (const Context& context : backends(turn++)) expect_reference(problem, context, {apply, block_diagonal, coo});
  }
}

TEST(Points, OtherPointsCompileNothing) {
  const Box box{Shape::hexahedron, {37, 1, 1}};
  for (const Context& context : backends()) {
    const auto op = interpolation(box, 2, 200).make(context);
    result(*op, transpose);
    const auto compiled = context.compilations();
    for (const int most : {500, 0, 3}) {
      const Problem moved = interpolation(box, 2, most, 8);
      op->update(moved.spec, {std::make_shared<Vector>(context, moved.passive[0])});
      EXPECT_LT(relative_error(result(*op, transpose), result(*moved.make(reference_backend()), transpose)), 1e-12);
    }
    EXPECT_EQ(context.compilations(), compiled);
  }
}

}  // namespace
}  // namespace sinter::testing
