add_executable(sinter-bench c_interface.cpp main.cpp own_interface.cpp particle_step.cpp timing.cpp workload.cpp)
target_link_libraries(sinter-bench PRIVATE sinter sinter_box ${CMAKE_DL_LIBS})
sinter_embed(sinter-bench qfunctions.h stokes.hpp)
# libCEED's CPU backends call the QFunctions as they are compiled here, so they get this machine's best.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(SINTER_BENCH_ARCH native CACHE STRING "The -march of the benchmark's QFunctions")
  set_source_files_properties(c_interface.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=${SINTER_BENCH_ARCH}")
endif()

# It fails if its two interfaces disagree.
add_test(NAME bench.interfaces_agree COMMAND sinter-bench -unknowns 3e3 bp3:2 solid:1 stokes:2 bp1:1:diagonal:skewed)
# It fails if a particle or some charge is lost.
add_test(NAME bench.particle_step COMMAND sinter-bench -particles 2e4 pic:2)

# A plain client of libCEED's interface, which LD_PRELOAD can give libCEED itself.
add_executable(layouts layouts/main.cpp layouts/problem.cpp)
target_include_directories(layouts PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(layouts PRIVATE sinter_ceed)
