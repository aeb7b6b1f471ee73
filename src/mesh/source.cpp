#include "mesh/source.hpp"

#include "mesh/box_levels.hpp"
#include "mesh/build.hpp"
#include "mesh/distortion.hpp"
#include "mesh/distribute.hpp"
#include "mesh/from_options.hpp"
#include "mesh/jacobians.hpp"
#include "mesh/partition.hpp"
#include "mesh/plex/convert.hpp"
#include "mesh/plex/transform.hpp"
#include "mesh/refine.hpp"
#include "petsc/access.hpp"

namespace sinter {
namespace petsc {
namespace {

std::string text_option(const char* key) {
  std::array<char, PETSC_MAX_OPTION_NAME> text{};
  call(PetscOptionsGetString(nullptr, nullptr, key, text.data(), text.size(), nullptr));
  return text.data();
}

std::shared_ptr<Mesh> dealt_out(MPI_Comm comm, read::Description description) {
  MeshArrays whole;
  agree(comm, [&] {
    if (rank_in(comm) == 0) whole = build_arrays(std::move(description));
  });
  const std::vector<int> ranks = partition(comm, whole);
  return std::make_shared<Mesh>(comm, distribute(comm, std::move(whole), ranks));
}

/// It has a DM, or else a mesh.
std::shared_ptr<MeshSource> source_from_options(MPI_Comm comm, int degree, int components) {
  const Event event(Event::Kind::mesh);
  PetscReal distortion = 0;
  call(PetscOptionsGetReal(nullptr, nullptr, "-mesh_distort", &distortion, nullptr));
  check(distortion >= 0 && distortion <= 0.8, "-mesh_distort is {}; it must be from 0 to 0.8", distortion);
  auto source = std::make_shared<MeshSource>();
  source->vector_type = text_option("-dm_vec_type");
  source->matrix_type = text_option("-dm_mat_type");

  if (std::optional<Ancestor> ancestor = ancestor_from_options(comm, degree, components)) {
    source->mesh = mesh_of(comm, std::move(ancestor->description), ancestor->refinements, distortion);
  } else {
    source->dm = plex_from_options(comm, degree, components);
    if (distortion > 0) distort(source->dm, distortion);
    source->give_types_to(source->dm);
  }
  PetscBool view = PETSC_FALSE;
  call(PetscOptionsHasName(nullptr, nullptr, "-dm_view", &view));
  if (view) call(DMViewFromOptions(sinter::Mesh(source).dm(), nullptr, "-dm_view"));
  return source;
}

}  // namespace

void MeshSource::give_types_to(DM target) const {
  if (!vector_type.empty()) call(DMSetVecType(target, vector_type.c_str()));
  if (!matrix_type.empty()) call(DMSetMatType(target, matrix_type.c_str()));
}

std::shared_ptr<const Mesh> mesh_of(MPI_Comm comm, read::Description description, int refinements, double distortion) {
  const std::vector<std::string> notices = description.notices;
  std::vector<std::shared_ptr<Mesh>> levels =
      description.box ? box_levels(comm, *description.box) : std::vector{dealt_out(comm, std::move(description))};
  for (int i = 0; i < refinements; i++) levels.push_back(refine(levels.back()));
  if (distortion > 0) {
    const auto [low, high] = levels.back()->bounds();
    const Distortion move{distortion, low, high};
    for (const std::shared_ptr<Mesh>& level : levels) {
      for (std::size_t first = 0; first < level->coordinates.size(); first += level->space_dim)
        move(std::span(level->coordinates).subspan(first, level->space_dim));
      level->box.reset();
    }
    const Mesh& finest = *levels.back();
    agree(comm, [&] {
      check(find_mirrored_cells(finest, comm) == finest.mirrored, "-mesh_distort turns cells of the mesh inside out");
    });
  }
  levels.back()->notices = notices;
  return levels.back();
}

}  // namespace petsc

Mesh Mesh::from_options(MPI_Comm comm, int degree, int components) {
  const std::shared_ptr<petsc::MeshSource> source = petsc::source_from_options(comm, degree, components);
  if (!source->mesh) source->mesh = petsc::mesh_of(source->dm);
  return Mesh(source);
}

Mesh Mesh::from_dm(DM dm) {
  return Mesh(std::make_shared<petsc::MeshSource>(petsc::MeshSource{petsc::mesh_of(dm), petsc::share(dm)}));
}

std::int64_t Mesh::cells() const { return source_->mesh->global_cells; }

int Mesh::dimension() const { return source_->mesh->dim; }

bool Mesh::has_tetrahedra() const {
  return std::ranges::count(source_->mesh->blocks, Shape::tetrahedron, &petsc::CellBlock::shape) > 0;
}

int Mesh::space_dimension() const { return source_->mesh->space_dim; }

std::array<std::array<double, 3>, 2> Mesh::bounds() const { return source_->mesh->bounds(); }

DM Mesh::dm() const {
  if (source_->dm == nullptr) {
    source_->dm = petsc::plex_of(source_->mesh);
    source_->give_types_to(source_->dm);
  }
  return source_->dm;
}

Handle<DM> mesh_from_options(MPI_Comm comm) { return mesh_from_options(comm, 0); }

Handle<DM> mesh_from_options(MPI_Comm comm, int degree, int components) {
  return petsc::share(Mesh(petsc::source_from_options(comm, degree, components)).dm());
}

}  // namespace sinter
