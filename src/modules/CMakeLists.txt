smemlint_stage(modules smemlint_frontend smemlint_program smemlint_symbolic
               nlohmann_json::nlohmann_json)
