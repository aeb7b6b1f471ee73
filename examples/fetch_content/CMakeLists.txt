# The reaction example, with Sinter built as a part of it: the commit SINTER_TAG of the git repository SINTER_URL.
cmake_minimum_required(VERSION 3.25)
project(Reaction CXX)

include(FetchContent)
FetchContent_Declare(Sinter GIT_REPOSITORY ${SINTER_URL} GIT_TAG ${SINTER_TAG})
FetchContent_MakeAvailable(Sinter)

add_executable(reaction ../reaction/main.cpp)
target_link_libraries(reaction PRIVATE Sinter::sinter)
sinter_embed(reaction ../reaction/reaction.hpp)
