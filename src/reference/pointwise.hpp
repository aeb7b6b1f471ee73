#pragma once

#include <vector>

#include "spec/operator.hpp"

namespace sinter::reference {

/// Each field's [entry][point] in one cell.
using Fields = std::vector<std::vector<double>>;

Fields pointwise(const spec::Operator& op, int points, const Fields& in, void* data);

}  // namespace sinter::reference
