// The front end that Sinter's apps share: options, the backend, errors and the report. See docs/options.md.
//
//   int main(int argc, char** argv) {
//     return sinter::App::main(argc, argv, "Solves ...", [](sinter::App& app) {
//       const sinter::Formula source = app.options().formula("source", "The source f", 0.0);
//       app.begin_setup();  // then the mesh, the forms and KSPSetFromOptions, with app.context()
//       app.begin_solve();
//       app.end_solve();
//       app.report().set("converged", true);
//     });
//   }
#pragma once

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
  /// Makes `other` a second name of `key`. Call it before reading `key`.
  void alias(std::string_view other, std::string_view key) const;

  /// True if given with no value.
  [[nodiscard]] bool flag(std::string_view key, std::string_view help, bool fallback = false) const;
  [[nodiscard]] int integer(std::string_view key, std::string_view help, std::optional<int> fallback, int min,
                            int max) const;
  /// Finite. Arithmetic such as `2*pi` is a number too.
  [[nodiscard]] double number(std::string_view key, std::string_view help, std::optional<double> fallback = {}) const;
  /// `size` numbers, or any count if it is 0. Empty if the key is absent.
  [[nodiscard]] std::vector<double> vector(std::string_view key, std::string_view help, int size = 0) const;
  [[nodiscard]] std::string string(std::string_view key, std::string_view help,
                                   const std::optional<std::string>& fallback = {}) const;
  /// One of `choices`, as spelt there; the first if the key is absent.
  [[nodiscard]] std::string choice(std::string_view key, std::string_view help,
                                   const std::vector<std::string>& choices) const;
  /// Distinct names. Empty if the key is absent. In YAML, the keys of a map under `key` are such a list too.
  [[nodiscard]] std::vector<std::string> list(std::string_view key, std::string_view help) const;
  [[nodiscard]] Formula formula(std::string_view key, std::string_view help,
                                const std::optional<Formula>& fallback = {},
                                const std::vector<std::string>& variables = {"x", "y", "z", "t"}) const;
  /// A formula in x, y, z and t for each entry of a vector. Empty if the key is absent.
  [[nodiscard]] std::vector<Formula> formulas(std::string_view key, std::string_view help) const;
  /// A file that exists. A path in an options file is relative to that file. Empty if the key is absent.
  [[nodiscard]] std::filesystem::path input_path(std::string_view key, std::string_view help) const;
  /// Likewise, a file whose folder exists and can be written.
  [[nodiscard]] std::filesystem::path output_path(std::string_view key, std::string_view help) const;

  /// Lists a pattern, such as `bc_dirichlet_GROUP`, under -help.
  void describe(std::string_view pattern, std::string_view help) const;
  /// "case.yaml:12: -key", or "-key" if it is not from a file: the start of a message about that option.
  [[nodiscard]] std::string where(std::string_view key) const;
  /// Throws an Error: `where(key)`, a colon and `reason`.
  [[noreturn]] void reject(std::string_view key, std::string_view reason) const;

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

 private:
  app::ReportState* state_;
};

/// One run of an app on PETSC_COMM_WORLD. What it hands out lives until `main` returns.
class App {
 public:
  /// Starts MPI and PETSc, reads the options and calls `body`, which must free its PETSc objects. Then adds `backend`,
  /// `ranks`, `compilations`, `fallbacks` and `seconds` to the report, prints it, writes -report and checks -expect_*.
  /// Returns the exit status: 0 unless `body` threw on some rank, the report's `converged` is false or a check failed.
  /// PETSc's calls return their errors without printing. Collective, and once a process.
  static int main(int argc, char** argv, std::string_view description, const std::function<void(App&)>& body);

  [[nodiscard]] const Options& options() const;
  [[nodiscard]] const Report& report() const;
  /// The backend that -ceed names.
  [[nodiscard]] const Context& context() const;
  /// Prints a line to standard output, on rank 0 only.
  void print(std::string_view line) const;

  /// Call it when the app has read all of its own options. Prints -help, and throws if a key is neither the app's nor
  /// PETSc's. Collective.
  void begin_setup() const;
  /// Call it when the mesh and the solver have read their options. Throws if one of PETSc's keys is misspelt, and ends
  /// a run with -help, by an exception that `body` must let pass. Collective.
  void begin_solve() const;
  /// Stops the clock that `begin_solve` started; the pair may come again. Collective.
  void end_solve() const;

 private:
  explicit App(app::Session& session) : session_(&session) {}
  app::Session* session_;
};

}  // namespace sinter
