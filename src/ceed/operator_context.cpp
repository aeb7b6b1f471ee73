// The fields of QFunctions' contexts, reached through an operator. A label stands for every part's field of its name.
#include <algorithm>

#include "ceed/operator.hpp"

using namespace sinter;
using namespace sinter::ceed;

namespace {

CeedContextFieldLabel own_label(CeedOperator part, std::string_view name) {
  return part->function->context != nullptr ? part->function->context->find(name) : nullptr;
}

/// The first part that has the field.
CeedOperator holder(CeedOperator op, CeedContextFieldLabel label) {
  if (label == nullptr) throw Failure(CEED_ERROR_UNSUPPORTED, "The label is NULL: no field has the name asked for");
  CeedOperator first = nullptr;
  op->for_each_part([&](CeedOperator part) {
    if (first == nullptr && own_label(part, label->name) != nullptr) first = part;
  });
  if (first == nullptr)
    throw Failure(CEED_ERROR_UNSUPPORTED, fmt::format("The operator has no context field '{}'", label->name));
  return first;
}

void set(CeedOperator op, CeedContextFieldLabel label, CeedContextFieldType type, const void* values) {
  holder(op, label);
  op->for_each_part([&](CeedOperator part) {
    CeedContextFieldLabel own = own_label(part, label->name);
    if (own == nullptr) return;
    require(own->count == label->count, CEED_ERROR_INCOMPATIBLE,
            "The context field '{}' has {} values, and the label has {}", own->name, own->count, label->count);
    part->function->context->set_field(own, type, values);
    part->linearization.out_of_date = true;
  });
}

const void* begin_read(CeedOperator op, CeedContextFieldLabel label, CeedContextFieldType type, std::size_t* count) {
  CeedQFunctionContext context = holder(op, label)->function->context;
  CeedContextFieldLabel own = context->find(label->name);
  give(count, own->count);
  return context->read_field(own, type);
}

template <class Value>
void end_read(CeedOperator op, CeedContextFieldLabel label, const Value** values) {
  holder(op, label)->function->context->array.end_read();
  give(values, nullptr);
}

}  // namespace

int CeedOperatorGetContext(CeedOperator op, CeedQFunctionContext* ctx) {
  return guard(op, [&] { give(ctx, single(op)->function->context); });
}

int CeedOperatorGetContextFieldLabel(CeedOperator op, const char* field_name, CeedContextFieldLabel* field_label) {
  return guard(op, [&] {
    CeedContextFieldLabel first = nullptr;
    op->for_each_part([&](CeedOperator part) {
      CeedContextFieldLabel own = own_label(part, field_name);
      if (own == nullptr) return;
      if (first == nullptr) first = own;
      require(own->type == first->type && own->count == first->count, CEED_ERROR_INCOMPATIBLE,
              "The context field '{}' is {} {} in one part and {} {} in another", field_name, first->count,
              CeedContextFieldTypes[first->type], own->count, CeedContextFieldTypes[own->type]);
    });
    *field_label = nullptr;
    if (first == nullptr) return;
    // The operator keeps a copy, since a context may be replaced.
    const auto kept = std::ranges::find(op->labels, *first);
    *field_label = kept != op->labels.end() ? &*kept : &op->labels.emplace_back(*first);
  });
}

int CeedOperatorSetContextDouble(CeedOperator op, CeedContextFieldLabel field_label, double* values) {
  return guard(op, [&] { set(op, field_label, CEED_CONTEXT_FIELD_DOUBLE, values); });
}

int CeedOperatorGetContextDoubleRead(CeedOperator op, CeedContextFieldLabel field_label, size_t* num_values,
                                     const double** values) {
  return guard(op, [&] { give(values, begin_read(op, field_label, CEED_CONTEXT_FIELD_DOUBLE, num_values)); });
}

int CeedOperatorRestoreContextDoubleRead(CeedOperator op, CeedContextFieldLabel field_label, const double** values) {
  return guard(op, [&] { end_read(op, field_label, values); });
}

int CeedOperatorSetContextInt32(CeedOperator op, CeedContextFieldLabel field_label, int32_t* values) {
  return guard(op, [&] { set(op, field_label, CEED_CONTEXT_FIELD_INT32, values); });
}

int CeedOperatorGetContextInt32Read(CeedOperator op, CeedContextFieldLabel field_label, size_t* num_values,
                                    const int32_t** values) {
  return guard(op, [&] { give(values, begin_read(op, field_label, CEED_CONTEXT_FIELD_INT32, num_values)); });
}

int CeedOperatorRestoreContextInt32Read(CeedOperator op, CeedContextFieldLabel field_label, const int32_t** values) {
  return guard(op, [&] { end_read(op, field_label, values); });
}

int CeedOperatorSetContextBoolean(CeedOperator op, CeedContextFieldLabel field_label, bool* values) {
  return guard(op, [&] { set(op, field_label, CEED_CONTEXT_FIELD_BOOL, values); });
}

int CeedOperatorGetContextBooleanRead(CeedOperator op, CeedContextFieldLabel field_label, size_t* num_values,
                                      const bool** values) {
  return guard(op, [&] { give(values, begin_read(op, field_label, CEED_CONTEXT_FIELD_BOOL, num_values)); });
}

int CeedOperatorRestoreContextBooleanRead(CeedOperator op, CeedContextFieldLabel field_label, const bool** values) {
  return guard(op, [&] { end_read(op, field_label, values); });
}
