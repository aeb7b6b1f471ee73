// What a run leaves behind: its history, and series of files for ParaView.
#pragma once

#include <fstream>
#include <optional>

#include "plasma.hpp"

namespace pic {

class History {
 public:
  /// Starts the file, if there is a path, with the rows of an earlier run. Collective.
  History(std::filesystem::path path, const std::vector<double>& earlier);

  /// Collective.
  void add(double time, double field_energy, double kinetic_energy, double particles);
  /// As [step][column].
  [[nodiscard]] const std::vector<double>& rows() const { return rows_; }
  /// Reports the rate of the field's amplitude and, from peaks, its frequency.
  void fit(const sinter::App& app, const Problem& problem) const;

 private:
  void write_from(std::size_t first);

  std::filesystem::path path_;
  std::ofstream file_;
  std::vector<double> rows_;
};

class Snapshots {
 public:
  /// `space` has no Dirichlet conditions. Collective.
  Snapshots(const Problem& problem, const sinter::Space& space, const sinter::Checkpoint& state);

  /// `steps` are those written so far, and this one is added. Collective.
  void write(int step, const sinter::NamedField& potential, std::vector<double>& steps);

 private:
  [[nodiscard]] std::filesystem::path file(const std::string& part, std::optional<int> step) const;
  void list(const std::string& part, const std::vector<double>& steps) const;

  const Problem& problem_;
  sinter::Space space_;
  sinter::Form mass_;
  sinter::Handle<KSP> ksp_;
  std::map<std::string, std::pair<sinter::Particles, sinter::Projection>> species_;
};

}  // namespace pic
