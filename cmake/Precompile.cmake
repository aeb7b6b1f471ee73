# Reading the same headers of other libraries is about two fifths of compiling a file, so a target with many files
# reads them once. The arguments name such headers beyond the standard ones.
function(sinter_precompile target)
  foreach(header <algorithm> <array> <cmath> <filesystem> <functional> <map> <memory> <numeric> <optional> <set> <span>
                 <string> <variant> <vector> ${ARGN})
    string(REPLACE > $<ANGLE-R> header ${header})
    target_precompile_headers(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${header}>)
  endforeach()
endfunction()
