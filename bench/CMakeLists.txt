add_library(benchmarks OBJECT c_interface.cpp command_line.cpp inspect.cpp own_interface.cpp particle_step.cpp timing.cpp
                              workload.cpp)
target_include_directories(benchmarks PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(benchmarks PUBLIC sinter sinter_box ${CMAKE_DL_LIBS})
sinter_embed(benchmarks qfunctions.h stokes.hpp)

add_executable(sinter-bench main.cpp)
target_link_libraries(sinter-bench PRIVATE benchmarks)

find_package(nlohmann_json REQUIRED)
add_executable(sinter-check check/main.cpp check/operators.cpp check/solvers.cpp)
target_link_libraries(sinter-check PRIVATE benchmarks nlohmann_json::nlohmann_json)
target_compile_definitions(sinter-check PRIVATE SINTER_VERSION="${PROJECT_VERSION}")
# They only direct the work.
target_compile_options(sinter-check PRIVATE -O0)

# libCEED's CPU backends call the QFunctions as they are compiled here, so they get this machine's best.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(SINTER_BENCH_ARCH native CACHE STRING "The -march of the benchmark's QFunctions")
  set_source_files_properties(c_interface.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=${SINTER_BENCH_ARCH}")
endif()

# It fails if its two interfaces disagree.
add_test(NAME bench.interfaces_agree COMMAND sinter-bench -unknowns 3e3 bp3:2 solid:1 stokes:2 bp1:1:diagonal:skewed)
# It fails if a particle or some charge is lost.
add_test(NAME bench.particle_step COMMAND sinter-bench -particles 2e4 pic:2)

add_test(NAME bench.some_checks_pass COMMAND sinter-check -only bp3:1 -unknowns 3e3)
add_test(NAME bench.all_checks_pass COMMAND sinter-check -report all.json -unknowns 2e4)
set_tests_properties(bench.all_checks_pass PROPERTIES LABELS long TIMEOUT 3600)

# A plain client of libCEED's interface, which LD_PRELOAD can give libCEED itself.
add_executable(layouts layouts/main.cpp layouts/problem.cpp)
target_include_directories(layouts PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(layouts PRIVATE sinter_ceed)
