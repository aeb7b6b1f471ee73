#include <sinter/physics/diffusion.hpp>

#include "operator/algebra.hpp"
#include "operator/operator.hpp"
#include "workload.hpp"

namespace sinter::bench {
namespace {

/// The operator that sinter-poisson builds, and its like for three components.
Physics physics_of(const Workload& workload) {
  const bool mass = workload.equation == Workload::Equation::mass;
  const double conductivity = mass ? 0 : 1, reaction = mass ? 1 : 0;
  if (workload.components == 1) return {physics::Diffusion(), {conductivity, reaction, 0.0}};
  return {physics::VectorDiffusion<3>(), {conductivity, reaction}};
}

class Own final : public Contender {
 public:
  Own(const Context& context, const Workload& workload)
      : action_(workload.action), in_(context, workload.input), out_(context, workload.result_size()) {
    spec::Integral integral{.name = "benchmark",
                            .physics = physics_of(workload),
                            .tangent = true,
                            .coordinates = workload.map,
                            .trial = workload.field,
                            .test = workload.field};
    passive_ = {std::make_shared<Vector>(context, workload.coordinates),
                std::make_shared<Vector>(context, workload.positions)};
    if (workload.particles) integral.points = {workload.particles, 1};
    spec_ = spec::weak_form(integral);
  }

  void rebuild() override { op_.parts = {std::make_shared<Operator>(in_.context(), spec_, passive_)}; }
  void run() override { op_.overwrite(action_, &in_, &out_); }
  double checksum() override { return algebra::norm(out_, algebra::Norm::two); }
  double flops() override { return op_.flops(action_); }

 private:
  Action action_;
  Vector in_, out_;
  spec::Operator spec_;
  std::vector<std::shared_ptr<Vector>> passive_;
  Composite op_;
};

}  // namespace

std::unique_ptr<Contender> through_own_interface(const Context& context, const Workload& workload) {
  if (workload.equation == Workload::Equation::solid) return nullptr;
  return std::make_unique<Own>(context, workload);
}

}  // namespace sinter::bench
