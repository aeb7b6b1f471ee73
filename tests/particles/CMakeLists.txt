add_executable(test_particles ../petsc/main.cpp fit_test.cpp gpu_compile_test.cpp location_test.cpp path_test.cpp
                              physics_test.cpp shapes_test.cpp start_test.cpp)
target_link_libraries(test_particles PRIVATE sinter sinter_box GTest::gtest)
sinter_precompile(test_particles <gtest/gtest.h> <fmt/format.h> <petscdmplex.h> <petscts.h>)
target_compile_definitions(test_particles PRIVATE SINTER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The brute-force search takes minutes otherwise.
set_source_files_properties(location_test.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

function(add_particles_test name ranks filter)
  add_test(NAME particles/${name} COMMAND ${PROJECT_BINARY_DIR}/bin/mpiexec -n ${ranks} $<TARGET_FILE:test_particles>
                                          --gtest_filter=${filter})
  set_tests_properties(particles/${name} PROPERTIES TIMEOUT 600 PROCESSORS ${ranks} SKIP_REGULAR_EXPRESSION SKIPPED
                                                    ${ARGN})
endfunction()

foreach(ranks 1 2 4)
  add_particles_test(Location/${ranks} ${ranks} Location.*)
endforeach()
foreach(ranks 1 3)
  add_particles_test(Path/${ranks} ${ranks} Path.*:Path/*)
  add_particles_test(LongPath/${ranks} ${ranks} LongPath/* LABELS long)
  add_particles_test(Mixed/${ranks} ${ranks} Mixed.*)
  add_particles_test(Start/${ranks} ${ranks} Start.*)
endforeach()
add_particles_test(LongMixed 1 LongMixed.* LABELS long)
add_particles_test(Orbit/1 1 Orbit.*)
add_particles_test(Orbit/2 2 Orbit.*)
add_particles_test(Fit/1 1 Fit.*)
add_particles_test(Fit/2 2 Fit.EmptyCells*:Fit.TheMatrix*:Fit.ParticlesCount*)
add_particles_test(sm_90 1 *GpuCompilation*sm_90)
add_particles_test(gfx90a 1 *GpuCompilation*gfx90a LABELS long)
add_particles_test(Ring 1 Ring.*)
add_particles_test(BruteForce 2 BruteForce.Some*)
set(emulated Location.Slabs* Location.Walls* Orbit.Gyration* Orbit.Many* Fit.EmptyCells* Fit.TheMatrix*
             Fit.ParticlesCount* Path.APlate* Start.ParticlesOfNoWeight*)
list(JOIN emulated : emulated)
add_particles_test(emulator 2 ${emulated} ENVIRONMENT SINTER_TEST_BACKEND=/gpu/emulator LABELS long)
add_particles_test(Fit/4 4 Fit.* LABELS long)
add_particles_test(Million 1 BruteForce.AMillion* LABELS long)
