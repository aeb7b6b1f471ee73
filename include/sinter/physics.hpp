#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <sinter/coefficient.hpp>
#include <sinter/detail/trace.hpp>
#include <sinter/formula.hpp>
#include <sinter/point/record.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

namespace sinter {

/// A formula of three variables that physics supplies, such as an energy of invariants, and then of parameters. Kernels
/// get its symbolic derivatives. `parameters` is [variable after the third]; other values of them compile nothing.
struct Potential {
  Formula formula;
  std::vector<double> parameters;
  /// For each variable, whether the physics supplies its logarithm, and wants the derivatives by that.
  std::array<bool, 3> logarithmic{};
};

namespace formula {
struct Expansion;
}

namespace detail {

/// Interprets a Potential, or throws if there is none.
struct HostPotential {
  HostPotential() = default;
  explicit HostPotential(const Potential& potential);
  Derivatives<Dual<double>> operator()(const Vec<Dual<double>, 3>& variables) const;
  Derivatives<Dual<Trace>> operator()(const Vec<Dual<Trace>, 3>& variables) const;
  /// The potential as a strain energy, for TypedEnergy: see "formula/strain_energy.hpp".
  [[nodiscard]] Derivatives<Dual<double>> strain_energy(const Vec<Dual<double>, 3>& strain) const;
  [[nodiscard]] Derivatives<Dual<Trace>> strain_energy(const Vec<Dual<Trace>, 3>& strain) const;

  std::shared_ptr<const formula::Expansion> expansion;
  /// Null unless just the third variable is logarithmic, as J is in a strain energy.
  std::shared_ptr<const formula::Expansion> about_rest;
  unsigned nonzero = 0;
};

/// Sinter's own physics is part of the library, so its two copies cannot differ.
template <class P>
concept BuiltIn = requires { typename std::enable_if_t<std::string_view(P::header).starts_with("sinter/physics/")>; };

/// An argument or a result of physics, and where it starts in its flat array.
struct PhysicsPart {
  Role role = Role::numbers;
  int components = 1, first = 0;
};

/// A physics struct in one dimension of space, compiled for the host. It has no arguments if it does not apply there.
struct PhysicsInstance {
  template <class T>
  using Call = std::function<void(const void* physics, const HostPotential& potential, const T* state, const T* site,
                                  T* result)>;
  using Traced = Dual<Trace>;
  using Record = void (*)(const void* physics, unsigned potential_terms, Recording& recording);

  std::vector<PhysicsPart> arguments, results;
  /// Of the flat arrays.
  int arguments_size = 0, results_size = 0;
  Call<Dual<double>> evaluate;
  Call<Traced> trace;
  /// Null unless the physics has its own linearisation. Returns what that stores.
  std::vector<Traced> (*trace_tangent)(const void* physics, const HostPotential& potential, const Traced* state,
                                       const Traced* direction, const Traced* site, Traced* result) = nullptr;
  /// These give the formulas of the call and of its own linearisation. They are null for physics that is built in.
  Record record_call = nullptr, record_tangent = nullptr;

  /// How many arguments have a role.
  [[nodiscard]] int count(Role role) const {
    int found = 0;
    for (const PhysicsPart& part : arguments) found += part.role == role ? 1 : 0;
    return found;
  }

  template <class P, int dim, class... A>
  static PhysicsInstance of(Types<A...> /*arguments*/) {
    using At = SiteWith<Dual<double>, dim, const HostPotential&>;
    PhysicsInstance instance;
    if constexpr (sizeof...(A) > 0) {
      using Result =
          decltype(detail::invoke(std::declval<P>(), static_cast<Dual<double>*>(nullptr), std::declval<At>()));
      instance.arguments_size = list(static_cast<Fluxes<A...>*>(nullptr), instance.arguments);
      instance.results_size = list(static_cast<Result*>(nullptr), instance.results);
      instance.evaluate = &erased<P, dim, Dual<double>>;
      instance.trace = &erased<P, dim, Traced>;
      if constexpr (Linearizes<P, At, A...>) instance.trace_tangent = linearized<P, dim>;
      if constexpr (!BuiltIn<P>) {
        instance.record_call = record<P, dim, false>;
        if constexpr (Linearizes<P, At, A...>) instance.record_tangent = record<P, dim, true>;
      }
    }
    return instance;
  }
  template <class P, int dim>
  static PhysicsInstance of() {
    return of<P, dim>(ArgumentsOf<P, Dual<double>, dim, const HostPotential&>());
  }

