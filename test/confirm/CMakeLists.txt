smemlint_unit_test(confirm smemlint_confirm)
target_compile_definitions(confirm_test PRIVATE LOGS="${CMAKE_CURRENT_SOURCE_DIR}/Inputs/logs")
