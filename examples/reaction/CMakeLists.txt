cmake_minimum_required(VERSION 3.25)
project(Reaction CXX)
find_package(Sinter REQUIRED)

add_executable(reaction main.cpp)
target_link_libraries(reaction PRIVATE Sinter::sinter)
sinter_embed(reaction reaction.hpp)
