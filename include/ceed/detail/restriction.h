// Restrictions, from a rank's L-vector to its elements' entries (E-vector). Not collective; see ceed/ceed.h.
#ifndef SINTER_CEED_DETAIL_RESTRICTION_H
#define SINTER_CEED_DETAIL_RESTRICTION_H

#include "library.h"

/// For a field of weights.
CEED_EXTERN const CeedElemRestriction CEED_ELEMRESTRICTION_NONE;
/// The layout that kernels read fastest, for a vector that is used only through restrictions of the same sizes.
CEED_EXTERN const CeedInt CEED_STRIDES_BACKEND[3];

/// Component c of a node is entry offsets[element][node] + c * comp_stride. The arrays of all restrictions are copied
/// at once, whatever the mode.
CEED_EXTERN int CeedElemRestrictionCreate(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt num_comp,
                                          CeedInt comp_stride, CeedSize l_size, CeedMemType mem_type,
                                          CeedCopyMode copy_mode, const CeedInt* offsets, CeedElemRestriction* rstr);
/// orients[element][node] is true where the entry changes sign.
CEED_EXTERN int CeedElemRestrictionCreateOriented(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt num_comp,
                                                  CeedInt comp_stride, CeedSize l_size, CeedMemType mem_type,
                                                  CeedCopyMode copy_mode, const CeedInt* offsets, const bool* orients,
                                                  CeedElemRestriction* rstr);
/// curl_orients[element][node][3] are the rows of a tridiagonal matrix that acts after the gather.
CEED_EXTERN int CeedElemRestrictionCreateCurlOriented(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt num_comp,
                                                      CeedInt comp_stride, CeedSize l_size, CeedMemType mem_type,
                                                      CeedCopyMode copy_mode, const CeedInt* offsets,
                                                      const CeedInt8* curl_orients, CeedElemRestriction* rstr);
/// The entry is node * strides[0] + component * strides[1] + element * strides[2].
CEED_EXTERN int CeedElemRestrictionCreateStrided(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt num_comp,
                                                 CeedSize l_size, const CeedInt strides[3], CeedElemRestriction* rstr);
/// The points of element e are listed from offsets[offsets[e]] to before offsets[offsets[e + 1]], in one array of
/// num_elem + 1 + num_points. Component c of point p is entry p * num_comp + c.
CEED_EXTERN int CeedElemRestrictionCreateAtPoints(Ceed ceed, CeedInt num_elem, CeedInt num_points, CeedInt num_comp,
                                                  CeedSize l_size, CeedMemType mem_type, CeedCopyMode copy_mode,
                                                  const CeedInt* offsets, CeedElemRestriction* rstr);

/// The E-vector of these is [block][component][node][element of the block], padded with the last element.
CEED_EXTERN int CeedElemRestrictionCreateBlocked(Ceed ceed, CeedInt num_elem, CeedInt elem_size, CeedInt block_size,
                                                 CeedInt num_comp, CeedInt comp_stride, CeedSize l_size,
                                                 CeedMemType mem_type, CeedCopyMode copy_mode, const CeedInt* offsets,
                                                 CeedElemRestriction* rstr);
CEED_EXTERN int CeedElemRestrictionCreateBlockedOriented(Ceed ceed, CeedInt num_elem, CeedInt elem_size,
                                                         CeedInt block_size, CeedInt num_comp, CeedInt comp_stride,
                                                         CeedSize l_size, CeedMemType mem_type, CeedCopyMode copy_mode,
                                                         const CeedInt* offsets, const bool* orients,
                                                         CeedElemRestriction* rstr);
CEED_EXTERN int CeedElemRestrictionCreateBlockedCurlOriented(Ceed ceed, CeedInt num_elem, CeedInt elem_size,
                                                             CeedInt block_size, CeedInt num_comp, CeedInt comp_stride,
                                                             CeedSize l_size, CeedMemType mem_type,
                                                             CeedCopyMode copy_mode, const CeedInt* offsets,
                                                             const CeedInt8* curl_orients, CeedElemRestriction* rstr);
CEED_EXTERN int CeedElemRestrictionCreateBlockedStrided(Ceed ceed, CeedInt num_elem, CeedInt elem_size,
                                                        CeedInt block_size, CeedInt num_comp, CeedSize l_size,
                                                        const CeedInt strides[3], CeedElemRestriction* rstr);

