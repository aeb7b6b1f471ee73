// Vectors, which move between the host and the device as they are needed. Not collective; see ceed/ceed.h.
#ifndef SINTER_CEED_DETAIL_VECTOR_H
#define SINTER_CEED_DETAIL_VECTOR_H

#include "library.h"

/// For CeedOperatorSetField: the vector that the operator is applied to or writes, and the lack of a vector.
CEED_EXTERN const CeedVector CEED_VECTOR_ACTIVE;
CEED_EXTERN const CeedVector CEED_VECTOR_NONE;

/// It holds no values until they are set.
CEED_EXTERN int CeedVectorCreate(Ceed ceed, CeedSize len, CeedVector* vec);
CEED_EXTERN int CeedVectorReferenceCopy(CeedVector vec, CeedVector* vec_copy);
CEED_EXTERN int CeedVectorDestroy(CeedVector* vec);
CEED_EXTERN int CeedVectorGetCeed(CeedVector vec, Ceed* ceed);
CEED_EXTERN Ceed CeedVectorReturnCeed(CeedVector vec);
CEED_EXTERN int CeedVectorGetLength(CeedVector vec, CeedSize* length);

/// `fp_fmt` is printf's format for one entry, or NULL.
CEED_EXTERN int CeedVectorView(CeedVector vec, const char* fp_fmt, FILE* stream);
CEED_EXTERN int CeedVectorViewRange(CeedVector vec, CeedSize start, CeedSize stop, CeedInt step, const char* fp_fmt,
                                    FILE* stream);
CEED_EXTERN int CeedVectorSetNumViewTabs(CeedVector vec, CeedInt num_tabs);
CEED_EXTERN int CeedVectorGetNumViewTabs(CeedVector vec, CeedInt* num_tabs);

/// `array` has the vector's length.
CEED_EXTERN int CeedVectorSetArray(CeedVector vec, CeedMemType mem_type, CeedCopyMode copy_mode, CeedScalar* array);
/// Ends CEED_USE_POINTER: the array is brought up to date, and the vector holds no values. `array` may be NULL.
CEED_EXTERN int CeedVectorTakeArray(CeedVector vec, CeedMemType mem_type, CeedScalar** array);
/// Brings that memory up to date.
CEED_EXTERN int CeedVectorSyncArray(CeedVector vec, CeedMemType mem_type);

/// A vector has one writer or any number of readers, until they restore it. GetArrayWrite keeps no values.
CEED_EXTERN int CeedVectorGetArray(CeedVector vec, CeedMemType mem_type, CeedScalar** array);
CEED_EXTERN int CeedVectorGetArrayWrite(CeedVector vec, CeedMemType mem_type, CeedScalar** array);
CEED_EXTERN int CeedVectorRestoreArray(CeedVector vec, CeedScalar** array);
CEED_EXTERN int CeedVectorGetArrayRead(CeedVector vec, CeedMemType mem_type, const CeedScalar** array);
CEED_EXTERN int CeedVectorRestoreArrayRead(CeedVector vec, const CeedScalar** array);

CEED_EXTERN int CeedVectorSetValue(CeedVector vec, CeedScalar value);
CEED_EXTERN int CeedVectorCopy(CeedVector vec, CeedVector vec_copy);
/// These two set the entries start, start + step, ... before `stop`, which is -1 for the end.
CEED_EXTERN int CeedVectorSetValueStrided(CeedVector vec, CeedSize start, CeedSize stop, CeedSize step,
                                          CeedScalar value);
CEED_EXTERN int CeedVectorCopyStrided(CeedVector vec, CeedSize start, CeedSize stop, CeedSize step,
                                      CeedVector vec_copy);

CEED_EXTERN int CeedVectorNorm(CeedVector vec, CeedNormType type, CeedScalar* norm);
CEED_EXTERN int CeedVectorScale(CeedVector x, CeedScalar alpha);
/// Zeroes the entries that are at most `threshold` in magnitude.
CEED_EXTERN int CeedVectorFilter(CeedVector x, CeedScalar threshold);
/// Inverts the entries that are larger than CEED_EPSILON in magnitude.
CEED_EXTERN int CeedVectorReciprocal(CeedVector vec);
/// y += alpha x
CEED_EXTERN int CeedVectorAXPY(CeedVector y, CeedScalar alpha, CeedVector x);
/// y = alpha x + beta y
CEED_EXTERN int CeedVectorAXPBY(CeedVector y, CeedScalar alpha, CeedScalar beta, CeedVector x);
/// w = x y, entry by entry. They may be the same vector, and the factors may be longer than w.
CEED_EXTERN int CeedVectorPointwiseMult(CeedVector w, CeedVector x, CeedVector y);

#endif
