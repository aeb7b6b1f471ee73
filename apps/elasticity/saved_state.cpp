#include "saved_state.hpp"

namespace elasticity {
namespace {

std::string name_of(std::size_t set) { return "points_" + std::to_string(set); }

}  // namespace

SavedState::SavedState(Body& body, bool wanted) : body_(body) {
  if (!wanted) return;
  for (int f = 0; f < body.unknowns.size(); f++)
    fields.push_back({f == 0 ? "displacement" : "pressure_" + std::to_string(f), body.unknowns[f]});
  if (body.motion) std::ranges::copy(body.motion->fields(), std::back_inserter(fields));
  for (sinter::NamedField& field : fields) field.values = vectors_.emplace_back(field.space.create_vector());
  for (const auto& [name, history] : body.histories()) histories.emplace(name, history.copy());
  for (std::size_t i = 0; body.points && i < body.points->sets.size(); i++)
    points.try_emplace(name_of(i), body.space, sinter::ParticleOptions{.material = true})
        .first->second.assign(body.points->sets[i]);
}

void SavedState::take() { copy(true); }

void SavedState::put_back() { copy(false); }

void SavedState::copy(bool from_body) {
  if (fields.empty()) return;
  const auto between = [&](Vec of_body, Vec saved) {
    sinter::call(from_body ? VecCopy(of_body, saved) : VecCopy(saved, of_body));
  };
  auto saved = vectors_.begin();
  for (int f = 0; f < body_.unknowns.size(); f++) {
    const sinter::Handle<Vec> part = body_.unknowns.part(f, body_.u);
    between(part, *saved++);
    if (!from_body) body_.unknowns.set_part(f, part, body_.u);
  }
  for (const sinter::NamedField& field : body_.motion ? body_.motion->fields() : std::vector<sinter::NamedField>())
    between(field.values, *saved++);
  for (const auto& [name, history] : body_.histories()) between(history.values(), histories.at(name).values());
  for (std::size_t i = 0; i < points.size(); i++) {
    sinter::Particles &own = body_.points.value().sets[i], &kept = points.at(name_of(i));
    (from_body ? kept : own).assign(from_body ? own : kept);
  }
}

}  // namespace elasticity
