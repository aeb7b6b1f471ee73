cmake_minimum_required(VERSION 3.25)
project(Misfit CXX)
find_package(Sinter REQUIRED)

add_executable(misfit main.cpp)
target_link_libraries(misfit PRIVATE Sinter::sinter)
