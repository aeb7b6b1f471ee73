// Where particles with a "velocity" (3) and a "weight" (1) come from, and what they collide with. See
// docs/particles.md.
//
// All chance follows from a seed, the number of the step and the particles' ids, and so not from the number of ranks.
// Two objects need different seeds.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <sinter/particles.hpp>
#include <string>
#include <vector>

namespace sinter {

/// Sends particles in through a part of the boundary, as a Maxwellian gas behind it would. Every member is collective.
class Emitter {
 public:
  struct Options {
    /// A group of faces.
    std::string group;
    /// Of that gas: the mean velocity along the inward normal, and the standard deviation of each component.
    double drift = 0, thermal_speed = 0;
    /// Of each new particle.
    double weight = 1;
    std::uint64_t seed = 0;
  };

  Emitter(const Particles& particles, const Options& options);

  /// Adds the particles that a flux gives during a step, each where it has flown to by the end. The flux is weight for
  /// each unit of area and time. Returns the sum of their weights.
  double emit(double flux, double duration, std::int64_t step);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// One kind of collision with the atoms of a gas.
struct CrossSection {
  /// All but the second scatter evenly in all directions, as seen from the centre of mass. `backward` reverses the
  /// motion there, which between equal masses is an exchange of charge. After an `ionization`, the particle shares
  /// what energy is left equally with a new one of its kind.
  enum class Kind { elastic, backward, excitation, ionization };

  Kind kind = Kind::elastic;
  /// The energy that it takes. All energies are those in the frame of the centre of mass.
  double threshold = 0;
  /// The area is linear in the energy between these, which rise, and level beyond them.
  std::vector<double> energies, areas;
};

/// The cross sections of one gas, in the units of the file. Throws an Error with the file and the line. Not collective.
std::vector<CrossSection> read_lxcat(const std::filesystem::path& path);

/// Monte Carlo collisions with a uniform Maxwellian gas at rest. Every member is collective.
class Collisions {
 public:
  struct Options {
    /// Of a particle and of an atom.
    double mass = 1, gas_mass = 1;
    /// The temperature is an energy.
    double gas_density = 0, gas_temperature = 0;
    std::vector<CrossSection> cross_sections;
    /// What an energy of the cross sections is multiplied by.
    double energy_unit = 1;
    /// Another set on the same mesh, which gets an atom's velocity at each ionisation.
    std::optional<Particles> ions;
    std::uint64_t seed = 0;
  };

  Collisions(const Particles& particles, const Options& options);

  /// Changes the velocities by the collisions of one step, and returns how many those were.
  std::int64_t collide(double duration, std::int64_t step);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace sinter
