// A benchmark case, and the data that every interface gets for it.
#pragma once

#include <functional>
#include <memory>
#include <sinter/context.hpp>
#include <string>
#include <vector>

#include "box.hpp"
#include "operator/operator.hpp"

namespace sinter::bench {

struct Workload {
  enum class Equation { mass, laplace, solid, stokes };

  /// `name` is problem:degree[:action[:cells]].
  Workload(const std::string& name, double target_unknowns);

  Equation equation = Equation::mass;
  Shape shape = Shape::hexahedron;
  int components = 1, degree = 1;
  bool lobatto = false;
  spec::Action action = spec::Action::apply;

  /// Only Stokes' equations have a pressure, which follows the field in the vectors.
  spec::Element field, pressure, map;
  std::vector<double> coordinates, input;
  /// Null unless the case has particles.
  std::shared_ptr<spec::Restriction> particles;
  std::vector<double> positions;

  [[nodiscard]] std::int64_t unknowns() const { return field.restriction->size; }
  [[nodiscard]] std::int64_t points() const;
  [[nodiscard]] std::int64_t result_size() const;
};

/// A workload as an operator of Sinter's own interface, with the values of its passive vectors.
struct Posed {
  explicit Posed(const Workload& workload);
  [[nodiscard]] std::shared_ptr<Operator> on(const Context& context) const;

  spec::Operator spec;
  std::vector<std::vector<double>> passive;
};

/// A workload set up through one interface.
class Contender {
 public:
  virtual ~Contender() = default;
  /// Makes a new operator on the same data, for another plan.
  virtual void rebuild() = 0;
  /// Includes zeroing the result. It need not wait for the device.
  virtual void run() = 0;
  /// The 2-norm of the result.
  virtual double checksum() = 0;
  /// Of the basis, if they are known.
  virtual double flops() { return 0; }
};

std::unique_ptr<Contender> through_own_interface(const Context& context, const Workload& workload);

/// A library with libCEED's C interface, started on a backend.
struct CeedLibrary;
/// An empty path is Sinter itself.
std::shared_ptr<CeedLibrary> open_ceed_library(const std::string& path, const std::string& resource);
std::string version(const CeedLibrary& library);
std::unique_ptr<Contender> through_c_interface(std::shared_ptr<CeedLibrary> library, const Workload& workload);

/// The median time of `work` in seconds, after it has run once.
double seconds(const Context& context, const std::function<void()>& work);
/// The same for several, whose samples take turns, so that all meet the same disturbances.
std::vector<double> seconds(const Context& context, const std::vector<std::function<void()>>& works);

struct Ceilings {
  double bytes_a_second, flops_a_second;
};
Ceilings measure_ceilings(const Context& context);

}  // namespace sinter::bench
