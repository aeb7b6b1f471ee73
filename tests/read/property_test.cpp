// Seeded random meshes come back from each format as they were written, and damage never gets past the reader's
// promises.
#include <fmt/format.h>

#include <cstdlib>

#include "mesh/read/formats.hpp"
#include "mesh/read/text.hpp"
#include "promises.hpp"
#include "sample.hpp"

namespace test {
namespace {

using namespace sinter::read;  // NOLINT(google-build-using-namespace)
using Writer = std::filesystem::path (*)(Sample&, Random&);

/// Every node, also one that the file lacked, must be where the bending puts that node of the straight cell.
void expect_geometry(const Description& mesh, const Sample& sample) {
  for (const Block& block : mesh.blocks) {
    const Outline& outline = Outline::of(block.shape);
    const std::vector<double> weights = corner_weights(block.shape, mesh.degree);
    const auto straight = [&](Index node) {
      const Point x = point_of(mesh, node);
      return x - Point{0, sample.bend * x[0] * x[0], 0};
    };
    const std::size_t size = outline.nodes[mesh.degree];
    for (std::size_t i = 0; i < block.nodes.size(); i++) {
      Point x = straight(block.nodes[i]);
      for (int c = 0; c < outline.corners; c++)
        x = x - weights[i % size * outline.corners + c] *
                    straight(block.nodes[i - i % size + outline.slots[mesh.degree][c]]);
      ASSERT_LT(norm(x), 1e-11) << shape_name(block.shape) << ", node " << i % size;
    }
  }
  std::set<std::array<std::int64_t, 3>> places;
  for (Index node = 0; node < mesh.nodes(); node++) {
    const Point x = 1e6 * point_of(mesh, node);
    EXPECT_TRUE(places.insert({std::llround(x[0] + 0.1), std::llround(x[1] + 0.1), std::llround(x[2] + 0.1)}).second)
        << "a node is there twice";
  }
}

void expect_left_side(const Description& mesh, const Sample& sample, const std::string& name) {
  double area = 0;
  for (const std::vector<Point>& face : members_of(mesh, group_of(mesh, name, sample.dim - 1))) {
    for (const Point& corner : face) EXPECT_NEAR(corner[0], 0, 1e-12) << name;
    area += face.size() == 3 ? 0.5 : 1;
  }
  EXPECT_EQ(area, sample.cubes[1] * sample.cubes[2]) << name;
}

void expect_round_trips(Writer writer, bool has_node_sets) {
  for (unsigned seed = 0; seed < 40; seed++) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Random random(seed);
    Sample sample(random);
    const std::filesystem::path path = writer(sample, random);
    // scripts/fuzz starts from these files.
    if (const char* folder = std::getenv("SINTER_TEST_KEEP_SAMPLES"))
      std::filesystem::copy_file(path, fmt::format("{}/{}{}", folder, seed, path.extension().string()),
                                 std::filesystem::copy_options::overwrite_existing);
    const Description mesh = read_mesh(path);
    ASSERT_EQ(broken_promise(mesh), "");
    ASSERT_EQ(mesh.cells(), std::ssize(sample.cells));
    EXPECT_EQ(mesh.space_dim, sample.dim);
    EXPECT_EQ(mesh.degree, std::min(sample.richness, 2));
    EXPECT_EQ(mesh.notices, std::vector<std::string>());
    expect_geometry(mesh, sample);

    const std::vector<double> volumes = cell_volumes(mesh);
    double all = 0, some = 0;
    for (const double volume : volumes) all += volume;
    for (const Group& group : mesh.groups) {
      for (const Index cell : group.cells) some += group.name == "some" ? volumes[cell] : 0;
    }
    EXPECT_NEAR(all, sample.cubes[0] * sample.cubes[1] * sample.cubes[2], 1e-10);
    EXPECT_NEAR(some, sample.volume_of_some, 1e-10);
    expect_left_side(mesh, sample, "left");
    if (has_node_sets) expect_left_side(mesh, sample, "held");
  }
}

void expect_data_comes_back(Writer writer) {
  for (unsigned seed = 0; seed < 40; seed++) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Random random(seed);
    Sample sample(random);
    const Draft draft = draft_of(writer(sample, random), true);
    ASSERT_EQ(draft.arrays.size(), 2);
    const DataArray &on_nodes = draft.arrays[0], &on_cells = draft.arrays[1];
    EXPECT_EQ(on_nodes.name + ", " + on_cells.name, "on nodes, on cells");
    for (std::size_t n = 0; n < draft.points.size(); n++)
      EXPECT_NEAR(on_nodes.values.at(n), Sample::datum(draft.points[n]), 1e-12);
    for (std::size_t e = 0; e < draft.elements.size(); e++) {
      const Element& element = draft.elements[e];
      if (dimension(element.shape) < sample.dim) continue;
      std::array<Index, 8> corners{};
      double sum = 0;
      for (int c = draft.corners_of(element, corners) - 1; c >= 0; c--) sum += Sample::datum(draft.points[corners[c]]);
      EXPECT_NEAR(on_cells.values.at(e), sum, 1e-12);
    }
  }
}

