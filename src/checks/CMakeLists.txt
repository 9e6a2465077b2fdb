smemlint_stage(checks smemlint_verdict smemlint_clang smemlint_report)
# The stable algorithms of libstdc++ 12 call a function that it has itself deprecated.
target_compile_options(smemlint_checks PRIVATE -Wno-deprecated-declarations)

# Every folder under checks/ is a rule: its sources are compiled, and its page is embedded.
set(rules_folder ${PROJECT_SOURCE_DIR}/checks)
file(GLOB rule_sources CONFIGURE_DEPENDS ${rules_folder}/*/*.cpp)
file(GLOB rule_files CONFIGURE_DEPENDS RELATIVE ${rules_folder} ${rules_folder}/*/check.cpp)
foreach(file IN LISTS rule_files)
  cmake_path(GET file PARENT_PATH rule)
  string(MAKE_C_IDENTIFIER ${rule} identifier)
  set(page_file ${rules_folder}/${rule}/README.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_file})
  file(READ ${page_file} page)
  string(APPEND declarations "namespace ${identifier} { Check define(); }\n")
  string(APPEND entries "      {\"${rule}\", R\"page(${page})page\", ${identifier}::define()},\n")
endforeach()
configure_file(registry.cpp.in registry.cpp @ONLY)
target_sources(smemlint_checks PRIVATE ${rule_sources} ${CMAKE_CURRENT_BINARY_DIR}/registry.cpp)
