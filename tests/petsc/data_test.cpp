// Coefficients from vectors, the derivatives by them, and histories.
#include <sinter/physics/integrands.hpp>

#include "../../examples/viscoelastic/maxwell.hpp"
#include "fields.hpp"
#include "support.hpp"

namespace test {
namespace {

using sinter::Given;
using sinter::PointData;
using sinter::physics::Diffusion;
using sinter::physics::FirstCoefficient;

constexpr const char* square = "-dm_plex_dim 2 -dm_plex_box_faces 4,3";

double integral(const Space& space, const sinter::Coefficient& coefficient, const Region& region = {}) {
  return sinter::integrate(space, {FirstCoefficient{}, {coefficient}}, nullptr, region)[0];
}

TEST(Data, EachKindOfCoefficientHasItsValues) {
  const Handle<DM> dm = mesh(square);
  const Space space(plain(), dm, {}),
      other(plain(), dm, {.degree = 3, .components = 2, .dirichlet = {{"3", {Formula("x^3"), 1.0}}}});
  const Handle<Vec> field = values(other, {Formula("x^3*y"), Formula("y^2")});
  EXPECT_NEAR(integral(space, Given(other, field)[0]), 1.0 / 8, 1e-14);
  EXPECT_NEAR(integral(space, Given::gradient(other, field)[1]), 1.0 / 4, 1e-14);
  EXPECT_NEAR(integral(space, Given(other, field)[0], Region::faces("3")), 1.0 / 4, 1e-14);
  EXPECT_NEAR(integral(space, {Formula("x * b", {"x", "y", "z", "t", "a", "b"}), {Given(other, field)}}), 1.0 / 6,
              1e-14);

  const PointData cells = PointData::on_cells(space, 2), points = PointData::at_points(other);
  cells.interpolate({1.0, Formula("x^2")});
  points.interpolate({Formula("x^7")});
  // The midpoint rule lacks h^2 / 12.
  EXPECT_NEAR(integral(space, Given(cells)[1]), 1.0 / 3 - 1.0 / 192, 1e-14);
  EXPECT_NEAR(integral(space, Given(cells)[1], Region::faces("2")), 49.0 / 64, 1e-14);
  EXPECT_NEAR(integral(space, Given(points)), 1.0 / 8, 1e-14);
  EXPECT_ERROR(integral(space, Given(points), Region::faces("2")), "at other points");
  const Space elsewhere(plain(), mesh("-dm_plex_dim 2 -dm_plex_box_faces 5,3"), {});
  EXPECT_ERROR(integral(elsewhere, Given(cells)[0]), "another mesh");
}

TEST(Data, CellsAreInTheOrderOfTheDm) {
  const Handle<DM> dm = mesh(square);
  const Space space(plain(), dm, {});
  const PointData data = PointData::on_cells(space);
  data.interpolate({Formula("x + 10*y")});
  PetscInt first = 0, end = 0;
  const double* entries = nullptr;
  call(DMPlexGetHeightStratum(dm, 0, &first, &end));
  call(VecGetArrayRead(data.values(), &entries));
  for (PetscInt cell = first; cell < end; cell++) {
    std::array<double, 3> centre{};
    call(DMPlexComputeCellGeometryFVM(dm, cell, nullptr, centre.data(), nullptr));
    EXPECT_NEAR(entries[cell - first], centre[0] + 10 * centre[1], 1e-13);
  }
  call(VecRestoreArrayRead(data.values(), &entries));
}

/// With u = 0 on the left and a unit flux on the right, u(1) is the integral of 1 / k.
TEST(Data, NewValuesReachThePreconditionerAndCompileNothing) {
  const Space space(fused(), mesh(square), {.degree = 3, .dirichlet = {"4"}});
  const PointData k = PointData::on_cells(space);
  for (const char* type : {"hpmg", "pmg", PCLU}) {
    k.interpolate({1.0});
    Form form(space, {Diffusion{}, {Given(k), 0.0, 0.0}});
    form.add(diffusion(0.0, 0.0, 1.0), Region::faces("2"));
    const Options pushed(std::string("-ksp_rtol 1e-12 -pc_type ") + type);
    const Handle<Vec> u = space.create_vector(), load = space.create_vector();
    Handle<KSP> ksp;
    call(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
    call(KSPSetFromOptions(ksp));
    form.attach(ksp);
    k.interpolate({Formula("1 + 999*(x > 0.5)")});
    std::int64_t compilations = 0;
    for (const double scale : {1.0, 1e6}) {
      call(VecScale(k.values(), scale));
      form.residual(nullptr, load);
      call(VecScale(load, -1));
      call(KSPSolve(ksp, load, u));
      PetscInt iterations = 0;
      call(KSPGetIterationNumber(ksp, &iterations));
      EXPECT_NEAR(space.extremes(u)[1] * scale, 0.5005, 1e-9);
      EXPECT_LE(iterations, type == std::string(PCLU) ? 2 : 14);
      if (scale == 1) compilations = fused().compilations();
    }
    EXPECT_EQ(fused().compilations(), compilations);
  }
}

void expect_derivative(Form& form, const Given& by, Vec data) {
  const sinter::MixedSpace space = form.space();
  const Handle<Vec> u = random_vector(space), above = space.create_vector(), below = space.create_vector();
  Handle<Vec> direction;
  call(VecDuplicate(data, direction.out()));
  call(VecSetRandom(direction, nullptr));
  Mat derivative = form.derivative(by, u);
  const Handle<Vec> product = times(derivative, direction);
  Handle<Mat> sparse;
  call(MatConvert(derivative, MATAIJ, MAT_INITIAL_MATRIX, sparse.out()));
  expect_same_matrix(derivative, sparse);
  constexpr double step = 1e-5;
  call(VecAXPY(data, step, direction));
  form.residual(u, above);
  call(VecAXPY(data, -2 * step, direction));
  form.residual(u, below);
  call(VecAXPBY(above, -0.5 / step, 0.5 / step, below));
  EXPECT_LT(distance(product, above), 1e-8);
}

TEST(Data, DerivativesAgreeWithDifferences) {
  const Handle<DM> dm = mesh(square + std::string(" -mesh_distort 0.2"));
  const Space vectors(plain(), dm,
                      {.degree = 2, .components = 2, .dirichlet = {{"1", {0.1}, {0}}, sinter::Dirichlet::roller("2")}});
  const Space scalars(plain(), dm, {}),
      other(plain(), dm, {.degree = 2, .components = 2, .dirichlet = {{"3", {0.5}, {1}}}});
  const PointData cells = PointData::on_cells(scalars, 2), points = PointData::at_points(vectors);
  const Handle<Vec> field = random_vector(other), scalar = random_vector(scalars);
  cells.interpolate({Formula("x"), Formula("y")});
  points.interpolate({Formula("x*y")});
  Form form({vectors, scalars});
  form.add({Entangled{}, {Given(cells)}});
  form.add({Entangled{}, {Given(cells)[1], Given(scalars, scalar)}}, Region::faces("4"));
  form.add(
      {Entangled{}, {Given(points), {Formula("a * sin(b)", {"x", "y", "z", "t", "a", "b"}), {Given(other, field)}}}});
  form.add({Entangled{}, {Given::gradient(other, field)[2], 0.0}});
  expect_derivative(form, Given(cells), cells.values());
  expect_derivative(form, Given(points), points.values());
  expect_derivative(form, Given(other, field), field);
  expect_derivative(form, Given(scalars, scalar), scalar);
  EXPECT_ERROR((void)form.derivative(Given(PointData::on_cells(scalars)), nullptr), "no term");
}

TEST(Data, FusedDerivativesAgreeWithDifferences) {
  const Space space(fused(), mesh(square), {.degree = 2, .dirichlet = {"1"}});
  const PointData cells = PointData::on_cells(space), points = PointData::at_points(space);
  const Handle<Vec> field = random_vector(space);
  Form form(space, {Diffusion{}, {Given(cells), Given(points), Given(space, field)}});
  expect_derivative(form, Given(cells), cells.values());
  expect_derivative(form, Given(points), points.values());
  expect_derivative(form, Given(space, field), field);
}

/// The solution is uniform: f and the greatest value that was committed.
TEST(Data, HistoryChangesOnlyByCommitAndRollback) {
  const Space space(fused(), mesh(square), {.degree = 2});
  Form form(space, {Ratchet{}, {0.0, 1.0}});
  const auto level = [&] { return space.extremes(solve(space, form, "pmg"))[1]; };
  EXPECT_NEAR(level(), 1, 1e-10);
  EXPECT_NEAR(level(), 1, 1e-10);
  form.commit(solve(space, form, "pmg"));
  EXPECT_NEAR(level(), 2, 1e-10);
  form.commit(solve(space, form, "pmg"));
  EXPECT_NEAR(level(), 3, 1e-10);
  form.rollback();
  EXPECT_NEAR(level(), 2, 1e-10);
  EXPECT_ERROR(form.rollback(), "no commit to undo");
  form.set(0, {Ratchet{}, {0.0, -5.0}});
  form.commit(solve(space, form, "pmg"));
  EXPECT_NEAR(integral(space, Given(form.history(0))[0]), 1, 1e-10);
  EXPECT_NEAR(integral(space, Given(form.history(0))[1]), 2, 1e-10);
}

// Under a shear of 1 that is held, each step leaves 1 / (1 + dt / time) of the fading stress.
TEST(Data, TheManualsViscoelasticSolidRelaxes) {
  const Handle<DM> cells = mesh(square);
  const Space space(plain(), cells, {.components = 2, .dirichlet = {{"boundary", {Formula("y"), 0.0}}}});
  Form form(space, Maxwell{.lasting_shear = 2, .fading_shear = 3, .relaxation_time = 4, .dt = 1});
  for (int step = 1; step <= 3; step++) {
    const Handle<Vec> u = solve(space, form, "lu");
    form.commit(u);
    EXPECT_NEAR(integral(Space(plain(), cells, {}), Given(form.history(0))[1]), (1 - std::pow(0.8, step)) / 2, 1e-12);
  }
}

TEST(Data, SamplesOfDataAtPointsAreTheirFit) {
  for (const char* shape : {"", " -dm_plex_simplex"}) {
    const Space space(plain(), mesh(std::string(square) + shape), {.degree = 2});
    const sinter::PointData data = sinter::PointData::at_points(space);
    data.interpolate({Formula("x^2 - 3*x*y")});
    const sinter::Physics value(sinter::physics::FirstCoefficient{}, {Given(data)});
    EXPECT_NEAR(sinter::sample(space, {{value}}, nullptr, std::array{1.0, 0.3})[0], 0.1, 1e-12);
    // The points are all inside.
    EXPECT_LT(sinter::peaks(space, {{value}}, nullptr)[0], 0.99);
  }
}

}  // namespace
}  // namespace test
