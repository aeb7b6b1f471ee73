#pragma once

#include "problem.hpp"

namespace elasticity {

/// The contacts of a body: their terms of its form, and the multipliers that remove the penetration.
class Contacts {
 public:
  /// The shear modulus in some cells.
  struct Stiffness {
    sinter::Formula shear;
    sinter::Region region;
  };

  /// Adds the terms. A body that is `loose` has no other supports that hold it.
  Contacts(const sinter::App& app, const Problem& problem, const sinter::Mesh& mesh, sinter::Form form,
           const std::vector<Stiffness>& materials, bool loose);

  /// After a solve, makes the forces the new multipliers, and returns true; unless another solve would gain little.
  bool augment(Vec u);
  /// One of these ends a step. The second forgets the multipliers of a step that has failed.
  void commit(Vec u);
  void restore();
  /// Takes up histories that a checkpoint has replaced.
  void resume();

  /// By their names in a checkpoint.
  [[nodiscard]] std::map<std::string, sinter::PointData> histories() const;
  /// For each contact, the force (x, y, z) of its obstacle on the body.
  [[nodiscard]] std::vector<std::array<double, 3>> forces(Vec u) const;
  /// The pressure at the last commit, as a field that is zero away from the contacts' faces. This object owns it.
  [[nodiscard]] sinter::NamedField pressure() const;

 private:
  struct Term {
    const Contact& contact;
    sinter::Coefficients coefficients;
    int number = 0;
    /// The history when the step began.
    sinter::Handle<Vec> saved;
  };

  [[nodiscard]] sinter::Physics physics_of(const Term& term, bool ends_step) const;
  [[nodiscard]] std::vector<double> sums(const Term& term, Vec u) const;

  sinter::Form form_;
  bool loose_;
  std::vector<Term> terms_;
  std::vector<int> numbers_;
  /// The share by which the last augmentation of this step changed the forces.
  double last_change_ = HUGE_VAL;
  /// The pressure's space, and the equations that project it onto that.
  sinter::Space scalars_;
  sinter::Form projection_;
  sinter::Handle<KSP> projector_;
  sinter::Handle<Vec> pressure_;
};

}  // namespace elasticity
