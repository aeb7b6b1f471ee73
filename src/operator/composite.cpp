#include "operator/engine.hpp"
#include "operator/operator.hpp"

namespace sinter {

void Composite::run(Action action, Vector* in, Vector* out, Cells cells) const {
  if (parts.empty()) return;
  const Context& context = parts[0]->context();
  expect(action, precisions_of(in, out));
  // Parts that run together add in no fixed order. COO kernels fill a device by themselves.
  bool together = parts.size() > 1 && !in_order && context.on_device() && !context.engine().resource.deterministic &&
                  action != Action::coo;
  for (std::size_t i = 0; together && i < parts.size(); i++) {
    parts[i]->begin(action, in, out, cells);
    together = parts[i]->bind(action, in, out, 0);
  }
  if (together) {
    context.engine().device().concurrently(static_cast<int>(parts.size()),
                                           [this, cells](int i) { parts[i]->launch(cells); });
    return;
  }
  std::int64_t first = 0;
  for (const auto& part : parts) {
    part->work(action, in, out, first, cells);
    if (action == Action::coo) first += part->coo_size();
  }
}

void Composite::overwrite(Action action, Vector* in, Vector* out) const {
  for (const auto& part : parts) {
    for (const spec::Field& field : part->spec().outputs) {
      if (action == Action::apply && !field.is_active()) part->passive()[field.array]->zero();
    }
  }
  if (out != nullptr && parts.size() == 1 && parts[0]->try_to_set(action, in, *out)) return;
  if (out != nullptr && action == Action::coo && out->size() == coo_size()) {
    out->write(Memory::device);
  } else if (out != nullptr) {
    out->zero();
  }
  run(action, in, out);
}

void Composite::expect(Action action, Precisions vectors) const {
  for (const auto& part : parts) part->expect(action, vectors);
}

void Composite::prepare(Action action, Precisions vectors) const {
  expect(action, vectors);
  for (const auto& part : parts) part->prepare(action, vectors);
}

double Composite::flops(Action action, Precisions vectors) const {
  double sum = 0;
  for (const auto& part : parts) sum += part->flops(action, vectors);
  return sum;
}

std::int64_t Composite::coo_size() const {
  std::int64_t sum = 0;
  for (const auto& part : parts) sum += part->coo_size();
  return sum;
}

}  // namespace sinter
