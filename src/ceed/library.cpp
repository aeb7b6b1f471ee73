// The Ceed itself, and its error handlers.
#include "ceed/library.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "ceed/vector.hpp"
#include "operator/engine.hpp"

using namespace sinter;
using namespace sinter::ceed;

namespace {

constexpr std::array backends{"/gpu/cuda/gen", "/gpu/hip/gen", "/cpu/self/gen", "/cpu/self/ref"};

CeedErrorHandler default_handler() {
  const char* variable = std::getenv("CEED_ERROR_HANDLER");
  const std::string_view name = variable != nullptr ? variable : "";
  if (name == "exit") return CeedErrorExit;
  if (name == "store") return CeedErrorStore;
  if (name == "return") return CeedErrorReturn;
  return CeedErrorAbort;
}

std::string located(const char* file, int line, const char* function, const char* format, va_list* arguments) {
  char* text = nullptr;
  if (vasprintf(&text, format, *arguments) < 0) return format;
  std::string message = fmt::format("{}:{} in {}(): {}", file, line, function, text);
  std::free(text);
  return message;
}

Context open_backend(std::string_view resource) {
  if (resource.starts_with("help")) {
    fmt::print(stderr, "Sinter, with the interface of libCEED {}.{}\nAvailable backend resources:\n",
               CEED_VERSION_MAJOR, CEED_VERSION_MINOR);
    for (const char* name : backends) fmt::print(stderr, "  {}\n", name);
    resource = resource.size() > 5 ? resource.substr(5) : "/cpu/self";
  }
  try {
    return Context(resource);
  } catch (const Error& error) {
    throw Failure(CEED_ERROR_MAJOR, fmt::format("No suitable backend: {}", error.what()));
  }
}

CeedRequest immediate = nullptr, ordered = nullptr;

}  // namespace

CeedRequest* const CEED_REQUEST_IMMEDIATE = &immediate;
CeedRequest* const CEED_REQUEST_ORDERED = &ordered;

Ceed_private::Ceed_private(Context backend)
    : CeedObject_private(nullptr),
      context(std::move(backend)),
      resource(context.backend()),
      handler(default_handler()) {
  ceed = this;
}

std::string Ceed_private::view() {
  return fmt::format("Ceed\n  Ceed Resource: {}\n  Preferred MemType: {}\n", resource,
                     CeedMemTypes[context.on_device() ? CEED_MEM_DEVICE : CEED_MEM_HOST]);
}

Memory Ceed_private::memory(CeedMemType type) const {
  return type == CEED_MEM_DEVICE && context.on_device() ? Memory::device : Memory::host;
}

Memory Ceed_private::memory_of(CeedMemType type, const void* array) const {
  require(type == CEED_MEM_HOST || context.on_device() || array == nullptr || lent.contains(array), CEED_ERROR_BACKEND,
          "The backend {} cannot use an array in device memory", context.backend());
  return memory(type);
}

void Ceed_private::note_loan(CeedMemType type, const void* array) {
  if (type == CEED_MEM_DEVICE && !context.on_device()) lent.insert(array);
}

void Ceed_private::free_memory(Memory where, void* array) const noexcept {
  if (where == Memory::host) {
    std::free(array);
  } else if (array != nullptr) {
    context.engine().device().release(array);
  }
}

int CeedInit(const char* resource, Ceed* ceed) {
  return guard([&] {
    require(resource != nullptr, CEED_ERROR_MAJOR, "The resource is NULL; try \"/cpu/self\"");
    *ceed = make<Ceed>(open_backend(resource)).share();
    // Programs check that they got what they asked for. A longer form of the backend's own name is as true as that one.
    const std::string_view text = resource, wanted = text.substr(0, text.find(':'));
    if (wanted.starts_with((*ceed)->resource)) (*ceed)->resource = wanted;
  });
}

int CeedRegistryGetList(size_t* n, char*** const resources, CeedInt** priorities) {
  return guard([&] {
    *n = backends.size();
    *resources = allocate<char*>(*n);
    if (priorities != nullptr) *priorities = allocate<CeedInt>(*n);
    for (std::size_t i = 0; i < *n; i++) {
      (*resources)[i] = const_cast<char*>(backends[i]);
      if (priorities != nullptr) (*priorities)[i] = static_cast<CeedInt>(i);
    }
  });
}

