#include <sinter/particles/fit.hpp>

#include "particles/cloud.hpp"
#include "petsc/form/preconditioner.hpp"
#include "petsc/shell/shell.hpp"

namespace sinter {
namespace particles {
namespace {

constexpr const char* fit_header = "sinter/particles/fit.hpp";
/// Of the squared gradient's mean over the reference cell, where one particle's squared error has weight 1.
constexpr double penalty_strength = 1e-2;

spec::QFunction penalty_function(int dim) {
  const std::array<spec::QFunction::Pointer, 3> pointers{sinter_fit_penalty<1>, sinter_fit_penalty<2>,
                                                         sinter_fit_penalty<3>};
  return {pointers.at(dim - 1),
          fit_header,
          "SINTER_PENALTY",
          {},
          {fmt::format("SINTER_PENALTY=sinter_fit_penalty<{}>", dim)}};
}

}  // namespace

class ProjectionState {
 public:
  ProjectionState(std::shared_ptr<Cloud> cloud, const std::shared_ptr<petsc::Discretization>& space)
      : cloud_(std::move(cloud)),
        space_(space),
        shell_(std::make_shared<petsc::Shell>(space->context,
                                              std::shared_ptr<const petsc::Layout>(space, &space->layout()))),
        matrix_(petsc::Shell::create_matrix(shell_)),
        load_(space->layout().create_vector()) {
    check(space->options.dirichlet.empty(), "a projection needs a space with no Dirichlet conditions");
    (void)cloud_->expansion(*space);
    update();
    PC pc = nullptr;
    call(KSPCreate(cloud_->mesh.comm(), ksp_.out()));
    call(KSPSetOptionsPrefix(ksp_, "projection_"));
    call(KSPSetType(ksp_, KSPCG));
    call(KSPSetTolerances(ksp_, 1e-12, PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT));
    call(KSPGetPC(ksp_, &pc));
    call(PCSetType(pc, PCJACOBI));
    call(KSPSetFromOptions(ksp_));
  }

  [[nodiscard]] Mat matrix() const { return matrix_; }
  [[nodiscard]] KSP solver() const { return ksp_; }

  void project(const std::string& field, int component, ::Vec u) {
    cloud_->deposit(*space_, load_, cloud_->column(field, component), component);
    if (version_ != cloud_->version) update();
    if (sparse_ == nullptr) sparse_ = shell_->create_sparse();
    const bool needs_entries = petsc::settle_preconditioner(ksp_, sparse_);
    if (needs_entries && !assembled_) shell_->assemble(sparse_);
    assembled_ = assembled_ || needs_entries;
    call(KSPSetOperators(ksp_, matrix_, needs_entries ? sparse_ : matrix_));
    call(KSPSolve(ksp_, load_, u));
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    call(KSPGetConvergedReason(ksp_, &reason));
    check(reason > 0, "the projection of the particles' field '{}' failed: {}", field, KSPConvergedReasons[reason]);
  }

 private:
  void update() {
    const int dim = cloud_->mesh.space_dim;
    const std::span<petsc::Patch> patches = space_->patches(Region::cells());
    petsc::agree(cloud_->mesh.comm(), [&] {
      const std::vector<int> starts = cloud_->starts.get(cloud_->atlas.data().cells + 1);
      // The matrix may outlive the particles' next move, so it has coordinates of its own.
      const auto at = std::make_shared<Vector>(cloud_->context, cloud_->size * dim);
      at->copy_from(Memory::device, cloud_->columns[Cloud::reference].values.data());
      for (petsc::Patch& patch : patches) update_patch(patch, patches.size() > 1, starts, at);
    });
    shell_->set_operators(parts_[0], parts_[1], true);
    shell_->touch(matrix_);
    version_ = cloud_->version;
    assembled_ = false;
  }

  void update_patch(petsc::Patch& patch, bool split, const std::vector<int>& starts,
                    const std::shared_ptr<Vector>& at) {
    using spec::Eval;
    using Kind = spec::Restriction::Kind;
    const int dim = cloud_->mesh.space_dim, degree = space_->options.degree;
    const auto nodes = space_->active(patch).restriction;
    const auto basis =
        std::make_shared<const Basis>(lagrange(patch.shape, degree, quadrature(patch.shape, degree + 1)));
    const double volume = is_tensor(patch.shape) ? 1 << dim : (dim == 2 ? 1.0 / 2 : 1.0 / 6);

    spec::Restriction points{.kind = Kind::points, .cells = nodes->cells, .components = dim, .size = at->size()};
    points.starts = {0};
    std::vector<double> strengths;
    for (std::size_t cell = 0; cell + 1 < starts.size(); cell++) {
      if (split && space_->numbering.outer[cell] != patch.outer) continue;
      const int count = starts[cell + 1] - starts[cell];
      points.starts.push_back(points.starts.back() + count);
      for (int i = 0; split && i < count; i++) points.offsets.push_back(starts[cell] + i);
      strengths.push_back(count < nodes->nodes ? penalty_strength / volume : 0);
    }
    const auto by_cell = std::make_shared<const spec::Restriction>(spec::Restriction{.kind = Kind::strided,
                                                                                     .cells = nodes->cells,
                                                                                     .nodes = basis->cell_points(),
                                                                                     .size = nodes->cells,
                                                                                     .strides = {0, 0, 1}});
    const spec::Field value{"u", Eval::value, nodes, basis}, gradient{"grad u", Eval::gradient, nodes, basis};
    const std::array<spec::Operator, 2> specs{
        spec::Operator{"mass at particles",
                       {value},
                       {value},
                       spec::QFunction{sinter_fit_mass, fit_header, "sinter_fit_mass"},
                       spec::Points{std::make_shared<const spec::Restriction>(std::move(points)), 0}},
        spec::Operator{
            "penalty of a projection",
            {gradient, {"weight", Eval::weight, nullptr, basis}, {"strength", Eval::none, by_cell, nullptr, 0}},
            {gradient},
            penalty_function(dim)}};
    const std::array passive{at, std::make_shared<Vector>(cloud_->context, strengths)};
    auto& parts = parts_[patch.outer ? 1 : 0].parts;
    for (std::size_t i = 0; i < specs.size(); i++) {
      if (i < parts.size()) {
        parts[i]->update(specs[i], {passive[i]});
      } else {
        parts.push_back(std::make_shared<Operator>(cloud_->context, specs[i], std::vector{passive[i]}));
      }
    }
  }

  std::shared_ptr<Cloud> cloud_;
  std::shared_ptr<petsc::Discretization> space_;
  std::shared_ptr<petsc::Shell> shell_;
  /// Of the inner and the outer cells.
  std::array<Composite, 2> parts_;
  Handle<Mat> matrix_, sparse_;
  Handle<::Vec> load_;
  Handle<KSP> ksp_;
  std::int64_t version_ = -1;
  bool assembled_ = false;
};

}  // namespace particles

Projection::Projection(const Particles& particles, const Space& space)
    : state_(std::make_shared<particles::ProjectionState>(particles.cloud(), space.discretization())) {}

void Projection::project(const std::string& field, int component, ::Vec u) { state_->project(field, component, u); }

Mat Projection::matrix() const { return state_->matrix(); }

KSP Projection::solver() const { return state_->solver(); }

}  // namespace sinter
