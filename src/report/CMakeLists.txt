smemlint_stage(report smemlint_llvm)
