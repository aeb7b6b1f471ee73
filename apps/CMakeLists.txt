# Each folder is a program, which sees only the installed headers.
file(GLOB mains CONFIGURE_DEPENDS */main.cpp)
foreach(main IN LISTS mains)
  cmake_path(GET main PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(sinter-${name} ${sources})
  target_link_libraries(sinter-${name} PRIVATE sinter)
endforeach()
