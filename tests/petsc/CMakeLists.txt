find_package(HDF5 REQUIRED COMPONENTS C)
add_executable(test_petsc main.cpp mesh_test.cpp form_test.cpp multigrid_test.cpp adopt_test.cpp space_test.cpp
                          failure_test.cpp device_test.cpp blocks.cpp shapes_test.cpp constraints_test.cpp
                          fields_test.cpp data_test.cpp time_test.cpp input_test.cpp hpmg_test.cpp
                          ancestors_test.cpp)
target_link_libraries(test_petsc PRIVATE sinter sinter_internal GTest::gtest HDF5::HDF5)
sinter_precompile(test_petsc <gtest/gtest.h> <fmt/format.h> <petscdmplex.h> <petscts.h>)
target_compile_definitions(test_petsc PRIVATE SINTER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

foreach(suite Mesh Shapes Plex Constraints Convergence Output Shell Newton Multigrid Adopt Moved OneRank Devices Fields Stokes Data
              Time Input Hpmg)
  add_test(NAME petsc/${suite}/1 COMMAND test_petsc --gtest_filter=${suite}.*)
  add_test(NAME petsc/${suite}/3 COMMAND ${PROJECT_BINARY_DIR}/bin/mpiexec -n 3 $<TARGET_FILE:test_petsc>
                                         --gtest_filter=${suite}.*)
  set_tests_properties(petsc/${suite}/1 PROPERTIES TIMEOUT 600)
  set_tests_properties(petsc/${suite}/3 PROPERTIES TIMEOUT 600 PROCESSORS 3)
endforeach()
add_test(NAME petsc/LongAdopt/3 COMMAND ${PROJECT_BINARY_DIR}/bin/mpiexec -n 3 $<TARGET_FILE:test_petsc>
                                        --gtest_filter=LongAdopt.*)
add_test(NAME petsc/LongShapes/1 COMMAND test_petsc --gtest_filter=LongShapes.*)
add_test(NAME petsc/LongStokes/1 COMMAND test_petsc --gtest_filter=LongStokes.*)
add_test(NAME petsc/LargeStokes/1 COMMAND test_petsc --gtest_filter=LargeStokes.*)
add_test(NAME petsc/LongHpmg/1 COMMAND test_petsc --gtest_filter=LongHpmg.*)
add_test(NAME petsc/LongStokes/3 COMMAND ${PROJECT_BINARY_DIR}/bin/mpiexec -n 3 $<TARGET_FILE:test_petsc>
                                         --gtest_filter=LongStokes.*)
set_tests_properties(petsc/Convergence/3 petsc/LongAdopt/3 petsc/LongShapes/1 petsc/LongStokes/1 petsc/LongStokes/3
                     petsc/LongHpmg/1 petsc/LargeStokes/1 petsc/Stokes/3 petsc/Time/3 petsc/Fields/3 petsc/Data/3
                     petsc/Hpmg/3 PROPERTIES LABELS long)

add_test(NAME petsc/MovedPetsc/1 COMMAND test_petsc --gtest_filter=MovedPetsc.*)
set_tests_properties(petsc/MovedPetsc/1 PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION SKIPPED)
if(TARGET sinter_cuda)
  add_dependencies(test_petsc mock_driver)
  add_test(NAME petsc/MockGpus/2 COMMAND ${PROJECT_BINARY_DIR}/bin/mpiexec -n 2 $<TARGET_FILE:test_petsc>
                                         --gtest_filter=MockGpus.*)
  set_tests_properties(
    petsc/MockGpus/2
    PROPERTIES TIMEOUT 600 PROCESSORS 2 SKIP_REGULAR_EXPRESSION SKIPPED ENVIRONMENT MOCK_DEVICES=3
               ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:${PROJECT_BINARY_DIR}/tests/app/mock)
endif()

add_test(NAME petsc/Iterations/1 COMMAND test_petsc --gtest_filter=Iterations.*)
set_tests_properties(petsc/Iterations/1 PROPERTIES TIMEOUT 600)
# At degree 6 these have up to 4e7 unknowns.
foreach(problem Box Sphere Cube)
  add_test(NAME petsc/Refined/${problem} COMMAND test_petsc --gtest_filter=*Refined.${problem}/*)
  set_tests_properties(petsc/Refined/${problem} PROPERTIES LABELS long TIMEOUT 36000 SKIP_REGULAR_EXPRESSION SKIPPED)
endforeach()
