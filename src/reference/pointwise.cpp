#include "reference/pointwise.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "formula/slope.hpp"
#include "spec/call.hpp"

namespace sinter::reference {
namespace {

using Triple = std::array<double, 3>;
using Number = Dual<double>;

double inner(const Triple& a, const Triple& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/// The map of a cell at a point, by Gram-Schmidt on its tangents; the kernels use cofactors.
struct Map {
  double measure = 1;
  /// The physical gradient of each reference coordinate.
  std::array<Triple, 3> dual{};
  Triple normal{};

  Map(const std::array<Triple, 3>& tangent, int cell_dim, int space_dim) {
    for (int d = 0; d < cell_dim; d++) {
      Triple rest = tangent[d];
      for (int e = 0; e < d; e++) {
        for (int s = 0; s < 3; s++) rest[s] -= inner(dual[e], tangent[d]) * tangent[e][s];
      }
      measure *= std::sqrt(inner(rest, rest));
      for (int s = 0; s < 3; s++) dual[d][s] = rest[s] / inner(rest, rest);
      for (int e = 0; e < d; e++) {
        const double overlap = inner(dual[e], tangent[d]);
        for (int s = 0; s < 3; s++) dual[e][s] -= overlap * dual[d][s];
      }
    }
    if (cell_dim + 1 != space_dim) return;
    const Triple& a = tangent[0];
    const Triple b = space_dim == 3 ? tangent[1] : Triple{0, 0, 1};
    for (int s = 0; s < 3; s++) {
      normal[s] = (a[(s + 1) % 3] * b[(s + 2) % 3] - a[(s + 2) % 3] * b[(s + 1) % 3]) / measure;
    }
    if (space_dim == 1) normal = {std::copysign(1.0, a[0]), 0, 0};
  }

  /// Takes the measure and the normal of a face instead, from its normal in the reference cell.
  void restrict_to(const std::array<int, 3>& face_normal) {
    for (int s = 0; s < 3; s++)
      normal[s] = face_normal[0] * dual[0][s] + face_normal[1] * dual[1][s] + face_normal[2] * dual[2][s];
    const double length = std::sqrt(inner(normal, normal));
    measure *= length;
    for (double& entry : normal) entry /= length;
  }
};

/// A weak form at the points of one cell.
class WeakCell {
 public:
  WeakCell(const spec::Operator& op, const spec::WeakForm& form, const Fields& in, int points)
      : op_(op),
        form_(form),
        model_(form.model()),
        sources_(form.physics.data().coefficients.sources()),
        in_(in),
        points_(points),
        state_(model_.arguments_size, 0.0),
        result_(model_.results_size, 0.0) {}

  void evaluate(int point, Fields& out) {
    point_ = point;
    Map map(tangents(), form_.cell_dim, form_.space_dim);
    if (form_.on_face()) map.restrict_to(form_.face_normal);
    const int fields = model_.count(detail::Role::field);
    for (int a = 0; a < std::ssize(model_.arguments); a++) {
      const auto [role, components, first] = model_.arguments[a];
      const bool moves = form_.tangent && form_.by_source < 0 && role != detail::Role::history;
      for (int i = 0; i < (role == detail::Role::history ? 1 : 1 + form_.space_dim) * components; i++) {
        const auto entry = [&](Rows rows) { return physical(map, rows, components, i / components, i % components); };
        const double slope = moves ? entry(form_.trial[a % fields]) * (a < fields ? 1 : form_.shift) : 0;
        state_[first + i] =
            Number(entry(form_.state[a]) + (a == 0 ? carried(i / components, i % components) : 0), slope, moves);
      }
    }
    // Dual numbers even where the physics has a tangent of its own, which this checks.
    const detail::PhysicsData& physics = form_.physics.data();
    model_.evaluate(physics.object.get(), physics.potential, state_.data(), site(map).data(), result_.data());
    for (std::size_t r = 0; r < model_.results.size(); r++) store(map, model_.results[r], form_.test[r], out);
  }

 private:
  using Rows = spec::FormUsage::Rows;

  [[nodiscard]] double read(int field, int entry) const { return field < 0 ? 0 : in_[field][entry * points_ + point_]; }

  [[nodiscard]] std::array<Triple, 3> tangents() const {
    std::array<Triple, 3> tangent{};
    for (int i = 0; i < std::max(form_.cell_dim, 1) * form_.space_dim; i++) {
      tangent[i / form_.space_dim][i % form_.space_dim] = read(form_.coordinates.gradient, i);
    }
    return tangent;
  }

  [[nodiscard]] double physical(const Map& map, Rows field, int components, int row, int component) const {
    if (row == 0) return read(field.value, component);
    double sum = 0;
    for (int d = 0; d < form_.cell_dim; d++)
      sum += map.dual[d][row - 1] * read(field.gradient, d * components + component);
    return sum;
  }

  [[nodiscard]] double carried(int row, int component) const {
    return row == 0 ? read(form_.carried.value, component)
                    : read(form_.carried.gradient, component * form_.space_dim + row - 1);
  }

  [[nodiscard]] Number value_of(const Map& map, const detail::DataEntry& entry) const {
    if (!entry.source) {
      const detail::PhysicsPart& part = model_.arguments[entry.field];
      return state_[part.first + entry.row * part.components + entry.component];
    }
    const auto source = std::ranges::find(sources_, entry.source) - sources_.begin();
    const auto at = [&](Rows rows) {
      return physical(map, rows, entry.source->components, entry.row, entry.component);
    };
    return source == form_.by_source ? Number(at(form_.data[source]), at(form_.trial[0])) : at(form_.data[source]);
  }

  std::array<Number, detail::site_size> site(const Map& map) {
    std::array<Number, detail::site_size> at{};
    variables_.assign({0.0, 0.0, 0.0, form_.time});
    for (int s = 0; s < form_.space_dim; s++) {
      at[s] = variables_[s] = read(form_.coordinates.value, s);
      at[detail::site_normal + s] = map.normal[s];
    }
    const Coefficients& coefficients = form_.physics.data().coefficients;
    for (int i = 0; i < std::ssize(coefficients); i++) {
      if ((form_.reads_coefficients >> i & 1U) == 0) continue;
      const auto& [formula, entries, used] = coefficients[i];
      variables_.resize(Coefficient::Scalar::first_entry + entries.size(), 0.0);
      for (const int k : used) variables_[Coefficient::Scalar::first_entry + k] = value_of(map, entries[k]);
      at[detail::site_coefficients + i] = formula::with_slope(formula, variables_);
    }
    return at;
  }

  void store(const Map& map, const detail::PhysicsPart& part, Rows test, Fields& out) const {
    const bool weighted = test.gradient >= 0 || (test.value >= 0 && op_.outputs[test.value].basis);
    const double weight = weighted ? read(form_.weight, 0) * map.measure : 1;
    const auto flux = [&](int i) {
      return weight * (form_.tangent ? result_[part.first + i].slope : result_[part.first + i].value);
    };
    const int n = part.components;
    for (int c = 0; c < n; c++) {
      if (test.value >= 0) out[test.value][c * points_ + point_] = flux(c);
      for (int d = 0; d < form_.cell_dim && test.gradient >= 0; d++) {
        for (int s = 0; s < form_.space_dim; s++)
          out[test.gradient][(d * n + c) * points_ + point_] += map.dual[d][s] * flux((1 + s) * n + c);
      }
    }
  }

  const spec::Operator& op_;
  const spec::WeakForm& form_;
  const detail::PhysicsInstance& model_;
  std::vector<std::shared_ptr<detail::DataSource>> sources_;
  const Fields& in_;
  int points_, point_ = 0;
  std::vector<Number> state_, result_, variables_;
};

}  // namespace

Fields pointwise(const spec::Operator& op, int points, const Fields& in, void* data) {
  Fields out;
  for (const spec::Field& field : op.outputs) out.emplace_back(static_cast<std::size_t>(field.size()) * points);
  if (const auto* form = std::get_if<spec::WeakForm>(&op.function)) {
    WeakCell cell(op, *form, in, points);
    for (int q = 0; q < points; q++) cell.evaluate(q, out);
    return out;
  }
  const auto& function = std::get<spec::QFunction>(op.function);
  std::vector<const double*> from;
  std::vector<double*> to;
  for (const auto& field : in) from.push_back(field.data());
  for (auto& field : out) to.push_back(field.data());
  if (const int code = spec::call(function, data, points, from, to)) throw spec::QFunctionFailed(function.name, code);
  return out;
}

}  // namespace sinter::reference
