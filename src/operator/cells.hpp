#pragma once

namespace sinter {

/// Which cells a run works on. The second half must follow the first, and only then is any result complete.
enum class Cells { all, first_half, second_half };

}  // namespace sinter