void expect_damage_is_safe(Writer writer) {
  int refused = 0;
  for (unsigned seed = 0; seed < 10; seed++) {
    Random random(seed);
    Sample sample(random);
    const std::filesystem::path path = writer(sample, random);
    const std::string whole = contents_of(path);
    // HDF5 answers for the structure of the newer netCDF files.
    if (whole.starts_with("\x89HDF")) continue;

    for (int round = 0; round < 40; round++) {
      std::string damaged = whole;
      const std::size_t at = random() % whole.size();
      damaged[at] = round % 2 == 0 ? "0123456789 ,-\n"[random() % 14] : static_cast<char>(random());
      if (round % 8 == 7) damaged.resize(at);
      try {
        EXPECT_EQ(broken_promise(read_mesh(write(path.filename(), damaged))), "") << seed << ", " << round;
        (void)draft_of(path, true);
      } catch (const sinter::Error& error) {
        EXPECT_HAS(error.what(), path.parent_path().string());
        refused++;
      }
    }
  }
  EXPECT_GT(refused, 50);
}

TEST(Property, GmshFilesComeBack) { expect_round_trips(write_gmsh, false); }
TEST(Property, AbaqusFilesComeBack) { expect_round_trips(write_abaqus, true); }
TEST(Property, ExodusFilesComeBack) { expect_round_trips(write_exodus, true); }

TEST(Property, GmshDataComesBack) { expect_data_comes_back(write_gmsh); }
TEST(Property, ExodusDataComesBack) { expect_data_comes_back(write_exodus); }

TEST(Property, DamagedGmshFilesAreSafe) { expect_damage_is_safe(write_gmsh); }
TEST(Property, DamagedAbaqusFilesAreSafe) { expect_damage_is_safe(write_abaqus); }
TEST(Property, DamagedExodusFilesAreSafe) { expect_damage_is_safe(write_exodus); }

TEST(Exodus, AFileThatIsCutShortIsRefused) {
  for (unsigned seed = 0; seed < 8; seed++) {
    Random random(seed);
    Sample sample(random);
    const std::string whole = contents_of(write_exodus(sample, random));
    for (const std::size_t bytes : {std::size_t{3}, whole.size() / 2, whole.size() - 8})
      EXPECT_HAS(error_of(write("cut.e", whole.substr(0, bytes))), "cut short") << seed << ", " << bytes;
  }
  EXPECT_HAS(error_of(write("text.g", "not a mesh")), "text.g: cannot read this mesh");
}

TEST(Exodus, ANodeSetGivesWayToTheSideSetOfItsNumber) {
  Random random(1);
  Sample sample(random);
  const Description mesh = read_mesh(write_exodus(sample, random));
  EXPECT_EQ(group_of(mesh, "1", sample.dim - 1).name, "left");
  expect_left_side(mesh, sample, "nodeset_1");
  EXPECT_EQ(group_of(mesh, "10", sample.dim).number, 10);
  EXPECT_EQ(std::ranges::min(mesh.cell_numbers), sample.first_number);
}

}  // namespace
}  // namespace test
