# Load with find_package(smemlint), or with include() from a checkout.
find_program(SMEMLINT_EXECUTABLE smemlint HINTS ${CMAKE_CURRENT_LIST_DIR}/../../build/bin
                                                ${CMAKE_CURRENT_LIST_DIR}/../../../bin)

# smemlint_add_target(NAME [ALL] [TARGETS target...] [PATHS path...] [OPTIONS option...])
#
# Adds a target that checks the CUDA files of TARGETS, each with its own flags. PATHS narrows the
# run to some files or folders. Call it after TARGETS are defined; leave them out if the project
# sets CMAKE_EXPORT_COMPILE_COMMANDS.
function(smemlint_add_target name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ALL" "" "TARGETS;PATHS;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "smemlint_add_target: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT SMEMLINT_EXECUTABLE)
    message(FATAL_ERROR "smemlint_add_target: smemlint was not found; set SMEMLINT_EXECUTABLE")
  elseif(NOT arg_TARGETS AND NOT CMAKE_EXPORT_COMPILE_COMMANDS)
    message(FATAL_ERROR "smemlint_add_target: name TARGETS, or set CMAKE_EXPORT_COMPILE_COMMANDS")
  endif()

  if(arg_TARGETS)
    set_property(TARGET ${arg_TARGETS} PROPERTY EXPORT_COMPILE_COMMANDS ON)
  endif()
  set(all "")
  if(arg_ALL)
    set(all ALL)
  endif()
  add_custom_target(${name} ${all}
    COMMAND ${SMEMLINT_EXECUTABLE} -p ${CMAKE_BINARY_DIR} ${arg_PATHS} ${arg_OPTIONS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Checking shared memory with smemlint"
    USES_TERMINAL VERBATIM)
endfunction()
