# What `make` set up under .deps goes away with the checkout. So the install takes copies of the libraries that Sinter
# loads from there, and of MPICH's launcher, into lib/sinter/lib and lib/sinter/bin, where they find each other.
set(SINTER_BUNDLE "${PROJECT_SOURCE_DIR}/.deps" CACHE PATH "The install has copies of the libraries under this folder")
cmake_path(IS_PREFIX SINTER_BUNDLE "${PETSc_LIBDIR}" NORMALIZE bundled)
if(NOT SINTER_BUNDLE OR NOT bundled)
  set(bundled OFF)
  return()
endif()

set(bundle ${CMAKE_INSTALL_LIBDIR}/sinter)
string(REGEX REPLACE "[][+.*()^$?|]" "\\\\\\0" pattern "${SINTER_BUNDLE}")
# A GPU's driver is the machine's own.
install(RUNTIME_DEPENDENCY_SET loaded DESTINATION ${bundle}/lib PRE_EXCLUDE_REGEXES "^lib(cuda|nvidia-ml)\\."
        POST_INCLUDE_REGEXES "^${pattern}/" POST_EXCLUDE_REGEXES ".")
target_link_options(sinter INTERFACE "$<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/${bundle}/lib>")

# NVRTC opens this one by name.
cmake_path(IS_PREFIX SINTER_BUNDLE "${NVRTC_LIBRARY}" NORMALIZE has_nvrtc)
if(has_nvrtc)
  cmake_path(REPLACE_FILENAME NVRTC_LIBRARY "libnvrtc-builtins.so.*" OUTPUT_VARIABLE builtins)
  file(GLOB builtins ${builtins})
  install(FILES ${builtins} DESTINATION ${bundle}/lib)
endif()

cmake_path(IS_PREFIX SINTER_BUNDLE "${MPIEXEC_EXECUTABLE}" NORMALIZE has_launcher)
cmake_path(GET MPIEXEC_EXECUTABLE PARENT_PATH folder)
if(has_launcher AND EXISTS ${folder}/mpiexec.hydra)
  install(PROGRAMS ${folder}/mpiexec.hydra ${folder}/hydra_pmi_proxy DESTINATION ${bundle}/bin)
  set(launcher "$(dirname \"$(realpath \"$0\")\")/${bin_to_lib}/sinter/bin/mpiexec.hydra")
endif()
