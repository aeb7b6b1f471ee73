#pragma once

#include "plasma.hpp"

namespace pic {

/// Collective.
sinter::CaseRecord case_record(const Problem& problem, const sinter::Space& space);

}  // namespace pic
