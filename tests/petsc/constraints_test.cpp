// Rollers and rotated periodic pairs. Under a pressure of 1 from all sides, a body of any shape shrinks evenly.
#include <cmath>
#include <numbers>
#include <sinter/physics/solid.hpp>

#include "blocks.hpp"
#include "physics.hpp"

namespace test {
namespace {

using sinter::Dirichlet;
using std::numbers::pi;

/// Hooke has a lambda of 1.5 and a mu of 1.
std::vector<Formula> shrinking(int dim, const std::string& shift = "0") {
  std::vector<Formula> u;
  u.reserve(dim);
  for (int d = 0; d < dim; d++) u.emplace_back(shift + " - " + "xyz"[d] + (dim == 2 ? "/5" : "/6.5"));
  return u;
}

Form pressed(const Space& space, const std::vector<std::string>& groups) {
  Form form(space, {Hooke{}, {0.0, 0.0}});
  for (const std::string& group : groups) form.add({sinter::physics::Pressure<false>{}, {1.0}}, Region::faces(group));
  return form;
}

/// The shell, its assembled matrix, its diagonal and its blocks are one operator, and multigrid solves with it.
void expect_consistent(const Space& space, Form& form, Vec expected, bool exact_diagonal = true) {
  for (PCType type : {PCLU, "hpmg", "pmg", PCPBJACOBI})
    EXPECT_LT(distance(solve(space, form, type), expected), 1e-8) << type;
  Handle<Mat> sparse;
  call(MatConvert(form.jacobian(), MATAIJ, MAT_INITIAL_MATRIX, sparse.out()));
  const Handle<Vec> x = random_vector(space), diagonal = space.create_vector();
  EXPECT_LT(distance(times(form.jacobian(), x), times(sparse, x)), 1e-13);
  call(MatGetDiagonal(form.jacobian(), diagonal));
  call(MatGetDiagonal(sparse, x));
  EXPECT_LT(distance(diagonal, x), exact_diagonal ? 1e-13 : 0.2);
}

/// The columns are the images of the axes.
constexpr std::array<Place, 3> tilt{
    {{2.0 / 3, -1.0 / 3, 2.0 / 3}, {2.0 / 3, 2.0 / 3, -1.0 / 3}, {-1.0 / 3, 2.0 / 3, 2.0 / 3}}};

Place tilted(const Place& x) {
  Place y{};
  for (int i = 0; i < 9; i++) y[i / 3] += tilt[i / 3][i % 3] * x[i % 3];
  return y;
}

/// The unit square becomes a rhombus with an angle at the origin.
std::function<Place(const Place&)> wedge(double angle) {
  return [=](const Place& x) { return Place{x[0] + std::cos(angle) * x[1], std::sin(angle) * x[1], x[2]}; };
}

TEST(Constraints, RollersOnATiltedCube) {
  const sinter::Mesh mesh = shaped_mesh(cube_cells(2, Cut::mixed), {.map = tilted});
  sinter::SpaceOptions options{
      .degree = 2, .components = 3, .dirichlet = {Dirichlet::roller("x0"), Dirichlet::roller("y0")}};
  EXPECT_NE(free_motion(Space(plain(), mesh, options)), "");
  options.dirichlet.push_back(Dirichlet::roller("z0"));
  const Space space(plain(), mesh, options);
  EXPECT_EQ(free_motion(space), "");
  Form form = pressed(space, {"x1", "y1", "z1"});
  const Handle<Vec> u = values(space, shrinking(3));
  expect_consistent(space, form, u);
  const std::vector<std::vector<double>> forces = form.reactions(u);
  for (int i = 0; i < 9; i++) EXPECT_NEAR(forces[i / 3][i % 3], tilt[i % 3][i / 3], 1e-10);
}

TEST(Constraints, ARollerMeetsAPrescribedComponent) {
  // The body also slides along the roller, which lies at 45 degrees.
  const Space space(plain(), shaped_mesh(square_cells(3), {.map = wedge(pi / 4)}),
                    {.degree = 2, .components = 2, .dirichlet = {Dirichlet::roller("x0"), {"y0", {0.25}, {1}}}});
  Form form = pressed(space, {"x1", "y1"});
  expect_consistent(space, form, values(space, shrinking(2, "0.25")));
}

TEST(Constraints, ACurvedRollerSlides) {
  // A quarter of a pipe in a rigid sleeve, with u_r = (4 / r - r) / 13.
  const auto polar = [](const Place& x) {
    return Place{(1 + x[0]) * std::cos(pi / 2 * x[1]), (1 + x[0]) * std::sin(pi / 2 * x[1]), 0};
  };
  const sinter::Mesh mesh = shaped_mesh(square_cells(6), {.map = polar, .degree = 3});
  const Space space(plain(), mesh,
                    {.degree = 3,
                     .components = 2,
                     .dirichlet = {Dirichlet::roller("x1"), Dirichlet::roller("y0"), Dirichlet::roller("y1")}});
  Form form = pressed(space, {"x0"});
  const Handle<Vec> exact = values(space, {Formula("x*(4/(x^2 + y^2) - 1)/13"), Formula("y*(4/(x^2 + y^2) - 1)/13")});
  EXPECT_LT(distance(solve(space, form, "pmg"), exact), 1e-3);

  // The sleeve alone lets it turn, also when it is made of flat facets.
  const Space sliding(plain(), shaped_mesh(square_cells(6), {.map = polar}),
                      {.components = 2, .dirichlet = {Dirichlet::roller("x1")}});
  EXPECT_EQ(sliding.prescribed(), 7);
}

TEST(Constraints, ASectorIsPeriodicByRotation) {
  for (const int dim : {2, 3}) {
    for (const int refinements : {0, 1}) {
      const double angle = 2 * pi / 5;
      const sinter::Mesh mesh = shaped_mesh(dim == 2 ? square_cells(2) : cube_cells(2 - refinements, Cut::prisms),
                                            {.map = wedge(angle), .refinements = refinements, .sector = angle});
      sinter::SpaceOptions options{.degree = 5 - dim, .components = dim};
      if (dim == 3) options.dirichlet.push_back(Dirichlet::roller("z0"));
      EXPECT_EQ(free_motion(Space(plain(), mesh, options)), "it can turn about z");
      options.dirichlet.emplace_back("x1", shrinking(dim));
      const Space space(plain(), mesh, options);
      Form form = pressed(space, dim == 2 ? std::vector<std::string>{"y1"} : std::vector<std::string>{"y1", "z1"});
      expect_consistent(space, form, values(space, shrinking(dim)), false);
    }
  }
}

TEST(Constraints, AScalarIsTheSameAcrossASector) {
  const sinter::Mesh mesh = shaped_mesh(square_cells(3), {.sector = pi / 2});
  const Formula u("x^3*y - x*y^3");
  const Space space(plain(), mesh.dm(), {.degree = 4, .dirichlet = {{"boundary", {u}}}});
  Form form(space, diffusion(1.0));
  EXPECT_EQ(space.dofs(), 12 * 12 - 11);
  EXPECT_LT(norms(space, solve(space, form, "pmg"), u)[2], 1e-20);

  EXPECT_ERROR(Space(plain(), mesh, {.components = 2, .dirichlet = {{"x1", {}, {0}}}}), "rotation mixes it");
  EXPECT_ERROR(Space(plain(), mesh, {.dirichlet = {{"x0", {0.0}}, {"y0", {1.0}}}}), "different Dirichlet values");
  EXPECT_ERROR(Space(plain(), mesh, {.dirichlet = {Dirichlet::roller("x1")}}), "needs a vector field");
}

}  // namespace
}  // namespace test
