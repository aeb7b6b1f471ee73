// m du/dt - div(k grad u) + c u = f and its boundary conditions, as the options state them.
#pragma once

#include <optional>
#include <sinter/app.hpp>
#include <sinter/sinter.hpp>
#include <sinter/steps.hpp>
#include <string>
#include <vector>

namespace poisson {

/// A formula in x, y, z, t, the fields and u, and the option that it came from.
struct Coefficient {
  sinter::Formula formula;
  std::string key;
};

/// The equation in some cells; or, with no conductivity, k du/dn + reaction u = source on some faces.
struct Part {
  sinter::Region region;
  Coefficient conductivity, reaction, source, capacity;
  /// The option that lists the region's group.
  std::string key;
  /// Empty, or the entries of a conductivity that is a tensor: at first as given, and then xx, yy, zz, xy, yz and xz.
  /// `conductivity` is then the least of its diagonal.
  std::vector<sinter::Formula> tensor;
  /// Whether other cells were given a conductivity, or a capacity, and these were not, so that 1 is hardly what was
  /// meant.
  bool lacks_conductivity = false, lacks_capacity = false;
};

class Problem {
 public:
  /// Reads all keys.
  explicit Problem(const sinter::Options& options);
  /// Reads the fields, and completes what depends on the mesh. Collective.
  void fit_to(const sinter::Context& context, const sinter::Mesh& mesh);

  [[nodiscard]] bool is_transient() const { return steps > 0; }
  /// A short transient run counts as a long one, so that a restart with a later end has the same kernels.
  [[nodiscard]] double expected_solves() const {
    return (is_transient() ? std::max(steps, 1000) : 1.0) * (nonlinear ? 5 : 1);
  }
  [[nodiscard]] bool uses_u(const sinter::Formula& formula) const { return formula.uses(fields.first_own()); }
  /// For physics: a formula as it is, and times the length of the ring that a point stands for.
  [[nodiscard]] sinter::Coefficient at_points(const sinter::Formula& formula) const;
  [[nodiscard]] sinter::Coefficient weighted(const sinter::Formula& formula) const;

  sinter::InputFields fields;
  sinter::SpaceOptions space;
  bool axisymmetric = false;
  /// Whether a coefficient depends on u.
  bool nonlinear = false;
  /// The first is the cells of no material.
  std::vector<Part> cells;
  std::vector<Part> faces;
  std::optional<sinter::Formula> exact, initial;
  /// If the problem is steady and linear, and all Dirichlet values are numbers of one sign: the one nearest to zero.
  /// The space's values are then those less its time, so that `set_time` can take a level out of them.
  double dirichlet_level = 0;

  int steps = 0, output_interval = 0;
  double dt = 0;
  std::vector<sinter::Probe> probes;
  std::filesystem::path output;
  sinter::StepFiles files;

 private:
  void read_time();
  void read_cells();
  void read_conditions();
  /// Refuses t in a steady problem, and notes a use of u.
  sinter::Formula checked(const std::string& key, const sinter::Formula& formula);
  Coefficient read(const std::string& key, const char* help, const Coefficient& fallback);
  void complete_tensor(Part& part, int dim) const;

  const sinter::Options& options_;
};

}  // namespace poisson
