add_executable(smemlint-verify verify.cpp)
target_link_libraries(smemlint-verify PRIVATE smemlint_llvm)

# One test for each example of a rule, and for each CUDA file below this folder that lit does not
# run. verify.cpp explains the marks.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     *.cu ${PROJECT_SOURCE_DIR}/checks/*.cu)
list(FILTER sources EXCLUDE REGEX "/Inputs/")
foreach(source IN LISTS sources)
  file(STRINGS ${PROJECT_SOURCE_DIR}/${source} commands REGEX "RUN:")
  if(NOT commands)
    add_test(NAME ${source} COMMAND smemlint-verify ${PROJECT_SOURCE_DIR}/${source})
    set_tests_properties(${source} PROPERTIES LABELS rules
                         ENVIRONMENT SMEMLINT_CACHE_DIR=${PROJECT_BINARY_DIR}/test/cache)
  endif()
endforeach()
