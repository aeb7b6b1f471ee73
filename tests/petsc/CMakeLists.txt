find_package(HDF5 REQUIRED COMPONENTS C)
add_executable(test_petsc main.cpp mesh_test.cpp form_test.cpp)
target_link_libraries(test_petsc PRIVATE sinter GTest::gtest HDF5::HDF5)
target_compile_definitions(test_petsc PRIVATE SINTER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

foreach(suite Mesh Convergence Output Shell Newton)
  add_test(NAME petsc/${suite}/1 COMMAND test_petsc --gtest_filter=${suite}.*)
  add_test(NAME petsc/${suite}/3 COMMAND ${PROJECT_BINARY_DIR}/bin/mpiexec -n 3 $<TARGET_FILE:test_petsc>
                                         --gtest_filter=${suite}.*)
  set_tests_properties(petsc/${suite}/1 PROPERTIES TIMEOUT 600)
  set_tests_properties(petsc/${suite}/3 PROPERTIES TIMEOUT 600 PROCESSORS 3)
endforeach()
set_tests_properties(petsc/Convergence/3 PROPERTIES LABELS long)
