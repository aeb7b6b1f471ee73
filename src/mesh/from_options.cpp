#include "mesh/from_options.hpp"

#include <algorithm>
#include <list>
#include <optional>
#include <set>
#include <sstream>

#include "mesh/box_levels.hpp"
#include "mesh/growth.hpp"
#include "mesh/plex/cones.hpp"
#include "mesh/plex/convert.hpp"
#include "mesh/plex/transform.hpp"
#include "mesh/read/box.hpp"
#include "mesh/read/read.hpp"
#include "petsc/call.hpp"
#include "petsc/hdf5.hpp"
#include "support/suggest.hpp"

namespace sinter::petsc {
namespace {

std::optional<std::string> option(const char* key) {
  const char* value = nullptr;
  PetscBool given = PETSC_FALSE;
  call(PetscOptionsFindPair(nullptr, nullptr, key, &value, &given));
  if (!given) return {};
  return value != nullptr ? value : "";
}

/// Changes options while it lives: PETSc's readers and generators take their settings in no other way.
class Overrides {
 public:
  Overrides() = default;
  Overrides(const Overrides&) = delete;
  Overrides& operator=(const Overrides&) = delete;
  ~Overrides() {
    for (const auto& [key, value] : before_) {
      PetscBool used = PETSC_FALSE;
      (void)(value ? PetscOptionsSetValue(nullptr, key, value->c_str()) : PetscOptionsClearValue(nullptr, key));
      (void)PetscOptionsHasName(nullptr, nullptr, key, &used);
    }
  }

  void set(const char* key, const char* value) {
    before_.emplace_front(key, option(key));
    call(PetscOptionsSetValue(nullptr, key, value));
  }
  void set_default(const char* key, const char* value) {
    if (!option(key)) set(key, value);
  }

