#include <cmath>
#include <sinter/particles/fit.hpp>

#include "form/particle_fields.hpp"
#include "matrix/shell.hpp"
#include "solvers/preconditioner.hpp"
#include "space/unknowns.hpp"

namespace sinter {
namespace particles {
namespace {

constexpr const char* fit_header = "sinter/particles/fit.hpp";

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
  ProjectionState(std::shared_ptr<Cloud> cloud, const std::shared_ptr<petsc::Discretization>& space,
                  ProjectionOptions options)
      : options_(options),
        cloud_(std::move(cloud)),
        space_(space),
        shell_(std::make_shared<petsc::Shell>(space->context,
                                              std::shared_ptr<const petsc::VectorLayout>(space, &space->layout()))),
        matrix_(petsc::Shell::create_matrix(shell_)),
        load_(space->layout().create_vector()) {
    check(space->dofs() == space->numbering.global_size, "a projection needs a space with no Dirichlet conditions");
    (void)expansion_of(*cloud_, *space);
    for (const petsc::Batch& batch : space_->domains->of(Region::cells())) {
      runtime::Kernel& weigh =
          cloud_->launcher.kernel(job_source("weigh", fmt::format("Weigh<{}>", petsc::shape_bit(batch.shape))));
      petsc::agree(cloud_->mesh.comm(), [&] { add_part(batch, weigh); });
    }
    (void)update(nullptr, 0);
    PC pc = nullptr;
    call(KSPCreate(cloud_->mesh.comm(), ksp_.out()));
    call(KSPSetOptionsPrefix(ksp_, "projection_"));
    call(KSPSetType(ksp_, KSPCG));
    call(KSPSetTolerances(ksp_, 1e-12, 0, PETSC_CURRENT, PETSC_CURRENT));
    call(KSPGetPC(ksp_, &pc));
    call(PCSetType(pc, PCJACOBI));
    call(KSPSetFromOptions(ksp_));
  }

  [[nodiscard]] Mat matrix() const {
    check(options_.keep_matrix, "a projection without keep_matrix has no matrix to give");
    return matrix_;
  }
  [[nodiscard]] KSP solver() const {
    check(options_.keep_matrix, "a projection without keep_matrix has no solver to give");
    return ksp_;
  }

  void project(const std::string& field, int component, ::Vec u) {
    Cloud::Column& column = cloud_->column(field, component);
    Cloud::Column products = update(&column, component);
    deposit(*cloud_, *space_, load_, products, 0);
    if (sparse_ == nullptr) sparse_ = shell_->create_sparse();
    const bool needs_entries = petsc::settle_preconditioner(ksp_, matrix_, sparse_);
    if (needs_entries) shell_->assemble(sparse_);
    call(KSPSetOperators(ksp_, matrix_, needs_entries ? sparse_ : matrix_));
    call(KSPSolve(ksp_, load_, u));
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    call(KSPGetConvergedReason(ksp_, &reason));
    check(reason > 0, "the projection of the particles' field '{}' failed: {}", field, KSPConvergedReasons[reason]);
  }

 private:
  /// What the operators of one batch of cells read.
  struct Part {
    const petsc::Batch* batch;
    /// The particles' numbers for its cells.
    Array<int> cells;
    std::shared_ptr<const spec::Restriction> nodes;
    std::shared_ptr<const Basis> basis;
    std::shared_ptr<Vector> penalties;
    Composite* operators;
    runtime::Kernel* weigh;
    /// Null until the particles have first been followed.
    std::shared_ptr<Operator> mass;
  };

  void add_part(const petsc::Batch& batch, runtime::Kernel& weigh) {
    using spec::Eval;
    const int dim = cloud_->mesh.space_dim, degree = space_->options.degree;
    std::vector<int> cells;
    cells.reserve(batch.sides.size());
    for (const petsc::Side side : batch.sides) cells.push_back(side.cell);
    const Part& part = parts_.emplace_back(
        Part{&batch,
             {cloud_->context, cells},
             petsc::Unknowns({space_}).active(0, batch, *space_->tables).restriction,
             std::make_shared<const Basis>(lagrange(batch.shape, degree, quadrature(batch.shape, degree + 1))),
             std::make_shared<Vector>(cloud_->context, std::ssize(cells)),
             &operators_[batch.outer ? 1 : 0],
             &weigh});
    const auto by_cell =
        std::make_shared<const spec::Restriction>(spec::Restriction{.kind = spec::Restriction::Kind::strided,
                                                                    .cells = part.nodes->cells,
                                                                    .nodes = part.basis->cell_points(),
                                                                    .size = part.nodes->cells,
                                                                    .strides = {0, 0, 1}});
    const spec::Field gradient{"grad u", Eval::gradient, part.nodes, part.basis};
    const spec::Operator penalty{
        "penalty of a projection",
        {gradient, {"weight", Eval::weight, nullptr, part.basis}, {"strength", Eval::none, by_cell, nullptr, 0}},
        {gradient},
        penalty_function(dim)};
    part.operators->parts.push_back(std::make_shared<Operator>(cloud_->context, penalty, std::vector{part.penalties}));
  }

