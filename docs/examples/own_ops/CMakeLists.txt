cmake_minimum_required(VERSION 3.18)
project(own_ops C)

find_package(opforge 0.1 REQUIRED)
opforge_add_ops(my_ops SPECS specs)

add_executable(own own.c)
target_link_libraries(own PRIVATE my_ops)
