add_library(sinter_box STATIC box.cpp)
target_compile_options(sinter_box PRIVATE -O2)
target_include_directories(sinter_box PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sinter_box PUBLIC sinter_core sinter_internal)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(test_engine support.cpp ${tests})
set_target_properties(test_engine PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_engine PRIVATE sinter_box GTest::gmock_main ${CMAKE_DL_LIBS})
sinter_precompile(test_engine <gmock/gmock.h> <fmt/format.h>)

# Besides those with Long in their names, make test leaves out the slowest, and each vendor's older architecture.
set(long *Long* */sm_80 */gfx90a *ATransposeRepeatedDoesNotRace *HexahedraOfDegree12AreFused RandomSpec/*/1? RandomSpec/*/7
         WeakForm/*OnDistortedCells/1 WeakForm/*OnDistortedCells/3 WeakForm/*OnDistortedCells/4 WeakForm/*OnDistortedCells/6
         WeakForm/*OnDistortedCells/2 WeakForm/*OnDistortedCells/13 *VectorBasesFromTables
         WeakForm/Sizes.Some*/1 WeakForm/Sizes.Some*/3 WeakForm/Sizes.Some*/5 WeakForm/Sizes.Some*/7
         WeakForm/*OnDistortedCells/9 WeakForm/*OnDistortedCells/11)
list(JOIN long : long)
# These check the kernels as users get them, fully optimised.
gtest_discover_tests(test_engine TEST_FILTER "-${long}" DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT SINTER_CXXFLAGS=)
gtest_discover_tests(test_engine TEST_FILTER "${long}" DISCOVERY_MODE PRE_TEST PROPERTIES LABELS long)
