// The front end that Sinter's apps share: options, the backend, errors and the report. See docs/options.md.
//
//   int main(int argc, char** argv) {
//     return sinter::App::main(argc, argv, "Solves ...", [](sinter::App& app) {
//       const sinter::Formula source = app.options().formula("source", "The source f", 0.0);
//       app.begin_setup();  // then the mesh, the forms and KSPSetFromOptions, with app.context()
//       app.report().announce("energy");
//       app.begin_solve();
//       app.end_solve();
//       app.report().set("converged", true);
//       app.report().set("energy", 0.5);
//     });
//   }
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <sinter/context.hpp>
#include <sinter/formula.hpp>
#include <sinter/mesh.hpp>
#include <sinter/space.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sinter {

namespace app {
struct OptionsState;
struct ReportState;
struct Session;
}  // namespace app

/// Typed access to PETSc's options database, which holds the options file too. Keys have no leading dash, and ignore
/// letter case. A getter lists its key under -help (unless `help` is empty), and throws an Error with the file and line
/// if the value is bad, or if the key is absent and there is no `fallback`. Nothing here is collective, but all ranks
/// must read the same keys.
class Options {
 public:
  explicit Options(app::OptionsState& state) : state_(&state) {}

  [[nodiscard]] bool has(std::string_view key) const;
  /// What follows `prefix` in each key that starts with it, as the user spelt it: for -parameters_NAME.
  [[nodiscard]] std::vector<std::string> names_after(std::string_view prefix) const;
  /// Makes `other` a second name of `key`, so that either overrides the other. Call it before reading `key`.
  void alias(std::string_view other, std::string_view key) const;

  /// True if given with no value.
  [[nodiscard]] bool flag(std::string_view key, std::string_view help, bool fallback = false) const;
  [[nodiscard]] int integer(std::string_view key, std::string_view help, std::optional<int> fallback, int min,
                            int max) const;
  /// Finite. Arithmetic such as `2*pi` is a number too.
  [[nodiscard]] double number(std::string_view key, std::string_view help, std::optional<double> fallback = {}) const;
  /// `size` numbers, or any count if it is 0. Empty if the key is absent.
  [[nodiscard]] std::vector<double> vector(std::string_view key, std::string_view help, int size = 0) const;
  /// A vector in space that may leave out its last numbers, which are then 0, as all are if the key is absent. Since
  /// one number will do, `0,5` could have a decimal comma, and is refused.
  [[nodiscard]] std::array<double, 3> padded_vector(std::string_view key, std::string_view help) const;
  [[nodiscard]] std::string string(std::string_view key, std::string_view help,
                                   const std::optional<std::string>& fallback = {}) const;
  /// One of `choices`, as spelt there; the first if the key is absent.
  [[nodiscard]] std::string choice(std::string_view key, std::string_view help,
                                   const std::vector<std::string>& choices) const;
  /// Distinct names, which may hold any character. Empty if the key is absent. In YAML, the keys of a map under `key`
  /// are such a list too, and those of a later file add to it.
  [[nodiscard]] std::vector<std::string> list(std::string_view key, std::string_view help) const;
  [[nodiscard]] Formula formula(std::string_view key, std::string_view help,
                                const std::optional<Formula>& fallback = {},
                                const std::vector<std::string>& variables = {"x", "y", "z", "t"}) const;
  /// A formula for each entry of a vector. Empty if the key is absent. If `one_will_do`, `0,5` could have a decimal
  /// comma, and is refused.
  [[nodiscard]] std::vector<Formula> formulas(std::string_view key, std::string_view help,
                                              const std::vector<std::string>& variables = {"x", "y", "z", "t"},
                                              bool one_will_do = false) const;
  /// A file that exists. A path in an options file is relative to that file. Empty if the key is absent.
  [[nodiscard]] std::filesystem::path input_path(std::string_view key, std::string_view help) const;
  /// Likewise, a file whose folder exists and can be written. `App::begin_setup` refuses an output that is the same
  /// file as an input or another output.
  [[nodiscard]] std::filesystem::path output_path(std::string_view key, std::string_view help) const;
  /// Says that the output of `key`, such as `u.vtu`, also writes a series: `uPART_NUMBER.vtu` and `uPART.vtu.series`.
  /// No input or other output may then be one of those files. Call it after `output_path`.
  void reserve_series(std::string_view key, std::string_view part = "") const;
  /// Lets the output of one key be the input of another, as a checkpoint may be the file that the run restarts from.
  /// If it is, `input_path` does not ask that the file exist yet. Call it before reading `input`.
  void may_replace(std::string_view output, std::string_view input) const;

