#pragma once

#include <deque>
#include <string>
#include <vector>

#include "ceed/array.hpp"

struct CeedContextFieldLabel_private {
  std::string name, description;
  CeedContextFieldType type;
  std::size_t offset, count;

  bool operator==(const CeedContextFieldLabel_private&) const = default;
};

struct CeedQFunctionContext_private final : CeedObject_private {
  explicit CeedQFunctionContext_private(Ceed maker)
      : CeedObject_private(maker), array(maker, "CeedQFunctionContext data") {}
  CeedQFunctionContext_private(const CeedQFunctionContext_private&) = delete;
  CeedQFunctionContext_private& operator=(const CeedQFunctionContext_private&) = delete;
  ~CeedQFunctionContext_private() override;
  std::string view() override;
  void check_unused() const override { array.check_unused(); }

  void set_data(CeedMemType type, CeedCopyMode mode, std::size_t bytes, void* data);
  void add_label(CeedContextFieldLabel_private label);
  /// Null if there is none.
  CeedContextFieldLabel find(std::string_view name);
  void set_field(CeedContextFieldLabel label, CeedContextFieldType type, const void* values) const;
  /// To be followed by `array.end_read()`.
  const void* read_field(CeedContextFieldLabel label, CeedContextFieldType type);

  sinter::ceed::Array array;
  std::deque<CeedContextFieldLabel_private> labels;
  std::vector<CeedContextFieldLabel> label_handles;
  CeedQFunctionContextDataDestroyUser finish = nullptr;
  CeedMemType finish_memory = CEED_MEM_HOST;
};
