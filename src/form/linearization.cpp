#include "form/linearization.hpp"

#include <algorithm>

#include "space/natural_conditions.hpp"

namespace sinter::petsc {
namespace {

/// A coefficient that depends on the unknowns takes away the symmetry that physics has by itself.
bool has_symmetric_tangent(const Term& term) {
  return term.physics.data().symmetric && std::ranges::all_of(term.physics.data().coefficients, [](const auto& each) {
           return std::ranges::all_of(each.used, [&](int k) { return each.entries[k].source != nullptr; });
         });
}

}  // namespace

void expand(Unknowns& space, Vec u, const Rates& rates, const LocalState& state) {
  if (!state.values.empty()) space.expand(u, state.values);
  if (state.rates.empty()) return;
  if (rates.values != nullptr) return space.expand_rates(rates.values, state.rates, rates.step);
  agree(space.comm(), [&] {
    for (const auto& local : state.rates) local->zero();
  });
}

void Linearization::set(std::size_t number, const Term& term) {
  spec::Dependence dependence = spec::dependence_of_tangent(term.physics, space->first().mesh->space_dim);
  if (by_data_) dependence = {.state = true, .time = true};
  LocalState added;
  if (dependence.state && state_.values.empty()) added.values = state_.values = space->create_locals();
  if (dependence.state && term.reads_rates() && state_.rates.empty())
    added.rates = state_.rates = space->create_locals();
  expand(*space, nullptr, {}, added);
  term.refresh();

  const Entry entry{term, dependence, ++version_, term.points_version()};
  if (number < entries_.size()) {
    unsymmetric_ -= has_symmetric_tangent(entries_[number].term) ? 0 : 1;
    entries_[number] = entry;
  } else {
    entries_.push_back(entry);
  }
  unsymmetric_ += has_symmetric_tangent(term) ? 0 : 1;
  if (std::exchange(time_, space->first().time()) == time_) return;
  for (Entry& other : entries_) other.version = other.dependence.time ? version_ : other.version;
}

bool Linearization::move_to(Vec u, const Rates& rates) {
  expand(*space, u, rates, state_);
  // The stages of a method, and steps of one length, have shifts that differ by their rounding.
  constexpr double rounding = 1e-10;
  const bool other_shift = std::abs(rates.shift - shift_) > rounding * std::abs(shift_);
  if (other_shift) shift_ = rates.shift;
  const std::uint64_t before = version_;
  for (Entry& entry : entries_) {
    if ((entry.dependence.time && time_ != space->first().time()) || (entry.dependence.shift && other_shift))
      entry.version = version_ = before + 1;
  }
  time_ = space->first().time();
  const double diagonal = rates.values != nullptr && shift_ != 0 ? shift_ : 1;
  const bool other_diagonal = std::exchange(prescribed_diagonal_, diagonal) != diagonal;
  return refresh_data() || other_diagonal || version_ != before || !state_.values.empty();
}

bool Linearization::refresh_data() {
  std::uint64_t sum = 0;
  for (auto& [term, dependence, version, points_version] : entries_) {
    term.refresh();
    if (std::exchange(points_version, term.points_version()) != term.points_version()) version = ++version_;
    sum += points_version;
    const Coefficients& coefficients = term.physics.data().coefficients;
    for (std::size_t i = 0; i < coefficients.size(); i++) {
      for (const int k : coefficients[i].used) {
        const auto& source = coefficients[i].entries[k].source;
        if (source && (dependence.coefficients >> i & 1U) != 0) sum += source_of(source).refreshes();
      }
    }
  }
  return std::exchange(data_version_, sum) != sum;
}

bool Linearization::particles_have_moved() const {
  return std::ranges::any_of(entries_,
                             [](const Entry& entry) { return entry.points_version != entry.term.points_version(); });
}

bool Linearization::has_particles() const {
  return std::ranges::any_of(entries_, [](const Entry& entry) { return entry.term.rule != nullptr; });
}

void Linearization::copy_terms(const Linearization& other, const std::vector<Term>& terms) {
  entries_ = other.entries_;
  for (std::size_t i = 0; i < terms.size(); i++) entries_[i].term = terms[i];
  version_ = other.version_;
  unsymmetric_ = other.unsymmetric_;
  time_ = other.time_;
  shift_ = other.shift_;
  prescribed_diagonal_ = other.prescribed_diagonal_;
  if (state_.values.size() < other.state_.values.size()) state_.values = space->create_locals();
  if (state_.rates.size() < other.state_.rates.size()) state_.rates = space->create_locals();
}

void Linearization::check_conditions(bool jacobian) const {
  if (space->adopted() == nullptr) return;
  std::vector<Region> regions;
  regions.reserve(entries_.size());
  for (const Entry& entry : entries_) regions.push_back(entry.term.region);
  require_natural_conditions(space->adopted(), *space->first().mesh, regions, jacobian);
}

int Linearization::constraint_fields() const {
  if (schur_fields > 0) return schur_fields;
  int last_with_derivatives = -1;
  for (const Entry& entry : entries_) {
    for (int i = 0; i < std::ssize(entry.term.fields); i++) {
      const int field = entry.term.fields[i];
      if (field > last_with_derivatives &&
          (space->fields[field]->options.components > 1 ||
           spec::has_derivatives(entry.term.physics, space->first().mesh->space_dim, i)))
        last_with_derivatives = field;
    }
  }
  return last_with_derivatives < 0 ? 0 : space->size() - 1 - last_with_derivatives;
}

}  // namespace sinter::petsc
