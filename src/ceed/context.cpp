// The data that a QFunction gets as its first argument.
#include "ceed/context.hpp"

#include <algorithm>
#include <cstring>

using namespace sinter;
using namespace sinter::ceed;

namespace {

void finish_data(CeedQFunctionContext ctx) {
  if (ctx->finish == nullptr || !ctx->array.has_data()) return;
  const int code = ctx->finish(ctx->array.mirror()->update(ctx->ceed->memory(ctx->finish_memory)));
  require(code == 0, CEED_ERROR_MAJOR, "The function that destroys the context's data returned {}", code);
}

/// Throws unless the label is of that type and lies within the data.
std::size_t field_bytes(const Array& array, CeedContextFieldLabel label, CeedContextFieldType type) {
  if (label == nullptr) throw Failure(CEED_ERROR_UNSUPPORTED, "The label is NULL: no field has the name asked for");
  require(label->type == type, CEED_ERROR_UNSUPPORTED, "The context field '{}' holds {}, not {}", label->name,
          CeedContextFieldTypes[label->type], CeedContextFieldTypes[type]);
  const std::size_t bytes = label->count * std::array{sizeof(double), sizeof(int32_t), sizeof(bool)}.at(type - 1);
  require(label->offset + bytes <= array.bytes(), CEED_ERROR_DIMENSION,
          "The context field '{}' ends at byte {}, and the data has {}", label->name, label->offset + bytes,
          array.bytes());
  return bytes;
}

const char* text(const char* optional) { return optional != nullptr ? optional : ""; }

/// The C interface passes the address of a pointer of any type.
void give_pointer(void* address, const void* pointer) {
  if (address != nullptr) std::memcpy(address, static_cast<const void*>(&pointer), sizeof pointer);
}

}  // namespace

CeedQFunctionContext_private::~CeedQFunctionContext_private() {
  guard(this, [&] { finish_data(this); });
}

std::string CeedQFunctionContext_private::view() {
  std::string text = fmt::format("CeedQFunctionContext\n  Context Data Size: {}\n", array.bytes());
  for (const auto& label : labels) {
    text += fmt::format("  Labeled {} field: {}\n", CeedContextFieldTypes[label.type], label.name);
  }
  return text;
}

void CeedQFunctionContext_private::set_data(CeedMemType type, CeedCopyMode mode, std::size_t bytes, void* data) {
  array.check_idle();
  finish_data(this);
  // A copy must not land in memory that was only lent.
  if (!array.mirror() || bytes != array.bytes() || array.borrows(CEED_MEM_HOST) || array.borrows(CEED_MEM_DEVICE)) {
    array.reset(std::make_shared<Mirror>(ceed->context, bytes));
  }
  array.set(type, mode, data);
}

CeedContextFieldLabel CeedQFunctionContext_private::find(std::string_view name) {
  const auto found = std::ranges::find(labels, name, &CeedContextFieldLabel_private::name);
  return found == labels.end() ? nullptr : &*found;
}

void CeedQFunctionContext_private::add_label(CeedContextFieldLabel_private label) {
  require(find(label.name) == nullptr, CEED_ERROR_UNSUPPORTED, "The context already has a field '{}'", label.name);
  label_handles.push_back(&labels.emplace_back(std::move(label)));
}

void CeedQFunctionContext_private::set_field(CeedContextFieldLabel label, CeedContextFieldType type,
                                             const void* values) const {
  const std::size_t bytes = field_bytes(array, label, type);
  // An unchanged value costs no copy to the device.
  if (std::memcmp(static_cast<const char*>(array.for_reading().read(Memory::host)) + label->offset, values, bytes) == 0)
    return;
  std::memcpy(static_cast<char*>(array.for_updating().update(Memory::host)) + label->offset, values, bytes);
}

const void* CeedQFunctionContext_private::read_field(CeedContextFieldLabel label, CeedContextFieldType type) {
  field_bytes(array, label, type);
  return static_cast<const char*>(array.begin_read(CEED_MEM_HOST)) + label->offset;
}

int CeedQFunctionContextCreate(Ceed ceed, CeedQFunctionContext* ctx) {
  return guard(ceed, [&] { *ctx = make<CeedQFunctionContext>(ceed).share(); });
}

int CeedQFunctionContextReferenceCopy(CeedQFunctionContext ctx, CeedQFunctionContext* ctx_copy) {
  return copy_reference(ctx, ctx_copy);
}
int CeedQFunctionContextDestroy(CeedQFunctionContext* ctx) { return destroy(ctx); }
int CeedQFunctionContextView(CeedQFunctionContext ctx, FILE* stream) { return CeedObjectView(ctx, stream); }
int CeedQFunctionContextSetNumViewTabs(CeedQFunctionContext ctx, CeedInt num_tabs) {
  return CeedObjectSetNumViewTabs(ctx, num_tabs);
}
int CeedQFunctionContextGetNumViewTabs(CeedQFunctionContext ctx, CeedInt* num_tabs) {
  return CeedObjectGetNumViewTabs(ctx, num_tabs);
}

