// Emitters and collisions, against kinetic theory; and the readers of cross sections and voxels.
#include <fstream>
#include <numbers>

#include "particles.hpp"

namespace test {
namespace {

using sinter::CrossSection;
using Kind = CrossSection::Kind;

const sinter::ParticleOptions kinetic{{{"velocity", 3}, {"weight", 1}}, {{"boundary"}}};

double mean_square_speed(const Particles& particles) {
  const Values v = particles.get("velocity");
  return over_ranks(std::inner_product(v.begin(), v.end(), v.begin(), 0.0)) / static_cast<double>(particles.count());
}

/// A cross section whose frequency is the gas's density, between particles of a reduced mass.
CrossSection constant_frequency(Kind kind, double reduced_mass, double threshold = 0) {
  CrossSection section{kind, threshold};
  for (int k = -200; k <= 200; k++) {
    section.energies.push_back(std::pow(10, k / 40.0));
    section.areas.push_back(std::sqrt(reduced_mass / 2 / section.energies.back()));
  }
  return section;
}

struct Plasma : ::testing::Test {
  Space line{fused(), mesh("-dm_plex_dim 1 -dm_plex_box_faces 10"), {}};
  Particles particles{line, kinetic};

  void start(double thermal_speed, double drift = 0) {
    particles.fill(10000);
    particles.distribute({1.0, thermal_speed, {drift, 0, 0}});
  }
};

TEST_F(Plasma, AWallEmitsTheFluxOfAMaxwellian) {
  sinter::Emitter emitter(particles, {.group = "2", .thermal_speed = 2, .weight = 1e-5});
  EXPECT_NEAR(emitter.emit(1000, 1e-3, 0), 1, 1e-5);
  // A half Gaussian would have the means 0.80 and 3 of these, in units of the thermal speed.
  EXPECT_NEAR(particles.sum("velocity", 0, "weight") / 2, -std::sqrt(std::numbers::pi / 2), 0.01);
  EXPECT_NEAR(mean_square_speed(particles) / 4, 4, 0.04);
}

TEST_F(Plasma, ACurvedWallEmitsEvenlyAlongItsNormal) {
  const Space space(fused(), mesh("-dm_plex_filename " SINTER_SOURCE_DIR "/yaml/meshes/tube.msh"), {});
  Particles beam(space, kinetic);
  sinter::Emitter emitter(beam, {.group = "bore", .drift = 3, .weight = 1e-5});
  EXPECT_NEAR(emitter.emit(10, 0.1, 7), std::numbers::pi / 2, 1e-4);
  EXPECT_NEAR(beam.sum("velocity", 0, "weight"), 3, 0.005);
  EXPECT_NEAR(beam.sum("position", 1, "weight"), 1.15, 0.005);
}

TEST_F(Plasma, HardSpheresRelaxToTheGas) {
  start(0.5, 1);
  sinter::Collisions collisions(
      particles, {.gas_density = 1, .gas_temperature = 1, .cross_sections = {{Kind::elastic, 0, {0}, {1}}}});
  for (int step = 0; step < 20; step++) collisions.collide(0.5, step);
  EXPECT_NEAR(mean_square_speed(particles), 3, 0.03);
  EXPECT_NEAR(static_cast<double>(collisions.collide(1, 20)) / 1e5, 2.256758, 0.02);
}

TEST_F(Plasma, DriftDecaysByTheShareOfMomentumThatACollisionTakes) {
  for (const auto& [kind, share] : {std::pair(Kind::elastic, 0.5), {Kind::backward, 1.0}}) {
    start(0, 1);
    sinter::Collisions collisions(particles, {.gas_density = 1, .cross_sections = {constant_frequency(kind, 0.5)}});
    collisions.collide(1, 0);
    EXPECT_NEAR(particles.sum("velocity", 0, "weight"), std::exp(-share), 0.006);
  }
}

TEST_F(Plasma, AnExcitationTakesItsThreshold) {
  start(0, std::sqrt(2 * 2.5));
  sinter::Collisions(particles,
                     {.gas_mass = 1e12, .gas_density = 1, .cross_sections = {{Kind::excitation, 1, {0}, {1}}}})
      .collide(50, 0);
  EXPECT_NEAR(mean_square_speed(particles) / 2, 0.5, 1e-9);
}

TEST_F(Plasma, IonisationMultipliesElectronsAndIons) {
  start(0, std::sqrt(2e4));
  const Particles ions(line, kinetic);
  sinter::Collisions collisions(particles, {.gas_mass = 1e12,
                                            .gas_density = 1,
                                            .cross_sections = {constant_frequency(Kind::ionization, 1, 1)},
                                            .ions = ions});
  for (int step = 0; step < 200; step++) collisions.collide(0.005, step);
  EXPECT_NEAR(particles.sum("weight"), std::numbers::e, 0.03);
  EXPECT_EQ(ions.count(), particles.count() - 100000);
  EXPECT_NEAR(particles.sum("weight") * mean_square_speed(particles) / 2 + ions.sum("weight"), 1e4, 1e-4);
}

std::filesystem::path saved(const std::string& text) {
  const auto path = std::filesystem::temp_directory_path() / fmt::format("sinter_table_{}", getpid());
  std::ofstream(path, std::ios::binary) << text;
  return path;
}

/// The text as an editor might save it.
std::string resaved(const std::string& text, std::mt19937& random) {
  const bool returns = random() % 2 == 0, capitals = random() % 2 == 0;
  std::string result = random() % 2 == 0 ? "\xEF\xBB\xBF" : "";
  for (const char c : text) {
    if (c == '\n') result += std::string(random() % 2, ' ') + (returns ? "\r" : "");
    result += c == ' ' && random() % 2 == 0 ? '\t' : static_cast<char>(capitals ? std::toupper(c) : c);
  }
  return result;
}

/// Damage gives a message with the file's name, or else something that could be read.
void survives_damage(std::string text, std::mt19937& random, const auto& read) {
  text[random() % text.size()] = static_cast<char>(random());
  const auto path = saved(text.substr(0, text.size() - random() % 2 * (random() % text.size())));
  try {
    read(path);
  } catch (const sinter::Error& error) {
    EXPECT_NE(std::string(error.what()).find(path.string()), std::string::npos) << error.what();
  }
  std::filesystem::remove(path);
}

TEST(Tables, CrossSectionsAreReadHoweverTheyAreSaved) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed): it is to repeat
  for (unsigned trial = 0; trial < 200; trial++) {
    const Values areas = uniform(3, 1e-21, 1e-19, trial);
    const std::string table = fmt::format("-----\n20 {}\n2.5e1 {}\n1e3 {}\n-----\n\n", areas[0], areas[1], areas[2]);
    const std::string text = "A header\n\nelastic\nHe\n 1.3e-4\nSPECIES: e / He\nPROCESS: E + He -> E + He, Elastic\n" +
                             table + "ionization\nHe -> He^+\n 24.59\nCOMMENT: 1 2\n" + table;
    const std::vector<CrossSection> found = sinter::read_lxcat(saved(resaved(text, random)));
    ASSERT_EQ(found.size(), 2);
    EXPECT_EQ(found[0].areas, areas);
    EXPECT_EQ(found[1].energies, (Values{20, 25, 1000}));
    EXPECT_TRUE(found[0].kind == Kind::elastic && found[1].kind == Kind::ionization && found[1].threshold == 24.59);
    survives_damage(text, random, sinter::read_lxcat);
  }
}

