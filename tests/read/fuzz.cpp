// libFuzzer's entry for the readers; scripts/fuzz builds and runs it. SINTER_FUZZ_FILE names a scratch file, whose
// ending chooses the format. Any input must give an Error, or a mesh that keeps its promises.
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sinter/error.hpp>

#include "mesh/read/formats.hpp"
#include "mesh/read/read.hpp"
#include "promises.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::filesystem::path path = std::getenv("SINTER_FUZZ_FILE");
  const std::string_view contents(reinterpret_cast<const char*>(data), size);
  // An *INCLUDE must not lead out of the scratch folder.
  if (path.extension() == ".inp" && contents.find_first_of("/\\") != std::string_view::npos) return -1;
  // HDF5 answers for the structure of the newer netCDF files.
  if (path.extension() == ".exo" && !contents.starts_with("CDF")) return -1;
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << contents;
  try {
    const std::string broken = test::broken_promise(sinter::read::read_mesh(path));
    if (broken.empty()) (void)sinter::read::draft_of(path, true);
    if (broken.empty()) return 0;
    std::cerr << "broken promise: " << broken << '\n';
    std::abort();
  } catch (const sinter::Error&) {
    return 0;
  }
}
