// What adds particles or changes them besides the fields: walls that inject, and collisions with a gas.
#pragma once

#include "plasma.hpp"

namespace pic {

/// Reads the injections, the gas and the species' cross sections.
void read_sources(const sinter::Options& options, Problem& problem);

/// Every member is collective.
class Sources {
 public:
  /// The particles have been seeded or loaded. `state` keeps the weights that are injected.
  Sources(const sinter::Options& options, const Problem& problem, sinter::Checkpoint& state);

  /// After the push of a step. Returns the weight that each injection has added.
  std::vector<double> act(int step);
  /// Since the start or the restart.
  [[nodiscard]] std::int64_t collisions() const { return collided_; }

 private:
  const sinter::Options& options_;
  const Problem& problem_;
  std::vector<sinter::Emitter> emitters_;
  std::vector<sinter::Collisions> collisions_;
  std::int64_t collided_ = 0;
};

}  // namespace pic
