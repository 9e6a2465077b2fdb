find_package(GTest REQUIRED)

# smemlint_unit_test(NAME LIBRARIES...): a GoogleTest program from the current folder's sources.
function(smemlint_unit_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gtest_main)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(SMEMLINT_LIT NAMES lit.py lit REQUIRED
             HINTS ${LLVM_INSTALL_PREFIX}/build/utils/lit ${LLVM_TOOLS_BINARY_DIR})
find_program(SMEMLINT_FILECHECK FileCheck REQUIRED
             HINTS ${LLVM_TOOLS_BINARY_DIR} ${LLVM_INSTALL_PREFIX}/libexec/llvm)
cmake_path(GET SMEMLINT_FILECHECK PARENT_PATH SMEMLINT_LLVM_TOOLS)
configure_file(smemlint-lit.in ${PROJECT_BINARY_DIR}/bin/smemlint-lit @ONLY
               FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                WORLD_READ WORLD_EXECUTE)
add_test(NAME end-to-end COMMAND ${PROJECT_BINARY_DIR}/bin/smemlint-lit ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(end-to-end PROPERTIES RUN_SERIAL ON)