  /// Takes the particles' places, if they have moved.
  void follow_particles() {
    double* reference = cloud_->columns[Cloud::reference].values.data();
    if (version_ == cloud_->version && reference_ == reference) return;
    const auto at = std::make_shared<Vector>(cloud_->context, cloud_->size * cloud_->mesh.space_dim);
    // A matrix that is kept may outlive the particles' next move, so it needs coordinates of its own.
    if (options_.keep_matrix || cloud_->size == 0) {
      at->copy_from(Memory::device, reference);
    } else {
      at->borrow(Memory::device, reference);
    }
    weights_ = std::make_shared<Vector>(cloud_->context, cloud_->size);
    for (Part& part : parts_) {
      const auto at_points = [&](int components) { return cloud_->at_points(part.nodes->cells, components); };
      const spec::Field value{"u", spec::Eval::value, part.nodes, part.basis};
      const spec::Operator mass{
          "mass at particles",
          {value, {"weight", spec::Eval::none, at_points(1), nullptr, 1}},
          {value},
          spec::QFunction{sinter_fit_mass, fit_header, "sinter_fit_mass"},
          spec::Points{at_points(cloud_->mesh.space_dim), 0, cloud_->runs(part.batch->geometry, part.batch->sides)}};
      if (part.mass) {
        part.mass->update(mass, {at, weights_});
      } else {
        part.mass = std::make_shared<Operator>(cloud_->context, mass, std::vector{at, weights_});
        part.operators->parts.push_back(part.mass);
      }
    }
    version_ = cloud_->version;
    reference_ = reference;
  }

  /// Sets the matrix up for a component of a field, or for none. Returns each particle's value times its weight.
  Cloud::Column update(const Cloud::Column* values, int component) {
    const Cloud::Column* weight = cloud_->find("weight");
    const int degree = space_->options.degree;
    Cloud::Column products{"products", 1, Array<double>(cloud_->context)};
    WeighData job{.starts = cloud_->starts.data(),
                  .reference = cloud_->columns[Cloud::reference].values.data(),
                  .weight = weight != nullptr && weight->width == 1 ? weight->values.data() : nullptr,
                  .values = values != nullptr && cloud_->size > 0 ? values->values.data() + component : nullptr,
                  .width = values != nullptr ? values->width : 0,
                  // The higher the degree, the less far a polynomial can be trusted past its data.
                  .evenness = 1 - 0.8 / std::max(degree, 2)};
    double total = 0;
    petsc::agree(cloud_->mesh.comm(), [&] {
      follow_particles();
      job.weights = weights_->write(Memory::device);
      job.products = products.values.reserve(cloud_->size);
      for (const Part& part : parts_) {
        job.cells = part.cells.data();
        total += cloud_->launcher.run(*part.weigh, part.nodes->cells, job, true);
      }
    });
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, cloud_->mesh.comm());
    check(std::isfinite(total), "a projection needs particles whose weights are finite");
    job.mean_total = total > 0 ? total / static_cast<double>(cloud_->mesh.global_cells) : 1;
    for (const Part& part : parts_) {
      job.cells = part.cells.data();
      job.nodes = part.nodes->nodes;
      job.penalties = part.penalties->write(Memory::device);
      cloud_->launcher.run(*part.weigh, part.nodes->cells, job);
    }
    shell_->set_operators(operators_[0], operators_[1], true);
    shell_->touch(matrix_);
    return products;
  }

  ProjectionOptions options_;
  std::shared_ptr<Cloud> cloud_;
  std::shared_ptr<petsc::Discretization> space_;
  std::shared_ptr<petsc::Shell> shell_;
  /// Of the particles, in the fit.
  std::shared_ptr<Vector> weights_;
  std::vector<Part> parts_;
  /// Of the inner and the outer cells: the penalties, and then the masses.
  std::array<Composite, 2> operators_;
  Handle<Mat> matrix_, sparse_;
  Handle<::Vec> load_;
  Handle<KSP> ksp_;
  /// Of the particles, when they were last followed.
  std::int64_t version_ = -1;
  const double* reference_ = nullptr;
};

}  // namespace particles

Projection::Projection(const Particles& particles, const Space& space, ProjectionOptions options)
    : state_(std::make_shared<particles::ProjectionState>(particles.cloud(), space.discretization(), options)) {}

void Projection::project(const std::string& field, int component, ::Vec u) { state_->project(field, component, u); }

Mat Projection::matrix() const { return state_->matrix(); }

KSP Projection::solver() const { return state_->solver(); }

}  // namespace sinter
