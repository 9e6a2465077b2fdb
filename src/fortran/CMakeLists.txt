set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cudafor.F90)
file(READ cudafor.F90 text)
file(CONFIGURE OUTPUT cudafor.inc CONTENT "R\"module(@text@)module\"" @ONLY)

smemlint_stage(fortran smemlint_modules smemlint_frontend smemlint_symbolic)
target_include_directories(smemlint_fortran PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(
  flang.cpp PROPERTIES COMPILE_DEFINITIONS SMEMLINT_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
