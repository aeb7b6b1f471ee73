#pragma once

#include "particles/cloud.hpp"

namespace sinter::particles {

/// Particles as the points of an integral. See spec::Integral::Carried.
class Rule {
 public:
  /// The kinds beside the reduced ones, which are their Gauss points a direction. The first takes material points for
  /// plain particles.
  static constexpr int on_mesh = -1, full = 0;
  /// For each shape, the points of a reduced rule as [point][direction].
  using Stations = std::function<std::vector<double>(Shape)>;

  /// All who ask for one kind share it. A reduced rule evaluates functions at the station that is nearest to each
  /// particle, and a material point has a displacement gradient for it that follows those. Collective.
  static std::shared_ptr<Rule> of(const std::shared_ptr<Cloud>& cloud, int kind, const Stations& stations = {});
  Rule(std::shared_ptr<Cloud> particles, int of_kind, const Stations& stations);

  const std::shared_ptr<Cloud> cloud;
  const int kind;
  const std::shared_ptr<Vector> reference, jacobians, weights;
  /// The column of the displacement gradient, or null unless it is for material points.
  Cloud::Column* gradient = nullptr;

  /// Changes whenever those vectors would.
  [[nodiscard]] std::uint64_t version() const;
  /// Brings them up to date. Not collective.
  void follow();

 private:
  runtime::Kernel* kernel_;
  /// For each block of the mesh.
  std::vector<std::pair<Array<double>, std::int64_t>> stations_;
  std::optional<std::uint64_t> followed_;
};

}  // namespace sinter::particles
