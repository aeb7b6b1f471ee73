// The Ceed, its errors, and what all objects share. Not collective; see ceed/ceed.h.
#ifndef SINTER_CEED_DETAIL_LIBRARY_H
#define SINTER_CEED_DETAIL_LIBRARY_H

#include <stdarg.h>
#include <stdio.h>

#include "../types.h"

#ifdef __cplusplus
#define CEED_EXTERN extern "C" __attribute__((visibility("default")))
#else
#define CEED_EXTERN extern __attribute__((visibility("default")))
#endif

/// The release of libCEED whose interface this is.
#define CEED_VERSION_MAJOR 1
#define CEED_VERSION_MINOR 0
#define CEED_VERSION_PATCH 0
#define CEED_VERSION_RELEASE true
#define CEED_VERSION_GE(major, minor, patch)                                        \
  (CEED_VERSION_MAJOR * 1000000 + CEED_VERSION_MINOR * 1000 + CEED_VERSION_PATCH >= \
   (major) * 1000000 + (minor) * 1000 + (patch))

typedef struct Ceed_private* Ceed;
typedef struct CeedVector_private* CeedVector;
typedef struct CeedElemRestriction_private* CeedElemRestriction;
typedef struct CeedBasis_private* CeedBasis;
typedef struct CeedQFunction_private* CeedQFunction;
typedef struct CeedQFunctionField_private* CeedQFunctionField;
typedef struct CeedQFunctionContext_private* CeedQFunctionContext;
typedef struct CeedContextFieldLabel_private* CeedContextFieldLabel;
typedef struct CeedOperator_private* CeedOperator;
typedef struct CeedOperatorField_private* CeedOperatorField;
typedef struct CeedRequest_private* CeedRequest;
/// A Ceed, vector, restriction, basis, QFunction, context or operator can be cast to this.
typedef struct CeedObject_private* CeedObject;

/// A view is indented by two spaces a tab.
CEED_EXTERN int CeedObjectView(CeedObject obj, FILE* stream);
CEED_EXTERN int CeedObjectSetNumViewTabs(CeedObject obj, CeedInt num_tabs);
CEED_EXTERN int CeedObjectGetNumViewTabs(CeedObject obj, CeedInt* num_tabs);
CEED_EXTERN int CeedObjectGetCeed(CeedObject obj, Ceed* ceed);
CEED_EXTERN Ceed CeedObjectReturnCeed(CeedObject obj);
CEED_EXTERN int CeedObjectDestroy(CeedObject* obj);

/// `resource` is /cpu/self, /gpu/cuda, /gpu/hip or another of libCEED's names. `:device_id=N`, `:deterministic` and
/// `:no_fallback` may follow. With `help:` before it, the backends are listed too.
CEED_EXTERN int CeedInit(const char* resource, Ceed* ceed);
CEED_EXTERN int CeedReferenceCopy(Ceed ceed, Ceed* ceed_copy);
CEED_EXTERN int CeedDestroy(Ceed* ceed);
CEED_EXTERN int CeedView(Ceed ceed, FILE* stream);
CEED_EXTERN int CeedSetNumViewTabs(Ceed ceed, CeedInt num_tabs);
CEED_EXTERN int CeedGetNumViewTabs(Ceed ceed, CeedInt* num_tabs);

/// The backend's own name, without options.
CEED_EXTERN int CeedGetResource(Ceed ceed, const char** resource);
CEED_EXTERN int CeedIsDeterministic(Ceed ceed, bool* is_deterministic);
CEED_EXTERN int CeedGetPreferredMemType(Ceed ceed, CeedMemType* type);
/// `handle` is the address of a cudaStream_t or a hipStream_t, as PetscDeviceContextGetStreamHandle gives it.
CEED_EXTERN int CeedSetStream(Ceed ceed, void* handle);
/// The backends, fastest first. Free both lists of `n`, but not the names. `priorities` may be NULL.
CEED_EXTERN int CeedRegistryGetList(size_t* n, char*** const resources, CeedInt** priorities);

