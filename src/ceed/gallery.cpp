// The gallery's names and fields. jit/ceed/gallery.hpp has its arithmetic.
#include <algorithm>
#include <ceed/gallery.hpp>

#include "ceed/qfunction.hpp"
#include "support/suggest.hpp"

namespace sinter::ceed {
namespace {

struct Entry {
  std::string name;
  CeedQFunctionUser pointer;
  /// What kernels call; {} stands for the size of the output.
  std::string function;
  CeedSize flops;
  /// The last is the output. With none, the caller adds them.
  std::vector<CeedQFunctionField_private> fields;
};

template <int rows, int components>
Entry application(const std::string& name, CeedEvalMode mode) {
  const std::string prefix = mode == CEED_EVAL_GRAD ? "d" : "";
  return {(components == 3 ? "Vector3" : "") + name,
          gallery::symmetric<rows, components>,
          fmt::format("symmetric<{},{}>", rows, components),
          CeedSize{components} * rows * (2 * rows - 1),
          {{prefix + "u", rows * components, mode},
           {"qdata", rows * (rows + 1) / 2, CEED_EVAL_NONE},
           {prefix + "v", rows * components, mode}}};
}

template <int dim>
void add_dimension(std::vector<Entry>& entries, CeedSize mass_flops, CeedSize laplace_flops) {
  const auto fields = [](int stored) -> std::vector<CeedQFunctionField_private> {
    return {{"dx", dim * dim, CEED_EVAL_GRAD}, {"weights", 1, CEED_EVAL_WEIGHT}, {"qdata", stored, CEED_EVAL_NONE}};
  };
  const std::string poisson = fmt::format("Poisson{}D", dim);
  entries.push_back({fmt::format("Mass{}DBuild", dim), gallery::mass_factor<dim>, fmt::format("mass_factor<{}>", dim),
                     mass_flops, fields(1)});
  entries.push_back({poisson + "Build", gallery::laplace_factors<dim>, fmt::format("laplace_factors<{}>", dim),
                     laplace_flops, fields(dim * (dim + 1) / 2)});
  entries.push_back(application<dim, 1>(poisson + "Apply", CEED_EVAL_GRAD));
  entries.push_back(application<dim, 3>(poisson + "Apply", CEED_EVAL_GRAD));
}

std::vector<Entry> all_entries() {
  std::vector<Entry> entries{
      {"Identity", gallery::copy<0>, "copy<{}>", 0},
      {"Identity to scalar", gallery::copy<1>, "copy<1>", 0},
      {"Scale", gallery::scale<0, true>, "scale<{},true>", -1},
      {"Scale (scalar)", gallery::scale<0, false>, "scale<{},false>", -1},
      application<1, 1>("MassApply", CEED_EVAL_INTERP),
      application<1, 3>("MassApply", CEED_EVAL_INTERP),
  };
  add_dimension<1>(entries, 1, 1);
  add_dimension<2>(entries, 4, 17);
  add_dimension<3>(entries, 15, 69);
  return entries;
}

void set_size(CeedQFunction qf, std::int32_t size) {
  qf->context = make<CeedQFunctionContext>(qf->ceed);
  qf->context->set_data(CEED_MEM_HOST, CEED_COPY_VALUES, sizeof size, &size);
  qf->context->add_label({"size", "The entries at a point", CEED_CONTEXT_FIELD_INT32, 0, 1});
}

}  // namespace

Ref<CeedQFunction> from_gallery(Ceed ceed, std::string_view name) {
  const std::vector<Entry> entries = all_entries();
  const auto entry = std::ranges::find(entries, name, &Entry::name);
  if (entry == entries.end()) {
    std::vector<std::string> names(entries.size());
    std::ranges::transform(entries, names.begin(), &Entry::name);
    throw Failure(CEED_ERROR_UNSUPPORTED,
                  fmt::format("The gallery has no QFunction '{}'.{}", name, suggestion(name, names)));
  }
  auto qf = make<CeedQFunction>(ceed);
  qf->name = name;
  qf->pointer = entry->pointer;
  qf->gallery = entry->function;
  qf->flops = entry->flops;
  qf->writes_context = false;
  for (const auto& field : entry->fields) {
    if (&field == &entry->fields.back()) {
      qf->add_output(field);
    } else {
      qf->add_input(field);
    }
  }
  if (name == "Identity") set_size(qf, 1);
  return qf;
}

Ref<CeedQFunction> identity(Ceed ceed, int size, CeedEvalMode in, CeedEvalMode out) {
  auto qf = from_gallery(ceed, "Identity");
  qf->add_input({"input", size, in});
  qf->add_output({"output", size, out});
  set_size(qf, size);
  return qf;
}

Ref<CeedQFunction> scaling(Ceed ceed, int size, CeedEvalMode in, CeedEvalMode out) {
  auto qf = from_gallery(ceed, "Scale");
  qf->add_input({"input", size, in});
  qf->add_input({"scale", size, CEED_EVAL_NONE});
  qf->add_output({"output", size, out});
  qf->flops = size;
  set_size(qf, size);
  return qf;
}

}  // namespace sinter::ceed
