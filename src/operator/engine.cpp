#include "operator/engine.hpp"

#include <iostream>

#include "runtime/devices.hpp"
#include "support/check.hpp"

namespace sinter {
namespace {

std::shared_ptr<runtime::Device> open_device(const Resource& resource, const std::shared_ptr<runtime::Device>& host) {
  if (resource.kind == Resource::Kind::cuda) return runtime::open_gpu("cuda", Engine::choose_gpu(resource));
  if (resource.kind == Resource::Kind::hip) return runtime::open_gpu("hip", Engine::choose_gpu(resource));
  if (resource.kind == Resource::Kind::emulator) return runtime::open_emulator(resource.warp);
  return host;
}

}  // namespace

int (*Engine::choose_gpu)(const Resource&) = [](const Resource& wanted) { return wanted.device_id; };

Engine::Engine(std::string_view name)
    : resource(name),
      host_(runtime::open_cpu()),
      device_(open_device(resource, host_)),
      kernels_(*device_, [this](const std::string& message) { notice(message); }) {}

std::shared_ptr<const void> Engine::constant(const std::shared_ptr<const void>& owner,
                                             std::span<const std::byte> bytes) {
  if (bytes.empty()) return nullptr;
  if (device_ == host_) return {owner, bytes.data()};
  std::erase_if(constants_, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<const void>& known = constants_[bytes.data()];
  if (auto shared = known.lock()) return shared;
  // While the copy keeps its owner, no other memory can take the address that it is known by.
  const auto copy = std::make_shared<std::pair<std::shared_ptr<const void>, runtime::Buffer>>(
      owner, runtime::Buffer(*device_, bytes.size()));
  device_->copy(copy->second.get(), bytes.data(), bytes.size(), runtime::Copy::to_device);
  const std::shared_ptr<const void> result(copy, copy->second.get());
  known = result;
  return result;
}

void Engine::notice(const std::string& message) {
  if (!said_.insert(message).second) return;
  if (handler_) {
    handler_(message);
  } else {
    std::cerr << "sinter: " + message + "\n";
  }
}

void Engine::fall_back(const std::string& reason) {
  check(!resource.no_fallback, "{}, and fallbacks are forbidden", reason);
  fallbacks_++;
  notice(reason + ". The slow reference evaluator does its work on the host.");
}

Context::Context(std::string_view resource) : engine_(std::make_shared<Engine>(resource)) {}

const std::string& Context::backend() const { return engine_->resource.name; }
void Context::synchronize() const { engine_->device().synchronize(); }
bool Context::on_device() const { return engine_->device_ != engine_->host_; }
std::int64_t Context::compilations() const { return engine_->kernels_.compilations(); }
double Context::compile_seconds() const { return engine_->kernels_.compile_seconds(); }
void Context::expect_work(double cells, double solves, double particles_a_cell) const {
  // The rounding of a kernel depends on its optimisation.
  if (!engine_->resource.deterministic) engine_->workload = {cells, solves, particles_a_cell};
}
std::int64_t Context::fallbacks() const { return engine_->fallbacks_; }
void Context::on_notice(std::function<void(const std::string&)> handler) const {
  engine_->handler_ = std::move(handler);
}

}  // namespace sinter
