#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <sinter/error.hpp>
#include <vector>

#include "codegen/program.hpp"
#include "operator/cells.hpp"
#include "operator/engine.hpp"
#include "operator/physics_check.hpp"
#include "operator/summation.hpp"
#include "operator/zeroing.hpp"

namespace sinter {

/// Gives the address, on the device, of a vector or of a QFunction's data.
using Resolver = std::function<void*(const codegen::Binding&)>;

/// A kernel could not be compiled or loaded.
class BuildError : public Error {
 public:
  BuildError(const std::string& message, std::string compilers) : Error(message), messages(std::move(compilers)) {}
  /// The compiler's part of the message.
  std::string messages;
};

/// A planned kernel, compiled, with the ordered sums that follow it.
class Launch {
 public:
  Launch(Engine& engine, const spec::Operator& op, const codegen::KernelPlan& plan);

  /// The program that a launch of a plan has.
  static codegen::Program write(const Engine& engine, const spec::Operator& op, const codegen::KernelPlan& plan);

  /// What `renew` found.
  enum class Renewal { same, other_numbers, other_kernel };
  /// Takes the numbers of a weak form that has the same fields and usage, unless they need another kernel.
  Renewal renew(const spec::Operator& op);

  /// Does all transfers.
  void bind(const Resolver& resolve);
  /// Whether it writes all of the result itself, so that `run` may be told that it `sets` that.
  [[nodiscard]] bool can_set() const {
    // Each launch that zeroes has a number of its own, so none can be repeated.
    return sets_slot_ >= 0 || (zeroing_ && !engine_->device().is_capturing());
  }
  /// Throws a QFunctionFailed if that function may fail, and did.
  void run(Cells cells = Cells::all, bool sets = false);

 private:
  struct Sum {
    Summation summation;
    int terms_array = 0, out_array = 0;
    /// Not 0 if the kernel adds into the terms.
    std::size_t zeroed_bytes = 0;
    double *terms = nullptr, *out = nullptr;
  };

  /// Keeps constant data on the device, and returns its address as a word.
  template <class T>
  std::uint64_t hold(const std::shared_ptr<const void>& owner, const std::vector<T>& data);
  template <class T>
  std::uint64_t hold(std::vector<T> data);
  /// The last words of the arguments.
  static std::vector<std::uint64_t> parameters(const spec::WeakForm* form, const std::vector<double>& numbers);
  void add_sum(const codegen::OrderedSum& plan);
  void check_status();

  Engine* engine_;
  runtime::Kernel* kernel_;
  /// What it takes to write the pointwise function again, and what that gave.
  codegen::KernelPlan function_plan_;
  std::string function_text_;
  std::optional<PhysicsCheck> check_;
  /// Where the kernel puts a QFunction's error code, and that function's name.
  runtime::Buffer status_;
  std::string function_;
  runtime::Grid grid_;
  std::int64_t items_ = 0, block_items_ = 1;
  std::vector<codegen::Binding> pointers_;
  std::vector<std::uint64_t> words_;
  std::vector<std::shared_ptr<const void>> held_;
  std::vector<Sum> sums_;
  /// The kernel's part of the COO values: where it starts, and how many entries it adds into and so must zero first.
  std::int64_t first_ = 0, zeroed_ = 0;
  double* out_ = nullptr;
  int sets_slot_ = -1, timetable_slot_ = -1;
  std::optional<Zeroing> zeroing_;
};

/// The source of a planned kernel, as the compiler takes it.
runtime::Source kernel_source(const spec::Operator& op, const codegen::Program& program);

}  // namespace sinter
