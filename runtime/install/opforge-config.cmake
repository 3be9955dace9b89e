# find_package(opforge) gives opforge::opforge, opforge::static and opforge_add_ops.
if(TARGET opforge::opforge)
  return()
endif()
get_filename_component(_opforge_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_opforge_prefix "${_opforge_prefix}/../../.." ABSOLUTE)
set_property(GLOBAL PROPERTY OPFORGE_PREFIX "${_opforge_prefix}")

add_library(opforge::opforge SHARED IMPORTED)
set_target_properties(opforge::opforge PROPERTIES
  IMPORTED_LOCATION "${_opforge_prefix}/lib/libopforge.so.@VERSION@"
  IMPORTED_SONAME libopforge.so.0
  INTERFACE_INCLUDE_DIRECTORIES "${_opforge_prefix}/include")

add_library(opforge::static STATIC IMPORTED)
set_target_properties(opforge::static PROPERTIES
  IMPORTED_LOCATION "${_opforge_prefix}/lib/libopforge.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_opforge_prefix}/include"
  INTERFACE_LINK_LIBRARIES "-pthread;m;dl")

unset(_opforge_prefix)
include("${CMAKE_CURRENT_LIST_DIR}/opforge-add-ops.cmake")
