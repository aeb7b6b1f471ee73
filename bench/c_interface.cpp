// The workloads through libCEED's C interface, on whichever library is loaded.
#include <ceed.h>
#include <dlfcn.h>

#include <filesystem>
#include <numeric>
#include <type_traits>

#include "basis/matrix.hpp"
#include "qfunctions.h"
#include "support/check.hpp"
#include "workload.hpp"

namespace sinter::bench {

struct CeedLibrary {
  void* handle = nullptr;
  Ceed ceed = nullptr;

  template <class T>
  T& symbol(const char* name) const {
    void* address = dlsym(handle, name);
    check(address != nullptr, "The library lacks {}", name);
    return *reinterpret_cast<T*>(address);
  }
};

/// A function or a constant of the library in the variable `library`. Its errors end the program.
#define LIB(name) library.symbol<decltype(name)>(#name)

namespace {

struct Functions {
  CeedQFunctionUser setup, apply;
  const char *setup_source, *apply_source;
  int stored;
};

Functions functions_of(const Workload& w) {
#define FUNCTIONS(setup, apply, stored) \
  Functions { setup, apply, setup##_loc, apply##_loc, stored }
  if (w.equation == Workload::Equation::solid) return FUNCTIONS(StoreSolid, Solid, 17);
  if (w.equation == Workload::Equation::stokes) return FUNCTIONS(StoreMap, Stokes, 10);
  if (w.equation == Workload::Equation::mass) {
    return w.components == 1 ? FUNCTIONS(StoreMass, ScalarMass, 1) : FUNCTIONS(StoreMass, VectorMass, 1);
  }
  return w.components == 1 ? FUNCTIONS(StoreLaplace, ScalarLaplace, 6) : FUNCTIONS(StoreLaplace, VectorLaplace, 6);
#undef FUNCTIONS
}

class ThroughC final : public Contender {
 public:
  ThroughC(std::shared_ptr<CeedLibrary> shared, const Workload& workload)
      : owner_(std::move(shared)), library(*owner_), w_(workload), functions_(functions_of(workload)) {
    at_field_ = restriction(*w_.field.restriction);
    basis_ = basis(w_.field);
    in_ = vector(w_.unknowns(), w_.input.data());
    out_ = vector(w_.result_size());
    stored_ = vector(functions_.stored * w_.points());
    if (w_.particles) {
      at_particles_ = at_particles(3);
      at_stored_ = at_particles(functions_.stored);
      positions_ = vector(std::ssize(w_.positions), w_.positions.data());
    } else {
      LIB(CeedElemRestrictionCreateStrided)(library.ceed, cells(), w_.field.basis->cell_points(), functions_.stored,
                                            functions_.stored * w_.points(), LIB(CEED_STRIDES_BACKEND), &at_stored_);
      keep(at_stored_, LIB(CeedElemRestrictionDestroy));
    }
    store();
  }
  ThroughC(const ThroughC&) = delete;
  ThroughC& operator=(const ThroughC&) = delete;
  ~ThroughC() override {
    for (; !destructors_.empty(); destructors_.pop_back()) destructors_.back()();
  }

  void rebuild() override {
    const bool mass = w_.equation == Workload::Equation::mass;
    const int size = w_.components * (mass ? 1 : 3);
    const CeedEvalMode mode = mass ? CEED_EVAL_INTERP : CEED_EVAL_GRAD;
    std::vector<Field> active{{"u", size, mode, at_field_, basis_, LIB(CEED_VECTOR_ACTIVE)}};
    if (w_.pressure.basis)
      active.push_back({"p", 1, CEED_EVAL_INTERP, restriction(*w_.pressure.restriction), basis(w_.pressure),
                        LIB(CEED_VECTOR_ACTIVE)});
    std::vector<Field> inputs = active;
    inputs.insert(inputs.begin() + 1,
                  {"stored", functions_.stored, CEED_EVAL_NONE, at_stored_, LIB(CEED_BASIS_NONE), stored_});
    for (Field& output : active) output.name = output.mode == mode ? "v" : "q";
    op_ = make_operator(functions_.apply, functions_.apply_source, inputs, active);
  }
  void run() override {
    if (w_.action == spec::Action::apply) apply_(op_, in_, out_, immediate_);
    if (w_.action == spec::Action::diagonal) LIB(CeedOperatorLinearAssembleDiagonal)(op_, out_, immediate_);
    if (w_.action == spec::Action::coo) LIB(CeedOperatorLinearAssemble)(op_, out_);
  }
  double checksum() override {
    double norm = 0;
    LIB(CeedVectorNorm)(out_, CEED_NORM_2, &norm);
    return norm;
  }

 private:
  struct Field {
    const char* name;
    int size;
    CeedEvalMode mode;
    CeedElemRestriction restriction;
    CeedBasis basis;
    CeedVector vector;
  };

  [[nodiscard]] CeedInt cells() const { return static_cast<CeedInt>(w_.field.restriction->cells); }

  template <class Handle>
  Handle keep(Handle handle, int (&destroy)(Handle*)) {
    destructors_.emplace_back([handle, &destroy]() mutable { destroy(&handle); });
    return handle;
  }

  CeedVector vector(std::int64_t size, const double* values = nullptr) {
    CeedVector made = nullptr;
    LIB(CeedVectorCreate)(library.ceed, size, &made);
    if (values != nullptr) LIB(CeedVectorSetArray)(made, CEED_MEM_HOST, CEED_COPY_VALUES, const_cast<double*>(values));
    return keep(made, LIB(CeedVectorDestroy));
  }

  CeedElemRestriction restriction(const spec::Restriction& r) {
    CeedElemRestriction made = nullptr;
    LIB(CeedElemRestrictionCreate)(library.ceed, cells(), r.nodes, r.components, 1, r.size, CEED_MEM_HOST,
                                   CEED_COPY_VALUES, r.offsets.data(), &made);
    return keep(made, LIB(CeedElemRestrictionDestroy));
  }

  CeedElemRestriction at_particles(int components) {
    std::vector<CeedInt> offsets(cells() + 1 + w_.points());
    for (CeedInt cell = 0; cell <= cells(); cell++) offsets[cell] = cells() + 1 + w_.particles->starts[cell];
    std::iota(offsets.begin() + cells() + 1, offsets.end(), 0);
    CeedElemRestriction made = nullptr;
    LIB(CeedElemRestrictionCreateAtPoints)(library.ceed, cells(), static_cast<CeedInt>(w_.points()), components,
                                           components * w_.points(), CEED_MEM_HOST, CEED_COPY_VALUES, offsets.data(),
                                           &made);
    return keep(made, LIB(CeedElemRestrictionDestroy));
  }

  CeedBasis basis(const spec::Element& element) {
    const Basis& b = *element.basis;
    const int components = element.restriction->components;
    CeedBasis made = nullptr;
    if (b.tensor) {
      LIB(CeedBasisCreateTensorH1Lagrange)(library.ceed, 3, components, b.nodes, b.points,
                                           w_.lobatto ? CEED_GAUSS_LOBATTO : CEED_GAUSS, &made);
    } else {
      CeedElemTopology topology = CEED_TOPOLOGY_TET;
      if (w_.shape == Shape::prism) topology = CEED_TOPOLOGY_PRISM;
      if (w_.shape == Shape::pyramid) topology = CEED_TOPOLOGY_PYRAMID;
      LIB(CeedBasisCreateH1)(library.ceed, topology, components, b.nodes, b.points, b.value.data(), b.gradient.data(),
                             transposed(b.rule.points, b.points).data(), b.rule.weights.data(), &made);
    }
    return keep(made, LIB(CeedBasisDestroy));
  }

  CeedOperator make_operator(CeedQFunctionUser pointer, const char* source, std::vector<Field> fields,
                             const std::vector<Field>& outputs) {
    CeedQFunction function = nullptr;
    LIB(CeedQFunctionCreateInterior)(library.ceed, 1, pointer, source, &function);
    keep(function, LIB(CeedQFunctionDestroy));
    for (const Field& f : fields) LIB(CeedQFunctionAddInput)(function, f.name, f.size, f.mode);
    for (const Field& f : outputs) LIB(CeedQFunctionAddOutput)(function, f.name, f.size, f.mode);
    fields.insert(fields.end(), outputs.begin(), outputs.end());
    CeedOperator op = nullptr;
    (w_.particles ? LIB(CeedOperatorCreateAtPoints) : LIB(CeedOperatorCreate))(library.ceed, function, nullptr, nullptr,
                                                                               &op);
    for (const Field& f : fields) LIB(CeedOperatorSetField)(op, f.name, f.restriction, f.basis, f.vector);
    if (w_.particles) LIB(CeedOperatorAtPointsSetPoints)(op, at_particles_, positions_);
    return keep(op, LIB(CeedOperatorDestroy));
  }

  void store() {
    CeedBasis map = basis(w_.map);
    CeedOperator setup = make_operator(
        functions_.setup, functions_.setup_source,
        {{"dx", 9, CEED_EVAL_GRAD, restriction(*w_.map.restriction), map, LIB(CEED_VECTOR_ACTIVE)},
         {"weight", 1, CEED_EVAL_WEIGHT, LIB(CEED_ELEMRESTRICTION_NONE), map, LIB(CEED_VECTOR_NONE)}},
        {{"stored", functions_.stored, CEED_EVAL_NONE, at_stored_, LIB(CEED_BASIS_NONE), LIB(CEED_VECTOR_ACTIVE)}});
    apply_(setup, vector(std::ssize(w_.coordinates), w_.coordinates.data()), stored_, immediate_);
  }

  std::shared_ptr<CeedLibrary> owner_;
  const CeedLibrary& library;
  const Workload& w_;
  Functions functions_;
  decltype(CeedOperatorApply)& apply_ = LIB(CeedOperatorApply);
  CeedRequest* immediate_ = LIB(CEED_REQUEST_IMMEDIATE);
  std::vector<std::function<void()>> destructors_;
  CeedElemRestriction at_field_ = nullptr, at_stored_ = nullptr, at_particles_ = nullptr;
  CeedBasis basis_ = nullptr;
  CeedVector in_ = nullptr, out_ = nullptr, stored_ = nullptr, positions_ = nullptr;
  CeedOperator op_ = nullptr;
};

}  // namespace

std::shared_ptr<CeedLibrary> open_ceed_library(const std::string& path, const std::string& resource) {
  const std::string file = std::filesystem::is_directory(path) ? path + "/lib/libceed.so" : path;
  // Sinter has the same names, so libCEED must prefer its own.
  void* handle = path.empty() ? dlopen(nullptr, RTLD_NOW) : dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
  if (handle == nullptr) fail("Cannot load libCEED: {}", dlerror());
  const std::shared_ptr<CeedLibrary> opened(new CeedLibrary{handle}, [](CeedLibrary* closed) {
    CeedLibrary& library = *closed;
    if (library.ceed != nullptr) LIB(CeedDestroy)(&library.ceed);
    delete closed;
  });
  CeedLibrary& library = *opened;
  check(LIB(CeedInit)(resource.c_str(), &library.ceed) == 0, "Cannot start the backend {}", resource);
  return opened;
}

std::string version(const CeedLibrary& library) {
  int major = 0, minor = 0, patch = 0;
  bool release = false;
  LIB(CeedGetVersion)(&major, &minor, &patch, &release);
  return fmt::format("{}.{}.{}{}", major, minor, patch, release ? "" : " (development)");
}

std::unique_ptr<Contender> through_c_interface(std::shared_ptr<CeedLibrary> library, const Workload& workload) {
  return std::make_unique<ThroughC>(std::move(library), workload);
}

}  // namespace sinter::bench