  /// Lists a pattern, such as `bc_dirichlet_GROUP`, under -help.
  void describe(std::string_view pattern, std::string_view help) const;
  /// "case.yaml:12: -key", or "-key" if it is not from a file: the start of a message about that option.
  [[nodiscard]] std::string where(std::string_view key) const;
  /// Throws an Error: `where(key)`, a colon and `reason`.
  [[noreturn]] void reject(std::string_view key, std::string_view reason) const;

  /// For Sinter's own layers.
  [[nodiscard]] app::OptionsState& state() const { return *state_; }

 private:
  app::OptionsState* state_;
};

/// The cells of one material, and what its keys start with: nothing, or `material_GROUP_`.
struct MaterialGroup {
  Region region;
  std::string prefix;
};
/// The cells of no group of -material, and then each group. A cell of several groups has the last. Not collective.
std::vector<MaterialGroup> material_groups(const Options& options);

/// The degree and the quadrature that -degree (or -order) and -q_extra ask for. Not collective.
SpaceOptions space_options(const Options& options);

/// A point of -probe.
struct Probe {
  std::string name;
  std::vector<double> point;

  /// Its coordinates in a space of so many dimensions. Throws an Error that names its option if it has other ones.
  [[nodiscard]] std::span<const double> in(const Options& options, int dim) const;
};
/// Not collective.
std::vector<Probe> probes(const Options& options);

/// Throws an Error that names -plane unless a mesh can stand for a body of revolution about y. Collective.
void check_axisymmetric(const Options& options, const Mesh& mesh);

/// The fields that -field names, and the formulas that may use them.
class InputFields {
 public:
  /// Reads the options, but no file yet. `own` names further variables of the app's, which follow the fields.
  explicit InputFields(const Options& options, const std::vector<std::string>& own = {});

  /// These read a key as Options does, and parse a text. They may use x, y, z, t and the fields, and with `own` the
  /// app's variables too.
  [[nodiscard]] Formula formula(std::string_view key, std::string_view help,
                                const std::optional<Formula>& fallback = {}, bool own = false);
  [[nodiscard]] std::vector<Formula> formulas(std::string_view key, std::string_view help, bool own = false,
                                              bool one_will_do = false);
  [[nodiscard]] Formula parse(std::string_view text) const { return Formula(text, variables_); }
  /// The index among a formula's variables of the app's first one.
  [[nodiscard]] int first_own() const { return static_cast<int>(variables_.size() - own_); }

  /// Reads the files. Throws an Error if a field is in no formula. Collective.
  void load(const Context& context, const Mesh& mesh);
  /// After that, what the formulas' variables after t are, up to the app's own.
  [[nodiscard]] const std::vector<PointValues>& values() const { return values_; }
  /// For each field, its key, and a text that changes with its values but not with the number of ranks.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> summaries() const;

 private:
  struct Field {
    std::string key, array;
    std::filesystem::path path;
    bool used = false;
    std::string summary;
  };
  [[nodiscard]] std::vector<std::string> variables(bool own) const;
  void note(const Formula& formula);

  Options options_;
  std::vector<Field> fields_;
  std::vector<std::string> variables_{"x", "y", "z", "t"};
  std::size_t own_;
  std::vector<PointValues> values_;
};

