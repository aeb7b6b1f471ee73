#pragma once

#include <petscvec.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <sinter/space.hpp>
#include <string>
#include <vector>

namespace sinter {

/// See <sinter/sample.hpp>.
struct DerivedFields;

/// A global vector of a space, [node][component], which the caller owns, and its name in a file.
struct NamedField {
  std::string name;
  Space space;
  ::Vec values = nullptr;
};

struct SeriesOptions {
  /// The fewest digits of the number in a file's name.
  int digits = 4;
  /// Further series that belong to this one. For `u.vtu`, the part "_ions" is `u_ions_0000.vtu` and so on.
  std::vector<std::string> parts;
  /// A label for the run, which the lists keep.
  std::string run;
  /// For a restart: the files up to this time stay in the series, if their list has the same label.
  std::optional<double> keep_until;
};

/// Numbered files, and a list of their times that ParaView opens: for `u.vtu`, these are `u_0000.vtu` and so on, and
/// `u.vtu.series`. Rank 0 writes the list. Every member is collective.
class Series {
 public:
  /// Starts the lists, and removes the files that the lists of an older series of that name hold. Other files and
  /// symbolic links stay. Borrows `comm`.
  Series(MPI_Comm comm, std::filesystem::path path, const SeriesOptions& options = {});

  /// Whether the main list names no file yet.
  [[nodiscard]] bool empty() const;
  /// Has `write` make the file of that number, on all ranks, and then lists it, unless it is the last one listed.
  /// `part` is empty or one of the options' parts. The cost does not grow with the list.
  void add(const std::string& part, std::int64_t number, double time,
           const std::function<void(const std::filesystem::path&)>& write);

 private:
  /// The text of a list without its ending, and the name of its last file.
  struct List {
    std::string text, last;
  };

  void start(const SeriesOptions& options);

  MPI_Comm comm_;
  std::filesystem::path path_;
  int digits_;
  /// By part, on rank 0.
  std::map<std::string, List> lists_;
};

/// One .vtu or .vtkhdf file of VTK's Lagrange cells, for ParaView. Rank 0 writes it part by part. Beside the fields at
/// its points, it has the array `group`: each cell's number in the label "Cell Sets", or 0. A cell of several groups
/// gets the one with the fewest cells.
class Output {
 public:
  /// Throws an Error if the name has another ending or the folder cannot be written. Borrows `comm`. Collective.
  Output(MPI_Comm comm, std::filesystem::path path);

  /// Writes fields of one mesh, with their Dirichlet values, at the highest degree among them and the geometry. In the
  /// plane, a field of two components gets a third of zeros. A failure leaves an older file as it was. A series of the
  /// same name that an earlier process wrote is then removed. Collective.
  void write(const std::vector<NamedField>& fields) const;
  void write(const std::vector<NamedField>& fields, const DerivedFields& derived) const;
  /// Writes the next file of a Series instead. The first call removes an older series of that name, and the file that
  /// `write` gave it. Collective.
  void write_step(const std::vector<NamedField>& fields, double time);
  /// The file has the `number` that is given, or else the next one.
  void write_step(const std::vector<NamedField>& fields, const DerivedFields& derived, double time,
                  std::optional<std::int64_t> number = {});
  /// Before the first of those, starts the series with other options, as for a restart.
  void start_series(const SeriesOptions& options);

 private:
  void write_alone(const std::vector<NamedField>& fields, const DerivedFields* derived) const;
  void write_next(const std::vector<NamedField>& fields, const DerivedFields* derived, double time);

  MPI_Comm comm_;
  std::filesystem::path path_;
  std::optional<Series> series_;
  std::int64_t steps_ = 0;
};

}  // namespace sinter
