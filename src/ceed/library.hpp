#pragma once

#include <sinter/context.hpp>
#include <string>
#include <vector>

#include "ceed/object.hpp"
#include "operator/vector.hpp"

struct Ceed_private final : CeedObject_private {
  explicit Ceed_private(sinter::Context backend);
  std::string view() override;

  /// Throws if the backend lacks that memory.
  [[nodiscard]] sinter::Memory memory(CeedMemType type) const;
  /// Frees what was given with CEED_OWN_POINTER.
  void free_memory(sinter::Memory where, void* array) const noexcept;

  sinter::Context context;
  CeedErrorHandler handler;
  /// The last that CeedErrorStore kept, if any.
  std::string error;
  std::vector<std::string> include_folders, defines;
  bool is_clang = false;
  /// Those that have no `owner` are free to be lent.
  std::vector<sinter::ceed::Ref<CeedObject>> work_vectors;
};
