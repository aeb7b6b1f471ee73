# The engine. It sees neither PETSc nor MPI.
file(GLOB core_sources CONFIGURE_DEPENDS
     support/*.cpp formula/*.cpp basis/*.cpp spec/*.cpp codegen/*.cpp reference/*.cpp runtime/*.cpp operator/*.cpp
     ceed/*.cpp ceed/*.c)
add_library(sinter_core SHARED ${core_sources})
add_library(Sinter::core ALIAS sinter_core)
set_target_properties(sinter_core PROPERTIES OUTPUT_NAME sinter-core)
target_compile_features(sinter_core PUBLIC cxx_std_20)
target_include_directories(sinter_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                              $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/jit>
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# What Sinter's own layers and tests use to see behind the public headers.
add_library(sinter_internal INTERFACE)
target_include_directories(sinter_internal INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sinter_internal INTERFACE fmt::fmt)
target_link_libraries(sinter_core PRIVATE $<BUILD_INTERFACE:sinter_internal>)
sinter_precompile(sinter_core <fmt/format.h>)
# At -O2, GCC vectorises no loop whose length it does not know.
set_source_files_properties(operator/smoothing.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)

add_subdirectory(runtime)
include(${PROJECT_SOURCE_DIR}/cmake/LibCeed.cmake)

# The layers over PETSc.
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(yaml-cpp REQUIRED)
pkg_check_modules(netCDF REQUIRED IMPORTED_TARGET netcdf)
file(GLOB_RECURSE petsc_sources CONFIGURE_DEPENDS
     petsc/*.cpp mesh/*.cpp particles/*.cpp space/*.cpp matrix/*.cpp form/*.cpp solvers/*.cpp io/*.cpp)
add_library(sinter_petsc SHARED ${petsc_sources})
set_target_properties(sinter_petsc PROPERTIES OUTPUT_NAME sinter)
target_link_libraries(sinter_petsc PUBLIC sinter_core PkgConfig::PETSc MPI::MPI_CXX PRIVATE HDF5::HDF5 PkgConfig::netCDF
                      pugixml::pugixml)

# SLEPc is optional. It must be built on this very PETSc, so only its prefix and SLEPC_DIR are searched.
set(SLEPC_DIR "$ENV{SLEPC_DIR}" CACHE STRING "As for SLEPc")
set(slepc_places ${PETSc_PREFIX})
if(SLEPC_DIR)
  set(slepc_places "${SLEPC_DIR}/${PETSC_ARCH}" "${SLEPC_DIR}")
endif()
find_file(slepc_pc NAMES slepc.pc SLEPc.pc PATHS ${slepc_places} PATH_SUFFIXES lib/pkgconfig NO_DEFAULT_PATH NO_CACHE)
if(slepc_pc)
  pkg_check_modules(SLEPc REQUIRED IMPORTED_TARGET ${slepc_pc})
  target_link_libraries(sinter_petsc PRIVATE PkgConfig::SLEPc)
  set_source_files_properties(solvers/eigenproblem.cpp PROPERTIES COMPILE_DEFINITIONS SINTER_HAS_SLEPC
                                                                  SKIP_PRECOMPILE_HEADERS ON)
elseif(SLEPC_DIR)
  message(FATAL_ERROR "There is no lib/pkgconfig/slepc.pc under SLEPC_DIR=${SLEPC_DIR}")
else()
  message(STATUS "This PETSc has no SLEPc beside it, so there will be no natural frequencies.")
endif()

# The apps' front end.
file(GLOB app_sources CONFIGURE_DEPENDS app/*.cpp)
add_library(sinter_app SHARED ${app_sources})
set_target_properties(sinter_app PROPERTIES OUTPUT_NAME sinter-app)
target_link_libraries(sinter_app PUBLIC sinter_petsc)

foreach(layer sinter_petsc sinter_app)
  target_compile_definitions(${layer} PRIVATE $<$<BOOL:${SINTER_UNCHECKED_PETSC}>:SINTER_UNCHECKED_PETSC>)
  target_link_libraries(${layer} PRIVATE $<BUILD_INTERFACE:sinter_internal> nlohmann_json::nlohmann_json
                                         $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
  sinter_precompile(${layer} <fmt/format.h> <petscdmplex.h> <petscts.h>)
endforeach()

# What users link.
add_library(sinter INTERFACE)
add_library(Sinter::sinter ALIAS sinter)
target_link_libraries(sinter INTERFACE sinter_app)