/// A folder in which to look for the sources of QFunctions and for their includes. Add it before operators are used.
CEED_EXTERN int CeedAddJitSourceRoot(Ceed ceed, const char* jit_source_root);
/// NAME or NAME=VALUE, for those sources.
CEED_EXTERN int CeedAddJitDefine(Ceed ceed, const char* jit_define);
/// Always fails.
CEED_EXTERN int CeedAddRustSourceRoot(Ceed ceed, const char* rust_source_root);
/// These three have no effect on kernels.
CEED_EXTERN int CeedSetIsClang(Ceed ceed, bool is_clang);
CEED_EXTERN int CeedGetIsClang(Ceed ceed, bool* is_clang);
CEED_EXTERN int CeedRegisterAll(void);

CEED_EXTERN int CeedGetVersion(int* major, int* minor, int* patch, bool* release);
CEED_EXTERN int CeedGetGitVersion(const char** git_version);
CEED_EXTERN int CeedGetBuildConfiguration(const char** build_config);
CEED_EXTERN int CeedGetScalarType(CeedScalarType* scalar_type);

/// All work is queued in order, and its result is there when it is asked for. Requests therefore have no effect.
CEED_EXTERN CeedRequest* const CEED_REQUEST_IMMEDIATE;
CEED_EXTERN CeedRequest* const CEED_REQUEST_ORDERED;
CEED_EXTERN int CeedRequestWait(CeedRequest* req);

/// Gets the file, line and function, the code, and the message as for vprintf.
typedef int (*CeedErrorHandler)(Ceed, const char*, int, const char*, int, const char*, va_list*);
/// The default is CeedErrorAbort, or what the environment's CEED_ERROR_HANDLER names: return, store or exit.
CEED_EXTERN int CeedSetErrorHandler(Ceed ceed, CeedErrorHandler handler);
CEED_EXTERN int CeedErrorReturn(Ceed ceed, const char* file, int line, const char* func, int code, const char* format,
                                va_list* args);
CEED_EXTERN int CeedErrorStore(Ceed ceed, const char* file, int line, const char* func, int code, const char* format,
                               va_list* args);
CEED_EXTERN int CeedErrorAbort(Ceed ceed, const char* file, int line, const char* func, int code, const char* format,
                               va_list* args);
CEED_EXTERN int CeedErrorExit(Ceed ceed, const char* file, int line, const char* func, int code, const char* format,
                              va_list* args);
/// What CeedErrorStore kept. It is valid until the next error.
CEED_EXTERN int CeedGetErrorMessage(Ceed ceed, const char** err_msg);
CEED_EXTERN int CeedResetErrorMessage(Ceed ceed, const char** err_msg);

/// Reports an error with a message as for printf, and is `code`. `ceed` may be NULL.
#define CeedError(ceed, code, ...) (CeedErrorImpl((ceed), __FILE__, __LINE__, __func__, (code), __VA_ARGS__), (code))
CEED_EXTERN int CeedErrorImpl(Ceed ceed, const char* file, int line, const char* func, int code, const char* format,
                              ...);

/// The names of enumerators, indexed by them.
CEED_EXTERN const char* const* CeedErrorTypes;
CEED_EXTERN const char* const CeedMemTypes[];
CEED_EXTERN const char* const CeedCopyModes[];
CEED_EXTERN const char* const CeedTransposeModes[];
CEED_EXTERN const char* const CeedEvalModes[];
CEED_EXTERN const char* const CeedQuadModes[];
CEED_EXTERN const char* const CeedElemTopologies[];
CEED_EXTERN const char* const CeedContextFieldTypes[];

static inline CeedInt CeedIntMin(CeedInt a, CeedInt b) { return b < a ? b : a; }
static inline CeedInt CeedIntMax(CeedInt a, CeedInt b) { return b > a ? b : a; }
static inline CeedInt CeedIntPow(CeedInt base, CeedInt power) {
  CeedInt product = 1;
  for (; power > 0; power--) product *= base;
  return product;
}

#endif
