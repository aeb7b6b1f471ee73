// Runs the probe as a user would.
#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>

#include "folder.hpp"

namespace {

class App : public InFolder {
 protected:
  int run(const std::string& arguments, int ranks = 1, const std::string& environment = "") {
    const std::string launcher = ranks == 1 ? "" : fmt::format("'{}' -n {}", LAUNCHER, ranks);
    const std::string command = fmt::format("{} {} '{}' {} >out 2>err", environment, launcher, PROBE, arguments);
    const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
    out = read("out");
    err = read("err");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }
  /// Launchers add lines of their own.
  [[nodiscard]] bool told_once() const {
    const std::size_t first = err.find("probe: error:");
    return first != std::string::npos && first == err.rfind("probe: error:") && !has(err, "PETSC ERROR");
  }

  std::string out, err;
};

TEST_F(App, ReportsAndChecksItsResults) {
  write("my cases/case.yaml",
        "shift: 8\nksp: {rtol: 1E-9, type: CG, monitor: No, converged_reason: Yes}\npc_type: jacobi\nreport: r.json\n"
        "pc_gamg_threshold: 0.1\nmg_levels_ksp_max_it: 2\nksp_gmres_restart: 5\n"
        "expect: {sum: [2, 1e-12], rtol: 1e-9, probes_tip_stress_1_0: 3, max_ranks: 2, converged: yes}\n");
  EXPECT_EQ(run("-shift 2 -options_file 'my cases/case.yaml' -log_view -malloc_dump", 2,
                "PETSC_OPTIONS='-ksp_rtol 1e-2 -theirs'"),
            0);
  EXPECT_EQ(err, "");
  EXPECT_TRUE(has(out, "probes.Tip.stress [[1, 2], [3, 4]]") && has(out, "CONVERGED") && has(out, "KSPSolve")) << out;
  EXPECT_FALSE(has(out, "Residual norm"));
  const std::string report = read("my cases/r.json");
  for (const char* part : {R"("backend": "/cpu/self/gen")", R"("ranks": 2)", R"("converged": true)",
                           R"("fallbacks": 0)", R"("compilations": 0)", R"("total":)"}) {
    EXPECT_TRUE(has(report, part));
  }
}

TEST_F(App, FailsIfACheckOrTheSolverDoes) {
  EXPECT_EQ(run("-expect_sum 4.1,1e-3 -expect_max_ranks 0 -expect_summ 4 -expect_rtol 0,0,1 -report r.json"), 1);
  EXPECT_TRUE(has(err, "sum is 4, not 4.1") && has(err, "over the bound 0") && has(err, "Did you mean 'sum'")) << err;
  EXPECT_FALSE(has(err, "rtol"));
  EXPECT_TRUE(has(read("r.json"), "sum"));
  EXPECT_EQ(run("-ksp_max_it 0"), 1);
  EXPECT_TRUE(has(err, "did not converge"));
}

TEST_F(App, RefusesBadOptionsBeforeTheSolve) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"shfit: 2", "-shfit: unknown option. Did you mean 'shift'?"},
      {"ksp_rtoll: 1e-3", "-ksp_rtoll: unknown option. Did you mean 'ksp_rtol'?"},
      {"ksp_tolerance: 1e-3", "-ksp_tolerance: unknown option."},
      {"dm_plex_box_facse: 2,2", "-dm_plex_box_facse: unknown option. Did you mean 'dm_plex_box_faces'?"},
      {"ksp_rtol:", "-ksp_rtol: needs a value."},
      {"ksp_max_it: 1.5", "-ksp_max_it: expected a whole number"},
      {"pc_type: jacoby", "-pc_type: PETSc has no such type as 'jacoby'. Did you mean 'jacobi'?"},
      {"ceed: /cpu/slef", "-ceed: "},
      {"dm_plex_filename: gone.msh", "-dm_plex_filename: cannot read"},
      {"report: gone/r.json", "-report: cannot write"},
      {"report: case.yaml", "-report: this would replace"},
      {"expect_sum: 1,tight", "-expect_sum: Bad formula"}};
  for (const auto& [line, message] : cases) {
    write("case.yaml", fmt::format("# a case\n{}\n", line));
    EXPECT_EQ(run("-options_file case.yaml"), 1) << line;
    EXPECT_TRUE(has(err, fmt::format("probe: error: case.yaml:2: {}", message)));
    EXPECT_LE(std::ranges::count(err, '\n'), 3) << err;
    EXPECT_EQ(out, "");
  }
}

TEST_F(App, TellsAFailureOnceAndDoesNotHang) {
  for (const char* arguments :
       {"-shift", "-options_file gone", "-pc_type none2", "-failing_ranks 0,1,2", "-failing_ranks 1,2"}) {
    EXPECT_NE(run(arguments, 3), 0) << arguments;
    EXPECT_TRUE(told_once()) << arguments << "\n" << err;
  }
}

TEST_F(App, ListsItsOwnOptionsFirst) {
  EXPECT_EQ(run("-help"), 0);
  EXPECT_TRUE(out.starts_with("probe: A probe of the front end.")) << out;
  EXPECT_TRUE(has(out, "-ksp_rtol"));
  EXPECT_LT(out.find("-shift NUMBER"), out.find("-ksp_rtol"));
  EXPECT_FALSE(has(out, "solving\n"));
}

}  // namespace
