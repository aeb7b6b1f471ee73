# The package `sinter`. In a build folder it lies under python/, with links to its sources and to the programs.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
block(SCOPE_FOR VARIABLES)
  # nanobind's own sources are not written for Sinter's warnings.
  get_directory_property(warnings COMPILE_OPTIONS)
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
  nanobind_add_module(sinter_python STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
  target_compile_options(sinter_python PRIVATE ${warnings})
endblock()
set(package ${CMAKE_CURRENT_BINARY_DIR}/sinter)
set_target_properties(sinter_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(sinter_python PRIVATE sinter sinter_internal)
sinter_precompile(sinter_python <fmt/format.h> <petscdmplex.h> <petscts.h>)

file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ${PROJECT_BINARY_DIR}/bin ${package}/bin SYMBOLIC)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/sinter sinter/*.py sinter/*.pyi)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/sinter/${module} ${package}/${module} SYMBOLIC)
endforeach()
