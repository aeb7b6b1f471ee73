// Runs on any number of ranks. SINTER_TEST_DATA is the folder that holds yaml/ and tests/, if not the source tree.
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <optional>

#include "support.hpp"

namespace test {
namespace {

std::optional<sinter::Context> fused_context, plain_context;
std::filesystem::path scratch_folder;

const char* setting(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

}  // namespace

const sinter::Context& fused() { return *fused_context; }

const sinter::Context& plain() { return *plain_context; }

std::filesystem::path scratch(const std::string& name) { return scratch_folder / name; }

std::filesystem::path shared_mesh(const std::string& name) {
  const auto path = std::filesystem::path(setting("SINTER_TEST_MESHES", "../shared/meshes")) / (name + ".msh");
  return std::filesystem::exists(path) ? path : "";
}

Options::Options(const std::string& text) {
  call(PetscOptionsCreate(&own_));
  call(PetscOptionsInsertString(own_, text.c_str()));
  call(PetscOptionsPush(own_));
}

Options::~Options() {
  EXPECT_EQ(PetscOptionsPop(), PETSC_SUCCESS);
  EXPECT_EQ(PetscOptionsDestroy(&own_), PETSC_SUCCESS);
}

Handle<DM> mesh(const std::string& options) {
  const Options pushed(options);
  return sinter::mesh_from_options(PETSC_COMM_WORLD);
}

Handle<DM> gmsh(const std::vector<std::string>& nodes, const std::vector<std::string>& cells,
                const std::string& options) {
  if (PetscGlobalRank == 0) {
    std::ofstream file(scratch("mesh.msh"));
    file << "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n" << nodes.size() << '\n';
    for (std::size_t i = 0; i < nodes.size(); i++) file << i + 1 << ' ' << nodes[i] << '\n';
    file << "$EndNodes\n$Elements\n" << cells.size() << '\n';
    for (std::size_t i = 0; i < cells.size(); i++) {
      const std::size_t gap = cells[i].find(' ');
      file << i + 1 << ' ' << cells[i].substr(0, gap) << " 2 1 7" << cells[i].substr(gap) << '\n';
    }
    file << "$EndElements\n";
  }
  return mesh("-dm_plex_filename " + scratch("mesh.msh").string() + " " + options);
}

Handle<Vec> solve(const Space& space, Form& form, PCType preconditioner) {
  Handle<Vec> u = space.create_vector(), load = space.create_vector();
  form.residual(nullptr, load);
  call(VecScale(load, -1));
  Handle<KSP> ksp;
  PC pc = nullptr;
  call(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
  call(KSPGetPC(ksp, &pc));
  call(PCSetType(pc, preconditioner));
  call(KSPSetTolerances(ksp, 1e-12, PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT));
  call(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
  form.attach(ksp);
  call(KSPSolve(ksp, load, u));
  return u;
}

Handle<Vec> random_vector(const sinter::MixedSpace& space) {
  static unsigned long seed = 0;
  Handle<PetscRandom> numbers;
  call(PetscRandomCreate(PETSC_COMM_WORLD, numbers.out()));
  call(PetscRandomSetType(numbers, PETSCRANDER48));
  call(PetscRandomSetSeed(numbers, ++seed * 64 + PetscGlobalRank));
  call(PetscRandomSeed(numbers));
  Handle<Vec> x = space.create_vector();
  PetscInt size = 0;
  double* entries = nullptr;
  call(VecGetLocalSize(x, &size));
  call(VecGetArrayWrite(x, &entries));
  call(PetscRandomGetValues(numbers, size, entries));
  call(VecRestoreArrayWrite(x, &entries));
  return x;
}

Handle<Vec> values(const Space& space, const std::vector<Formula>& formulas) {
  Handle<Vec> u = space.create_vector();
  space.interpolate(formulas, u);
  return u;
}

Handle<Vec> times(Mat matrix, Vec x) {
  Handle<Vec> y;
  call(MatCreateVecs(matrix, nullptr, y.out()));
  call(MatMult(matrix, x, y));
  return y;
}

double distance(Vec a, Vec b) {
  Handle<Vec> difference;
  double size = 0, gap = 0;
  call(VecDuplicate(a, difference.out()));
  call(VecWAXPY(difference, -1, a, b));
  call(VecNorm(difference, NORM_2, &gap));
  call(VecNorm(b, NORM_2, &size));
  return gap / size;
}

void expect_same_matrix(Mat a, Mat b) {
  for (const bool transposed : {false, true}) {
    std::array<Handle<Vec>, 2> in, out;
    std::array<double, 2> norms{};
    for (const int i : {0, 1}) {
      Mat matrix = i == 0 ? a : b;
      call(MatCreateVecs(matrix, (transposed ? out : in)[i].out(), (transposed ? in : out)[i].out()));
      call(i == 0 ? VecSetRandom(in[0], nullptr) : VecCopy(in[0], in[1]));
      call((transposed ? MatMultTranspose : MatMult)(matrix, in[i], out[i]));
    }
    call(VecAXPY(out[0], -1, out[1]));
    for (const int i : {0, 1}) call(VecNorm(out[i], NORM_2, &norms[i]));
    EXPECT_LE(norms[0], 1e-12 * norms[1]) << (transposed ? "transposed" : "");
  }
}

}  // namespace test

int main(int argc, char** argv) {
  using namespace test;
  testing::InitGoogleTest(&argc, argv);
  std::filesystem::current_path(setting("SINTER_TEST_DATA", SINTER_SOURCE_DIR));
  // MPICH's ranks spin while they wait, which starves the others when they share cores.
  setenv("MPIR_CVAR_CH4_PROGRESS_THROTTLE", "1", 0);
  setenv("MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT", "16", 0);
  call(PetscOptionsSetValue(nullptr, "-use_gpu_aware_mpi", "0"));
  call(PetscInitialize(&argc, &argv, nullptr, nullptr));
  call(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
  int leader = getpid();
  MPI_Bcast(&leader, 1, MPI_INT, 0, PETSC_COMM_WORLD);
  scratch_folder = std::filesystem::temp_directory_path() / ("sinter-test-" + std::to_string(leader));
  if (PetscGlobalRank == 0) std::filesystem::create_directory(scratch_folder);
  fused_context.emplace(setting("SINTER_TEST_BACKEND", "/cpu/self") + std::string(":no_fallback"));
  plain_context.emplace(setting("SINTER_TEST_BACKEND", "/cpu/self/ref"));

  const int status = RUN_ALL_TESTS();
  fused_context.reset();
  plain_context.reset();
  if (PetscGlobalRank == 0) std::filesystem::remove_all(scratch_folder);
  call(PetscPopErrorHandler());
  call(PetscFinalize());
  return status;
}
