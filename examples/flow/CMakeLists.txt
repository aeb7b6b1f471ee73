cmake_minimum_required(VERSION 3.25)
project(Flow CXX)
find_package(Sinter REQUIRED)

foreach(program stokes convection)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE Sinter::sinter)
  sinter_embed(${program} stokes.hpp convection.hpp)
endforeach()
