# The script behind SinterEmbed.cmake. Writes OUTPUT, a source that hands HEADERS to Sinter when it is loaded.
cmake_minimum_required(VERSION 3.25)

# Escaping every byte keeps any text from being read as code.
function(to_literal variable)
  string(REGEX REPLACE ".." "\\\\x\\0" escaped "${${variable}}")
  set(${variable} "\"${escaped}\"" PARENT_SCOPE)
endfunction()

set(done "")
set(calls "")
set(rule "")
while(HEADERS)
  list(POP_FRONT HEADERS header)
  if(header IN_LIST done)
    continue()
  endif()
  list(APPEND done "${header}")
  string(REGEX REPLACE "[ #]" "\\\\\\0" dependency "${header}")
  string(APPEND rule " ${dependency}")

  set(name "${header}")
  foreach(root IN LISTS ROOTS)
    cmake_path(IS_PREFIX root "${header}" is_under)
    if(is_under)
      cmake_path(RELATIVE_PATH header BASE_DIRECTORY "${root}" OUTPUT_VARIABLE name)
    endif()
  endforeach()
  string(HEX "${name}" name)
  file(READ "${header}" bytes HEX)
  to_literal(name)
  to_literal(bytes)
  string(APPEND calls "  sinter_embed_header(${name}, ${bytes});\n")

  file(READ "${header}" text)
  string(REGEX MATCHALL "#[ \t]*include[ \t]*\"[^\"\n]+" includes "${text}")
  cmake_path(GET header PARENT_PATH folder)
  foreach(include IN LISTS includes)
    string(REGEX REPLACE ".*\"" "" include "${include}")
    cmake_path(ABSOLUTE_PATH include BASE_DIRECTORY "${folder}" NORMALIZE)
    if(EXISTS "${include}")
      list(APPEND HEADERS "${include}")
    endif()
  endforeach()
endwhile()

# The priority puts it before the constructors of the program's own globals.
file(WRITE "${OUTPUT}" "extern \"C\" void sinter_embed_header(const char* name, const char* text);
extern \"C\" void ${SYMBOL}();

[[gnu::constructor(101)]] void ${SYMBOL}() {
${calls}}
")
string(REGEX REPLACE "[ #]" "\\\\\\0" target "${OUTPUT}")
file(WRITE "${OUTPUT}.d" "${target}:${rule}\n")