TEST(Tables, AnEffectiveCrossSectionLosesTheOthers) {
  const std::vector<CrossSection> found = sinter::read_lxcat(
      saved("EFFECTIVE\nAr\n1e-5\n-----\n0 5\n10 5\n-----\nEXCITATION\nAr\n2\n-----\n2 0\n10 4\n-----\n"));
  EXPECT_EQ(found[0].areas.front(), 5);
  EXPECT_EQ(found[0].areas.back(), 1);
  EXPECT_THROW(sinter::read_lxcat(saved("0 1e-20\n1 2e-20\n")), sinter::Error);
}

TEST(Tables, VoxelsAreReadHoweverTheyAreSaved) {
  std::mt19937 random(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed): it is to repeat
  for (int trial = 0; trial < 200; trial++) {
    const int nx = 1 + trial % 4, ny = 1 + trial % 3, i = trial % nx, j = trial / 5 % ny;
    std::string text = fmt::format("# a scan\n2 {} {}\n", nx, ny);
    for (int k = 0; k < nx * ny; k++) text += fmt::format("{:e}{}", 1.0 * k, std::array{" ", "\n", ", "}[random() % 3]);
    EXPECT_EQ(sinter::Voxels(saved(resaved(text, random))).at({(i + 0.5) / nx, (j + 0.5) / ny, 0}), i + nx * j);
    survives_damage(text, random, [](const auto& path) { (void)sinter::Voxels(path).at({0.9, 0.9, 0.9}); });
  }
}

}  // namespace
}  // namespace test
