// QFunctions, the physics at each point, and their contexts. Not collective; see ceed/ceed.h.
#ifndef SINTER_CEED_DETAIL_QFUNCTION_H
#define SINTER_CEED_DETAIL_QFUNCTION_H

#include "library.h"

CEED_EXTERN const CeedQFunction CEED_QFUNCTION_NONE;

/// in[i] and out[i] are [direction][component][Q points], in the order in which the fields were added.
typedef int (*CeedQFunctionUser)(void* ctx, const CeedInt Q, const CeedScalar* const* in, CeedScalar* const* out);

/// `source` is FILE:FUNCTION, as in the `name_loc` of CEED_QFUNCTION, and is compiled into the kernels. If it is empty,
/// `f` is called on the host. CeedQFunctionApply needs Q to be a multiple of `vec_length`; operators ignore it.
CEED_EXTERN int CeedQFunctionCreateInterior(Ceed ceed, CeedInt vec_length, CeedQFunctionUser f, const char* source,
                                            CeedQFunction* qf);
/// From the gallery, which docs/libceed.md lists.
CEED_EXTERN int CeedQFunctionCreateInteriorByName(Ceed ceed, const char* name, CeedQFunction* qf);
/// Copies its field "input" to its field "output".
CEED_EXTERN int CeedQFunctionCreateIdentity(Ceed ceed, CeedInt size, CeedEvalMode in_mode, CeedEvalMode out_mode,
                                            CeedQFunction* qf);
/// Has no effect.
CEED_EXTERN int CeedQFunctionRegisterAll(void);
CEED_EXTERN int CeedQFunctionReferenceCopy(CeedQFunction qf, CeedQFunction* qf_copy);
CEED_EXTERN int CeedQFunctionDestroy(CeedQFunction* qf);
CEED_EXTERN int CeedQFunctionGetCeed(CeedQFunction qf, Ceed* ceed);
CEED_EXTERN Ceed CeedQFunctionReturnCeed(CeedQFunction qf);
CEED_EXTERN int CeedQFunctionView(CeedQFunction qf, FILE* stream);
CEED_EXTERN int CeedQFunctionSetNumViewTabs(CeedQFunction qf, CeedInt num_tabs);
CEED_EXTERN int CeedQFunctionGetNumViewTabs(CeedQFunction qf, CeedInt* num_tabs);

/// `size` counts all entries at a point. Fields can be added until the QFunction is used or its fields are asked for.
CEED_EXTERN int CeedQFunctionAddInput(CeedQFunction qf, const char* field_name, CeedInt size, CeedEvalMode eval_mode);
CEED_EXTERN int CeedQFunctionAddOutput(CeedQFunction qf, const char* field_name, CeedInt size, CeedEvalMode eval_mode);
/// The fields belong to the QFunction. Results may be NULL, here and in CeedQFunctionFieldGetData.
CEED_EXTERN int CeedQFunctionGetFields(CeedQFunction qf, CeedInt* num_input_fields, CeedQFunctionField** input_fields,
                                       CeedInt* num_output_fields, CeedQFunctionField** output_fields);
CEED_EXTERN int CeedQFunctionFieldGetData(CeedQFunctionField qf_field, const char** field_name, CeedInt* size,
                                          CeedEvalMode* eval_mode);
CEED_EXTERN int CeedQFunctionFieldGetName(CeedQFunctionField qf_field, const char** field_name);
CEED_EXTERN int CeedQFunctionFieldGetSize(CeedQFunctionField qf_field, CeedInt* size);
CEED_EXTERN int CeedQFunctionFieldGetEvalMode(CeedQFunctionField qf_field, CeedEvalMode* eval_mode);

CEED_EXTERN int CeedQFunctionSetContext(CeedQFunction qf, CeedQFunctionContext ctx);
/// True at first. False spares a copy from the device when the host next reads the context.
CEED_EXTERN int CeedQFunctionSetContextWritable(CeedQFunction qf, bool is_writable);
/// The operations at one point.
CEED_EXTERN int CeedQFunctionSetUserFlopsEstimate(CeedQFunction qf, CeedSize flops);
/// Calls the pointer on the host, with a vector for each field.
CEED_EXTERN int CeedQFunctionApply(CeedQFunction qf, CeedInt Q, CeedVector* u, CeedVector* v);

typedef int (*CeedQFunctionContextDataDestroyUser)(void* data);

CEED_EXTERN int CeedQFunctionContextCreate(Ceed ceed, CeedQFunctionContext* ctx);
CEED_EXTERN int CeedQFunctionContextReferenceCopy(CeedQFunctionContext ctx, CeedQFunctionContext* ctx_copy);
CEED_EXTERN int CeedQFunctionContextDestroy(CeedQFunctionContext* ctx);
CEED_EXTERN int CeedQFunctionContextView(CeedQFunctionContext ctx, FILE* stream);
CEED_EXTERN int CeedQFunctionContextSetNumViewTabs(CeedQFunctionContext ctx, CeedInt num_tabs);
CEED_EXTERN int CeedQFunctionContextGetNumViewTabs(CeedQFunctionContext ctx, CeedInt* num_tabs);

/// `size` is in bytes. The rules of access are those of vectors.
CEED_EXTERN int CeedQFunctionContextSetData(CeedQFunctionContext ctx, CeedMemType mem_type, CeedCopyMode copy_mode,
                                            size_t size, void* data);
CEED_EXTERN int CeedQFunctionContextGetContextSize(CeedQFunctionContext ctx, size_t* ctx_size);
/// `f` is called with the data before that is replaced or destroyed.
CEED_EXTERN int CeedQFunctionContextSetDataDestroy(CeedQFunctionContext ctx, CeedMemType f_mem_type,
                                                   CeedQFunctionContextDataDestroyUser f);
/// In these, `data` is the address of a pointer.
CEED_EXTERN int CeedQFunctionContextTakeData(CeedQFunctionContext ctx, CeedMemType mem_type, void* data);
CEED_EXTERN int CeedQFunctionContextGetData(CeedQFunctionContext ctx, CeedMemType mem_type, void* data);
CEED_EXTERN int CeedQFunctionContextRestoreData(CeedQFunctionContext ctx, void* data);
CEED_EXTERN int CeedQFunctionContextGetDataRead(CeedQFunctionContext ctx, CeedMemType mem_type, void* data);
CEED_EXTERN int CeedQFunctionContextRestoreDataRead(CeedQFunctionContext ctx, void* data);

/// Name values at a byte offset in the data, so that they can be set through an operator.
CEED_EXTERN int CeedQFunctionContextRegisterDouble(CeedQFunctionContext ctx, const char* field_name,
                                                   size_t field_offset, size_t num_values,
                                                   const char* field_description);
CEED_EXTERN int CeedQFunctionContextRegisterInt32(CeedQFunctionContext ctx, const char* field_name, size_t field_offset,
                                                  size_t num_values, const char* field_description);
CEED_EXTERN int CeedQFunctionContextRegisterBoolean(CeedQFunctionContext ctx, const char* field_name,
                                                    size_t field_offset, size_t num_values,
                                                    const char* field_description);
/// The labels belong to the context.
CEED_EXTERN int CeedQFunctionContextGetAllFieldLabels(CeedQFunctionContext ctx,
                                                      const CeedContextFieldLabel** field_labels, CeedInt* num_fields);
/// Results may be NULL.
CEED_EXTERN int CeedContextFieldLabelGetDescription(CeedContextFieldLabel label, const char** field_name,
                                                    size_t* field_offset, size_t* num_values,
                                                    const char** field_description, CeedContextFieldType* field_type);

#endif
