#include <cmath>
#include <sinter/particles/dice.hpp>
#include <sinter/plasma.hpp>

#include "particles/cloud.hpp"

namespace sinter {
namespace particles {
namespace {

/// A face of a reference cell, and the points by which its image is measured.
class FaceGauge {
 public:
  FaceGauge(Shape shape, int face, int degree) {
    const int dim = dimension(shape);
    const std::vector<double> nodes = lagrange_nodes(shape, 1);
    const std::vector<int>& corners = ReferenceCell::of(shape).faces[face];
    const auto corner = [&](int i) { return point_at(nodes, CellNodes(shape, 1).corner(i), dim); };
    const Triple origin = corner(corners[0]), first = dim > 1 ? corner(corners[1]) - origin : Triple{},
                 second = dim > 2 ? corner(corners.back()) - origin : Triple{};
    normal_ = dim == 1 ? Triple{1, 0, 0} : cross(first, dim == 2 ? Triple{0, 0, 1} : second);
    if (dot(normal_, point_at(cell_centre(shape), 0, dim) - origin) < 0) normal_ = -1.0 * normal_;
    for (int d = 0; d < 3; d++) {
      face_.origin[d] = origin[d];
      face_.first[d] = first[d];
      face_.second[d] = second[d];
      face_.normal[d] = normal_[d];
    }
    face_.is_triangle = corners.size() == 3 ? 1 : 0;

    // Lobatto's rule has the corners too, where the area of a straight face is at its most and least.
    const Quadrature line = lobatto(degree + 4);
    std::vector<double> points;
    for (std::size_t i = 0; i < line.points.size(); i++) {
      for (std::size_t j = 0; j < line.points.size(); j++) {
        const double s = (line.points[i] + 1) / 2, width = corners.size() == 3 ? 1 - s : 1;
        // The map of a pyramid has no one derivative at its apex.
        const Triple at =
            origin + std::min(s, 1 - 1e-9) * first + std::min(width * (line.points[j] + 1) / 2, 1 - 1e-9) * second;
        points.insert(points.end(), at.entry, at.entry + dim);
        weights_.push_back(width * line.weights[i] * line.weights[j] / 4);
      }
    }
    table_ = lagrange_at(shape, degree, points);
  }

  /// For a cell with those nodes. It adds the face's area, and that times its centre.
  EmitData::Face measure(const std::vector<double>& x, double& area, Triple& moment) const {
    constexpr double margin = 1.05;
    EmitData::Face made = face_;
    for (int q = 0; q < table_.points; q++) {
      const petsc::Square jacobian = petsc::jacobian_at(table_, q, x);
      const Triple across = cofactor(jacobian) * normal_;
      const double stretch = std::sqrt(dot(across, across));
      area += weights_[q] * stretch;
      moment = moment + weights_[q] * stretch * petsc::position_at(table_, q, x);
      made.most = std::max(made.most, margin * stretch);
    }
    return made;
  }

 private:
  EmitData::Face face_{};
  Triple normal_{};
  std::vector<double> weights_;
  Basis table_;
};

}  // namespace
}  // namespace particles

struct Emitter::State {
  /// Its key tells it from all others, whichever rank has it.
  struct Face {
    int cell;
    double area;
    std::uint64_t key;
  };

