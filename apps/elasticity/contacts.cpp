#include "contacts.hpp"

#include <sinter/physics/diffusion.hpp>

#include "mass_solver.hpp"
#include "text.hpp"

namespace elasticity {
namespace {

namespace physics = sinter::physics;
using sinter::call, sinter::Handle, sinter::Region;

/// The penalty, in the stiffness of the cells under a face. More would slow multigrid and Newton's method, and less
/// would take more augmentations.
constexpr double penalty_factor = 10;
/// Augmenting ends when it changes the forces by less than this share, or by more than the second share of the last
/// change. What is left then is at the edge of the contact, and finer than the mesh.
constexpr double settled = 1e-7, stagnant = 0.25;
/// See physics::Contact::hold.
constexpr double hold = 1e-9;

/// A field of the stiffness of the nodes, for each unit of the area of the faces around them. It follows the materials
/// and the sizes of the cells.
sinter::Given stiffness_under(const sinter::Context& context, const Problem& problem, const sinter::Mesh& mesh,
                              const std::vector<Contacts::Stiffness>& materials) {
  const sinter::Space vertices(context, mesh, {.degree = 1});
  sinter::Form cells(vertices), faces(vertices);
  for (const auto& [shear, region] : materials)
    cells.add({physics::Diffusion{}, {problem.at_points(shear), 0.0, 0.0}}, region);
  for (const Contact& contact : problem.contacts)
    faces.add({physics::Diffusion{}, {0.0, 1.0, 0.0}}, Region::faces(contact.group));
  const Handle<Vec> stiffness = vertices.create_vector(), area = vertices.create_vector();
  call(MatGetDiagonal(cells.jacobian(), stiffness));
  call(MatGetDiagonal(faces.jacobian(), area));
  call(VecReciprocal(area));
  call(VecPointwiseMult(stiffness, stiffness, area));
  return {vertices, stiffness};
}

void check_contact(const sinter::Options& options, const Problem& problem, const Contact& contact,
                   const sinter::Space& space, int dim) {
  const auto refuse = [&](const std::string& reason) {
    options.reject("bc_contact", "'" + contact.group + "' " + reason);
  };
  const sinter::Survey faces =
      on_account_of(options, "bc_contact", [&] { return sinter::survey(space, Region::faces(contact.group)); });
  if (faces.size == 0) refuse("has no faces.");
  if (faces.inner > 0) refuse("has faces inside the body, which nothing can touch.");
  if (!faces.free_along_normal) refuse("cannot touch anything: a support holds all its faces.");
  if (dim == 3) return;
  const auto& [center, direction, radius, friction] = contact.obstacle;
  const bool is_sphere = dot(direction, direction) == 0, along_z = std::abs(direction[2]) == 1;
  if (center[2] != 0 || (radius == 0 && direction[2] != 0))
    refuse("has an obstacle whose center or normal is out of the plane.");
  if (radius == 0 || along_z || (problem.axisymmetric && center[0] == 0 && (is_sphere || std::abs(direction[1]) == 1)))
    return;
  refuse(problem.axisymmetric ? "has an obstacle that is no body of revolution about y."
                              : "has an obstacle that varies along z. In the plane, a circle is a cylinder along z.");
}

}  // namespace

Contacts::Contacts(const sinter::App& app, const Problem& problem, const sinter::Mesh& mesh, sinter::Form form,
                   const std::vector<Stiffness>& materials, bool loose)
    : form_(std::move(form)),
      loose_(loose),
      scalars_(app.context(), mesh, {.degree = problem.space.degree, .q_extra = problem.space.q_extra}),
      projection_(scalars_),
      projector_(mass_solver(1e-10)),
      pressure_(scalars_.create_vector()) {
  for (const Contact& contact : problem.contacts)
    check_contact(app.options(), problem, contact, form_.space()[0], mesh.dimension());
  // Young's modulus is about three shear moduli, and a node's stiffness grows with the square of the degree.
  const sinter::Coefficient penalty(
      sinter::Formula(text(3 * penalty_factor * problem.space.degree * problem.space.degree, "*k"),
                      {"x", "y", "z", "t", "k"}),
      {stiffness_under(app.context(), problem, mesh, materials)});
  for (const Contact& contact : problem.contacts) {
    std::vector<sinter::Coefficient> list{problem.weighted(1.0), problem.axisymmetric ? sinter::Formula("1/x") : 0.0,
                                          penalty};
    for (const sinter::Formula& motion : problem.ramped(contact.translation, mesh.dimension()))
      list.push_back(problem.at_points(motion));
    list.resize(physics::ContactCoefficient::count);
    Term& term = terms_.emplace_back(Term{contact, list});
    const Region faces = Region::faces(contact.group);
    numbers_.push_back(term.number = form_.add(physics_of(term, false), faces));
    call(VecDuplicate(form_.history(term.number).values(), term.saved.out()));
    const sinter::Given history(form_.history(term.number));
    projection_.add({physics::Diffusion{}, {0.0, 1.0, history[physics::ContactHistory::true_pressure]}}, faces);
  }
  resume();

  // The nodes away from the faces have empty rows, which Jacobi's method takes for the identity's.
  call(KSPSetOperators(projector_, projection_.jacobian(), projection_.jacobian()));
}

sinter::Physics Contacts::physics_of(const Term& term, bool ends_step) const {
  const physics::Obstacle& obstacle = term.contact.obstacle;
  const double share = loose_ ? hold : 0;
  if (obstacle.friction > 0) return {physics::Contact<true>{obstacle, ends_step, share}, term.coefficients};
  return {physics::Contact<false>{obstacle, ends_step, share}, term.coefficients};
}

std::vector<double> Contacts::sums(const Term& term, Vec u) const {
  const sinter::Piece piece{{physics::ContactSums{term.contact.obstacle}, term.coefficients},
                            Region::faces(term.contact.group),
                            {0},
                            form_.history(term.number)};
  return sinter::integrate(form_.space(), std::vector{piece}, u);
}

bool Contacts::augment(Vec u) {
  double change = 0;
  for (const Term& term : terms_) {
    const std::vector<double> all = sums(term, u);
    if (all[4] > 0) change = std::max(change, std::sqrt(all[4] / std::max(all[3], all[4])));
  }
  // The first two changes of a step are those of the load, and of the penalty's error.
  if (change <= settled || change > stagnant * last_change_) return false;
  last_change_ = last_change_ == HUGE_VAL ? 1 / stagnant : change;
  form_.commit(u, nullptr, numbers_);
  return true;
}

void Contacts::commit(Vec u) {
  for (const Term& term : terms_) form_.set(term.number, physics_of(term, true));
  form_.commit(u, nullptr, numbers_);
  for (const Term& term : terms_) form_.set(term.number, physics_of(term, false));
  resume();
}

void Contacts::resume() {
  for (const Term& term : terms_) call(VecCopy(form_.history(term.number).values(), term.saved));
  last_change_ = HUGE_VAL;
}

void Contacts::restore() {
  for (const Term& term : terms_) call(VecCopy(term.saved, form_.history(term.number).values()));
  last_change_ = HUGE_VAL;
}

std::map<std::string, sinter::PointData> Contacts::histories() const {
  std::map<std::string, sinter::PointData> all;
  for (const Term& term : terms_) all.emplace(text("contact_", all.size()), form_.history(term.number));
  return all;
}

std::vector<std::array<double, 3>> Contacts::forces(Vec u) const {
  std::vector<std::array<double, 3>> all;
  for (const Term& term : terms_) std::copy_n(sums(term, u).begin(), 3, all.emplace_back().begin());
  return all;
}

sinter::NamedField Contacts::pressure() const {
  const Handle<Vec> load = scalars_.create_vector();
  projection_.residual(nullptr, load);
  call(VecScale(load, -1));
  call(KSPSolve(projector_, load, pressure_));
  return {"contact_pressure", scalars_, pressure_};
}

}  // namespace elasticity
