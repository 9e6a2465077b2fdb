smemlint_stage(program)
# Only the listing uses LLVM, for its helpers.
target_link_libraries(smemlint_program PRIVATE smemlint_llvm)
