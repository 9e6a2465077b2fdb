smemlint_stage(kernel smemlint_llvm)
