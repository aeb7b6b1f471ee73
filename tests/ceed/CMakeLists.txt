add_executable(test_ceed objects_test.cpp operators_test.cpp)
target_link_libraries(test_ceed PRIVATE sinter_core GTest::gtest_main)
gtest_discover_tests(test_ceed)

add_executable(test_ceed_c99 poisson.c)
target_link_libraries(test_ceed_c99 PRIVATE sinter_core m)
add_test(NAME ceed.c99 COMMAND test_ceed_c99)

set_target_properties(test_ceed_c99 PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
set_target_properties(test_ceed test_ceed_c99 PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
