# A project in C whose program is all in an archive. Its QFunctions' file is not listed, but lies beside one that is. It
# has a relative name, as under ccache, and includes a header from an include folder.
cmake_minimum_required(VERSION 3.25)
project(Embedded C)
find_package(Sinter REQUIRED)

add_library(solver STATIC poisson.c)
target_include_directories(solver PRIVATE include)
target_compile_options(solver PRIVATE "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}=..")
target_link_libraries(solver PUBLIC Sinter::core m)
sinter_embed(solver functions.h include/lib/factor.h)

file(TOUCH ${PROJECT_BINARY_DIR}/empty.c)
add_executable(program ${PROJECT_BINARY_DIR}/empty.c)
target_link_libraries(program PRIVATE solver)