int CeedRegister(const char* prefix, int (* /*init*/)(const char*, Ceed), unsigned int /*priority*/) {
  return guard([&] {
    throw Failure(CEED_ERROR_UNSUPPORTED, fmt::format("Sinter has only its own backends, and cannot add {}", prefix));
  });
}

int CeedGetParent(Ceed ceed, Ceed* parent) { return CeedObjectGetCeed(ceed, parent); }
int CeedRegisterAll() { return CEED_ERROR_SUCCESS; }
int CeedRequestWait(CeedRequest* /*req*/) { return CEED_ERROR_SUCCESS; }
int CeedReferenceCopy(Ceed ceed, Ceed* ceed_copy) { return copy_reference(ceed, ceed_copy); }
int CeedDestroy(Ceed* ceed) { return destroy(ceed); }
int CeedView(Ceed ceed, FILE* stream) { return CeedObjectView(ceed, stream); }
int CeedSetNumViewTabs(Ceed ceed, CeedInt num_tabs) { return CeedObjectSetNumViewTabs(ceed, num_tabs); }
int CeedGetNumViewTabs(Ceed ceed, CeedInt* num_tabs) { return CeedObjectGetNumViewTabs(ceed, num_tabs); }

int CeedSetStream(Ceed ceed, void* handle) {
  return guard(ceed, [&] {
    require(handle != nullptr, CEED_ERROR_INCOMPATIBLE, "The address of the stream is NULL");
    require(ceed->context.on_device(), CEED_ERROR_UNSUPPORTED, "The backend {} has no streams",
            ceed->context.backend());
    ceed->context.engine().device().set_stream(*static_cast<void**>(handle));
  });
}

int CeedGetResource(Ceed ceed, const char** resource) {
  return guard(ceed, [&] { *resource = ceed->resource.c_str(); });
}

int CeedIsDeterministic(Ceed ceed, bool* is_deterministic) {
  return guard(
      ceed, [&] { *is_deterministic = !ceed->context.on_device() || ceed->context.engine().resource.deterministic; });
}

int CeedGetPreferredMemType(Ceed ceed, CeedMemType* type) {
  return guard(ceed, [&] { *type = ceed->context.on_device() ? CEED_MEM_DEVICE : CEED_MEM_HOST; });
}

int CeedAddJitSourceRoot(Ceed ceed, const char* jit_source_root) {
  return guard(ceed, [&] { ceed->include_folders.emplace_back(jit_source_root); });
}

int CeedAddJitDefine(Ceed ceed, const char* jit_define) {
  return guard(ceed, [&] { ceed->defines.emplace_back(jit_define); });
}

int CeedAddRustSourceRoot(Ceed ceed, const char* rust_source_root) {
  return guard(ceed, [&] {
    throw Failure(CEED_ERROR_UNSUPPORTED, fmt::format("Sinter cannot compile the Rust in {}", rust_source_root));
  });
}

int CeedSetIsClang(Ceed ceed, bool is_clang) {
  return guard(ceed, [&] { ceed->is_clang = is_clang; });
}

int CeedGetIsClang(Ceed ceed, bool* is_clang) {
  return guard(ceed, [&] { *is_clang = ceed->is_clang; });
}

int CeedGetVersion(int* major, int* minor, int* patch, bool* release) {
  give(major, CEED_VERSION_MAJOR);
  give(minor, CEED_VERSION_MINOR);
  give(patch, CEED_VERSION_PATCH);
  give(release, CEED_VERSION_RELEASE);
  return CEED_ERROR_SUCCESS;
}

int CeedGetGitVersion(const char** git_version) {
  *git_version = "sinter";
  return CEED_ERROR_SUCCESS;
}

int CeedGetBuildConfiguration(const char** build_config) {
  *build_config = "Sinter, compiled by " __VERSION__ "\n";
  return CEED_ERROR_SUCCESS;
}

