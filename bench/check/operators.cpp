#include <fmt/format.h>

#include <cmath>

#include "checks.hpp"
#include "operator/algebra.hpp"
#include "operator/smoothing.hpp"
#include "workload.hpp"

namespace sinter::bench {
namespace {

/// Enough for several blocks of cells and a part of one, and few enough for the reference evaluator.
constexpr double unknowns = 1500;
constexpr double in_double = 1e-11, in_single = 5e-5;

/// How a case's own operator is used.
struct Use {
  const char* name = "";
  const char* options = "";
  std::optional<Action> action;
  Precision precision = Precision::full;
};

Vector result_of(const Workload& workload, const Context& context, Action action, Precision precision) {
  const std::int64_t size = workload.result_size() * (action == Action::block_diagonal ? workload.components : 1);
  Vector input(context, workload.input), in(context, input.size(), precision), out(context, size, precision),
      result(context, size);
  algebra::convert(in, input);
  Composite{{Posed(workload).on(context)}}.overwrite(action, &in, &out);
  algebra::convert(result, out);
  return result;
}

double own_error(const std::string& resource, const std::string& name, const Use& use) {
  const Workload workload(name, unknowns);
  const Action action = use.action.value_or(workload.action);
  const Context context(resource + use.options + ":no_fallback");
  Vector found = result_of(workload, context, action, use.precision),
         exact = result_of(workload, Context("/cpu/self/ref"), action, Precision::full);
  // The difference is taken on the device, which checks its work on vectors too.
  Vector expected(context, exact.size());
  expected.copy_from(Memory::host, exact.read(Memory::host));
  expected.read(Memory::device);
  algebra::axpby(found, -1, expected, 1);
  return algebra::norm(found, algebra::Norm::two) / algebra::norm(exact, algebra::Norm::two);
}

double c_error(const std::string& resource, const std::string& name) {
  const Workload workload(name, unknowns);
  const auto checksum = [&](const std::string& backend) {
    const auto contender = through_c_interface(open_ceed_library("", backend), workload);
    contender->rebuild();
    contender->run();
    return contender->checksum();
  };
  return std::abs(checksum(resource + ":no_fallback") / checksum("/cpu/self/ref") - 1);
}

}  // namespace

std::vector<Check> operator_checks(const std::string& resource) {
  std::vector<Check> checks;
  const auto add = [&](const std::vector<std::string>& names, const Use& use = {}) {
    for (const std::string& name : names) {
      checks.push_back({name + use.name, [=] { return own_error(resource, name, use); },
                        use.precision == Precision::single ? in_single : in_double});
    }
  };
  for (int degree = 1; degree <= 8; degree++) add({fmt::format("bp3:{}", degree)});
  add({"bp1:1", "bp1:4", "bp2:3", "bp4:2", "bp4:8", "bp5:4", "bp6:3", "solid:1", "solid:2", "solid:4", "stokes:2",
       "poisson:1:apply:cartesian", "poisson:4:apply:cartesian", "solid:2:apply:affine"});
  for (const char* cells : {"hex", "tet", "prism", "pyramid", "skewed"}) {
    for (const char* action : {"diagonal", "coo"}) add({fmt::format("bp3:2:{}:{}", action, cells)});
    if (cells != std::string("hex"))
      add({fmt::format("bp3:3:apply:{}", cells), fmt::format("solid:2:apply:{}", cells)});
  }
  add({"solid:2:diagonal", "solid:1:coo"});
  add({"solid:2"}, {.name = ", transposed", .action = Action::transpose});
  add({"solid:2"}, {.name = ", point blocks", .action = Action::block_diagonal});
  add({"bp3:4", "solid:2:diagonal", "bp1:2:apply:skewed"}, {.name = ", deterministic", .options = ":deterministic"});
  add({"poisson:1", "poisson:4", "solid:2", "poisson:2:apply:tet"},
      {.name = ", in floats", .precision = Precision::single});
  for (const std::string name : {"bp3:1", "bp3:4", "solid:2", "stokes:2", "bp3:2:apply:tet", "bp3:2:diagonal",
                                 "bp3:1:coo", "bp1:2:apply:skewed"})
    checks.push_back({name + ", through the C interface", [=] { return c_error(resource, name); }, in_double});
  return checks;
}

}  // namespace sinter::bench
