// What the source of a QFunction needs. It is read as C99, as C++, and by the run-time compiler.
#ifndef SINTER_CEED_TYPES_H
#define SINTER_CEED_TYPES_H

// CEED_QFUNCTION(name)(void *ctx, CeedInt Q, const CeedScalar *const *in, CeedScalar *const *out) { ... }
//   defines a QFunction, and `name_loc`, which says where its source is.
// CEED_QFUNCTION_HELPER marks a function that QFunctions call.
// CEED_Q_VLA is Q, for use as the last extent of an array type.
// CeedPragmaSIMD, before the loop over the points, promises that they are independent.
#ifdef CEED_RUNNING_JIT_PASS

// Sources hide their standard headers from this pass, since GPU compilers know these names without them.
#ifndef SINTER_GALLERY
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#endif
typedef int int32_t;

#define CEED_QFUNCTION_HELPER SINTER_POINT static
#define restrict __restrict__
#ifdef SINTER_GPU
#define CEED_QFUNCTION(name) SINTER_POINT static int name
#define CeedPragmaSIMD
#else
#define CEED_QFUNCTION(name) [[gnu::flatten]] SINTER_POINT static int name
#ifndef __clang__
// The loop has as many points as a register has lanes. GCC would unroll it first, and then often fail to vectorise it.
#define CeedPragmaSIMD _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif
#endif

#else

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef CEED_QFUNCTION_ATTR
#define CEED_QFUNCTION_ATTR __attribute__((flatten))
#endif
#ifndef CEED_QFUNCTION_HELPER
#define CEED_QFUNCTION_HELPER __attribute__((always_inline)) static inline
#endif
#ifndef CEED_QFUNCTION
#define CEED_QFUNCTION(name)                                                   \
  __attribute__((unused)) static const char name##_loc[] = __FILE__ ":" #name; \
  __attribute__((unused)) CEED_QFUNCTION_ATTR static int name
#endif

#endif

// In a kernel it is already defined, as a constant.
#ifndef CEED_Q_VLA
#define CEED_Q_VLA Q
#endif

#ifndef CeedPragmaSIMD
#ifdef __clang__
#define CeedPragmaSIMD _Pragma("clang loop vectorize(assume_safety)")
#else
#define CeedPragmaSIMD _Pragma("GCC ivdep")
#endif
#endif

typedef int CeedInt;
typedef signed char CeedInt8;
#ifdef CEED_RUNNING_JIT_PASS
typedef long CeedSize;
#else
typedef ptrdiff_t CeedSize;
#endif
typedef double CeedScalar;

// For printf.
#define CeedInt_FMT "d"
#define CeedInt8_FMT "d"
#define CeedSize_FMT "td"

typedef enum { CEED_SCALAR_FP32, CEED_SCALAR_FP64 } CeedScalarType;
#define CEED_SCALAR_IS_FP64
#define CEED_SCALAR_TYPE CEED_SCALAR_FP64
#define CEED_EPSILON 1e-16

/// After a positive code the objects are as they were. After a negative one they may not be.
typedef enum {
  CEED_ERROR_UNSUPPORTED = -3,
  CEED_ERROR_BACKEND = -2,
  CEED_ERROR_MAJOR = -1,
  CEED_ERROR_SUCCESS = 0,
  CEED_ERROR_MINOR = 1,
  CEED_ERROR_DIMENSION = 2,
  CEED_ERROR_INCOMPLETE = 3,
  CEED_ERROR_INCOMPATIBLE = 4,
  CEED_ERROR_ACCESS = 5
} CeedErrorType;

/// On a CPU backend, arrays that are asked for on the device are the host's.
typedef enum { CEED_MEM_HOST, CEED_MEM_DEVICE } CeedMemType;

typedef enum {
  CEED_COPY_VALUES,  ///< The array is copied and stays the caller's.
  CEED_USE_POINTER,  ///< The array is used in place, and must outlive that use.
  CEED_OWN_POINTER   ///< The array, from malloc or the GPU's allocator, is the library's to free.
} CeedCopyMode;

typedef enum { CEED_NORM_1, CEED_NORM_2, CEED_NORM_MAX } CeedNormType;
typedef enum { CEED_NOTRANSPOSE, CEED_TRANSPOSE } CeedTransposeMode;
typedef enum { CEED_GAUSS, CEED_GAUSS_LOBATTO } CeedQuadMode;

/// What a QFunction sees of a field. Derivatives and weights are those of the reference element.
typedef enum {
  CEED_EVAL_NONE = 0,  ///< The entries as they are stored at the points.
  CEED_EVAL_INTERP = 1,
  CEED_EVAL_GRAD = 2,
  CEED_EVAL_DIV = 4,
  CEED_EVAL_CURL = 8,
  CEED_EVAL_WEIGHT = 16
} CeedEvalMode;

/// The upper half is the dimension.
typedef enum {
  CEED_TOPOLOGY_LINE = 0x10000,
  CEED_TOPOLOGY_TRIANGLE = 0x20001,
  CEED_TOPOLOGY_QUAD = 0x20002,
  CEED_TOPOLOGY_TET = 0x30003,
  CEED_TOPOLOGY_PYRAMID = 0x30004,
  CEED_TOPOLOGY_PRISM = 0x30005,
  CEED_TOPOLOGY_HEX = 0x30006
} CeedElemTopology;

typedef enum {
  CEED_CONTEXT_FIELD_DOUBLE = 1,
  CEED_CONTEXT_FIELD_INT32 = 2,
  CEED_CONTEXT_FIELD_BOOL = 3
} CeedContextFieldType;

#endif