  std::shared_ptr<particles::Cloud> cloud;
  Options options;
  runtime::Kernel* kernel;
  particles::Array<particles::EmitData::Face> on_device;
  std::vector<Face> faces;
};

Emitter::Emitter(const Particles& particles, const Options& options) {
  particles::Cloud& cloud = *particles.cloud();
  const petsc::Mesh& mesh = cloud.mesh;
  cloud.check_kinetic("an emitter");
  check(options.weight > 0 && options.thermal_speed >= 0 && (options.drift > 0 || options.thermal_speed > 0),
        "an emitter needs a positive weight, and a thermal speed or a drift into the mesh");
  std::vector<particles::EmitData::Face> measured;
  std::vector<State::Face> faces;
  petsc::agree(mesh.comm(), [&] {
    std::map<std::pair<Shape, int>, particles::FaceGauge> gauges;
    std::vector<double> x;
    for (const petsc::Side side : mesh.sides(Region::faces(options.group))) {
      check(mesh.on_boundary(mesh.closure(side.cell).face(side.face)),
            "the group '{}' has faces inside the mesh, where no side is inward", options.group);
      const Shape shape = mesh.shape_of(side.cell);
      double area = 0;
      petsc::Triple moment{};
      mesh.cell_coordinates(side.cell, x);
      measured.push_back(
          gauges.try_emplace({shape, side.face}, shape, side.face, mesh.degree).first->second.measure(x, area, moment));
      faces.push_back(
          {side.cell, area, particles::mix(cloud.tracking.key_of(moment / area) + particles::mix(options.seed))});
    }
  });
  check(petsc::all_reduce(mesh.comm(), std::ssize(faces), MPI_MAX) > 0, "the group '{}' has no faces", options.group);
  runtime::Kernel& kernel =
      cloud.launcher.kernel(cloud.launcher.source("emit", fmt::format("Emit<{}>", cloud.map_type)));
  state_ =
      std::make_shared<State>(State{particles.cloud(), options, &kernel, {cloud.context, measured}, std::move(faces)});
}

double Emitter::emit(double flux, double duration, std::int64_t step) {
  using particles::Cloud;
  // Its multiples are spread as evenly as any, so the fractions of a particle add up with next to no noise.
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  Cloud& cloud = *state_->cloud;
  const Options& options = state_->options;
  check(flux >= 0 && std::isfinite(flux), "the flux through '{}' cannot be {}", options.group, flux);
  std::vector<int> faces, cells;
  std::vector<double> ids;
  petsc::agree(cloud.mesh.comm(), [&] {
    const auto count_on = [&](const State::Face& face) {
      const double phase = std::ldexp(static_cast<double>((face.key + step * golden_ratio) >> 11U), -53);
      return std::floor(flux * duration * face.area / options.weight + phase);
    };
    double total = 0;
    for (const State::Face& face : state_->faces) total += count_on(face);
    check(total <= static_cast<double>(petsc::max_index - cloud.size),
          "'{}' would emit {:g} particles in a step, too many for one rank", options.group, total);
    for (const State::Face& face : state_->faces) {
      for (int k = 0, count = static_cast<int>(count_on(face)); k < count; k++) {
        faces.push_back(static_cast<int>(&face - state_->faces.data()));
        cells.push_back(face.cell);
        ids.push_back(std::bit_cast<double>(particles::new_id(k, particles::mix(face.key + step))));
      }
    }
  });
  const std::int64_t all = petsc::all_reduce(cloud.mesh.comm(), std::ssize(ids), MPI_SUM);
  if (all == 0) return 0;
  const std::int64_t first = cloud.append(std::ssize(ids));
  cloud.columns[Cloud::id].values.put(first, ids);
  cloud.cell.put(first, cells);
  cloud.numbers().put(0, faces);
  cloud.launcher.run(
      *state_->kernel, std::ssize(ids),
      particles::EmitData{.mesh = cloud.tracking.data(),
                          .faces = state_->on_device.data(),
                          .first = first,
                          .id = reinterpret_cast<const long long*>(cloud.columns[Cloud::id].values.data()),
                          .cell = cloud.cell.data(),
                          .face = cloud.numbers().data(),
                          .position = cloud.columns[Cloud::position].values.data(),
                          .reference = cloud.columns[Cloud::reference].values.data(),
                          .velocity = cloud.column("velocity").values.data(),
                          .weight = cloud.column("weight").values.data(),
                          .goals = cloud.goals(),
                          .drift = options.drift,
                          .thermal_speed = options.thermal_speed,
                          .each_weight = options.weight,
                          .step = duration});
  cloud.move_from(first);
  return static_cast<double>(all) * options.weight;
}

}  // namespace sinter
