if(SINTER_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
endif()

function(add_python_test name ranks)
  if(NOT SINTER_PYTHON)
    add_test(NAME python/${name} COMMAND ${CMAKE_COMMAND} -E echo "This build has no Python package; make python adds it")
    set_tests_properties(python/${name} PROPERTIES SKIP_REGULAR_EXPRESSION .)
    return()
  endif()
  add_test(NAME python/${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND ${PROJECT_BINARY_DIR}/bin/mpiexec -n ${ranks} ${Python_EXECUTABLE} -B -m pytest -q -x -rs -p no:cacheprovider ${ARGN})
  set_tests_properties(python/${name} PROPERTIES TIMEOUT 900 PROCESSORS ${ranks} ENVIRONMENT
                       "PYTHONPATH=${PROJECT_BINARY_DIR}/python;MPIR_CVAR_CH4_PROGRESS_THROTTLE=1")
endfunction()

add_python_test(library/1 1 --ignore test_examples.py)
add_python_test(library/2 2 test_forms.py test_exchange.py)
add_python_test(gradients/3 3 test_gradients.py -k "not torch")
add_python_test(examples/1 1 test_examples.py)
set_tests_properties(python/gradients/3 PROPERTIES LABELS long)