 private:
  std::list<std::pair<const char*, std::optional<std::string>>> before_;
};

Handle<DM> read_file(MPI_Comm comm, const std::string& path) {
  const std::string name = option("-dm_plex_name").value_or("");
  Handle<DM> dm;
  const hdf5::Quiet quiet;
  call(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
  const PetscErrorCode code =
      DMPlexCreateFromFile(comm, path.c_str(), name.empty() ? nullptr : name.c_str(), PETSC_TRUE, dm.out());
  call(PetscPopErrorHandler());
  try {
    call(code);
  } catch (const Error& error) {
    fail("{}: cannot read this mesh, which may be cut short, damaged or of a kind that PETSc lacks ({})", path,
         error.what());
  }
  try {
    shapes_of(dm);
  } catch (const Error& error) {
    fail("{}: {}", path, error.what());
  }
  return dm;
}

/// A file of a format that only PETSc reads.
Handle<DM> mesh_of_other_file(MPI_Comm comm, const std::string& path, const Growth& growth) {
  agree(comm, [&] {
    if (rank_in(comm) != 0) return;
    read::check_mesh_file(path);
    // PETSc's readers leave the other ranks waiting if rank 0 fails, so that rank tries alone first.
    if (size_of(comm) > 1) read_file(PETSC_COMM_SELF, path);
  });
  Handle<DM> dm = read_file(comm, path);
  growth.check_size(dm);
  call(DMSetFromOptions(dm));
  return dm;
}

/// These options of PETSc's Gmsh reader ask for groups or cells that are always there.
constexpr std::array idle_gmsh_keys{"-dm_plex_gmsh_use_regions",   "-dm_plex_gmsh_use_generic",
                                    "-dm_plex_gmsh_mark_vertices", "-dm_plex_gmsh_mark_vertices_strict",
                                    "-dm_plex_gmsh_multiple_tags", "-dm_plex_gmsh_hybrid"};

bool flag(const char* key, bool otherwise) {
  PetscBool value = otherwise ? PETSC_TRUE : PETSC_FALSE;
  call(PetscOptionsGetBool(nullptr, nullptr, key, &value, nullptr));
  return value == PETSC_TRUE;
}

std::optional<int> dimension_option(const char* key) {
  PetscInt value = 0;
  PetscBool given = PETSC_FALSE;
  call(PetscOptionsGetInt(nullptr, nullptr, key, &value, &given));
  check(!given || (value >= 1 && value <= 3), "{} is {}; it must be 1, 2 or 3", key, value);
  return given ? std::optional(static_cast<int>(value)) : std::nullopt;
}

read::Description describe_file(MPI_Comm comm, const std::string& path, const Growth& growth) {
  const read::Options options{.periodic = flag("-dm_plex_gmsh_periodic", true),
                              .curved = flag("-dm_plex_gmsh_highorder", true),
                              .slits = flag("-mesh_slits", false),
                              .dim = dimension_option("-dm_plex_dim"),
                              .space_dim = dimension_option("-dm_plex_gmsh_spacedim")};
  for (const char* key : idle_gmsh_keys) option(key);
  read::Description description;
  agree(comm, [&] {
    if (rank_in(comm) != 0) return;
    description = read::read_mesh(path, options);
    const Shape commonest = std::ranges::max_element(description.blocks, {}, &read::Block::cells)->shape;
    growth.check_size(description.cells(), description.dim, !is_tensor(commonest));
  });
  return description;
}

read::Description describe_box(MPI_Comm comm, const read::Box& box) {
  read::Description description;
  agree(comm, [&] {
    if (rank_in(comm) == 0) description = read::describe(box);
  });
  return description;
}

/// Lets PETSc carry out its options on a mesh that Sinter has read or made.
Handle<DM> through_petsc(MPI_Comm comm, read::Description description, int components) {
  agree(comm, [&] {
    for (const read::Periodicity& periodicity : description.periodicities) {
      check(components == 1 || periodicity.rotation == read::Periodicity().rotation,
            "the options ask PETSc to change the mesh, but PETSc cannot turn a vector between periodic sides that are "
            "rotated");
    }
  });
  // A DM cannot carry them to a Context.
  for (const std::string& notice : description.notices) fmt::print(stderr, "sinter: {}\n", notice);
  Handle<DM> dm = plex_of(comm, std::move(description));
  if (const auto name = option("-dm_plex_name")) call(PetscObjectSetName(object(dm), name->c_str()));
  call(DMSetFromOptions(dm));
  return dm;
}

Handle<DM> generated_mesh(MPI_Comm comm) {
  Handle<DM> dm;
  call(DMCreate(comm, dm.out()));
  call(DMSetType(dm, DMPLEX));
  call(DMSetFromOptions(dm));
  return dm;
}

/// One of PETSc's other shapes, whose size shows only when it is made.
Handle<DM> shaped_mesh(MPI_Comm comm, const Growth& growth) {
  if (growth.any()) {
    Overrides overrides;
    for (const char* key : Growth::keys) {
      if (option(key)) overrides.set(key, "0");
    }
    growth.check_size(generated_mesh(comm));
  }
  return generated_mesh(comm);
}

read::Box box_from_options(const Growth& growth) {
  const int dim = dimension_option("-dm_plex_dim").value_or(3);
  const bool simplex = flag("-dm_plex_simplex", false);
  read::Box box{dim, simplex};

  std::array<PetscInt, 4> faces{4, 4, 4};
  PetscInt count = faces.size();
  PetscBool given_faces = PETSC_FALSE;
  call(PetscOptionsGetIntArray(nullptr, nullptr, "-dm_plex_box_faces", faces.data(), &count, &given_faces));
  check(!given_faces || count == dim, "-dm_plex_box_faces has {} numbers, but -dm_plex_dim is {}", count, dim);
  double cells = simplex ? std::array{1, 2, 6}[dim - 1] : 1;
  for (PetscInt d = 0; d < dim; d++) {
    check(faces[d] >= 1, "-dm_plex_box_faces has {}; each count must be 1 or more", faces[d]);
    cells *= static_cast<double>(faces[d]);
  }
  growth.check_size(cells, dim, simplex);

  std::array<DMBoundaryType, 3> boundaries{};
  count = boundaries.size();
  call(PetscOptionsGetEnumArray(nullptr, nullptr, "-dm_plex_box_bd", DMBoundaryTypes,
                                reinterpret_cast<PetscEnum*>(boundaries.data()), &count, nullptr));
  for (const auto& [key, corner] :
       {std::pair("-dm_plex_box_lower", &box.lower), std::pair("-dm_plex_box_upper", &box.upper)}) {
    // PETSc reads three numbers and drops the rest, as it would those that a decimal comma has split.
    std::array<double, 4> given{};
    count = given.size();
    call(PetscOptionsGetRealArray(nullptr, nullptr, key, given.data(), &count, nullptr));
    check(count == 0 || count == dim,
          "{} must have one number for each of the {} directions of -dm_plex_dim, and a "
          "decimal point is '.'",
          key, dim);
    std::copy_n(given.begin(), count, corner->begin());
  }
  for (PetscInt d = 0; d < dim; d++) {
    box.cells[d] = static_cast<read::Index>(faces[d]);
    box.periodic[d] = boundaries[d] == DM_BOUNDARY_PERIODIC;
  }
  return box;
}

/// Makes a box its own parent, if a refinement of that is the same mesh, and if that can still be dealt out evenly.
bool halve(read::Box& box, int ranks) {
  std::int64_t cells = 1;
  for (int d = 0; d < box.dim; d++) cells *= box.cells[d] % 2 == 0 && joins_cells(box, d) ? box.cells[d] / 2 : 0;
  if (cells < least_cells_a_rank * ranks || (box.simplex && box.dim == 3)) return false;
  for (int d = 0; d < box.dim; d++) box.cells[d] /= 2;
  return true;
}

bool is_twisted() { return lower_case(option("-dm_plex_box_bd").value_or("")).find("twist") != std::string::npos; }

/// PETSc needs a mesh generator for simplices, and three cells in a periodic direction.
Handle<DM> box_mesh(MPI_Comm comm, const read::Box& box) {
  bool narrow = false;
  for (int d = 0; d < box.dim; d++) narrow = narrow || (box.periodic[d] && box.cells[d] < 3);
  if (narrow || (box.simplex && box.dim > 1)) {
    check(!is_twisted(), "a twisted box cannot have simplices, or fewer than 3 cells in a periodic direction");
    return through_petsc(comm, describe_box(comm, box), 1);
  }
  Overrides overrides;
  overrides.set_default("-dm_plex_dim", "3");
  overrides.set_default("-dm_plex_box_faces", std::array{"4", "4,4", "4,4,4"}[box.dim - 1]);
  overrides.set("-dm_plex_simplex", "0");
  return generated_mesh(comm);
}

bool is_box() { return lower_case(option("-dm_plex_shape").value_or("box")) == "box"; }

/// Whether any -dm_ option is one that only PETSc carries out.
bool needs_petsc() {
  static const std::set<std::string> own{"-dm_plex_filename",  "-dm_plex_shape",     "-dm_plex_dim",
                                         "-dm_plex_simplex",   "-dm_plex_box_faces", "-dm_plex_box_lower",
                                         "-dm_plex_box_upper", "-dm_plex_box_bd",    "-dm_refine",
                                         "-dm_vec_type",       "-dm_mat_type",       "-dm_view"};
  char* all = nullptr;
  call(PetscOptionsGetAll(nullptr, &all));
  std::istringstream words(lower_case(all));
  call(PetscFree(all));
  for (std::string word; words >> word;) {
    if (word.starts_with("-dm_") && !word.starts_with("-dm_plex_gmsh_") && !own.contains(word)) return true;
  }
  return false;
}

}  // namespace

std::optional<Ancestor> ancestor_from_options(MPI_Comm comm, int degree, int components) {
  const std::optional<std::string> path = option("-dm_plex_filename");
  if (needs_petsc() || (path ? !read::is_known_format(*path) : !is_box() || is_twisted())) return {};
  const Growth growth(comm, degree, components);
  PetscInt refinements = 0;
  call(PetscOptionsGetInt(nullptr, nullptr, "-dm_refine", &refinements, nullptr));
  if (path) return Ancestor{describe_file(comm, *path, growth), static_cast<int>(refinements)};
  read::Box box = box_from_options(growth);
  while (halve(box, size_of(comm))) refinements++;
  return Ancestor{{.box = box}, static_cast<int>(refinements)};
}

Handle<DM> plex_from_options(MPI_Comm comm, int degree, int components) {
  const Growth growth(comm, degree, components);
  PetscInt refinements = 0;
  call(PetscOptionsGetInt(nullptr, nullptr, "-dm_refine", &refinements, nullptr));

  const std::optional<std::string> path = option("-dm_plex_filename");
  const bool box = !path && is_box();
  Handle<DM> dm;
  {
    Overrides overrides;
    // PETSc refines where it has a map that puts new vertices on the true shape.
    if ((!path && !box) || option("-dm_coord_remap")) {
      refinements = 0;
    } else {
      overrides.set("-dm_refine", "0");
    }
    overrides.set_default("-dm_plex_simplex", "0");
    if (path && read::is_known_format(*path)) {
      dm = through_petsc(comm, describe_file(comm, *path, growth), components);
    } else if (path) {
      dm = mesh_of_other_file(comm, *path, growth);
    } else {
      dm = box ? box_mesh(comm, box_from_options(growth)) : shaped_mesh(comm, growth);
    }
  }
  return refine(std::move(dm), static_cast<int>(refinements));
}

}  // namespace sinter::petsc
