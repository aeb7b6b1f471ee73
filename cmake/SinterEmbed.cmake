# sinter_embed(TARGET HEADER...)
#
# Puts physics headers or QFunctions' sources into a program or library, with the headers that they include in quotes
# by a path from their own folder. The run-time compiler then reads these copies, so the files may change or be gone.
function(sinter_embed target)
  set(headers "")
  foreach(header IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH header NORMALIZE)
    list(APPEND headers "${header}")
  endforeach()
  if(NOT headers)
    message(FATAL_ERROR "sinter_embed(${target}) names no header")
  endif()
  string(MD5 id "${target};${headers}")
  set(symbol sinter_embedded_${id})
  sinter_embed_as(${target} ${symbol} "" "${headers}")
  # Nothing refers to the source, so a linker would leave it in an archive.
  get_target_property(type ${target} TYPE)
  if(type STREQUAL STATIC_LIBRARY)
    target_link_options(${target} INTERFACE LINKER:--undefined=${symbol})
  endif()
endfunction()

# Headers under one of `roots` are known by their path from it, and others by their whole path.
function(sinter_embed_as target symbol roots headers)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.cpp")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/SinterEmbedWrite.cmake")
  add_custom_command(OUTPUT "${source}" DEPENDS ${headers} "${script}" DEPFILE "${source}.d" VERBATIM
                     COMMAND ${CMAKE_COMMAND} "-DOUTPUT=${source}" -DSYMBOL=${symbol} "-DROOTS=${roots}"
                             "-DHEADERS=${headers}" -P "${script}")
  # The command belongs to this folder, and the target may not.
  add_custom_target(${symbol} DEPENDS "${source}")
  add_dependencies(${target} ${symbol})
  target_sources(${target} PRIVATE "${source}")
endfunction()
