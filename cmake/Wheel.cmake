# Finds or builds the dependencies when pip runs the build, as scripts/configure does for make.

# pip hides the environment's own packages by variables, which these commands must not have.
set(plainly ${CMAKE_COMMAND} -E env --unset=PYTHONPATH --unset=PYTHONNOUSERSITE)
execute_process(COMMAND ${plainly} ${Python_EXECUTABLE} -c
                        "import petsc4py; c = petsc4py.get_config(); print(c['PETSC_DIR'], c['PETSC_ARCH'], sep='/')"
                OUTPUT_VARIABLE of_petsc4py OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(of_petsc4py)
  list(APPEND plainly PETSC_DIR=${of_petsc4py} PETSC_ARCH=)
endif()
# conda-forge's libraries need a newer C++ library than the system's, which NumPy may have loaded by then.
execute_process(COMMAND ${plainly} ${PROJECT_SOURCE_DIR}/scripts/find-petsc no-conda OUTPUT_VARIABLE route
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "^pkg-config$" "" route "${route}")
set(PETSC_DIR "${route}" CACHE STRING "" FORCE)
set(PETSC_ARCH "" CACHE STRING "" FORCE)
list(PREPEND CMAKE_PREFIX_PATH ${route})
# In a conda environment, the other libraries are its own. Elsewhere they may have been installed by other means.
if(NOT EXISTS "${route}/conda-meta")
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/install-packages)
endif()
