#pragma once

#include <memory>
#include <span>
#include <vector>

#include "codegen/choices.hpp"
#include "operator/cells.hpp"
#include "operator/vector.hpp"
#include "spec/action.hpp"
#include "spec/operator.hpp"

namespace sinter {

using spec::Action;

/// A spec bound to its passive vectors and compiled on first use. Each action reads the passive vectors and the
/// context as they are then, except the coordinates of a weak form, which must not change. Work on a
/// device is queued on the context's stream and not waited for. An action reads its inputs as they were before it, even
/// if they share memory with its outputs.
class Operator {
 public:
  Operator(Context context, spec::Operator spec, std::vector<std::shared_ptr<Vector>> passive,
           codegen::Choices choices = {});
  ~Operator();
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;

  [[nodiscard]] const Context& context() const;
  [[nodiscard]] const spec::Operator& spec() const;
  [[nodiscard]] const std::vector<std::shared_ptr<Vector>>& passive() const;

  /// Replaces the spec: for other parameters, time, points or restrictions. Kernels that stay the same are kept, and
  /// other numbers in a weak form change only their arguments.
  void update(spec::Operator spec, std::vector<std::shared_ptr<Vector>> passive);
  /// The data that a QFunction gets as its first argument. May be null.
  void set_data(std::shared_ptr<Mirror> data);

  /// Says that an action will be needed soon. See Kernels::expect.
  void expect(Action action, Precisions vectors = {});
  /// Compiles, or finds, the kernels of an action now. It does so even if there are no cells.
  void prepare(Action action, Precisions vectors = {});
  /// Floating-point operations of the basis and the scatter in one run; the pointwise function's are not known.
  [[nodiscard]] double flops(Action action, Precisions vectors = {});

  /// Does an action; see spec/action.hpp for what `in` and `out` hold. Either may be null if it is not used.
  /// `first` is where this operator's entries start in `out`, for Action::coo. The vectors of an apply or a transpose
  /// may be of floats.
  void run(Action action, Vector* in, Vector* out, std::int64_t first = 0);

  [[nodiscard]] std::int64_t coo_size() const;

 private:
  friend class Composite;
  /// `run`, for some of the cells.
  void work(Action action, Vector* in, Vector* out, std::int64_t first, Cells cells);
  /// Comes first in each action: it checks a user's QFunction, and copies the inputs that the action will write to.
  void begin(Action action, Vector* in, Vector* out, Cells cells);
  /// The halves of `run`: all transfers, then all launches. The first is false if the reference evaluator does the
  /// work.
  bool bind(Action action, Vector* in, Vector* out, std::int64_t first);
  void launch(Cells cells);
  /// Does the action in place of what `out` holds, if its kernel can.
  bool try_to_set(Action action, Vector* in, Vector& out);

  struct State;
  std::unique_ptr<State> state_;
};

/// A sum of operators on the same active vectors. On a GPU they run concurrently, unless `in_order`.
class Composite {
 public:
  std::vector<std::shared_ptr<Operator>> parts;
  bool in_order = false;

  /// Each part's Operator::run. COO entries follow each other in the order of the parts.
  void run(Action action, Vector* in, Vector* out, Cells cells = Cells::all) const;
  /// Zeroes `out`, and for Action::apply the passive outputs too, and then runs.
  void overwrite(Action action, Vector* in, Vector* out) const;

  void expect(Action action, Precisions vectors = {}) const;
  void prepare(Action action, Precisions vectors = {}) const;
  [[nodiscard]] double flops(Action action, Precisions vectors = {}) const;
  [[nodiscard]] std::int64_t coo_size() const;
};

/// A restriction for data at quadrature points, in the layout that this backend's kernels read fastest.
spec::Restriction point_storage(const Context& context, std::int64_t cells, int points, int components);

}  // namespace sinter