int CeedQFunctionContextSetData(CeedQFunctionContext ctx, CeedMemType mem_type, CeedCopyMode copy_mode, size_t size,
                                void* data) {
  return guard(ctx, [&] { ctx->set_data(mem_type, copy_mode, size, data); });
}

int CeedQFunctionContextSetDataDestroy(CeedQFunctionContext ctx, CeedMemType f_mem_type,
                                       CeedQFunctionContextDataDestroyUser f) {
  return guard(ctx, [&] {
    require(f != nullptr, CEED_ERROR_MINOR, "The function that destroys the data is NULL");
    ctx->finish = f;
    ctx->finish_memory = f_mem_type;
  });
}

int CeedQFunctionContextGetContextSize(CeedQFunctionContext ctx, size_t* ctx_size) {
  return guard(ctx, [&] { *ctx_size = ctx->array.bytes(); });
}

int CeedQFunctionContextTakeData(CeedQFunctionContext ctx, CeedMemType mem_type, void* data) {
  return guard(ctx, [&] { give_pointer(data, ctx->array.take(mem_type)); });
}

int CeedQFunctionContextGetData(CeedQFunctionContext ctx, CeedMemType mem_type, void* data) {
  return guard(ctx, [&] { give_pointer(data, ctx->array.begin_write(mem_type, true)); });
}

int CeedQFunctionContextGetDataRead(CeedQFunctionContext ctx, CeedMemType mem_type, void* data) {
  return guard(ctx, [&] { give_pointer(data, ctx->array.begin_read(mem_type)); });
}

int CeedQFunctionContextRestoreData(CeedQFunctionContext ctx, void* data) {
  return guard(ctx, [&] {
    ctx->array.end_write();
    give_pointer(data, nullptr);
  });
}

int CeedQFunctionContextRestoreDataRead(CeedQFunctionContext ctx, void* data) {
  return guard(ctx, [&] {
    ctx->array.end_read();
    give_pointer(data, nullptr);
  });
}

int CeedQFunctionContextGetFieldLabel(CeedQFunctionContext ctx, const char* field_name,
                                      CeedContextFieldLabel* field_label) {
  return guard(ctx, [&] { *field_label = ctx->find(field_name); });
}

int CeedQFunctionContextGetAllFieldLabels(CeedQFunctionContext ctx, const CeedContextFieldLabel** field_labels,
                                          CeedInt* num_fields) {
  return guard(ctx, [&] {
    give(field_labels, ctx->label_handles.data());
    give(num_fields, ctx->label_handles.size());
  });
}

int CeedContextFieldLabelGetDescription(CeedContextFieldLabel label, const char** field_name, size_t* field_offset,
                                        size_t* num_values, const char** field_description,
                                        CeedContextFieldType* field_type) {
  give(field_name, label->name.c_str());
  give(field_offset, label->offset);
  give(num_values, label->count);
  give(field_description, label->description.c_str());
  give(field_type, label->type);
  return CEED_ERROR_SUCCESS;
}

int CeedQFunctionContextRegisterDouble(CeedQFunctionContext ctx, const char* field_name, size_t field_offset,
                                       size_t num_values, const char* field_description) {
  return guard(ctx, [&] {
    ctx->add_label({field_name, text(field_description), CEED_CONTEXT_FIELD_DOUBLE, field_offset, num_values});
  });
}

int CeedQFunctionContextSetDouble(CeedQFunctionContext ctx, CeedContextFieldLabel field_label, double* values) {
  return guard(ctx, [&] { ctx->set_field(field_label, CEED_CONTEXT_FIELD_DOUBLE, values); });
}

int CeedQFunctionContextRegisterInt32(CeedQFunctionContext ctx, const char* field_name, size_t field_offset,
                                      size_t num_values, const char* field_description) {
  return guard(ctx, [&] {
    ctx->add_label({field_name, text(field_description), CEED_CONTEXT_FIELD_INT32, field_offset, num_values});
  });
}

int CeedQFunctionContextSetInt32(CeedQFunctionContext ctx, CeedContextFieldLabel field_label, int32_t* values) {
  return guard(ctx, [&] { ctx->set_field(field_label, CEED_CONTEXT_FIELD_INT32, values); });
}

int CeedQFunctionContextRegisterBoolean(CeedQFunctionContext ctx, const char* field_name, size_t field_offset,
                                        size_t num_values, const char* field_description) {
  return guard(ctx, [&] {
    ctx->add_label({field_name, text(field_description), CEED_CONTEXT_FIELD_BOOL, field_offset, num_values});
  });
}

int CeedQFunctionContextSetBoolean(CeedQFunctionContext ctx, CeedContextFieldLabel field_label, bool* values) {
  return guard(ctx, [&] { ctx->set_field(field_label, CEED_CONTEXT_FIELD_BOOL, values); });
}
