#pragma once

#include "body.hpp"

namespace elasticity {

/// Throws an Error if a probe is not in the body.
void check_probes(const sinter::Options& options, const Problem& problem, const Body& body);

/// Announces the keys that `report_state` will set. The probes must have been checked.
void announce_state(const sinter::Report& report, const Problem& problem, const Body& body);
/// Of the kernels that `report_state` will need.
sinter::Forecast forecast_state(const Problem& problem, const Body& body);
/// Reports the sizes, the energy, the reactions and the probes.
void report_state(const sinter::Report& report, const Problem& problem, const Body& body);

/// What an output file has beside the displacement.
sinter::DerivedFields stress_fields(const Body& body);

}  // namespace elasticity