/// Results, in the order they were set. Nothing here is collective; rank 0's values are the ones shown and checked.
class Report {
 public:
  /// A name, or the names along a path such as {"probes", "tip", "stress"}.
  struct Key {
    Key(const char* name) : path{name} {}  // NOLINT(google-explicit-constructor)
    Key(std::initializer_list<std::string> names) : path(names) {}
    std::vector<std::string> path;
  };

  explicit Report(app::ReportState& state) : state_(&state) {}

  void set(const Key& key, double value) const;
  void set(const Key& key, bool value) const;
  void set(const Key& key, std::int64_t value) const;
  template <std::integral Whole>
  void set(const Key& key, Whole value) const {
    set(key, static_cast<std::int64_t>(value));
  }
  void set(const Key& key, const std::string& value) const;
  void set(const Key& key, const char* value) const { set(key, std::string(value)); }
  /// Copies a vector, or a matrix of [row][columns] if `columns` is positive.
  void set(const Key& key, std::span<const double> values, int columns = 0) const;

  /// Says that `set` will give this key a value: a single one, or `size` numbers in `columns`. If an app announces any
  /// key, it must announce all that have no value yet at `App::begin_solve`, which refuses an -expect_ of another.
  /// The keys that docs/options.md gives every report are announced already.
  void announce(const Key& key, int size = 0, int columns = 0) const;
  /// The names that -expect_ gives the numbers that have been announced, in alphabetical order.
  [[nodiscard]] std::vector<std::string> announced() const;
  /// The numbers of such names, with NaN for one that has no value.
  [[nodiscard]] std::vector<double> numbers(const std::vector<std::string>& names) const;

 private:
  app::ReportState* state_;
};

class Mesh;

/// One run of an app on PETSC_COMM_WORLD. What it hands out lives until `main` returns.
class App {
 public:
  /// Starts MPI and PETSc, reads the options and calls `body`, which must free its PETSc objects. Then adds `backend`,
  /// `ranks`, `compilations`, `fallbacks` and `seconds` to the report, prints it, writes -report and checks -expect_*.
  /// If `body` throws after `begin_solve`, the report so far is still given, so set results before writing files.
  /// Returns the exit status: 1 if `body` threw on some rank, the report's `converged` is false or a check failed, 143
  /// if `stop_requested` was true, and else 0.
  /// PETSc's calls return their errors without printing. Collective, and once a process.
  static int main(int argc, char** argv, std::string_view description, const std::function<void(App&)>& body);

  [[nodiscard]] const Options& options() const;
  [[nodiscard]] const Report& report() const;
  /// The backend that -ceed names.
  [[nodiscard]] const Context& context() const;
  /// Context::expect_work, for a rank's share of a mesh.
  void expect_solves(const Mesh& mesh, double solves, double particles_a_cell = 0) const;
  /// Sets the report's `late_compilations` to those of all ranks since Context::compilations had a value. Collective.
  void report_compilations_since(std::int64_t earlier) const;
  /// Prints a line to standard output, on rank 0 only.
  void print(std::string_view line) const;

  /// Call it when the app has read all of its own options. Prints -help, and throws if a key is neither the app's nor
  /// PETSc's, or if two options share a file. Collective.
  void begin_setup() const;
  /// Call it when the mesh and the solver have read their options. Throws if one of PETSc's keys is misspelt, and ends
  /// a run with -help, by an exception that `body` must let pass. Collective.
  void begin_solve() const;
  /// Stops the clock that `begin_solve` started; the pair may come again. Collective.
  void end_solve() const;

  /// Whether SIGTERM has come to any rank. Until the first call, that signal ends the process. From then on it is only
  /// noted, and the app must ask again at each step. If the answer is true, the app saves its state, fills the report
  /// and returns; the report gains `stopped`, and -expect_* is not checked. Collective: one reduction of an integer.
  [[nodiscard]] bool stop_requested() const;

 private:
  explicit App(app::Session& session) : session_(&session) {}
  app::Session* session_;
};

}  // namespace sinter
