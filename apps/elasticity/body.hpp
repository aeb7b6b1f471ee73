#pragma once

#include "solid.hpp"

namespace elasticity {

/// A problem on its mesh: the equations, and their solution.
class Body {
 public:
  struct Piece {
    Material material;
    Part part;
    Solid solid;
    /// The displacement, and then the piece's pressure if it has one.
    std::vector<int> fields;
  };
  struct Totals {
    double volume = 0, energy = 0;
  };

  /// Reads the problem's fields. Throws an Error if the problem does not fit the mesh, or does not hold it.
  Body(const sinter::App& app, Problem& problem);

  [[nodiscard]] Totals totals() const;
  /// [condition][direction], for the conditions of `settings`.
  [[nodiscard]] std::vector<std::vector<double>> reactions() const { return equilibrium.value().reactions(u); }
  /// Throws an Error that names a load's formula if that is not finite at this time.
  void check_loads(double time) const;

  sinter::Mesh mesh;
  int dim;
  std::vector<Piece> pieces;
  /// Whether any material is not linear.
  bool finite_strain;
  sinter::SpaceOptions settings;
  /// Of the displacement; and of that and the pressures. Materials that touch have their pressures in different fields,
  /// since a pressure jumps at a bond.
  sinter::Space space;
  sinter::MixedSpace unknowns;
  /// Whether the Jacobian is symmetric and definite, which a pressure spoils, be it a field or a load that follows.
  bool definite;
  sinter::Form form;
  std::optional<sinter::Equilibrium> equilibrium;
  sinter::Handle<Vec> u;
  std::vector<std::pair<Given, sinter::Region>> loads;

 private:
  void add_materials();
  [[nodiscard]] bool is_enclosed() const;
  /// The sum of the magnitudes of a load's forces on what is not held.
  [[nodiscard]] double free_forces(const sinter::Form& load) const;
  void add_loads();
  void add_force(const Load& load);

  const sinter::App& app_;
  const Problem& problem_;
};

}  // namespace elasticity