 private:
  /// These return the size of the flat array.
  template <class... Parts>
  static int list(Fluxes<Parts...>* /*type*/, std::vector<PhysicsPart>& parts) {
    int size = 0;
    (parts.push_back({Flat<Parts>::role, Flat<Parts>::components, std::exchange(size, size + Flat<Parts>::size)}), ...);
    return size;
  }
  template <class Part>
  static int list(Part* /*type*/, std::vector<PhysicsPart>& parts) {
    return list(static_cast<Fluxes<Part>*>(nullptr), parts);
  }

  template <int dim, class T>
  static auto at(const T* site, const HostPotential& potential) {
    return load_site<dim, T, const HostPotential&>(site, potential);
  }

  template <class P, int dim, class T>
  static void erased(const void* physics, const HostPotential& potential, const T* state, const T* site, T* result) {
    call(*static_cast<const P*>(physics), state, at<dim>(site, potential), result);
  }

  template <class P, int dim>
  static std::vector<Traced> linearized(const void* object, const HostPotential& potential, const Traced* state,
                                        const Traced* direction, const Traced* site, Traced* result) {
    const P& physics = *static_cast<const P*>(object);
    const auto stored = call_linearize(physics, state, at<dim>(site, potential));
    call_tangent(physics, stored, direction, at<dim>(site, potential), result);
    return {std::begin(stored.entry), std::end(stored.entry)};
  }
};

struct PhysicsData {
  const std::type_info* type = nullptr;
  const char* header = nullptr;
  /// Physics from a Tape has no type, and its `header` is only a name. This text defines its `sinter::Taped` instead.
  const char* source = nullptr;
  bool symmetric = false, whole_gradient = false, reduced = false;
  std::shared_ptr<const void> object;
  std::size_t bytes = 0;
  Coefficients coefficients;
  HostPotential potential;
  /// For one, two and three dimensions of space.
  const PhysicsInstance* instances = nullptr;
  /// Owns what the pointers refer to, unless that is static.
  std::shared_ptr<const void> owner;
};

}  // namespace detail

/// A copy of a physics struct (see <sinter/point/physics.hpp>), with the coefficients that it reads from its site. It
/// owns both, so the struct need not outlive it. Nothing here is collective.
class Physics {
 public:
  template <class P>
    requires requires { P::header; }
  Physics(const P& physics, Coefficients coefficients = {}) {  // NOLINT(google-explicit-constructor)
    static_assert(std::is_trivially_copyable_v<P> && alignof(P) <= alignof(double),
                  "physics is copied into a kernel's arguments, so it must be plain data");
    using detail::PhysicsInstance;
    data_.type = &typeid(P);
    data_.header = P::header;
    if constexpr (requires { P::symmetric; }) data_.symmetric = P::symmetric;
    if constexpr (requires { P::whole_gradient; }) data_.whole_gradient = P::whole_gradient;
    data_.object = std::make_shared<const P>(physics);
    data_.bytes = sizeof(P);
    data_.coefficients = std::move(coefficients);
    static const std::array instances{PhysicsInstance::of<P, 1>(), PhysicsInstance::of<P, 2>(),
                                      PhysicsInstance::of<P, 3>()};
    data_.instances = instances.data();
  }

  template <class P>
  Physics(const P& physics, Coefficients coefficients, const Potential& potential)
      : Physics(physics, std::move(coefficients)) {
    data_.potential = detail::HostPotential(potential);
  }

  /// The same physics for a reduced rule, with as many Gauss points a direction as its first field's degree. That keeps
  /// a stiff bulk modulus from locking, as a discontinuous pressure of one degree less would.
  [[nodiscard]] Physics reduced() const {
    Physics copy = *this;
    copy.data_.reduced = true;
    return copy;
  }

  /// For Sinter's own layers.
  explicit Physics(detail::PhysicsData data) : data_(std::move(data)) {}
  [[nodiscard]] const detail::PhysicsData& data() const { return data_; }

 private:
  detail::PhysicsData data_;
};

}  // namespace sinter
