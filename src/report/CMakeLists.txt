smemlint_stage(report smemlint_llvm)

# Reproducers include this header, which is compiled in as text.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS repro_runtime.cuh)
file(READ repro_runtime.cuh runtime)
file(CONFIGURE OUTPUT repro_runtime.inc CONTENT "R\"cuda(@runtime@)cuda\"\n" @ONLY)
target_include_directories(smemlint_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
