smemlint_stage(report smemlint_llvm)

# Files that reproducers and the HTML page hold are compiled in as text.
foreach(file repro_runtime.cuh html/style.css html/filter.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  cmake_path(GET file STEM name)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"text(@text@)text\"\n" @ONLY)
endforeach()
target_include_directories(smemlint_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
