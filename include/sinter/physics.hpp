#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <sinter/detail/trace.hpp>
#include <sinter/formula.hpp>
#include <sinter/point/call.hpp>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

namespace sinter {

namespace detail {

/// A physics struct in one dimension of space, compiled for the host. It has no components if it does not apply there.
struct PhysicsInstance {
  template <class T>
  using Call = void (*)(const void* physics, const T* state, const T* site, T* result);

  int components = 0;
  int results = 0;
  Call<Dual<double>> evaluate = nullptr;
  Call<Dual<Trace>> trace = nullptr;

  template <class P, int dim>
  static PhysicsInstance of() {
    using T = Dual<double>;
    if constexpr (Callable<P, T, dim>) {
      using Input = StateOf<P, T, dim>;
      using Result = decltype(detail::invoke(std::declval<P>(), Input(), Site<T, dim>()));
      const auto erased = [](const void* physics, const auto* state, const auto* site, auto* result) {
        call<dim>(*static_cast<const P*>(physics), state, site, result);
      };
      return {Flat<Input>::components, Flat<Result>::components, erased, erased};
    } else {
      return {};
    }
  }
};

struct PhysicsData {
  const std::type_info* type = nullptr;
  const char* header = nullptr;
  bool symmetric = false;
  std::shared_ptr<const void> object;
  std::size_t bytes = 0;
  std::vector<Formula> coefficients;
  std::array<PhysicsInstance, 3> instances;
};

}  // namespace detail

/// A copy of a physics struct (see <sinter/point/physics.hpp>), with the formulas in x, y, z and t that it reads from
/// `Site::coefficient`.
class Physics {
 public:
  template <class P>
    requires requires { P::header; }
  Physics(const P& physics, std::vector<Formula> coefficients = {}) {  // NOLINT(google-explicit-constructor)
    static_assert(std::is_trivially_copyable_v<P> && alignof(P) <= alignof(double),
                  "physics is copied into a kernel's arguments, so it must be plain data");
    using detail::PhysicsInstance;
    data_.type = &typeid(P);
    data_.header = P::header;
    if constexpr (requires { P::symmetric; }) data_.symmetric = P::symmetric;
    data_.object = std::make_shared<const P>(physics);
    data_.bytes = sizeof(P);
    data_.coefficients = std::move(coefficients);
    data_.instances = {PhysicsInstance::of<P, 1>(), PhysicsInstance::of<P, 2>(), PhysicsInstance::of<P, 3>()};
  }

  /// For Sinter's own layers.
  [[nodiscard]] const detail::PhysicsData& data() const { return data_; }

 private:
  detail::PhysicsData data_;
};

}  // namespace sinter
