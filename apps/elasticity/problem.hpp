// The body, its supports and its loads, as the options state them. In a static run, the time t is the share of the
// load, from 0 to 1.
#pragma once

#include <sinter/app.hpp>
#include <sinter/physics/contact.hpp>
#include <sinter/sinter.hpp>
#include <sinter/steps.hpp>
#include <string>
#include <vector>

#include "material.hpp"

namespace elasticity {

/// A vector of formulas, and the option that it came from. It is empty if that is absent.
struct Given {
  std::vector<sinter::Formula> formulas;
  std::string key;
};

/// Whether a formula says itself how it depends on t. One that does not is multiplied by t.
bool has_own_time(const sinter::Formula& formula);

bool any_moves(const std::vector<sinter::Dirichlet>& supports);

/// Runs `work`, and names the option in an error.
template <class Work>
auto on_account_of(const sinter::Options& options, const std::string& key, const Work& work) {
  try {
    return work();
  } catch (const sinter::Error& error) {
    options.reject(key, error.what());
  }
}

struct Part {
  sinter::MaterialGroup group;
  /// The last three have one formula each, or none.
  Given forcing, density, expansion, temperature;
  /// Of material points, which fill where this is not 0, and the voxels that have these labels.
  std::optional<sinter::Formula> filled;
  std::vector<double> labels;
};

struct Clamp {
  std::string group;
  Given translation;
  /// The axis and the angle, and a point of the axis. Each may be empty.
  std::vector<double> rotation, center;
};

struct Slip {
  std::string group;
  std::vector<int> components;
  Given translation;
};

struct Load {
  std::string group;
  Given value;
};

/// An obstacle, and the faces that may touch it.
struct Contact {
  std::string group;
  sinter::physics::Obstacle obstacle;
  Given translation;
};

/// What a dynamic run has besides.
struct Dynamics {
  double spectral_radius = 0;
  /// Rayleigh's factors of the mass and of the stiffness.
  double mass_damping = 0, stiffness_damping = 0;
  Given displacement, velocity;
};

class Problem {
 public:
  /// Reads all keys. What depends on the mesh is checked by the other members.
  explicit Problem(const sinter::Options& options);

  /// For a mesh of `dim` dimensions. A linear problem's rotations are infinitesimal.
  [[nodiscard]] std::vector<sinter::Dirichlet> supports(int dim, bool finite_strain) const;
  /// `count` formulas. In a static run, each is multiplied by t unless it has a t of its own.
  [[nodiscard]] std::vector<sinter::Formula> ramped(const Given& given, int count) const;
  /// Material points in a whole cell; 0 for finite elements.
  [[nodiscard]] int points_per_cell(int dim) const;
  [[nodiscard]] bool has_inertia() const { return dynamics || modes > 0; }
  [[nodiscard]] double time_at(int step) const { return end * step / steps; }
  /// For physics: a formula as it is, and times the length of the ring that a point stands for.
  [[nodiscard]] sinter::Coefficient at_points(const sinter::Formula& formula) const {
    return {formula, fields.values()};
  }
  [[nodiscard]] sinter::Coefficient weighted(const sinter::Formula& formula) const;
  [[nodiscard]] sinter::Coefficients weighted(const std::vector<sinter::Formula>& formulas) const;

  sinter::InputFields fields;
  sinter::SpaceOptions space;
  bool plane_stress = false, axisymmetric = false;
  Given gravity;
  /// The first is the cells of no material. Material points have that only if there are no others.
  std::vector<Part> parts;
  std::vector<Clamp> clamps;
  std::vector<Slip> slips;
  std::vector<std::string> rollers;
  std::vector<Load> tractions, pressures, forces;
  std::vector<Contact> contacts;
  std::vector<sinter::Probe> probes;
  std::optional<Dynamics> dynamics;
  /// How many natural frequencies are wanted.
  int modes = 0;
  bool material_points = false;
  std::optional<int> given_points_per_cell;
  std::optional<sinter::Voxels> voxels;
  /// The last t.
  double end = 1;
  int steps = 1, output_interval = 1, max_cutbacks = 0;
  std::filesystem::path output;
  sinter::StepFiles files;

 private:
  [[nodiscard]] Given given(const std::string& key, const char* help = "");
  [[nodiscard]] Given scalar(const std::string& key, const char* help = "");
  void read_steps();
  void read_parts();
  void read_supports();
  void read_loads();
  void read_contacts();
  void read_points();
  [[nodiscard]] std::vector<sinter::Formula> motion(const Clamp& clamp, int dim, bool finite_strain) const;

  const sinter::Options& options_;
};

}  // namespace elasticity
