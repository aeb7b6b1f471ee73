#include "particles/tracking_mesh.hpp"

#include <cmath>
#include <limits>
#include <sinter/particles/mix.hpp>

#include "particles/expansion.hpp"
#include "particles/reach.hpp"
#include "particles/shuffle.hpp"

namespace sinter::particles {
namespace {

/// What a cell tells its neighbour about a face: that it is there, its rank and number, and the face's centre and
/// second moments. Summed over both sides, it leaves each side the other's.
using FaceNote = std::array<double, 12>;
constexpr int centre_entry = 3, moment_entry = 6;

FaceNote describe_face(const std::vector<double>& x, int dim, const std::vector<int>& corners, int rank, int cell) {
  FaceNote note{1, static_cast<double>(rank), static_cast<double>(cell)};
  double* centre = &note[centre_entry];
  for (const int node : corners) {
    for (int d = 0; d < dim; d++) centre[d] += x[node * dim + d] / static_cast<double>(corners.size());
  }
  for (const int node : corners) {
    for (int d = 0, entry = moment_entry; d < dim; d++) {
      for (int e = 0; e <= d; e++) note[entry++] += (x[node * dim + d] - centre[d]) * (x[node * dim + e] - centre[e]);
    }
  }
  return note;
}

}  // namespace

TrackingMesh::TrackingMesh(const Context& context, const petsc::Mesh& mesh, const ParticleOptions& options,
                           Launcher& launcher)
    : mesh_(mesh),
      locator_(petsc::Locator::of(mesh)),
      dim_(mesh.dim),
      geometry_(context),
      shifts_(context),
      squared_reach_(context),
      boxes_(context, locator_.tree()),
      behind_(context),
      collectors_(context),
      link_cells_(context) {
  check(mesh.space_dim == dim_, "particles need cells that fill space, not cells of dimension {} in {} dimensions",
        dim_, mesh.space_dim);
  std::vector<std::shared_ptr<const spec::Restriction>> nodes;
  for (const petsc::CellBlock& block : mesh.blocks) {
    data_.block_starts[nodes.size()] = block.first;
    nodes.push_back(block.geometry);
  }
  const std::shared_ptr<Vector> coordinates = mesh.coordinates_on(context);
  const Expansion expansion(context, mesh, mesh.degree, nodes);
  Array<double> work(context);
  work.reserve(expansion.size);
  data_.cells = mesh.cells();
  data_.geometry = geometry_.reserve(dim_ * expansion.size);
  for (int d = 0; d < dim_ && data_.cells > 0; d++) {
    expansion.to_modes(launcher, coordinates->read(Memory::device) + d, geometry_.data() + d * expansion.size,
                       work.data());
  }
  context.engine().device().synchronize();
  data_.boxes = boxes_.data();
  data_.leaves = locator_.leaves();
  std::ranges::copy(locator_.origin().entry, data_.origin);
  find_tolerance();
  connect(context, options);
}

std::string TrackingMesh::type_of(const petsc::Mesh& mesh) {
  const bool parallel = mesh.blocks.size() == 1 && mesh.cell_maps()[0] != spec::CellMap::general;
  return parallel ? fmt::format("Modes<{}, 1, true>", petsc::shape_bit(mesh.blocks[0].shape))
                  : Expansion::type_of(mesh, mesh.degree);
}

void TrackingMesh::find_tolerance() {
  // Rounding a position changes its reference coordinates by so much more in a cell that is thin, or far away.
  std::vector<Basis> at_centre;
  at_centre.reserve(mesh_.blocks.size());
  for (const petsc::CellBlock& block : mesh_.blocks)
    at_centre.push_back(lagrange_at(block.shape, mesh_.degree, cell_centre(block.shape)));
  double magnification = 0;
  std::vector<double> x;
  for (std::int64_t cell = 0; cell < data_.cells; cell++) {
    mesh_.cell_coordinates(cell, x);
    const Triple furthest = BoundingBox::around(x, dim_).furthest();
    for (const Triple& slopes : inverse(petsc::jacobian_at(at_centre[mesh_.block_of(cell)], 0, x)).entry)
      magnification = std::max(magnification, dot(generate<3>([&](int d) { return std::abs(slopes[d]); }), furthest));
  }
  MPI_Allreduce(MPI_IN_PLACE, &magnification, 1, MPI_DOUBLE, MPI_MAX, mesh_.comm());
  data_.tolerance = 1e-11 + 256 * std::numeric_limits<double>::epsilon() * magnification;
}

void TrackingMesh::connect(const Context& context, const ParticleOptions& options) {
  const int rank = petsc::rank_in(mesh_.comm()), faces = most_faces(mesh_);
  // This gives each face by the kernels' number for it.
  const auto for_each_side = [&](const auto& visit) {
    std::vector<double> x;
    for (const petsc::CellBlock& block : mesh_.blocks) {
      const CellNodes nodes(block.shape, mesh_.degree);
      std::vector<std::vector<int>> corners = ReferenceCell::of(block.shape).faces;
      std::vector<int> numbers;
      for (std::vector<int>& face : corners) {
        numbers.push_back(kernel_face(block.shape, static_cast<int>(numbers.size())));
        for (int& corner : face) corner = nodes.corner(corner);
      }
      for (int cell = block.first; cell < block.first + block.count; cell++) {
        const petsc::Closure closure = mesh_.closure(cell);
        mesh_.cell_coordinates(cell, x);
        for (int f = 0; f < std::ssize(corners); f++)
          visit(cell, numbers[f], closure.face(f), describe_face(x, dim_, corners[f], rank, cell));
      }
    }
  };
  // Ranks exchange their notes over all points, but a rank that is alone needs those of the faces only.
  const auto [first, end] =
      mesh_.has_ghosts() ? std::array<petsc::Index, 2>{0, mesh_.points()} : mesh_.strata[dim_ - 1];
  std::vector<FaceNote> sums(end - first);
  for_each_side([&](int, int, PetscInt face, const FaceNote& own) {
    for (std::size_t i = 0; i < own.size(); i++) sums[face - first][i] += own[i];
  });
  if (mesh_.has_ghosts())
    petsc::combine_over(mesh_.forest(), sums.data(), MPI_DOUBLE, std::tuple_size_v<FaceNote>, MPI_SUM);

  std::vector<int> walls(mesh_.points());
  std::vector<std::vector<bool>> of_walls;
  for (const Wall& wall : options.walls) {
    if (!wall.may_lack_faces) {
      // This refuses a group of edges or points. A periodic mesh may have a "boundary" with nothing in it.
      const std::int64_t found = std::ssize(mesh_.sides(Region::faces(wall.group)));
      check(petsc::all_reduce(mesh_.comm(), found, MPI_MAX) > 0 || wall.kind == Wall::Kind::reflecting,
            "the group '{}' has no faces, so it cannot absorb particles", wall.group);
    }
    const std::vector<bool>& chosen = of_walls.emplace_back(mesh_.closure_of(wall.group));
    for (std::size_t point = 0; point < walls.size(); point++) {
      if (chosen[point]) walls[point] = wall.kind == Wall::Kind::reflecting ? Behind::reflector : Behind::absorber;
    }
  }

  const double size = locator_.whole().longest_side();
  std::vector<int> behind(data_.cells * faces), collectors, link_cells;
  const auto collect = [&](std::size_t entry, PetscInt face) {
    std::vector<int> having;
    for (int wall = 0; wall < std::ssize(of_walls); wall++) {
      if (of_walls[wall][face]) having.push_back(wall);
    }
    collectors.resize(behind.size());
    collectors[entry] = static_cast<int>(std::ranges::find(collector_walls_, having) - collector_walls_.begin());
    if (collectors[entry] == std::ssize(collector_walls_)) collector_walls_.push_back(having);
  };
  std::vector<double> shifts;
  const auto join = [&](int cell, int f, PetscInt face, const FaceNote& own) {
    int& entry = behind[static_cast<std::size_t>(cell) * faces + f];
    entry = walls[face] != 0 ? walls[face] : Behind::nothing;
    if (entry == Behind::absorber) collect(&entry - behind.data(), face);
    const FaceNote& both = sums[face - first];
    if (walls[face] != 0 || both[0] < 2) return;
    const Address other{static_cast<int>(both[1] - own[1]), static_cast<int>(both[2] - own[2])};
    Triple shift{};
    for (int d = 0; d < dim_; d++) {
      shift[d] = both[centre_entry + d] - 2 * own[centre_entry + d];
      if (std::abs(shift[d]) < 1e-12 * (size + std::abs(own[centre_entry + d]))) shift[d] = 0;
    }
    entry = other.cell;
    if (other.rank == rank && dot(shift, shift) == 0) return;
    double mismatch = 0, scale = 0;
    for (std::size_t i = moment_entry; i < own.size(); i++) {
      mismatch += std::abs(both[i] - 2 * own[i]);
      scale += std::abs(own[i]);
    }
    check(mismatch <= 1e-5 * scale, "particles need periodic faces that are translations of each other, not turned");
    entry = Behind::first_link - static_cast<int>(links_.size());
    links_.push_back(other);
    link_cells.push_back(other.rank == rank ? other.cell : -1);
    shifts.insert(shifts.end(), shift.entry, shift.entry + dim_);
  };
  petsc::agree(mesh_.comm(), [&] { for_each_side(join); });
  behind_ = {context, behind};
  link_cells_ = {context, link_cells};
  shifts_ = {context, shifts};
  collectors_ = {context, collectors};
  data_.behind = behind_.data();
  data_.collectors = collectors_.data();
  data_.link_cells = link_cells_.data();
  data_.shifts = shifts_.data();
  find_periods(shifts);
  find_reach(context, behind);
}

void TrackingMesh::find_reach(const Context& context, const std::vector<int>& behind) {
  const bool has_walls =
      std::ranges::any_of(behind, [](int entry) { return entry == Behind::reflector || entry == Behind::absorber; });
  data_.has_walls = petsc::all_reduce(mesh_.comm(), has_walls ? 1 : 0, MPI_MAX);
  // With no wall to meet, the end of a long path is looked up at once.
  data_.longest_path = (data_.has_walls != 0 ? longest_path_in_meshes : 1) * locator_.whole().longest_side();
  if (data_.has_walls == 0) return;
  double narrowest = BoundingBox::infinity;
  for (const Triple& width : perpendiculars_) narrowest = std::min(narrowest, std::sqrt(dot(width, width)));
  squared_reach_ = {context, squared_reach(mesh_, behind, periods_, narrowest)};
  data_.squared_reach = squared_reach_.data();
}

void TrackingMesh::find_periods(const std::vector<double>& shifts) {
  const auto consider = [&](const Triple& shift) {
    Triple rest = shift;
    for (const Triple& known : perpendiculars_) rest = rest - dot(rest, known) / dot(known, known) * known;
    if (dot(rest, rest) <= 1e-8 * dot(shift, shift)) return;
    periods_.push_back(shift);
    perpendiculars_.push_back(rest);
  };
  for (std::size_t link = 0; link < shifts.size() / dim_; link++) consider(point_at(shifts, link, dim_));
  std::vector<Triple> all(3 * static_cast<std::size_t>(petsc::size_of(mesh_.comm())));
  periods_.resize(3);
  MPI_Allgather(periods_.data(), 9, MPI_DOUBLE, all.data(), 9, MPI_DOUBLE, mesh_.comm());
  periods_.clear();
  perpendiculars_.clear();
  for (const Triple& shift : all) consider(shift);
}

std::vector<TrackingMesh::Candidate> TrackingMesh::candidates(const Triple& x) const {
  std::vector<Triple> images{x};
  for (std::size_t p = periods_.size(); p-- > 0;) {
    const Triple offset = images[0] - (locator_.whole().low + locator_.whole().high) / 2.0;
    images[0] =
        images[0] - std::round(dot(offset, perpendiculars_[p]) / dot(periods_[p], perpendiculars_[p])) * periods_[p];
  }
  // A seam need not be flat, so the image nearest to the middle may not be the one in the mesh.
  for (const Triple& period : periods_) {
    for (std::size_t i = 0, known = images.size(); i < 2 * known; i++)
      images.push_back(images[i / 2] + (i % 2 == 0 ? period : -period));
  }
  std::vector<Candidate> found;
  for (const Triple& image : images) {
    for (int rank = 0; rank < std::ssize(locator_.rank_boxes()); rank++) {
      if (locator_.rank_boxes()[rank].meets({image, image})) found.push_back({rank, image});
    }
  }
  return found;
}

// The odd constants keep round numbers away from the steps, where rounding errors would decide.
int TrackingMesh::scale(int direction) const {
  return std::ilogb(1.2345 * (locator_.whole().high[direction] - locator_.whole().low[direction]));
}

std::int64_t TrackingMesh::rounded(double x, int direction) const {
  return static_cast<std::int64_t>(std::floor(std::ldexp(x, 24 - scale(direction)) + 0.3183));
}

const std::vector<long long>& TrackingMesh::cell_numbers() const {
  if (cell_numbers_) return *cell_numbers_;
  std::vector<std::array<double, 3>> keys(data_.cells);
  std::vector<double> x;
  for (std::int64_t cell = 0; cell < data_.cells; cell++) {
    mesh_.cell_coordinates(cell, x);
    Triple centre{};
    const int nodes = mesh_.blocks[mesh_.block_of(cell)].geometry->nodes;
    for (std::size_t i = 0; i < x.size(); i++) centre[i % dim_] += x[i] / nodes;
    for (int d = 0; d < dim_; d++) keys[cell][d] = static_cast<double>(rounded(centre[d], d));
  }
  return cell_numbers_.emplace(shuffled_places(mesh_.comm(), keys));
}

std::uint64_t TrackingMesh::key_of(const Triple& x) const {
  std::uint64_t key = 1;
  for (int d = 0; d < dim_; d++) key = mix(mix(key + rounded(x[d], d)) + scale(d));
  return key;
}

std::int64_t TrackingMesh::fingerprint() const {
  std::uint64_t total = 0;
  std::vector<double> x;
  for (std::int64_t cell = 0; cell < data_.cells; cell++) {
    mesh_.cell_coordinates(cell, x);
    std::uint64_t nodes = 0;
    for (std::size_t node = 0; node < x.size() / dim_; node++) nodes += key_of(point_at(x, node, dim_));
    total += mix(nodes);
  }
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_UINT64_T, MPI_SUM, mesh_.comm());
  return static_cast<std::int64_t>(total + periods_.size());
}

}  // namespace sinter::particles
