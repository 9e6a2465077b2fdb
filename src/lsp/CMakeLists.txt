find_package(Threads REQUIRED)
smemlint_stage(lsp smemlint_workflow Threads::Threads)
