smemlint_stage(engine smemlint_z3)
if(NOT CMAKE_BUILD_TYPE)
  target_compile_options(smemlint_engine PRIVATE -O2)
endif()
