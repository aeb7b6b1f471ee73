#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <sinter/physics/diffusion.hpp>
#include <sinter/sinter.hpp>
#include <string>

namespace test {

using sinter::call;
using sinter::Form;
using sinter::Formula;
using sinter::Handle;
using sinter::Region;
using sinter::Space;

/// The backend that SINTER_TEST_BACKEND names, or else the fused CPU one.
const sinter::Context& fused();
/// Likewise, or else the reference: for tests of meshes, which would compile many kernels.
const sinter::Context& plain();

/// A file of this run that all ranks can see.
std::filesystem::path scratch(const std::string& name);

/// Another project's mesh; the path is empty if the folder of those is absent.
std::filesystem::path shared_mesh(const std::string& name);

/// Stands in for PETSc's options while it lives.
class Options {
 public:
  explicit Options(const std::string& text);
  Options(const Options&) = delete;
  Options& operator=(const Options&) = delete;
  ~Options();

 private:
  PetscOptions own_ = nullptr;
};

Handle<DM> mesh(const std::string& options);
/// From the nodes ("x y z") and the cells ("type nodes...") of a Gmsh file.
Handle<DM> gmsh(const std::vector<std::string>& nodes, const std::vector<std::string>& cells,
                const std::string& options = "");

inline sinter::Physics diffusion(const Formula& k, const Formula& c = 0.0, const Formula& f = 0.0) {
  return {sinter::physics::Diffusion{}, {k, c, f}};
}
/// The volume, the energy and the squared error.
inline std::vector<double> norms(const Space& space, Vec u = nullptr, const Formula& exact = 0.0,
                                 const Region& region = {}) {
  return integrate(space, {sinter::physics::DiffusionNorms{}, {1.0, exact}}, u, region);
}
/// Solves a linear problem.
Handle<Vec> solve(const Space& space, Form& form, PCType preconditioner = PCLU);

Handle<Vec> random_vector(const sinter::MixedSpace& space);
Handle<Vec> values(const Space& space, const std::vector<Formula>& formulas);
Handle<Vec> times(Mat matrix, Vec x);
/// |a - b| / |b|
double distance(Vec a, Vec b);
/// By a product with each, and with each one's transpose. The second may be zero.
void expect_same_matrix(Mat a, Mat b);

/// The message of the Error that `work` throws.
template <class Work>
std::string error_of(const Work& work) {
  try {
    work();
  } catch (const sinter::Error& error) {
    return error.what();
  }
  return "no error";
}
#define EXPECT_ERROR(statement, text) EXPECT_PRED_FORMAT2(::testing::IsSubstring, text, error_of([&] { statement; }))

}  // namespace test
