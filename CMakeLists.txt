cmake_minimum_required(VERSION 3.25)
project(smemlint VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Static analyzer for CUDA shared memory")

option(SMEMLINT_CONFIRM_ONLY "Build only smemlint-confirm, which needs no LLVM" OFF)
option(SMEMLINT_TESTS "Build the tests" ON)

include(cmake/Settings.cmake)

if(NOT SMEMLINT_CONFIRM_ONLY)
  include(cmake/Dependencies.cmake)
  set(stages engine kernel launch checks frontend report lsp driver)
endif()
foreach(stage IN LISTS stages ITEMS confirm)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${stage}/CMakeLists.txt)
    add_subdirectory(src/${stage})
  endif()
endforeach()

if(SMEMLINT_TESTS AND NOT SMEMLINT_CONFIRM_ONLY)
  enable_testing()
  add_subdirectory(test)
endif()
