smemlint_unit_test(lsp smemlint_lsp)
