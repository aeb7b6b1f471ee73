// Forms under PETSc's time steppers.
#include <fmt/format.h>

#include <cmath>
#include <sinter/physics/integrands.hpp>

#include "fields.hpp"
#include "support.hpp"

namespace test {
namespace {

Handle<TS> stepper(Form& form, const std::string& options, double step, double end) {
  const Options pushed(
      fmt::format("-ts_time_step {} -ts_max_time {} -ts_adapt_type none -ts_exact_final_time matchstep "
                  "-ksp_rtol 1e-12 -snes_rtol 1e-11 {}",
                  step, end, options));
  Handle<TS> ts;
  call(TSCreate(PETSC_COMM_WORLD, ts.out()));
  call(TSSetFromOptions(ts));
  form.attach(ts);
  return ts;
}

/// The solution is in the space at all times, so all of the error is the stepper's. Its boundary values move.
class Moving {
 public:
  /// With two components, one of them is free on a side.
  explicit Moving(int components)
      : exact_(components, Formula("(1 + x + y^2) * sin(2*t + 1)")),
        space_(fused(), mesh("-dm_plex_dim 2 -dm_plex_box_faces 3,2"),
               {.degree = 2,
                .components = components,
                .dirichlet = {{"1", {exact_[0]}, {0}}, {"2", exact_}, {"3", exact_}, {"4", exact_}}}),
        form_(space_) {
    const sinter::Coefficients coefficients{0.02, Formula("2*(1 + x + y^2)*cos(2*t + 1) - 0.04*sin(2*t + 1)")};
    form_.add(components == 1 ? sinter::Physics(Heat{}, coefficients) : sinter::Physics(Heat<2>{}, coefficients));
  }

  double error(const std::string& options, double step) {
    space_.set_time(0);
    const Handle<Vec> u = values(space_, exact_);
    EXPECT_EQ(TSSolve(stepper(form_, options, step, 1), u), PETSC_SUCCESS) << options;
    return distance(u, values(space_, exact_));
  }

  void expect_order(const std::string& options, int order) {
    const double coarse = error(options, 1.0 / 16), fine = error(options, 1.0 / 32);
    EXPECT_GT(std::log2(coarse / fine), order - 0.25) << options;
    EXPECT_LT(fine, 10 * std::pow(1.0 / 32, order)) << options;
  }

