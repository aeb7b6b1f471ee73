// The calls of a step of sinter-pic but for its field solve, on a warm magnetised plasma in a distorted periodic box.
#include "particle_step.hpp"

#include <charconv>
#include <cmath>
#include <sinter/sinter.hpp>

#include "operator/engine.hpp"
#include "support/check.hpp"
#include "workload.hpp"

namespace sinter::bench {
namespace {

constexpr int per_cell = 64;
/// By then the order of the start is gone, and the cells' counts differ.
constexpr int warming_steps = 20;
/// The thermal speed times the step, in cells. On straight cells, 1 - (1 - sqrt(2 / pi) stride)^3 is then a tenth.
constexpr double stride = 0.0433;

template <class Number>
Number parse(const std::string& text, Number least, Number most, const char* what) {
  Number value = 0;
  const char* end = text.data() + text.size();
  check(std::from_chars(text.data(), end, value).ptr == end && value >= least && value <= most,
        "{} is from {} to {}, not '{}'", what, least, most, text);
  return value;
}

Handle<DM> periodic_box(int side) {
  const std::string options =
      fmt::format("-dm_plex_box_faces {0},{0},{0} -dm_plex_box_bd periodic,periodic,periodic -mesh_distort 0.3", side);
  call(PetscOptionsInsertString(nullptr, options.c_str()));
  return mesh_from_options(PETSC_COMM_SELF);
}

/// In the order of the ids.
std::vector<PetscInt> cells_of(const Particles& particles) {
  const std::vector<PetscInt> cells = particles.cells();
  std::vector<PetscInt> by_id(cells.size(), -1);
  for (std::size_t i = 0; const std::int64_t id : particles.ids()) by_id.at(id) = cells[i++];
  check(std::ranges::min(by_id) >= 0, "The steps have lost a particle's id");
  return by_id;
}

}  // namespace

ParticleStep time_particle_step(const Context& context, int degree, double wanted) {
  const int side = static_cast<int>(std::ceil(std::cbrt(wanted / per_cell)));
  const Space space(context, periodic_box(side), {.degree = degree});
  const Handle<::Vec> potential = space.create_vector(), load = space.create_vector();
  space.interpolate({Formula("0.01 * sin(2*pi*x) * cos(2*pi*y) * cos(2*pi*z)")}, potential);
  Particles particles(space, {{{"velocity", 3}, {"weight", 1}}});
  const double start = MPI_Wtime();
  particles.fill(per_cell);
  particles.distribute({.thermal_speed = 1});
  const double seeding = MPI_Wtime() - start, dt = stride / side;

  const auto step = [&] {
    particles.push(space, potential, {-1, {0.3, 0.4, 1}, dt, dt});
    particles.deposit(space, load, "weight");
  };
  for (int i = 0; i < warming_steps; i++) step();
  const double time = seconds(context, step);

  const std::vector<PetscInt> before = cells_of(particles);
  step();
  const std::vector<PetscInt> after = cells_of(particles);
  double charge = 0, moved = 0;
  call(VecSum(load, &charge));
  check(particles.count() == per_cell * space.cells() && std::abs(charge - 1) < 1e-10,
        "The steps have left {} of {} particles, and {:.15g} of their charge", particles.count(),
        per_cell * space.cells(), charge);
  for (std::size_t i = 0; i < after.size(); i++) moved += after[i] != before[i] ? 1 : 0;

  const auto count = static_cast<double>(particles.count());
  // The two vectors are PETSc's.
  const auto bytes = static_cast<double>(context.engine().device().peak_bytes() + 2 * sizeof(double) * space.dofs());
  return {particles.count(), moved / count, bytes / count, time, seeding};
}

void start_petsc() {
  call(PetscOptionsSetValue(nullptr, "-use_gpu_aware_mpi", "0"));
  call(PetscInitializeNoArguments());
}

void time_particle_steps(const std::string& resource, const std::vector<std::string>& names,
                         const std::string& particles) {
  const double given = particles.empty() ? 0 : parse(particles, 1.0, 2e9, "-particles");
  start_petsc();
  for (const std::string& name : names) {
    // Each case has a peak of its own.
    const Context context(resource + ":no_fallback");
    if (&name == &names.front()) {
      fmt::print("{} on {}\n{:8}{:>12}{:>13} |{:>10}{:>13} |{:>18} |{:>11}\n", context.backend(),
                 context.engine().device().name(), "case", "particles", "change cell", "step ms", "particles/s",
                 "peak B a particle", "seeding s");
    }
    const int degree = parse(name.substr(name.find(':') + 1), 1, 16, "The degree of pic");
    const ParticleStep step =
        time_particle_step(context, degree, given > 0 ? given : (context.on_device() ? 1e8 : 2e6));
    fmt::print("{:8}{:12}{:13.4f} |{:10.3f}{:13.3e} |{:18.1f} |{:11.2f}\n", name, step.particles, step.moved,
               1e3 * step.seconds, static_cast<double>(step.particles) / step.seconds, step.bytes,
               step.seeding_seconds);
    std::fflush(stdout);
  }
  call(PetscFinalize());
}

}  // namespace sinter::bench
