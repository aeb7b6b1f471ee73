find_package(HDF5 REQUIRED COMPONENTS C)
add_executable(test_petsc main.cpp mesh_test.cpp form_test.cpp multigrid_test.cpp adopt_test.cpp)
target_link_libraries(test_petsc PRIVATE sinter GTest::gtest HDF5::HDF5)
target_compile_definitions(test_petsc PRIVATE SINTER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

foreach(suite Mesh Convergence Output Shell Newton Multigrid Adopt)
  add_test(NAME petsc/${suite}/1 COMMAND test_petsc --gtest_filter=${suite}.*)
  add_test(NAME petsc/${suite}/3 COMMAND ${PROJECT_BINARY_DIR}/bin/mpiexec -n 3 $<TARGET_FILE:test_petsc>
                                         --gtest_filter=${suite}.*)
  set_tests_properties(petsc/${suite}/1 PROPERTIES TIMEOUT 600)
  set_tests_properties(petsc/${suite}/3 PROPERTIES TIMEOUT 600 PROCESSORS 3)
endforeach()
add_test(NAME petsc/LongAdopt/3 COMMAND ${PROJECT_BINARY_DIR}/bin/mpiexec -n 3 $<TARGET_FILE:test_petsc>
                                        --gtest_filter=LongAdopt.*)
set_tests_properties(petsc/Convergence/3 petsc/LongAdopt/3 PROPERTIES LABELS long)

add_test(NAME petsc/Iterations/1 COMMAND test_petsc --gtest_filter=Iterations.*)
set_tests_properties(petsc/Iterations/1 PROPERTIES TIMEOUT 600)
# At degree 6 these have up to 4e7 unknowns.
foreach(problem Box Sphere Cube)
  add_test(NAME petsc/Refined/${problem} COMMAND test_petsc --gtest_filter=*Refined.${problem}/*)
  set_tests_properties(petsc/Refined/${problem} PROPERTIES LABELS long TIMEOUT 36000 SKIP_REGULAR_EXPRESSION SKIPPED)
endforeach()