 private:
  std::vector<Formula> exact_;
  Space space_;
  Form form_;
};

TEST(Time, EachMethodHasItsOrderWithMovingValues) {
  const std::vector<std::pair<std::string, int>> methods{{"beuler", 1},
                                                         {"bdf", 2},
                                                         {"theta", 2},
                                                         {"cn", 2},
                                                         {"alpha -ts_alpha_radius 0.5", 2},
                                                         {"dirk -ts_dirk_type es213sal", 2},
                                                         {"dirk -ts_dirk_type es324sal", 3},
                                                         {"dirk -ts_dirk_type s212", 2},
                                                         {"arkimex", 3},
                                                         {"arkimex -ts_arkimex_type 4", 4},
                                                         {"rosw", 3},
                                                         {"rosw -ts_rosw_type 2m", 2}};
  for (const int components : {1, 2}) {
    Moving problem(components);
    for (const auto& [method, order] : methods) problem.expect_order("-pc_type lu -ts_type " + method, order);
  }
}

TEST(Time, AnyPreconditionerGivesTheSame) {
  Moving problem(1);
  for (const char* method : {"bdf", "arkimex", "rosw"}) {
    const double direct = problem.error(fmt::format("-ts_type {} -pc_type lu", method), 0.25);
    for (const char* options : {"", "-pc_type gamg", "-pc_type jacobi"})
      EXPECT_NEAR(problem.error(fmt::format("-ts_type {} {}", method, options), 0.25), direct, 1e-3 * direct)
          << method << options;
  }
  const double direct = problem.error("-ts_type bdf -pc_type lu", 0.25);
  EXPECT_NEAR(problem.error("-ts_type bdf -snes_mf_operator -snes_rtol 1e-7", 0.25), direct, 1e-3 * direct);
}

/// u = t^2 is what a method of second order gives, if it takes its first slope at the right time.
TEST(Time, ARunMayStartAtAnyTime) {
  const Space space(plain(), mesh("-dm_plex_dim 2 -dm_plex_box_faces 3,2"), {.dirichlet = {{"1", {Formula("t^2")}}}});
  Form form(space, {Heat{}, {1.0, Formula("2*t")}});
  for (const char* method : {"dirk -ts_dirk_type es213sal", "arkimex", "cn"}) {
    space.set_time(3);
    const Handle<Vec> u = values(space, {9.0});
    call(TSSolve(stepper(form, fmt::format("-ts_init_time 3 -pc_type lu -ts_type {}", method), 0.25, 3.5), u));
    EXPECT_LT(distance(u, values(space, {3.5 * 3.5})), 1e-10) << method;
  }
}

TEST(Time, StepsCompileNothingAndKeepThePreconditioner) {
  const Space space(fused(), mesh("-dm_plex_dim 2 -dm_plex_box_faces 2,2"),
                    {.degree = 2, .dirichlet = {{"1", {Formula("sin(t)")}}}});
  Form form(space, {Heat{}, {1.0, Formula("x*t")}});
  const Handle<TS> ts = stepper(form, "-ts_type beuler -snes_type ksponly -pc_type jacobi", 1.0 / 1024, 1.0 / 1024);
  const Handle<Vec> u = space.create_vector();
  call(TSSolve(ts, u));
  const std::int64_t compilations = fused().compilations();
  std::array<PetscObjectState, 2> states{};
  call(PetscObjectStateGet(reinterpret_cast<PetscObject>(form.jacobian()), states.data()));
  call(TSSetMaxTime(ts, 0.125));
  call(TSSolve(ts, u));
  call(PetscObjectStateGet(reinterpret_cast<PetscObject>(form.jacobian()), &states[1]));
  EXPECT_EQ(states[0], states[1]);
  call(TSSetTimeStep(ts, 0.3));
  call(TSSetMaxTime(ts, 1));
  call(TSSolve(ts, u));
  EXPECT_EQ(fused().compilations(), compilations);
}

TEST(Time, HistoryIsCommittedOnceAStep) {
  const Space space(plain(), mesh("-dm_plex_dim 2 -dm_plex_box_faces 3,1"), {});
  const auto mean = [&](const Form& form, int entry) {
    return sinter::integrate(space, {sinter::physics::FirstCoefficient{}, {sinter::Given(form.history(0))[entry]}},
                             nullptr)[0];
  };
  // Backward Euler gives (u - before) / dt + u = 1 + before.
  Form form(space, {Ratchet{}, {1.0, 1.0}});
  Handle<Vec> u = space.create_vector();
  call(TSSolve(stepper(form, "-ts_type beuler -pc_type lu", 0.25, 1), u));
  EXPECT_NEAR(mean(form, 0), 4 * 0.2, 1e-10);
  EXPECT_NEAR(mean(form, 1), 4, 1e-12);

  // Steps that the error's estimate rejects leave no trace.
  form = Form(space, {Ratchet{}, {1.0, Formula("sin(9*t)")}});
  u = space.create_vector();
  const Handle<TS> ts =
      stepper(form, "-ts_type arkimex -ts_adapt_type basic -ts_rtol 1e-3 -ts_atol 1e-4 -pc_type lu", 0.9, 1);
  call(TSSolve(ts, u));
  PetscInt steps = 0, rejected = 0;
  call(TSGetStepNumber(ts, &steps));
  call(TSGetStepRejections(ts, &rejected));
  EXPECT_GT(rejected, 0);
  EXPECT_NEAR(mean(form, 1), steps, 1e-12);
}

}  // namespace
}  // namespace test
