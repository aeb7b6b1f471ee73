// Seeded random fields come back from the files of Output, and damage to those files gives an error or a field.
#include <fmt/format.h>

#include <fstream>
#include <random>
#include <sinter/physics/integrands.hpp>

#include "mesh/read/text.hpp"
#include "support.hpp"

namespace test {
namespace {

struct Written {
  Written(std::mt19937& random, const char* name) : path(scratch(name)) {
    const int dim = 1 + static_cast<int>(random() % 3), degree = 1 + static_cast<int>(random() % 4);
    const Options pushed(fmt::format("-dm_plex_dim {} -dm_plex_simplex {} -dm_plex_box_faces {} -mesh_distort 0.2", dim,
                                     random() % 2, std::string("3,2,1").substr(0, 2 * dim - 1)));
    const Space& made = space.emplace(plain(), mesh.emplace(sinter::Mesh::from_options(PETSC_COMM_WORLD)),
                                      sinter::SpaceOptions{.degree = degree, .components = 2});
    u = random_vector(made);
    sinter::Output(PETSC_COMM_WORLD, path).write({{"u", made, u}});
  }

  /// The integral of the squared difference between the file's second component and the field's.
  [[nodiscard]] double error() const {
    const sinter::InputField read = sinter::read_field(plain(), mesh.value(), path, "u_1");
    const sinter::Coefficient gap(Formula("(a - b)^2", {"x", "y", "z", "t", "a", "b"}),
                                  {sinter::Given(read.space, read.values), sinter::Given(space.value(), u)[1]});
    return integrate(read.space, {sinter::physics::FirstCoefficient{}, {gap}}, nullptr)[0];
  }

  std::filesystem::path path;
  std::optional<sinter::Mesh> mesh;
  std::optional<Space> space;
  Handle<Vec> u;
};

TEST(Input, RandomFieldsComeBack) {
  for (unsigned seed = 0; seed < 16; seed++) {
    std::mt19937 random(seed);
    EXPECT_LT(Written(random, seed % 2 == 0 ? "field.vtu" : "field.vtkhdf").error(), 1e-24) << seed;
  }
}

// HDF5 answers for the structure of the other format.
TEST(Input, DamagedFilesAreSafe) {
  int rank = 0, refused = 0;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  for (unsigned seed = 0; seed < 4; seed++) {
    std::mt19937 random(seed);
    const Written written(random, "damaged.vtu");
    const std::string whole = sinter::read::contents_of(written.path);
    for (int round = 0; round < 50; round++) {
      std::string damaged = whole;
      const std::size_t at = random() % whole.size();
      damaged[at] = round % 2 == 0 ? "AB/+f09<\""[random() % 9] : static_cast<char>(random());
      if (round % 8 == 7) damaged.resize(at);
      MPI_Barrier(PETSC_COMM_WORLD);
      if (rank == 0) std::ofstream(written.path, std::ios::binary) << damaged;
      MPI_Barrier(PETSC_COMM_WORLD);
      const std::string message =
          error_of([&] { (void)sinter::read_field(plain(), written.mesh.value(), written.path, "u_1"); });
      if (message == "no error") continue;
      EXPECT_PRED_FORMAT2(::testing::IsSubstring, written.path.string(), message);
      refused++;
    }
  }
  EXPECT_GT(refused, 50);
}

}  // namespace
}  // namespace test
