add_executable(probe probe.cpp)
target_link_libraries(probe PRIVATE sinter)

add_executable(test_app options_test.cpp run_test.cpp)
target_link_libraries(test_app PRIVATE sinter sinter_internal GTest::gtest_main)
target_compile_definitions(test_app PRIVATE PROBE="$<TARGET_FILE:probe>" LAUNCHER="${PROJECT_BINARY_DIR}/bin/mpiexec")
add_dependencies(test_app probe)
set_target_properties(probe test_app PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
gtest_discover_tests(test_app DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)
