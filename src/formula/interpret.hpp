// Runs an Expansion on the host's number types, for the reference evaluator and the trace.
#pragma once

#include <span>

#include "formula/expansion.hpp"

namespace sinter::formula {

/// Sets a result for each root. `variables` are the tree's own.
void interpret(const Expansion& expansion, std::span<const Dual<double>> variables, Dual<double>* results);
void interpret(const Expansion& expansion, std::span<const Dual<detail::Trace>> variables,
               Dual<detail::Trace>* results);

}  // namespace sinter::formula
