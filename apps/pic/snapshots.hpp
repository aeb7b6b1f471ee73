// The series of fields and of particles that -output writes for ParaView.
#pragma once

#include <optional>

#include "averages.hpp"
#include "density.hpp"

namespace pic {

class Snapshots {
 public:
  /// Keeps the other options from naming a file of the series.
  static void reserve(const sinter::Options& options, const Problem& problem);

  /// `space` has no Dirichlet conditions. No file is touched yet. Collective.
  Snapshots(const Problem& problem, const sinter::Space& space, const sinter::Checkpoint& state);

  /// Removes an older series, but for the files that the run of this label wrote up to the step of a restart.
  /// Collective.
  void begin(const std::string& run, std::optional<int> resumed_at);
  [[nodiscard]] bool is_due(int step) const;
  /// Collective.
  void write(int step, const Field& field, const Averages& averages);

 private:
  /// Rounded, so that three steps of 0.1 are listed as 0.3.
  [[nodiscard]] double time_of(int step) const;

  const Problem& problem_;
  sinter::Space space_;
  Density density_;
  std::map<std::string, std::pair<sinter::Particles, sinter::Projection>> species_;
  std::optional<sinter::Series> series_;
  bool empty_ = true;
};

}  // namespace pic
