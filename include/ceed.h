// Sinter's C interface, which programs written for libCEED compile against unchanged. See docs/libceed.md.
#ifdef CEED_RUNNING_JIT_PASS
#include "ceed/types.h"
#else
#include "ceed/ceed.h"
#endif
