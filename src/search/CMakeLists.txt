smemlint_stage(search smemlint_execute)
if(NOT CMAKE_BUILD_TYPE)
  set_source_files_properties(scenario/value_search.cpp PROPERTIES COMPILE_OPTIONS -O2)
endif()
