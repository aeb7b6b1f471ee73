# The emitted code is compiled into the test, from a header that a small program writes.
add_executable(write_emitted write_emitted.cpp)
target_link_libraries(write_emitted PRIVATE sinter_core sinter_internal)
add_custom_command(OUTPUT emitted.inc COMMAND write_emitted ${CMAKE_CURRENT_BINARY_DIR}/emitted.inc DEPENDS write_emitted)

add_executable(test_formula formula_test.cpp emitted.inc)
target_include_directories(test_formula SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_formula PRIVATE sinter_core sinter_internal GTest::gtest_main)
set_target_properties(write_emitted test_formula PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
gtest_discover_tests(test_formula)
