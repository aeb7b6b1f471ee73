#include <algorithm>
#include <cmath>
#include <sinter/sample.hpp>

#include "petsc/form/terms.hpp"
#include "petsc/mesh/sampler.hpp"

namespace sinter {
namespace petsc {
namespace {

using Triple = sinter::Vec<double, 3>;
using Square = sinter::Matrix<double, 3>;

/// One cell's function at a table's points: the value, then the derivative in each reference direction.
class Jets {
 public:
  /// `nodal` is [node][component].
  Jets(const Basis& table, const std::vector<double>& nodal, int components) : components_(components) {
    for (int row = 0; row <= table.dim; row++) {
      std::vector<double>& values = rows_[row] = nodal;
      std::size_t inner = components;
      for (int d = 0; d < (table.tensor ? table.dim : 1); d++, inner *= table.points) {
        const double* matrix = table.value.data();
        if (table.tensor ? row == 1 + d : row > 0)
          matrix = &table.gradient[table.tensor ? 0 : static_cast<std::size_t>(row - 1) * table.points * table.nodes];
        values = contract(matrix, table.points, table.nodes, values, inner);
      }
    }
  }

  [[nodiscard]] double operator()(int row, int point, int component) const {
    return rows_[row][point * components_ + component];
  }

  /// For coordinates: the point, and [direction of space][reference direction], filled up with the identity.
  [[nodiscard]] std::pair<Triple, Square> map(int point) const {
    std::pair result{Triple{}, identity<double, 3>()};
    for (int s = 0; s < components_; s++) {
      result.first[s] = (*this)(0, point, s);
      for (int d = 0; d < components_; d++) result.second[s][d] = (*this)(1 + d, point, s);
    }
    return result;
  }

 private:
  static std::vector<double> contract(const double* matrix, std::size_t rows, std::size_t columns,
                                      const std::vector<double>& from, std::size_t inner) {
    std::vector<double> to(from.size() / columns * rows);
    for (std::size_t line = 0; line < to.size() / inner; line++) {
      const double *weights = matrix + line % rows * columns, *source = &from[line / rows * columns * inner];
      for (std::size_t column = 0; column < columns; column++) {
        for (std::size_t i = 0; i < inner; i++) to[line * inner + i] += weights[column] * source[column * inner + i];
      }
    }
    return to;
  }

  int components_;
  std::array<std::vector<double>, 4> rows_;
};

/// Runs the pieces' integrands on one state.
class Evaluator {
 public:
  /// Collective.
  Evaluator(Discretization& space, const std::vector<Piece>& pieces, Vec u)
      : space_(space), mesh_(*space.mesh), integrands_(mesh_.cells.size()) {
    check(!pieces.empty() && mesh_.space_dim == mesh_.reference.dim,
          "sampling needs an integrand, and cells that fill space");
    results_ = results_of(pieces[0].integrand, space);
    for (const Piece& piece : pieces) {
      check(results_of(piece.integrand, space) == results_ && piece.region.kind == Region::Kind::cells,
            "the pieces must all be of cells, and have {} results", results_);
      for (const Side side : mesh_.sides(piece.region)) integrands_[side.cell] = &piece.integrand.data();
    }
    space.expand(u, space.local_in);
    agree(mesh_.comm(), [&] { local_ = space.local_in.read(Memory::host); });
  }

  [[nodiscard]] int results() const { return results_; }

