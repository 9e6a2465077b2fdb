# Each NAME_fuzzer.cpp is a libFuzzer target, with seeds in Inputs/NAME. An ordinary build only
# compiles them, so that they do not rot.
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM name)
  if(SMEMLINT_FUZZ)
    add_executable(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
  else()
    add_library(${name} OBJECT ${source})
  endif()
  # Link the stages whose headers it includes, and so build no others.
  file(STRINGS ${source} stages REGEX "^#include \".*/")
  list(TRANSFORM stages REPLACE "^#include \"(smemlint/)?([a-z]+)/.*" "smemlint_\\2")
  target_link_libraries(${name} PRIVATE ${stages})
endforeach()
