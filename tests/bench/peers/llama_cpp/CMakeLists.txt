# llama.cpp's library, from the folder SOURCE, and a program that times it.
cmake_minimum_required(VERSION 3.18)
project(time_llama_cpp C CXX)

set(CMAKE_BUILD_TYPE Release)
set(BUILD_SHARED_LIBS OFF CACHE BOOL "")
set(GGML_NATIVE ON CACHE BOOL "")
add_subdirectory("${SOURCE}" llama.cpp EXCLUDE_FROM_ALL)
# All the arithmetic is in ggml. This target reads files and lays out the graph.
target_compile_options(llama PRIVATE -O1)

add_executable(time-llama-cpp time.c)
target_link_libraries(time-llama-cpp PRIVATE llama)
