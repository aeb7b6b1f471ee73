find_package(GTest REQUIRED)
include(GoogleTest)

# Tests spend their time in the library and in compiling, so optimising them only slows the build.
add_compile_options(-O0)

# Each folder describes its own tests.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