  /// Calls `visit(point, results)` for each point of two tables, of the geometry and of the field, if a piece has the
  /// cell.
  void in_cell(std::int64_t cell, const Basis& geometry_table, const Basis& field_table,
               const std::function<void(int, std::span<const double>)>& visit) const {
    if (integrands_[cell] == nullptr) return;
    const spec::Restriction& nodes = *space_.numbering.restriction;
    const int dim = mesh_.space_dim, n = nodes.components;
    std::vector<double> coordinates, nodal, values(results_);
    mesh_.cell_coordinates(cell, coordinates);
    for (int node = 0; node < nodes.nodes; node++) {
      const double* first = local_ + nodes.offsets[cell * nodes.nodes + node];
      nodal.insert(nodal.end(), first, first + n);
    }
    const Jets geometry(geometry_table, coordinates, dim), field(field_table, nodal, n);
    const detail::PhysicsData& physics = *integrands_[cell];
    std::vector<Dual<double>> state((1 + dim) * n, 0.0), site(detail::site_size, 0.0),
        result((1 + dim) * results_, 0.0);
    for (int point = 0; point < field_table.cell_points(); point++) {
      const auto [x, jacobian] = geometry.map(point);
      const Square dual = transpose(inverse(jacobian));
      for (int c = 0; c < n; c++) {
        Triple slopes{};
        for (int d = 0; d < dim; d++) slopes[d] = field(1 + d, point, c);
        state[c] = field(0, point, c);
        for (int s = 0; s < dim; s++) state[(1 + s) * n + c] = dot(dual[s], slopes);
      }
      for (int s = 0; s < dim; s++) site[s] = x[s];
      for (std::size_t i = 0; i < physics.coefficients.size(); i++)
        site.at(detail::site_coefficients + i) = physics.coefficients[i](std::array{x[0], x[1], x[2], space_.time()});
      physics.instances[dim - 1].evaluate(physics.object.get(), physics.potential, state.data(), site.data(),
                                          result.data());
      for (int i = 0; i < results_; i++) values[i] = result[i].value;
      visit(point, values);
    }
  }

 private:
  const Discretization& space_;
  const Mesh& mesh_;
  std::vector<const detail::PhysicsData*> integrands_;
  int results_ = 0;
  const double* local_ = nullptr;
};

/// Where a point is in a cell.
struct Location {
  std::int64_t cell;
  std::vector<double> reference;
  /// How far beyond the cell it is, in widths of the cell.
  double outside;
};

bool is_near(const std::vector<double>& coordinates, std::span<const double> point) {
  const std::size_t dim = point.size();
  double extent = 0, gap = 0;
  for (std::size_t d = 0; d < dim; d++) {
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (std::size_t i = d; i < coordinates.size(); i += dim) {
      low = std::min(low, coordinates[i]);
      high = std::max(high, coordinates[i]);
    }
    extent = std::max(extent, high - low);
    gap = std::max({gap, low - point[d], point[d] - high});
  }
  // A curved cell bulges beyond its nodes.
  return gap <= 0.25 * extent;
}

/// By Newton's method from the middle.
std::optional<Location> locate(const Mesh& mesh, std::int64_t cell, std::span<const double> point) {
  std::vector<double> coordinates;
  mesh.cell_coordinates(cell, coordinates);
  if (!is_near(coordinates, point)) return {};
  const int dim = mesh.space_dim;
  // Far from the origin, rounding would otherwise keep the steps from shrinking.
  for (std::size_t i = 0; i < coordinates.size(); i++) coordinates[i] -= point[i % dim];
  const bool tensor = is_tensor(mesh.reference.shape);
  std::vector<double> at(dim, tensor ? 0 : 1.0 / (dim + 1));
  for (int iteration = 0; iteration < 30; iteration++) {
    const auto [miss, jacobian] =
        Jets(tabulate_lagrange(mesh.reference.shape, mesh.degree, at), coordinates, dim).map(0);
    const Triple step = inverse(jacobian) * miss;
    if (!std::isfinite(dot(step, step))) break;
    double outside = 0, sum = 0;
    for (int d = 0; d < dim; d++) {
      at[d] = std::clamp(at[d] - step[d], tensor ? -1.5 : -0.25, tensor ? 1.5 : 1.25);
      sum += at[d];
      outside = std::max(outside, tensor ? (std::abs(at[d]) - 1) / 2 : -at[d]);
    }
    if (dot(step, step) < 1e-20) return Location{cell, at, tensor ? outside : std::max(outside, sum - 1)};
  }
  return {};
}

}  // namespace
}  // namespace petsc

std::vector<double> sample(const Space& space, const std::vector<Piece>& pieces, ::Vec u,
                           std::span<const double> point) {
  constexpr double reach = 0.02, tie = 1e-7;
  petsc::Discretization& on = *space.discretization();
  const petsc::Mesh& mesh = *on.mesh;
  check(std::ssize(point) == mesh.space_dim, "a point has {} coordinates here, not {}", mesh.space_dim, point.size());
  const petsc::Evaluator evaluator(on, pieces, u);
  std::vector<petsc::Location> found;
  double least = reach;
  for (std::int64_t cell = 0; cell < std::ssize(mesh.cells); cell++) {
    if (const auto location = petsc::locate(mesh, cell, point))
      least = std::min(least, found.emplace_back(*location).outside);
  }
  MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE, MPI_MIN, mesh.comm());

