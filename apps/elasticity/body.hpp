#pragma once

#include "contacts.hpp"
#include "motion.hpp"
#include "points.hpp"
#include "solid.hpp"

namespace elasticity {

/// The mean stress in plastic parts, which their fields read. Material points have it as a field of their own instead.
struct Tension {
  sinter::Space space;
  sinter::Handle<Vec> values;
};

/// A problem on its mesh: the equations, and their solution.
class Body {
 public:
  struct Piece {
    Material material;
    Part part;
    Solid solid;
    /// The displacement, and then the piece's pressure if it has one.
    std::vector<int> fields;
    /// Of the form, for `solid.stress`; and its history, if it is plastic and has no material points.
    int term = 0;
    std::optional<sinter::PointData> history;

    [[nodiscard]] sinter::Piece with(const sinter::Physics& integrand) const {
      return {integrand, part.group.region, fields, history};
    }
  };
  struct Totals {
    double volume = 0, energy = 0;
  };

  /// Reads the problem's fields. Throws an Error if the problem does not fit the mesh, or does not hold it.
  Body(const sinter::App& app, Problem& problem);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] Totals totals() const;
  /// Their integrands: those of all pieces, and then any of a bulk modulus that has a rule of its own.
  [[nodiscard]] std::vector<std::vector<sinter::Piece>> energies() const;
  /// The integrands of physics::Momentum. Without a density, those of a volume.
  [[nodiscard]] std::vector<sinter::Piece> momenta(bool by_mass) const;
  /// The integrands of physics::solid_fields, for the present `u`.
  [[nodiscard]] std::vector<sinter::Piece> shown() const;
  /// [condition][direction], for the conditions of `settings`.
  [[nodiscard]] std::vector<std::vector<double>> reactions() const { return equilibrium.value().reactions(u); }
  /// Throws an Error that names a load's formula if that is not finite at this time.
  void check_loads(double time) const;

  /// Throws an Error unless the supports keep the body from moving rigidly.
  void check_held() const;
  /// Adds so many times the mass matrix to a form of the unknowns.
  void add_mass(sinter::Form& to, double factor) const;

  /// Makes `u` the state from which the next step starts.
  void commit();
  /// Keeps all plastic parts from flowing, or lets them again.
  void set_yielding(bool yielding);
  /// By their names in a checkpoint.
  [[nodiscard]] std::map<std::string, sinter::PointData> histories() const;
  /// Whether the result depends on the path of the load, or may.
  [[nodiscard]] bool remembers() const { return tension || !problem_.contacts.empty(); }
  [[nodiscard]] bool nonlinear() const { return finite_strain || remembers(); }

  sinter::Mesh mesh;
  int dim;
  std::optional<Points> points;
  /// Empty unless a material is plastic.
  std::optional<Tension> tension;
  std::vector<Piece> pieces;
  /// Whether any material is for finite strain.
  bool finite_strain;
  sinter::SpaceOptions settings;
  /// Of the displacement; and of that and the pressures. Materials that touch have their pressures in different fields,
  /// since a pressure jumps at a bond.
  sinter::Space space;
  sinter::MixedSpace unknowns;
  /// Whether the Jacobian is symmetric and definite, which a pressure spoils, be it a field or a load that follows,
  /// and so do friction and damping at finite strain.
  bool definite;
  sinter::Form form;
  std::optional<Contacts> contacts;
  std::unique_ptr<Motion> motion;
  /// For the modes of a body that is not held, the form has so many times the mass matrix too.
  double shift = 0;
  std::optional<sinter::Equilibrium> equilibrium;
  sinter::Handle<Vec> u;
  std::vector<std::pair<Given, sinter::Region>> loads;

 private:
  void add_materials();
  void add_background();
  [[nodiscard]] bool is_enclosed() const;
  /// The sum of the magnitudes of a load's forces on what is not held.
  [[nodiscard]] double free_forces(const sinter::Form& load) const;
  void add_contacts();
  void add_motion();
  void add_loads();
  void add_force(const Load& load);

  const sinter::App& app_;
  const Problem& problem_;
};

}  // namespace elasticity
