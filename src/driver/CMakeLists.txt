smemlint_stage(driver smemlint_analysis)
foreach(stage workflow lsp)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${stage}/CMakeLists.txt)
    target_link_libraries(smemlint_driver PUBLIC smemlint_${stage})
  endif()
endforeach()

add_executable(smemlint main.cpp)
target_link_libraries(smemlint PRIVATE smemlint_driver)