  // The count of cells comes last.
  std::vector<double> sums(evaluator.results() + 1);
  petsc::agree(mesh.comm(), [&] {
    for (const auto& [cell, reference, outside] : found) {
      if (outside > least + tie) continue;
      evaluator.in_cell(cell, petsc::tabulate_lagrange(mesh.reference.shape, mesh.degree, reference),
                        petsc::tabulate_lagrange(mesh.reference.shape, on.options.degree, reference),
                        [&](int /*point*/, std::span<const double> values) {
                          for (std::size_t i = 0; i < values.size(); i++) sums[i] += values[i];
                          sums.back()++;
                        });
    }
  });
  MPI_Allreduce(MPI_IN_PLACE, sums.data(), static_cast<int>(sums.size()), MPI_DOUBLE, MPI_SUM, mesh.comm());
  const double cells = sums.back();
  sums.resize(cells > 0 ? evaluator.results() : 0);
  for (double& sum : sums) sum /= cells;
  return sums;
}

void sample(const Space& space, const std::vector<Piece>& pieces, ::Vec u, const std::vector<NamedField>& fields) {
  if (fields.empty()) return;
  petsc::Discretization& on = *space.discretization();
  const petsc::Mesh& mesh = *on.mesh;
  const petsc::Evaluator evaluator(on, pieces, u);
  const int degree = fields[0].space.discretization()->options.degree;
  std::vector<std::vector<double>> sums, counts;
  petsc::agree(mesh.comm(), [&] {
    int taken = 0;
    for (const NamedField& field : fields) {
      const petsc::Discretization& target = *field.space.discretization();
      taken += target.options.components;
      check(target.mesh->cells == mesh.cells && target.options.degree == degree && field.space.prescribed() == 0,
            "the field '{}' is on another mesh, of another degree, or has Dirichlet conditions", field.name);
      check(taken <= evaluator.results(), "the integrand has no results left for the field '{}'", field.name);
      sums.emplace_back(target.numbering.size);
    }
    counts = sums;
    const Shape shape = mesh.reference.shape;
    const Quadrature nodes{.points = lagrange_nodes(is_tensor(shape) ? Shape::line : shape, degree)};
    const Basis geometry_table = lagrange(shape, mesh.degree, nodes),
                field_table = lagrange(shape, on.options.degree, nodes);
    for (std::int64_t cell = 0; cell < std::ssize(mesh.cells); cell++) {
      evaluator.in_cell(cell, geometry_table, field_table, [&](int node, std::span<const double> values) {
        auto value = values.begin();
        for (std::size_t f = 0; f < fields.size(); f++) {
          const spec::Restriction& places = *fields[f].space.discretization()->numbering.restriction;
          const std::int32_t offset = places.offsets[cell * places.nodes + node];
          for (int c = 0; c < places.components; c++, ++value) {
            if (!std::isfinite(*value)) continue;
            sums[f][offset + c] += *value;
            counts[f][offset + c]++;
          }
        }
      });
    }
  });
  for (std::size_t f = 0; f < fields.size(); f++) {
    petsc::Discretization& target = *fields[f].space.discretization();
    const Handle<::Vec> cells = target.layout().create_vector();
    for (const auto& [local, global] :
         {std::pair(&sums[f], fields[f].values), std::pair(&counts[f], static_cast<::Vec>(cells))}) {
      target.local_out.copy_from(Memory::host, local->data());
      target.reduce(target.local_out, nullptr, global);
    }
    call(VecPointwiseDivide(fields[f].values, fields[f].values, cells));
  }
}

}  // namespace sinter
