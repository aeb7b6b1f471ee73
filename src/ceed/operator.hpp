#pragma once

#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ceed/basis.hpp"
#include "ceed/qfunction.hpp"
#include "ceed/restriction.hpp"
#include "operator/operator.hpp"

struct CeedOperatorField_private {
  CeedQFunctionField argument = nullptr;
  bool is_output = false;
  /// All null until the field is set.
  sinter::ceed::Ref<CeedElemRestriction> restriction;
  sinter::ceed::Ref<CeedBasis> basis;
  sinter::ceed::Ref<CeedVector> vector;

  [[nodiscard]] bool is_weight() const { return argument->mode == CEED_EVAL_WEIGHT; }
  [[nodiscard]] bool is_active() const { return vector == CEED_VECTOR_ACTIVE && !is_weight(); }
  [[nodiscard]] bool is_passive() const { return vector != CEED_VECTOR_ACTIVE && !is_weight(); }
};

/// The distinct bases of the active inputs and outputs.
struct CeedOperatorAssemblyData_private {
  std::vector<CeedBasis> inputs, outputs;
};

struct CeedOperator_private final : CeedObject_private {
  template <class Handle>
  using Ref = sinter::ceed::Ref<Handle>;

  /// With no function, it is a composite.
  CeedOperator_private(Ceed maker, CeedQFunction qf, bool points)
      : CeedObject_private(maker), function(qf), at_points(points) {}
  std::string view() override;

  [[nodiscard]] bool is_composite() const { return function == nullptr; }
  /// Calls `visit` with each operator in this one that is not a composite.
  template <class Visit>
  void for_each_part(const Visit& visit) {
    if (!is_composite()) return visit(this);
    for (CeedOperator part : parts) part->for_each_part(visit);
  }

  void set_field(std::string_view field_name, CeedElemRestriction restriction, CeedBasis basis, CeedVector vector);
  /// Throws unless all is set.
  void check_ready();
  /// The length of the active input or output, or -1 if there is none.
  CeedSize active_size(bool output);
  /// These two are 0 until fields tell.
  [[nodiscard]] CeedSize cells() const;
  [[nodiscard]] int cell_points() const;

  /// The engine's operator for one that is not a composite, as its fields are now. Compiles nothing.
  sinter::Operator& bound();
  /// The engine's operators for all parts. Compiles nothing.
  const sinter::Composite& summed();
  /// The same, compiled, after checking that the action may use the passive vectors and contexts.
  const sinter::Composite& prepared(sinter::Action action);

  std::string name;
  Ref<CeedQFunction> function;
  /// The inputs, then the outputs.
  std::vector<CeedOperatorField_private> fields;
  std::vector<CeedOperatorField> field_handles;

  bool at_points;
  Ref<CeedElemRestriction> point_restriction;
  Ref<CeedVector> point_coordinates;

  /// `part_references` keeps them alive.
  std::vector<CeedOperator> parts;
  std::vector<Ref<CeedObject>> part_references;
  bool in_order = false;

  /// Whether the fields or the points changed since the engine last heard of them.
  bool changed = true;
  std::deque<CeedContextFieldLabel_private> labels;
  CeedOperatorAssemblyData_private active_bases;

  /// What CeedOperatorLinearAssembleQFunctionBuildOrUpdate keeps.
  struct Linearization {
    Ref<CeedVector> values;
    Ref<CeedElemRestriction> restriction;
    bool reuse = false, out_of_date = true;
  } linearization;

 private:
  void prepare_part(sinter::Action action);

  std::shared_ptr<sinter::Operator> engine_;
  sinter::Composite sum_;
  /// Bit i is set once action i is compiled.
  unsigned compiled_ = 0;
  bool writes_context_ = false;
};

namespace sinter::ceed {

/// The operator itself. Throws if it is of the other sort.
CeedOperator single(CeedOperator op);
CeedOperator composite(CeedOperator op);

}  // namespace sinter::ceed
