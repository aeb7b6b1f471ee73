# Sinter as other projects get it. See `run`.
function(add_package_test name)
  add_test(NAME package/${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} ${name})
  list(JOIN sanitizers " " flags)
  set(environment "CMAKE=${CMAKE_COMMAND}" "CPACK=${CMAKE_CPACK_COMMAND}" "CFLAGS=${flags}" "CXXFLAGS=${flags}")
  # Otherwise they use the system's compilers, as a user would.
  if(SINTER_SANITIZE)
    list(APPEND environment "CC=${CMAKE_C_COMPILER}" "CXX=${CMAKE_CXX_COMPILER}")
  endif()
  set_tests_properties(package/${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 600 ${ARGN})
endfunction()

add_package_test(unpack FIXTURES_SETUP package)
foreach(name heat_sink alone reaction heat flow misfit ceed libceed petsc_releases embedded)
  add_package_test(${name} FIXTURES_REQUIRED package)
endforeach()
add_package_test(old_cuda)
add_package_test(fetch_content LABELS long TIMEOUT 3600)
