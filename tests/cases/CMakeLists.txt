# The script `run` names the tests, among them each file under yaml/ on one and on several ranks.
file(GLOB cases CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/yaml/*/*.yaml ${PROJECT_SOURCE_DIR}/yaml/*/*.opts
                                  ${PROJECT_SOURCE_DIR}/yaml/*/long/*.yaml outcomes/*.yaml meshes/*.yaml)
file(GLOB scripts CONFIGURE_DEPENDS run *.sh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
set(run ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR}/bin)
execute_process(COMMAND ${run} list OUTPUT_VARIABLE names OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" names "${names}")
# These take long, and make test has their like on one rank or in another case.
set(slow fault/out_of_memory/2 fault/bad_output/2 fault/cache_faults/2 bad_input/2 bad_elasticity/3 scales/3
         case/poisson/quenched_ball.yaml/2 case/elasticity/tube_inflated.yaml/1 case/elasticity/torsion.yaml/1
         outcome/swelling_rubber/1 outcome/blown_ring/1 case/elasticity/mpm_column.yaml/1 case/elasticity/mount.yaml/1
         case/pic/child_langmuir.yaml/2)
foreach(name IN LISTS names)
  add_test(NAME ${name} COMMAND ${run} ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
  # There are very many small cases, so make test runs those on one rank only.
  if(name MATCHES "^long/|^(outcome|mesh)/.*/3$" OR name IN_LIST slow)
    set_tests_properties(${name} PROPERTIES LABELS long TIMEOUT 3600)
  endif()
  # Ranks that share a core wait for each other's time slices.
  if(NOT name MATCHES "/1$")
    set_tests_properties(${name} PROPERTIES PROCESSORS 2)
  endif()
endforeach()
