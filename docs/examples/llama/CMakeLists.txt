cmake_minimum_required(VERSION 3.18)
project(llama C)

find_package(opforge 0.1 REQUIRED)
opforge_add_ops(llama_ops SPECS specs)

add_executable(llama decoder.c job.c main.c weights.c)
target_compile_options(llama PRIVATE $<$<CONFIG:>:-O2>)
target_link_libraries(llama PRIVATE llama_ops m)
