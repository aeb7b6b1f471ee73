cmake_minimum_required(VERSION 3.25)
project(Heat CXX)
find_package(Sinter REQUIRED)

add_executable(heat main.cpp)
target_link_libraries(heat PRIVATE Sinter::sinter)
