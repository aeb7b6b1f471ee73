// These tables are indexed by sparse enumerators, which only C can write down.
#include <ceed.h>

static const char* const errors[] = {
    "unsupported", "backend failure", "major error",  "success",       "minor error",
    "wrong size",  "incomplete",      "incompatible", "access denied",
};
const char* const* CeedErrorTypes = errors - CEED_ERROR_UNSUPPORTED;

const char* const CeedMemTypes[] = {"host", "device"};
const char* const CeedCopyModes[] = {"copy values", "use pointer", "own pointer"};
const char* const CeedTransposeModes[] = {"no transpose", "transpose"};
const char* const CeedQuadModes[] = {"Gauss", "Gauss Lobatto"};
const char* const CeedContextFieldTypes[] = {[CEED_CONTEXT_FIELD_DOUBLE] = "double", "int32", "bool"};

const char* const CeedEvalModes[] = {
    "none",
    "interpolation",
    "gradient",
    [CEED_EVAL_DIV] = "divergence",
    [CEED_EVAL_CURL] = "curl",
    [CEED_EVAL_WEIGHT] = "quadrature weights",
};

const char* const CeedElemTopologies[] = {
    [CEED_TOPOLOGY_LINE] = "line",
    [CEED_TOPOLOGY_TRIANGLE] = "triangle",
    "quadrilateral",
    [CEED_TOPOLOGY_TET] = "tetrahedron",
    "pyramid",
    "prism",
    "hexahedron",
};
