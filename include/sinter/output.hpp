#pragma once

#include <petscvec.h>

#include <filesystem>
#include <sinter/space.hpp>
#include <string>
#include <vector>

namespace sinter {

/// A global vector of a space, [node][component], which the caller owns, and its name in a file.
struct NamedField {
  std::string name;
  Space space;
  ::Vec values = nullptr;
};

/// One .vtu or .vtkhdf file of VTK's Lagrange cells, for ParaView. Rank 0 gathers and writes it.
class Output {
 public:
  /// Throws an Error if the name has another ending or the folder cannot be written. Borrows `comm`. Collective.
  Output(MPI_Comm comm, std::filesystem::path path);

  /// Writes fields of one mesh, with their Dirichlet values, at the highest degree among them and the geometry. In the
  /// plane, a field of two components gets a third of zeros. A failure leaves an older file as it was. Collective.
  void write(const std::vector<NamedField>& fields) const;
  /// Writes the next file of a series instead: for `u.vtu`, that is `u_0000.vtu` and so on. `u.vtu.series` lists them
  /// with their times, for ParaView. Collective.
  void write_step(const std::vector<NamedField>& fields, double time);

 private:
  MPI_Comm comm_;
  std::filesystem::path path_;
  std::vector<double> times_;
};

}  // namespace sinter
