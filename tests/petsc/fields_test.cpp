// Mixed spaces, the blocks of their Jacobians, and field splits.
#include "fields.hpp"

#include <fmt/format.h>
#include <petscds.h>

#include <cmath>
#include <numbers>
#include <sinter/physics/general_solid.hpp>

#include "support.hpp"

namespace test {
namespace {

using sinter::Dirichlet;
using sinter::MixedSpace;

constexpr const char* square = "-dm_plex_dim 2 -dm_plex_box_faces 4,3 -mesh_distort 0.2";

struct Solved {
  Handle<Vec> u;
  PetscInt iterations = 0;
};

/// Solves a linear problem with a KSP of some options.
Solved solve_with(Form& form, const std::string& options, bool attach = true) {
  const Options pushed("-ksp_rtol 1e-11 -ksp_gmres_restart 200 -ksp_max_it 300 " + options);
  Solved solved{form.space().create_vector()};
  const Handle<Vec> load = form.space().create_vector();
  Handle<KSP> ksp;
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  form.residual(nullptr, load);
  call(VecScale(load, -1));
  call(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
  call(KSPSetFromOptions(ksp));
  attach ? form.attach(ksp) : call(KSPSetOperators(ksp, form.jacobian(), form.jacobian()));
  call(KSPSolve(ksp, load, solved.u));
  call(KSPGetIterationNumber(ksp, &solved.iterations));
  call(KSPGetConvergedReason(ksp, &reason));
  EXPECT_GT(reason, 0) << options;
  return solved;
}

/// The Jacobian against differences of the residual.
void expect_derivative(Form& form) {
  const MixedSpace space = form.space();
  const Handle<Vec> u = random_vector(space), x = random_vector(space);
  form.linearize(u);
  const Handle<Vec> product = times(form.jacobian(), x), above = space.create_vector(), below = space.create_vector();
  constexpr double step = 1e-5;
  call(VecAXPY(u, step, x));
  form.residual(u, above);
  call(VecAXPY(u, -2 * step, x));
  form.residual(u, below);
  call(VecAXPBY(above, -0.5 / step, 0.5 / step, below));
  EXPECT_LT(distance(product, above), 1e-8);
}

/// That, and its transpose, diagonal, assembly and blocks against it.
void expect_consistent(Form& form) {
  expect_derivative(form);
  const MixedSpace space = form.space();
  const Handle<Vec> above = space.create_vector(), below = space.create_vector();
  Handle<Mat> sparse;
  call(MatConvert(form.jacobian(), MATAIJ, MAT_INITIAL_MATRIX, sparse.out()));
  expect_same_matrix(form.jacobian(), sparse);
  call(MatGetDiagonal(form.jacobian(), above));
  call(MatGetDiagonal(sparse, below));
  EXPECT_LT(distance(above, below), 1e-13);
  for (int i = 0; i < space.size() * space.size(); i++) {
    Handle<Mat> block, of_sparse, assembled;
    IS rows = space.indices(i / space.size()), columns = space.indices(i % space.size());
    call(MatCreateSubMatrix(form.jacobian(), rows, columns, MAT_INITIAL_MATRIX, block.out()));
    call(MatCreateSubMatrix(sparse, rows, columns, MAT_INITIAL_MATRIX, of_sparse.out()));
    expect_same_matrix(block, of_sparse);
    // Only a block with operators of its own can be assembled.
    call(MatConvert(block, MATAIJ, MAT_INITIAL_MATRIX, assembled.out()));
    expect_same_matrix(assembled, of_sparse);
  }
}

TEST(Fields, JacobianAndBlocksAreTheResidualsDerivative) {
  for (const char* shape : {"", " -dm_plex_simplex"}) {
    const Handle<DM> dm = mesh(square + std::string(shape));
    const Space vectors(
        plain(), dm,
        {.degree = 2, .components = 2, .dirichlet = {{"1", {Formula("x")}, {1}}, Dirichlet::roller("2"), "4"}});
    const Space scalars(plain(), dm, {.dirichlet = {{"3", {0.5}}}}), broken(plain(), dm, {.discontinuous = true});
    Form form({vectors, scalars, broken, scalars});
    form.add({Entangled{}, {Formula("x*y"), 0.5}});
    form.add({Entangled{}, {sinter::Unknown(1), 0.25}}, {}, {0, 2});
    form.add({Entangled{}, {1.0, 1.0}}, Region::faces("3"), {0, 3});
    form.add(diffusion(1.0, 1.0), {}, {3});
    expect_consistent(form);
  }
}

TEST(Fields, FusedKernelsGiveTheSame) {
  const Handle<DM> dm = mesh(square);
  const Space vectors(fused(), dm, {.degree = 2, .components = 2, .dirichlet = {"4"}});
  Form form({vectors, Space(fused(), dm, {.discontinuous = true})}, {Entangled{}, {Formula("x*y"), 0.5}});
  expect_consistent(form);
}

/// Poiseuille's flow is in the space: u = (y (1 - y), 0) and p = 2 viscosity (1 - x), with a free outlet.
/// A heated body of revolution whose moduli vary, so that every coefficient counts.
template <class Model, class... Potential>
void expect_tangents_of(const Potential&... potential) {
  using namespace sinter::physics;  // NOLINT(google-build-using-namespace)
  using Split = std::conditional_t<sizeof...(Potential) == 0, Model, SplitEnergy>;
  const Handle<DM> dm = mesh("-dm_plex_dim 2 -dm_plex_box_faces 2,2 -dm_plex_box_lower 20,0 -dm_plex_box_upper 60,40");
  const Space displacement(fused(), dm, {.degree = 2, .components = 2}), pressure(fused(), dm, {});
  const sinter::Coefficients all{Formula("x"), Formula("1/x"), 0.0, 0.1, 0.1, Formula("2 + y/40"), 1.5, 0.5, 0.3};
  for (Form form :
       {Form(displacement, {GeneralSolid<FiniteLaw<Model>, SolidPart::equations>{}, all, potential...}),
        Form({displacement, pressure}, {MixedSolid<FiniteLaw<Split>, SolidPart::equations>{0.7}, all, potential...})})
    expect_derivative(form);
}

TEST(Fields, StoredTangentsOfSolidsAreTheirDerivatives) {
  namespace physics = sinter::physics;
  expect_tangents_of<physics::Graded<physics::NeoHookean>>();
  expect_tangents_of<physics::Graded<physics::IsochoricNeoHookean>>();
  expect_tangents_of<physics::Graded<physics::MooneyRivlin>>();
  expect_tangents_of<physics::WholeEnergy>(
      sinter::Potential{.formula = Formula("(I1/J^(2/3) - 3) + (I2/J^(4/3) - 3)^2 + 9*(J - 1)^2", {"I1", "I2", "J"}),
                        .logarithmic = {false, false, true}});
}

TEST(Fields, EveryPreconditionerSolvesASaddlePoint) {
  const Handle<DM> dm = mesh("-dm_plex_dim 2 -dm_plex_box_faces 6,5");
  const std::vector<Formula> flow{Formula("y*(1 - y)"), 0.0};
  const Space velocity(fused(), dm, {.degree = 2, .components = 2, .dirichlet = {"1", "3", {"4", flow}}});
  const MixedSpace space{velocity, Space(fused(), dm, {})};
  for (const double viscosity : {1.0, 1e-6}) {
    Form form(space, {Stokes<false>{viscosity}, {0.0, 0.0}});
    const Handle<Vec> pressure = values(space[1], {Formula(fmt::format("2 * {} * (1 - x)", viscosity))});
    for (const char* options :
         {"", "-pc_type pmg -mg_levels_ksp_max_it 2", "-pc_type gamg", "-pc_type lu", "-pc_type fieldsplit",
          "-pc_type fieldsplit -fieldsplit_0_pc_type lu -pc_fieldsplit_schur_fact_type full",
          ("-pc_type fieldsplit -pc_fieldsplit_schur_precondition selfp -fieldsplit_0_pc_type gamg "
           "-fieldsplit_0_ksp_type preonly -fieldsplit_1_pc_type jacobi -fieldsplit_1_ksp_type preonly")}) {
      const Solved solved = solve_with(form, options);
      EXPECT_LT(distance(space.part(0, solved.u), values(velocity, flow)), 1e-8) << options;
      EXPECT_LT(distance(space.part(1, solved.u), pressure), 1e-8) << options;
      if (*options == '\0') {
        EXPECT_LE(solved.iterations, 40);
      }
    }
    for (const char* options : {"-pc_type pmg", "-pc_type fieldsplit"})
      EXPECT_LT(distance(space.part(1, solve_with(form, options, false).u), pressure), 1e-8) << options;
  }
}

TEST(Fields, ASaddlePointIsSplitIntoAnUpperTriangleUnlessTheUserAsksForMore) {
  const Handle<DM> dm = mesh("-dm_plex_dim 2 -dm_plex_box_faces 6,5");
  const Space velocity(fused(), dm,
                       {.degree = 2, .components = 2, .dirichlet = {"1", "3", {"4", {Formula("y*(1 - y)"), 0.0}}}});
  Form form({velocity, Space(fused(), dm, {})}, {Stokes<false>{}, {0.0, 0.0}});
  // So rough a solve shows which preconditioner made it.
  const auto rough = [&](const std::string& options) { return solve_with(form, "-ksp_rtol 1e-2 " + options).u; };
  const std::string named = "-pc_fieldsplit_type schur -pc_fieldsplit_schur_fact_type ";
  const Handle<Vec> upper = rough(named + "upper"), full = rough(named + "full");
  EXPECT_GT(distance(upper, full), 1e-6);
  EXPECT_LT(distance(rough(""), upper), 1e-12);
  EXPECT_LT(distance(rough("-pc_fieldsplit_schur_fact_type full"), full), 1e-12);
}

TEST(Fields, MultigridRunsOnEachBlockOfCoupledEquations) {
  const Handle<DM> dm = mesh(square);
  Form form({Space(plain(), dm, {.degree = 2, .components = 2, .dirichlet = {{"4", {0.1, 0.2}}}}),
             Space(plain(), dm, {.degree = 3, .dirichlet = {{"1", {0.3}}}})},
            {Entangled{}, {0.0, 0.5}});
  const Solved direct = solve_with(form, "-pc_type lu"), split = solve_with(form, "");
  EXPECT_LT(distance(split.u, direct.u), 1e-9);
  EXPECT_LE(split.iterations, 14);
  EXPECT_LT(distance(solve_with(form, "-pc_type pbjacobi").u, direct.u), 1e-8);
}

TEST(Fields, ShellGoesStraightToPreconditionersThatNeedEntries) {
  const Space space(fused(), mesh(square), {.degree = 2, .dirichlet = {{"boundary", {Formula("x + y")}}}});
  Form form(space, diffusion(2.0));
  std::vector<std::string> types{"gamg", "bjacobi", "asm", "redundant"};
  if (PetscDefined(HAVE_HYPRE) && !fused().on_device()) types.emplace_back("hypre");
  int ranks = 0;
  MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
  if (ranks == 1) types.insert(types.end(), {"lu", "cholesky", "ilu"});
  for (const std::string& type : types)
    EXPECT_LT(distance(solve_with(form, "-pc_type " + type, false).u, values(space, {Formula("x + y")})), 1e-8) << type;
}

TEST(Fields, FaceTermSeesTheWholeGradient) {
  const Formula exact("x^2 - y^2 + x*y + z");
  for (const char* box : {"-dm_plex_box_faces 2,2,2", "-dm_plex_box_faces 2,1,2 -dm_plex_simplex"}) {
    const Space space(fused(), mesh(box), {.degree = 2});
    Form form(space, diffusion(1.0));
    form.add({Nitsche{100}, {exact}}, Region::faces());
    EXPECT_LT(distance(solve_with(form, "-pc_type lu").u, values(space, {exact})), 1e-9) << box;
  }
}

PetscErrorCode inflow(PetscInt /*dim*/, PetscReal /*time*/, const PetscReal* x, PetscInt /*count*/, PetscScalar* u,
                      void* /*context*/) {
  u[0] = x[1] * (1 - x[1]);
  u[1] = 0;
  return PETSC_SUCCESS;
}

PetscErrorCode falling(PetscInt /*dim*/, PetscReal /*time*/, const PetscReal* x, PetscInt /*count*/, PetscScalar* p,
                       void* /*context*/) {
  p[0] = 2 * (1 - x[0]);
  return PETSC_SUCCESS;
}

TEST(Fields, AdoptsSeveralFields) {
  const Handle<DM> dm = mesh("-dm_plex_dim 2 -dm_plex_box_faces 4,3");
  Handle<PetscFE> velocity, pressure;
  DMLabel sides = nullptr;
  call(PetscFECreateLagrange(PETSC_COMM_SELF, 2, 2, PETSC_FALSE, 2, PETSC_DETERMINE, velocity.out()));
  call(PetscFECreateLagrange(PETSC_COMM_SELF, 2, 1, PETSC_FALSE, 1, PETSC_DETERMINE, pressure.out()));
  call(PetscFECopyQuadrature(velocity, pressure));
  for (PetscFE element : {static_cast<PetscFE>(velocity), static_cast<PetscFE>(pressure)})
    call(DMAddField(dm, nullptr, reinterpret_cast<PetscObject>(element)));
  call(DMCreateDS(dm));
  call(DMGetLabel(dm, "Face Sets", &sides));
  constexpr std::array<PetscInt, 3> walls{1, 3, 4};
  call(DMAddBoundary(dm, DM_BC_ESSENTIAL, "walls", sides, 3, walls.data(), 0, 0, nullptr,
                     reinterpret_cast<PetscVoidFn*>(reinterpret_cast<void (*)()>(inflow)), nullptr, nullptr, nullptr));

  const MixedSpace space = MixedSpace::adopt(plain(), dm);
  Form nonlinear(space, {Entangled{}, {1.0, 0.5}}), form(space, {Stokes<false>{}, {0.0, 0.0}});
  expect_consistent(nonlinear);
  Handle<Vec> exact;
  std::array functions{&inflow, &falling};
  call(DMCreateGlobalVector(dm, exact.out()));
  call(DMProjectFunction(dm, 0, functions.data(), nullptr, INSERT_VALUES, exact));
  EXPECT_LT(distance(solve_with(form, "").u, exact), 1e-8);
}

TEST(Fields, PcmgRunsOnTheUsersHierarchy) {
  const Handle<DM> dm = mesh("-dm_plex_dim 2 -dm_plex_box_faces 3,3");
  Handle<PetscFE> element;
  DMLabel sides = nullptr;
  call(PetscFECreateLagrange(PETSC_COMM_SELF, 2, 1, PETSC_FALSE, 1, PETSC_DETERMINE, element.out()));
  call(DMAddField(dm, nullptr, reinterpret_cast<PetscObject>(static_cast<PetscFE>(element))));
  call(DMCreateDS(dm));
  call(DMGetLabel(dm, "Face Sets", &sides));
  constexpr std::array<PetscInt, 2> ends{2, 4};
  call(DMAddBoundary(dm, DM_BC_ESSENTIAL, "ends", sides, 2, ends.data(), 0, 0, nullptr,
                     reinterpret_cast<PetscVoidFn*>(reinterpret_cast<void (*)()>(falling)), nullptr, nullptr, nullptr));
  std::vector<Handle<DM>> levels(3);
  for (std::size_t i = 0; i < levels.size(); i++) {
    DM coarser = i == 0 ? static_cast<DM>(dm) : levels[i - 1];
    call(DMRefine(coarser, PETSC_COMM_WORLD, levels[i].out()));
    call(DMSetCoarseDM(levels[i], coarser));
    call(DMPlexSetRegularRefinement(levels[i], PETSC_TRUE));
  }
  const Space space = Space::adopt(plain(), levels.back());
  Form form(space, diffusion(1.0));
  for (const char* more : {"", " -snes_mf_operator"}) {
    const Options pushed(std::string("-pc_type mg -pc_mg_levels 4 -ksp_rtol 1e-6 -snes_rtol 1e-10") + more);
    const Handle<Vec> u = space.create_vector();
    Handle<SNES> snes;
    PetscInt newton = 0, krylov = 0;
    call(SNESCreate(PETSC_COMM_WORLD, snes.out()));
    call(SNESSetDM(snes, levels.back()));
    call(SNESSetFromOptions(snes));
    form.attach(snes);
    call(SNESSolve(snes, nullptr, u));
    call(SNESGetIterationNumber(snes, &newton));
    call(SNESGetLinearSolveIterations(snes, &krylov));
    EXPECT_LT(distance(u, values(space, {Formula("2*(1 - x)")})), 1e-9) << more;
    EXPECT_LE(krylov, 7 * newton) << more;
  }
}

TEST(Fields, RefusesPhysicsThatDoesNotFit) {
  const Handle<DM> dm = mesh(square);
  const Space vectors(plain(), dm, {.components = 2}), scalars(plain(), dm, {});
  EXPECT_ERROR(Form(vectors, Entangled{}), "takes 2 fields");
  EXPECT_ERROR(Form({scalars, vectors}, Entangled{}), "takes 2 components");
  EXPECT_ERROR(Form({vectors, scalars}).add(Entangled{}, {}, {0, 2}), "no such field");
  EXPECT_ERROR(Form({vectors, scalars}, FlowMeasures{}), "needs one for each State");
  EXPECT_ERROR(MixedSpace({vectors, Space(plain(), mesh("-dm_plex_dim 2 -dm_plex_box_faces 5,5"), {})}), "one mesh");
  EXPECT_ERROR(Space(plain(), dm, {.dirichlet = {"1"}, .discontinuous = true}), "no Dirichlet");
}

// The acceptance problems of Stokes flow.

Form stokes(DM dm, int dim, std::vector<Dirichlet> walls, const sinter::Physics& physics) {
  return {{Space(fused(), dm, {.degree = 2, .components = dim, .dirichlet = std::move(walls)}), Space(fused(), dm, {})},
          physics};
}

/// deal.II's step-104 has errors of 6.0e-3 and 1.2e-2 on 8^3 cells; the others below are its too.
void expect_errors_of_peer(int cells, double of_velocity, double of_pressure) {
  // With s = sin^2(pi x), the stream function is s(x) s(y) s(z). These are the derivatives of s.
  const auto s = [](int order, char x) {
    constexpr std::array texts{"sin(pi*{0})^2", "pi*sin(2*pi*{0})", "2*pi^2*cos(2*pi*{0})", "(-4*pi^3)*sin(2*pi*{0})"};
    return fmt::format(fmt::runtime(texts.at(order)), x);
  };
  const auto derivative = [&](int along, int twice) {
    std::string product = "1";
    for (int d = 0; d < 3; d++) product += "*" + s((d == along ? 1 : 0) + (d == twice ? 2 : 0), "xyz"[d]);
    return product;
  };
  std::vector<Formula> force, exact{Formula("cos(pi*x)*cos(pi*y)*cos(pi*z)")};
  for (int c = 0; c < 3; c++) {
    const int a = (c + 1) % 3, b = (c + 2) % 3;
    std::string text = fmt::format("-pi*sin(pi*{})*cos(pi*{})*cos(pi*{})", "xyz"[c], "xyz"[a], "xyz"[b]);
    for (int d = 0; d < 3; d++) text += " - " + derivative(a, d) + " + " + derivative(b, d);
    force.emplace_back(text);
    exact.emplace_back(derivative(a, -1) + " - " + derivative(b, -1));
  }
  Form form =
      stokes(mesh(fmt::format("-dm_plex_box_faces {0},{0},{0}", cells)), 3, {"boundary"}, {Stokes<false>{}, force});
  const Solved solved = solve_with(form, "-ksp_rtol 1e-8");
  const std::vector<double> sums = sinter::integrate(form.space(), {{{FlowMeasures{}, exact}}}, solved.u, 1);
  EXPECT_NEAR(std::sqrt(sums[3]), of_velocity, 0.25 * of_velocity);
  EXPECT_NEAR(std::sqrt(sums[2] - sums[1] * sums[1]), of_pressure, 0.25 * of_pressure);
  EXPECT_LE(solved.iterations, 30);
}

TEST(Stokes, HasThePeersErrors) { expect_errors_of_peer(8, 6.0e-3, 1.2e-2); }

TEST(LongStokes, HasThePeersErrorsOnAFinerMesh) { expect_errors_of_peer(16, 7.6e-4, 1.2e-3); }

TEST(LargeStokes, HasThePeersErrorsWithMillionsOfUnknowns) { expect_errors_of_peer(64, 1.2e-5, 5.6e-5); }

/// The values are from an independent solver.
TEST(Stokes, CavityWithASmoothLid) {
  Form form = stokes(mesh("-dm_plex_dim 2 -dm_plex_box_faces 16,16"), 2,
                     {"boundary", {"3", {Formula("16*x^2*(1 - x)^2"), 0.0}}}, {Stokes<true>{}, {0.0, 0.0}});
  const Handle<Vec> u = solve_with(form, "-ksp_rtol 1e-9").u;
  const std::vector<sinter::Piece> measures{{{FlowMeasures{}, {0.0, 0.0, 0.0}}}};
  EXPECT_NEAR(sinter::sample(form.space(), measures, u, std::array{0.5, 0.5})[5], -0.165473, 1e-3 * 0.165473);
  EXPECT_NEAR(sinter::sample(form.space(), measures, u, std::array{0.25, 0.75})[6], 0.245510, 1e-3 * 0.245510);
  EXPECT_NEAR(sinter::integrate(form.space(), measures, u)[4], 3.37881, 1e-3 * 3.37881);
}

double drag(const std::string& file, int dim) {
  std::vector<Formula> motion(dim, 0.0);
  motion[0] = 1.0;
  Form form = stokes(mesh("-dm_plex_filename tests/petsc/" + file), dim, {{"body", motion}, "wall"},
                     {Stokes<true>{}, {0.0, 0.0, 0.0}});
  return form.reactions(solve_with(form, "-ksp_rtol 1e-8").u)[0][0];
}

TEST(Stokes, DragOfACylinderInAContainer) {
  const double exact = 4 * std::numbers::pi / (std::log(2) - 0.6);
  EXPECT_NEAR(drag("annulus.msh", 2), exact, 2e-3 * exact);
}

TEST(LongStokes, DragOfASphereInAContainer) {
  const double exact = 6 * std::numbers::pi * (1 - 1.0 / 32) / (1 - 9.0 / 8 + 5.0 / 16 - 9.0 / 128 + 1.0 / 64);
  EXPECT_NEAR(drag("shell.msh", 3), exact, 1e-2 * exact);
}

}  // namespace
}  // namespace test
