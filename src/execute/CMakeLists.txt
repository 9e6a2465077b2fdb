smemlint_stage(execute smemlint_symbolic)
if(NOT CMAKE_BUILD_TYPE)
  target_compile_options(smemlint_execute PRIVATE -O2)
endif()
