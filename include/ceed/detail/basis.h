// Bases, which take an element's nodal values to its quadrature points. Not collective; see ceed/ceed.h.
#ifndef SINTER_CEED_DETAIL_BASIS_H
#define SINTER_CEED_DETAIL_BASIS_H

#include "library.h"

/// For a field with CEED_EVAL_NONE.
CEED_EXTERN const CeedBasis CEED_BASIS_NONE;

/// On [-1, 1]^dim, with P Lobatto nodes and Q points a direction, x fastest.
CEED_EXTERN int CeedBasisCreateTensorH1Lagrange(Ceed ceed, CeedInt dim, CeedInt num_comp, CeedInt P, CeedInt Q,
                                                CeedQuadMode quad_mode, CeedBasis* basis);
/// The tables of one direction are [Q_1d][P_1d]. Here and below tables are copied, and NULL stands for zeros.
CEED_EXTERN int CeedBasisCreateTensorH1(Ceed ceed, CeedInt dim, CeedInt num_comp, CeedInt P_1d, CeedInt Q_1d,
                                        const CeedScalar* interp_1d, const CeedScalar* grad_1d,
                                        const CeedScalar* q_ref_1d, const CeedScalar* q_weight_1d, CeedBasis* basis);
/// interp is [point][node], grad is [direction][point][node], and q_ref is [direction][point].
CEED_EXTERN int CeedBasisCreateH1(Ceed ceed, CeedElemTopology topo, CeedInt num_comp, CeedInt num_nodes,
                                  CeedInt num_qpts, const CeedScalar* interp, const CeedScalar* grad,
                                  const CeedScalar* q_ref, const CeedScalar* q_weights, CeedBasis* basis);
/// interp is [direction][point][node], and div is [point][node].
CEED_EXTERN int CeedBasisCreateHdiv(Ceed ceed, CeedElemTopology topo, CeedInt num_comp, CeedInt num_nodes,
                                    CeedInt num_qpts, const CeedScalar* interp, const CeedScalar* div,
                                    const CeedScalar* q_ref, const CeedScalar* q_weights, CeedBasis* basis);
/// interp is [direction][point][node], and curl is [1, or 3 in 3D][point][node].
CEED_EXTERN int CeedBasisCreateHcurl(Ceed ceed, CeedElemTopology topo, CeedInt num_comp, CeedInt num_nodes,
                                     CeedInt num_qpts, const CeedScalar* interp, const CeedScalar* curl,
                                     const CeedScalar* q_ref, const CeedScalar* q_weights, CeedBasis* basis);
/// From the nodes of one basis to the nodes of another with the same quadrature points, by least squares.
CEED_EXTERN int CeedBasisCreateProjection(CeedBasis basis_from, CeedBasis basis_to, CeedBasis* basis_project);
CEED_EXTERN int CeedBasisReferenceCopy(CeedBasis basis, CeedBasis* basis_copy);
CEED_EXTERN int CeedBasisDestroy(CeedBasis* basis);
CEED_EXTERN int CeedBasisGetCeed(CeedBasis basis, Ceed* ceed);
CEED_EXTERN Ceed CeedBasisReturnCeed(CeedBasis basis);
CEED_EXTERN int CeedBasisView(CeedBasis basis, FILE* stream);
CEED_EXTERN int CeedBasisSetNumViewTabs(CeedBasis basis, CeedInt num_tabs);
CEED_EXTERN int CeedBasisGetNumViewTabs(CeedBasis basis, CeedInt* num_tabs);

/// From [component][node] to [direction][component][point], or back in the transpose, on the host. The elements are a
/// last index on a CPU backend, and come before the node or point on a GPU backend. Only the transpose can be added.
CEED_EXTERN int CeedBasisApply(CeedBasis basis, CeedInt num_elem, CeedTransposeMode t_mode, CeedEvalMode eval_mode,
                               CeedVector u, CeedVector v);
CEED_EXTERN int CeedBasisApplyAdd(CeedBasis basis, CeedInt num_elem, CeedTransposeMode t_mode, CeedEvalMode eval_mode,
                                  CeedVector u, CeedVector v);
/// The same at num_points[element] points. x_ref is [element][direction][point], the values at the points follow each
/// other by element too, and the nodal values are an E-vector.
CEED_EXTERN int CeedBasisApplyAtPoints(CeedBasis basis, CeedInt num_elem, const CeedInt* num_points,
                                       CeedTransposeMode t_mode, CeedEvalMode eval_mode, CeedVector x_ref, CeedVector u,
                                       CeedVector v);
CEED_EXTERN int CeedBasisApplyAddAtPoints(CeedBasis basis, CeedInt num_elem, const CeedInt* num_points,
                                          CeedTransposeMode t_mode, CeedEvalMode eval_mode, CeedVector x_ref,
                                          CeedVector u, CeedVector v);

CEED_EXTERN int CeedBasisGetDimension(CeedBasis basis, CeedInt* dim);
CEED_EXTERN int CeedBasisGetTopology(CeedBasis basis, CeedElemTopology* topo);
CEED_EXTERN int CeedBasisGetNumComponents(CeedBasis basis, CeedInt* num_comp);
CEED_EXTERN int CeedBasisGetNumNodes(CeedBasis basis, CeedInt* P);
CEED_EXTERN int CeedBasisGetNumQuadraturePoints(CeedBasis basis, CeedInt* Q);
/// Of one direction, if the basis is a tensor product.
CEED_EXTERN int CeedBasisGetQRef(CeedBasis basis, const CeedScalar** q_ref);
CEED_EXTERN int CeedBasisGetQWeights(CeedBasis basis, const CeedScalar** q_weights);
/// Of the whole element, in the shapes above; NULL for a table that the basis lacks.
CEED_EXTERN int CeedBasisGetInterp(CeedBasis basis, const CeedScalar** interp);
CEED_EXTERN int CeedBasisGetGrad(CeedBasis basis, const CeedScalar** grad);
CEED_EXTERN int CeedBasisGetDiv(CeedBasis basis, const CeedScalar** div);
CEED_EXTERN int CeedBasisGetCurl(CeedBasis basis, const CeedScalar** curl);
/// For tensor products.
CEED_EXTERN int CeedBasisGetNumNodes1D(CeedBasis basis, CeedInt* P_1d);
CEED_EXTERN int CeedBasisGetNumQuadraturePoints1D(CeedBasis basis, CeedInt* Q_1d);
CEED_EXTERN int CeedBasisGetInterp1D(CeedBasis basis, const CeedScalar** interp_1d);
CEED_EXTERN int CeedBasisGetGrad1D(CeedBasis basis, const CeedScalar** grad_1d);

/// Fill arrays of Q with a rule on [-1, 1]. The weights may be NULL.
CEED_EXTERN int CeedGaussQuadrature(CeedInt Q, CeedScalar* q_ref_1d, CeedScalar* q_weight_1d);
CEED_EXTERN int CeedLobattoQuadrature(CeedInt Q, CeedScalar* q_ref_1d, CeedScalar* q_weight_1d);

#endif
