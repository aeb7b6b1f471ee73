# What `make` set up under .deps goes away with the checkout. So the install takes copies of the libraries that Sinter
# loads from there, of MPICH's launcher, and of the headers that programs need. They go into lib/sinter.
set(SINTER_BUNDLE "${PROJECT_SOURCE_DIR}/.deps" CACHE PATH "The install has copies of the libraries under this folder")
cmake_path(IS_PREFIX SINTER_BUNDLE "${PETSc_LIBDIR}" NORMALIZE bundled)
if(NOT SINTER_BUNDLE OR NOT bundled)
  set(bundled OFF)
  return()
endif()

set(bundle ${CMAKE_INSTALL_LIBDIR}/sinter)
string(REGEX REPLACE "[][+.*()^$?|]" "\\\\\\0" pattern "${SINTER_BUNDLE}")
install(CODE "if(POLICY CMP0207)\n  cmake_policy(SET CMP0207 NEW)\nendif()")
# A GPU's driver is the machine's own.
install(RUNTIME_DEPENDENCY_SET loaded DESTINATION ${bundle}/lib PRE_EXCLUDE_REGEXES "^lib(cuda|nvidia-ml)\\."
        POST_INCLUDE_REGEXES "^${pattern}/" POST_EXCLUDE_REGEXES ".")

# conda-forge's compiler puts its own folder first in every search path. This takes it out of the installed files.
function(sinter_prefer_bundle folder)
  foreach(target IN LISTS ARGN)
    install(CODE "
      set(installed \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>\")
      file(READ_ELF \"\${installed}\" RPATH rpath RUNPATH rpath)
      list(FILTER rpath EXCLUDE REGEX [==[^${pattern}/]==])
      list(JOIN rpath : rpath)
      file(RPATH_SET FILE \"\${installed}\" NEW_RPATH \"\${rpath}\")")
  endforeach()
endfunction()

# SLEPc's build names PETSc's folder in full, and the copy must look beside itself instead.
install(CODE "
  file(GLOB copies \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${bundle}/lib/libslepc.so.*.*.*\")
  foreach(copy IN LISTS copies)
    file(RPATH_SET FILE \"\${copy}\" NEW_RPATH [[$ORIGIN]])
  endforeach()")

file(GLOB headers ${PETSc_INCLUDEDIR}/petsc*.h ${PETSc_INCLUDEDIR}/petsc*.hpp)
install(FILES ${headers} DESTINATION ${bundle}/include)
install(DIRECTORY ${PETSc_INCLUDEDIR}/petsc DESTINATION ${bundle}/include)
install(FILES ${PETSc_LIBDIR}/libpetsc.so DESTINATION ${bundle}/lib)
cmake_path(IS_PREFIX SINTER_BUNDLE "${MPI_mpi_LIBRARY}" NORMALIZE has_mpi)
if(has_mpi)
  file(GLOB headers ${MPI_CXX_HEADER_DIR}/mpi*.h)
  install(FILES ${headers} DESTINATION ${bundle}/include)
  install(FILES ${MPI_mpi_LIBRARY} DESTINATION ${bundle}/lib)
  # UCX looks for its settings beside the folder of its library.
  install(FILES ${PETSc_LIBDIR}/../etc/ucx/ucx.conf DESTINATION ${bundle}/etc/ucx OPTIONAL)
  set(bundled_mpi "mpi_library=\${libdir}/libmpi.so")
else()
  set(bundled_mpi "cxxcompiler=${MPI_CXX_COMPILER}")
endif()
configure_file(cmake/PETSc.pc.in package/PETSc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/PETSc.pc DESTINATION ${bundle}/lib/pkgconfig)

# NVRTC opens this one by name.
cmake_path(IS_PREFIX SINTER_BUNDLE "${NVRTC_LIBRARY}" NORMALIZE has_nvrtc)
if(has_nvrtc)
  cmake_path(REPLACE_FILENAME NVRTC_LIBRARY "libnvrtc-builtins.so.*" OUTPUT_VARIABLE builtins)
  file(GLOB builtins ${builtins})
  install(FILES ${builtins} DESTINATION ${bundle}/lib)
endif()

cmake_path(GET MPIEXEC_EXECUTABLE PARENT_PATH folder)
if(has_mpi AND EXISTS ${folder}/mpiexec.hydra)
  install(PROGRAMS ${folder}/mpiexec.hydra ${folder}/hydra_pmi_proxy DESTINATION ${bundle}/bin)
  set(launcher "$(dirname \"$(realpath \"$0\")\")/${bin_to_lib}/sinter/bin/mpiexec.hydra")
endif()
