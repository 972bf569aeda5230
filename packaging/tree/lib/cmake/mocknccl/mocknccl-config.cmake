# Defines the targets mocknccl::nccl, mocknccl::cudart and mocknccl::cuda, and mocknccl::mocknccl for the command.

if(TARGET mocknccl::mocknccl)
  return()
endif()

get_filename_component(mocknccl_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

foreach(_mocknccl_name nccl cudart cuda)
  add_library(mocknccl::${_mocknccl_name} SHARED IMPORTED)
  set_target_properties(mocknccl::${_mocknccl_name} PROPERTIES
    IMPORTED_LOCATION "${mocknccl_PREFIX}/lib/lib${_mocknccl_name}.so"
    INTERFACE_INCLUDE_DIRECTORIES "${mocknccl_PREFIX}/include")
endforeach()
unset(_mocknccl_name)
set_target_properties(mocknccl::nccl PROPERTIES INTERFACE_LINK_LIBRARIES mocknccl::cudart)

add_executable(mocknccl::mocknccl IMPORTED)
set_target_properties(mocknccl::mocknccl PROPERTIES IMPORTED_LOCATION "${mocknccl_PREFIX}/bin/mocknccl")
