# The headers that the parse adds to the user's code are part of the program.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS headers/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(embedded "")
foreach(header IN LISTS headers)
  file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR}/headers ${header})
  file(READ ${header} text)
  string(APPEND embedded "{\"${name}\", R\"header(${text})header\"},\n")
endforeach()
file(CONFIGURE OUTPUT embedded_headers.inc CONTENT "@embedded@" @ONLY)

smemlint_stage(frontend smemlint_clang smemlint_host smemlint_program smemlint_report)
target_include_directories(smemlint_frontend PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

set(SMEMLINT_DEFAULT_CUDA_PATH "" CACHE PATH "A CUDA toolkit to use where no other is found")
set_source_files_properties(
  toolkit.cpp
  PROPERTIES COMPILE_DEFINITIONS
             "SMEMLINT_DEFAULT_CUDA_PATH=\"${SMEMLINT_DEFAULT_CUDA_PATH}\";SMEMLINT_CLANG_RESOURCES=\"${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}\""
)