int CeedGetScalarType(CeedScalarType* scalar_type) {
  *scalar_type = CEED_SCALAR_TYPE;
  return CEED_ERROR_SUCCESS;
}

int CeedErrorImpl(Ceed ceed, const char* file, int line, const char* func, int code, const char* format, ...) {
  CeedErrorHandler handler = ceed != nullptr ? ceed->handler : default_handler();
  // With nowhere to store the message, it would be lost.
  if (ceed == nullptr && handler == CeedErrorStore) handler = CeedErrorAbort;
  va_list args;
  va_start(args, format);
  const int result = handler(ceed, file, line, func, code, format, &args);
  va_end(args);
  return result;
}

int CeedErrorReturn(Ceed /*ceed*/, const char* /*file*/, int /*line*/, const char* /*func*/, int code,
                    const char* /*format*/, va_list* /*args*/) {
  return code;
}

int CeedErrorStore(Ceed ceed, const char* file, int line, const char* func, int code, const char* format,
                   va_list* args) {
  ceed->error = located(file, line, func, format, args);
  return code;
}

int CeedErrorAbort(Ceed /*ceed*/, const char* file, int line, const char* func, int /*code*/, const char* format,
                   va_list* args) {
  fmt::print(stderr, "{}\n", located(file, line, func, format, args));
  std::abort();
}

int CeedErrorExit(Ceed /*ceed*/, const char* file, int line, const char* func, int code, const char* format,
                  va_list* args) {
  fmt::print(stderr, "{}\n", located(file, line, func, format, args));
  std::exit(code);
}

int CeedSetErrorHandler(Ceed ceed, CeedErrorHandler handler) {
  return guard(ceed, [&] {
    require(handler != nullptr, CEED_ERROR_INCOMPLETE, "The error handler is NULL");
    ceed->handler = handler;
  });
}

int CeedGetErrorMessage(Ceed ceed, const char** err_msg) {
  // Programs compare with this text to learn that there was no error.
  return guard(ceed, [&] { *err_msg = ceed->error.empty() ? "No error message stored" : ceed->error.c_str(); });
}

int CeedResetErrorMessage(Ceed ceed, const char** err_msg) {
  return guard(ceed, [&] {
    ceed->error.clear();
    give(err_msg, nullptr);
  });
}

int CeedGetWorkVector(Ceed ceed, CeedSize len, CeedVector* vec) {
  return guard(ceed, [&] {
    auto& pool = ceed->work_vectors;
    auto found = std::ranges::find_if(pool, [&](CeedObject vector) {
      return vector->owner == nullptr && static_cast<CeedVector>(vector)->size() >= len;
    });
    if (found == pool.end()) found = pool.emplace(pool.end(), make<CeedVector>(ceed, len));
    (*found)->owner = ceed;
    *vec = static_cast<CeedVector>(found->share());
  });
}

int CeedRestoreWorkVector(Ceed ceed, CeedVector* vec) {
  return guard(ceed, [&] {
    auto& pool = ceed->work_vectors;
    const auto found = std::ranges::find_if(pool, [&](CeedObject vector) { return vector == *vec; });
    require(found != pool.end() && (*found)->owner != nullptr, CEED_ERROR_ACCESS,
            "This vector is not on loan from CeedGetWorkVector");
    release(std::exchange(*vec, nullptr));
    // A vector that something else still refers to cannot be lent again.
    if ((*found)->references > 1) {
      pool.erase(found);
    } else {
      (*found)->owner = nullptr;
    }
  });
}

int CeedClearWorkVectors(Ceed ceed, CeedSize min_len) {
  return guard(ceed, [&] {
    std::erase_if(ceed->work_vectors, [&](CeedObject vector) {
      return vector->owner == nullptr && static_cast<CeedVector>(vector)->size() < min_len;
    });
  });
}

int CeedGetWorkVectorMemoryUsage(Ceed ceed, CeedScalar* usage_mb) {
  return guard(ceed, [&] {
    std::size_t bytes = 0;
    for (CeedObject vector : ceed->work_vectors) bytes += static_cast<CeedVector>(vector)->array.bytes();
    *usage_mb = 1e-6 * static_cast<double>(bytes);
  });
}
