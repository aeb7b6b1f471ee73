// What all handles share: reference counts, views, and the guard that turns exceptions into error codes.
#pragma once

#include <ceed/backend.h>

#include <cstdlib>
#include <string>
#include <utility>

#include "support/check.hpp"

namespace sinter::ceed {

/// An Error with a code of its own. Any other is CEED_ERROR_BACKEND.
class Failure : public Error {
 public:
  Failure(CeedErrorType type, const std::string& message) : Error(message), code(type) {}
  CeedErrorType code;
};

template <class... Values>
void require(bool condition, CeedErrorType code, fmt::format_string<Values...> message, Values&&... values) {
  if (!condition) throw Failure(code, fmt::format(message, std::forward<Values>(values)...));
}

/// Both do nothing to null and to constants such as CEED_VECTOR_ACTIVE.
void retain(CeedObject object) noexcept;
void release(CeedObject object) noexcept;

/// One counted reference.
template <class Handle>
class Ref {
 public:
  Ref() = default;
  Ref(Handle handle) : handle_(handle) { retain(handle_); }  // NOLINT(google-explicit-constructor)
  Ref(const Ref& other) : Ref(other.handle_) {}
  Ref(Ref&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Ref() { release(handle_); }

  operator Handle() const { return handle_; }  // NOLINT(google-explicit-constructor)
  Handle operator->() const { return handle_; }
  /// A further reference, which the caller of the C interface destroys.
  [[nodiscard]] Handle share() const {
    retain(handle_);
    return handle_;
  }

 private:
  Handle handle_ = nullptr;
};

}  // namespace sinter::ceed

struct CeedObject_private {
  /// Null makes a constant.
  explicit CeedObject_private(Ceed maker);
  CeedObject_private(const CeedObject_private&) = delete;
  CeedObject_private& operator=(const CeedObject_private&) = delete;
  virtual ~CeedObject_private() = default;

  /// Whole lines, in libCEED's format, which scripts read.
  virtual std::string view() = 0;
  /// Throws if the caller still holds part of the object.
  virtual void check_unused() const {}

  Ceed ceed;
  /// Keeps `ceed` alive, unless that owns this object or is this object.
  sinter::ceed::Ref<CeedObject> owner;
  int references = 0;
  int tabs = 0;
};

namespace sinter::ceed {

template <class Handle, class... Arguments>
Ref<Handle> make(Arguments&&... arguments) {
  return new std::remove_pointer_t<Handle>(std::forward<Arguments>(arguments)...);
}

struct Caller {
  // NOLINTNEXTLINE(google-explicit-constructor)
  Caller(const char* function_name = __builtin_FUNCTION(), const char* file_name = __builtin_FILE(),
         int line_number = __builtin_LINE())
      : function(function_name), file(file_name), line(line_number) {}
  const char *function, *file;
  int line;
};

/// Gives the exception being handled to the error handler of `ceed`, which may be null, and returns its code.
int report(Ceed ceed, const Caller& caller);

/// For work that belongs to no object.
template <class Work>
int guard(const Work& work, const Caller& caller = {}) {
  try {
    work();
    return CEED_ERROR_SUCCESS;
  } catch (...) {
    return report(nullptr, caller);
  }
}

template <class Work>
int guard(CeedObject object, const Work& work, const Caller& caller = {}) {
  try {
    if (object == nullptr) throw Failure(CEED_ERROR_INCOMPLETE, "The handle is NULL");
    work();
    return CEED_ERROR_SUCCESS;
  } catch (...) {
    return report(object != nullptr ? object->ceed : nullptr, caller);
  }
}

/// Sets a result that the caller may have declined with NULL.
template <class Result, class Value>
void give(Result* result, const Value& value) {
  if (result != nullptr) *result = static_cast<Result>(value);
}
template <class Handle>
void give(Handle* result, const Ref<Handle>& value) {
  if (result != nullptr) *result = value.share();
}

/// Zeroed memory for the caller to `free`.
template <class Entry>
Entry* allocate(std::size_t count) {
  void* memory = std::calloc(count + 1, sizeof(Entry));
  require(memory != nullptr, CEED_ERROR_MAJOR, "There is no memory for {} bytes", count * sizeof(Entry));
  return static_cast<Entry*>(memory);
}

template <class Handle>
int destroy(Handle* handle, const Caller& caller = {}) {
  if (*handle == nullptr) return CEED_ERROR_SUCCESS;
  const auto work = [&] {
    if ((*handle)->references == 1) (*handle)->check_unused();
    release(std::exchange(*handle, nullptr));
  };
  return guard(*handle, work, caller);
}

template <class Handle>
int copy_reference(Handle handle, Handle* copy, const Caller& caller = {}) {
  const Ref<Handle> kept = handle;
  const int code = destroy(copy, caller);
  if (code == CEED_ERROR_SUCCESS) *copy = kept.share();
  return code;
}

/// Moves each line in by two spaces a tab.
std::string indented(const std::string& lines, int tabs);
void print(CeedObject object, const std::string& lines, FILE* stream);
/// "1 field", "2 fields"
std::string counted(std::size_t count, const char* noun);

}  // namespace sinter::ceed
