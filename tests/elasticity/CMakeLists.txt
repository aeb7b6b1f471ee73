# The physics in the engine. The app's tests are in ../cases/elasticity.sh.
add_executable(test_elasticity ../engine/support.cpp models.cpp physics_test.cpp potential_test.cpp
                               typed_energy_test.cpp history_test.cpp gpu_compile_test.cpp)
set_target_properties(test_elasticity PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_elasticity PRIVATE sinter_box GTest::gtest_main)
sinter_precompile(test_elasticity <gtest/gtest.h> <fmt/format.h>)
gtest_discover_tests(test_elasticity TEST_FILTER "-*Long*" DISCOVERY_MODE PRE_TEST)
gtest_discover_tests(test_elasticity TEST_FILTER "*Long*" DISCOVERY_MODE PRE_TEST PROPERTIES LABELS long)
