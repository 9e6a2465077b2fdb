cmake_minimum_required(VERSION 3.25)
project(smemlint VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Static analyzer for CUDA shared memory")

option(SMEMLINT_CONFIRM_ONLY "Build only smemlint-confirm, which needs no LLVM" OFF)
option(SMEMLINT_TESTS "Build the tests" ON)

include(cmake/Settings.cmake)
include(cmake/Stages.cmake)
include(cmake/Sanitizers.cmake)

if(SMEMLINT_CONFIRM_ONLY)
  add_subdirectory(src/confirm)
else()
  include(cmake/Dependencies.cmake)
  file(GLOB stages CONFIGURE_DEPENDS src/*/CMakeLists.txt)
  foreach(stage IN LISTS stages)
    cmake_path(GET stage PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
  smemlint_enforce_link_lists()
endif()

if(SMEMLINT_TESTS AND NOT SMEMLINT_CONFIRM_ONLY)
  enable_testing()
  add_subdirectory(test)
endif()

include(cmake/Packaging.cmake)
