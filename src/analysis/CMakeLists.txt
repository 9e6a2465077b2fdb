smemlint_stage(analysis smemlint_frontend smemlint_fortran smemlint_modules
               smemlint_lower smemlint_verdict smemlint_checks smemlint_report
               nlohmann_json::nlohmann_json)
set_source_files_properties(environment.cpp PROPERTIES COMPILE_DEFINITIONS
                            SMEMLINT_VERSION="${PROJECT_VERSION}")
