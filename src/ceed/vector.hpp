#pragma once

#include "ceed/array.hpp"

struct CeedVector_private final : CeedObject_private {
  CeedVector_private(Ceed maker, CeedSize length);
  std::string view() override;
  void check_unused() const override { array.check_unused(); }

  [[nodiscard]] CeedSize size() const { return static_cast<CeedSize>(array.bytes() / sizeof(CeedScalar)); }
  [[nodiscard]] std::shared_ptr<sinter::Vector> shared() const {
    return std::static_pointer_cast<sinter::Vector>(array.mirror());
  }

  sinter::ceed::Array array;
};

namespace sinter::ceed {

/// The engine's vector, if the caller's has `needed` entries or more and the use is allowed now. `role` names it.
Vector& for_reading(CeedVector vec, CeedSize needed = 0, std::string_view role = "the input");
Vector& for_writing(CeedVector vec, CeedSize needed = 0, std::string_view role = "the output");
Vector& for_updating(CeedVector vec, CeedSize needed = 0, std::string_view role = "the output");

}  // namespace sinter::ceed
