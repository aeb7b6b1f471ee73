// An operator as plain data: E^T B^T D B E.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <sinter/physics.hpp>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "basis/basis.hpp"
#include "spec/cell_map.hpp"
#include "spec/restriction.hpp"

namespace sinter::spec {

enum class Eval { none, value, gradient, divergence, curl, weight };

/// Empty for Eval::none and Eval::weight.
std::span<const double> table(const Basis& basis, Eval eval);

/// As `Field::array`: the vector that the operator is applied to, or adds into.
inline constexpr int active = -1;

/// An argument of the pointwise function. At a point it is [row][component]; a gradient has a row for each direction
/// of the reference cell. Fields that have the same restriction, basis and array (as objects) are evaluated together.
struct Field {
  std::string name;
  Eval eval = Eval::none;
  std::shared_ptr<const Restriction> restriction;  ///< Null for a weight.
  std::shared_ptr<const Basis> basis;              ///< Null for Eval::none.
  int array = active;                              ///< Else an index into the operator's passive vectors.

  bool operator==(const Field&) const = default;
  [[nodiscard]] int rows() const;
  [[nodiscard]] int components() const;
  [[nodiscard]] int size() const { return rows() * components(); }
  [[nodiscard]] bool is_active() const { return array == active && eval != Eval::weight; }
};

/// A pointwise function in libCEED's form. Argument i is [entry of field i][point].
struct QFunction {
  using Pointer = int (*)(void* context, std::int32_t points, const double* const* in, double* const* out);

  Pointer pointer = nullptr;
  /// The file and the function in it. With no header, the function is called through its pointer.
  std::string header, name;
  std::vector<std::string> include_folders;
  std::vector<std::string> defines;  ///< NAME or NAME=VALUE
  bool writes_context = false;

  /// Whether the source is a user's, and so need not be the function that `pointer` is. See
  /// operator/qfunction_check.hpp.
  bool foreign = false;
  /// Whether kernels keep what it returns, so that a code other than 0 is an error.
  bool may_fail = false;
  /// The pointer is a Fortran subroutine, which takes each array as an argument. See spec/call.hpp.
  bool fortran = false;
};

/// What a weak form reads and writes, apart from the numbers in it. See spec/weak_form.hpp, which finds that.
struct FormUsage {
  /// Indices of a field's value and gradient among the inputs or the outputs; -1 for those that are not needed.
  struct Rows {
    int value = -1, gradient = -1;
    bool operator==(const Rows&) const = default;
  };
  /// Sets of coefficients, with bit i for coefficient i.
  using Set = std::uint32_t;

  bool tangent = false;
  /// The source by which the tangent is taken, or -1 if it is by the physics' fields.
  int by_source = -1;
  int space_dim = 0, cell_dim = 0;
  /// Not zero if the points lie on a face of the cells: that face's normal in the reference cell, whose length turns
  /// the weights into areas.
  std::array<int, 3> face_normal{};
  /// Kernels rely on it, and the reference evaluator does not.
  CellMap cell_map = CellMap::general;

  /// For each argument of the physics, for each source of its coefficients, and for each result.
  std::vector<Rows> state, data, test;
  /// The tangent's direction: for each field of the physics, or else just for the source.
  std::vector<Rows> trial;
  Rows coordinates;
  int weight = -1;
  /// What the points add to the first field. See Integral::Carried.
  Rows carried;
  bool reads_x = false, reads_normal = false;

  /// The coefficients that the physics reads; and of those, the ones that depend on x, y or z, and on t.
  Set reads_coefficients = 0, of_position = 0, of_time = 0;
  /// Those that depend on the physics' fields or on the source of the tangent; and the others that are costly enough
  /// to keep in memory.
  Set moving = 0, storable = 0;
  /// For each of the operator's inputs, the coefficients that read it.
  std::vector<Set> readers;

  /// Whether the tangent is the physics' own, and a bit for each entry of its linearisation that varies in space.
  bool own_tangent = false;
  std::uint64_t varying_linearization = 0;

  bool operator==(const FormUsage&) const = default;
  [[nodiscard]] bool on_face() const { return face_normal != std::array<int, 3>{}; }
  [[nodiscard]] bool needs_gradients() const;
};

/// Physics in physical space, with the geometry that it needs.
struct WeakForm : FormUsage {
  Physics physics;
  /// In a tangent, a rate changes by `shift` times the change of its field.
  double time = 0, shift = 0;

  [[nodiscard]] const detail::PhysicsInstance& model() const { return physics.data().instances[space_dim - 1]; }
  /// Gives the formula that this form's kernels must have. It is null if they need no check.
  [[nodiscard]] detail::PhysicsInstance::Record recorder() const {
    return own_tangent ? model().record_tangent : model().record_call;
  }
};

/// Reference coordinates at which to evaluate, in place of the quadrature points. Weights are then 1, and each field
/// with no basis has a restriction at points with these counts.
struct Points {
  std::shared_ptr<const Restriction> restriction;
  int array = 0;

  /// Points that a kernel has grouped: [count][cell, first point, points] in the backend's memory, the longest first.
  struct Runs {
    static constexpr int longest = 64;
    std::shared_ptr<const std::int32_t> entries;
    std::int64_t count = 0;
  };
  /// They stand for the restriction's starts, which are then zeros. A field with no basis has such a restriction too,
  /// with no offsets.
  std::optional<Runs> runs;
};

struct Operator {
  std::string name;
  std::vector<Field> inputs, outputs;
  std::variant<QFunction, WeakForm> function;
  std::optional<Points> points;

  [[nodiscard]] std::int64_t cells() const;
  /// Quadrature points in a cell.
  [[nodiscard]] int cell_points() const;
};

/// The entries at a point of all the fields, or of the active ones.
int size(const std::vector<Field>& fields);
int active_size(const std::vector<Field>& fields);
/// The largest size that the active fields ask of their vector, or of its point blocks; nothing if there is none.
std::optional<std::int64_t> active_length(const std::vector<Field>& fields, bool blocks = false);

/// Throws an Error that names the field and the sizes at fault. Restrictions are taken to be valid in themselves.
void validate(const Operator& op);

/// The fields that are evaluated together.
struct Group {
  std::shared_ptr<const Restriction> restriction;
  std::shared_ptr<const Basis> basis;
  int array = active;
  std::vector<int> fields;
};
/// In the order of their first fields. Weights belong to none.
std::vector<Group> groups(const std::vector<Field>& fields);

/// The part of the matrix that joins one active output group (test) with one active input group (trial).
struct Block {
  int test = 0, trial = 0;
};
/// By test group, then by trial group.
std::vector<Block> blocks(const Operator& op);

}  // namespace sinter::spec