/// With all signs positive.
CEED_EXTERN int CeedElemRestrictionCreateUnsignedCopy(CeedElemRestriction rstr, CeedElemRestriction* rstr_unsigned);
/// With the offsets alone.
CEED_EXTERN int CeedElemRestrictionCreateUnorientedCopy(CeedElemRestriction rstr, CeedElemRestriction* rstr_unoriented);
CEED_EXTERN int CeedElemRestrictionReferenceCopy(CeedElemRestriction rstr, CeedElemRestriction* rstr_copy);
CEED_EXTERN int CeedElemRestrictionDestroy(CeedElemRestriction* rstr);
CEED_EXTERN int CeedElemRestrictionGetCeed(CeedElemRestriction rstr, Ceed* ceed);
CEED_EXTERN Ceed CeedElemRestrictionReturnCeed(CeedElemRestriction rstr);
CEED_EXTERN int CeedElemRestrictionView(CeedElemRestriction rstr, FILE* stream);
CEED_EXTERN int CeedElemRestrictionSetNumViewTabs(CeedElemRestriction rstr, CeedInt num_tabs);
CEED_EXTERN int CeedElemRestrictionGetNumViewTabs(CeedElemRestriction rstr, CeedInt* num_tabs);

/// Either result may be NULL.
CEED_EXTERN int CeedElemRestrictionCreateVector(CeedElemRestriction rstr, CeedVector* lvec, CeedVector* evec);
/// Sets an E-vector, or in the transpose adds one into an L-vector. The work is done on the host. An E-vector is
/// [element][component][node or point]; on a GPU backend, unless it is at points, [component][element][node].
CEED_EXTERN int CeedElemRestrictionApply(CeedElemRestriction rstr, CeedTransposeMode t_mode, CeedVector u,
                                         CeedVector ru, CeedRequest* request);
CEED_EXTERN int CeedElemRestrictionApplyAtPointsInElement(CeedElemRestriction rstr, CeedInt elem,
                                                          CeedTransposeMode t_mode, CeedVector u, CeedVector ru,
                                                          CeedRequest* request);
CEED_EXTERN int CeedElemRestrictionApplyBlock(CeedElemRestriction rstr, CeedInt block, CeedTransposeMode t_mode,
                                              CeedVector u, CeedVector ru, CeedRequest* request);
/// Sets each entry of an L-vector to the number of nodes that refer to it.
CEED_EXTERN int CeedElemRestrictionGetMultiplicity(CeedElemRestriction rstr, CeedVector mult);

CEED_EXTERN int CeedElemRestrictionGetNumElements(CeedElemRestriction rstr, CeedInt* num_elem);
CEED_EXTERN int CeedElemRestrictionGetElementSize(CeedElemRestriction rstr, CeedInt* elem_size);
CEED_EXTERN int CeedElemRestrictionGetNumComponents(CeedElemRestriction rstr, CeedInt* num_comp);
CEED_EXTERN int CeedElemRestrictionGetCompStride(CeedElemRestriction rstr, CeedInt* comp_stride);
CEED_EXTERN int CeedElemRestrictionGetLVectorSize(CeedElemRestriction rstr, CeedSize* l_size);
CEED_EXTERN int CeedElemRestrictionGetEVectorSize(CeedElemRestriction rstr, CeedSize* e_size);
CEED_EXTERN int CeedElemRestrictionGetNumBlocks(CeedElemRestriction rstr, CeedInt* num_block);
CEED_EXTERN int CeedElemRestrictionGetBlockSize(CeedElemRestriction rstr, CeedInt* block_size);

/// For restrictions at points.
CEED_EXTERN int CeedElemRestrictionGetNumPoints(CeedElemRestriction rstr, CeedInt* num_points);
CEED_EXTERN int CeedElemRestrictionGetNumPointsInElement(CeedElemRestriction rstr, CeedInt elem, CeedInt* num_points);
CEED_EXTERN int CeedElemRestrictionGetMinPointsInElement(CeedElemRestriction rstr, CeedInt* min_points);
CEED_EXTERN int CeedElemRestrictionGetMaxPointsInElement(CeedElemRestriction rstr, CeedInt* max_points);
CEED_EXTERN int CeedElemRestrictionGetMinMaxPointsInElement(CeedElemRestriction rstr, CeedInt* min_points,
                                                            CeedInt* max_points);

#endif
