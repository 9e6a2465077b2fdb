# GPU machines often lack nlohmann/json's package, so its headers alone will do.
if(NOT TARGET nlohmann_json::nlohmann_json)
  find_path(SMEMLINT_JSON_INCLUDE nlohmann/json.hpp DOC "The folder that holds nlohmann/json.hpp")
  if(NOT EXISTS ${SMEMLINT_JSON_INCLUDE}/nlohmann/json.hpp)
    message(FATAL_ERROR "nlohmann/json.hpp was not found: install nlohmann/json, or pass "
                        "-DSMEMLINT_JSON_INCLUDE=<the folder that holds nlohmann/json.hpp>")
  endif()
  add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)
  target_include_directories(nlohmann_json::nlohmann_json INTERFACE ${SMEMLINT_JSON_INCLUDE})
endif()
find_package(Threads REQUIRED)

smemlint_stage(confirm nlohmann_json::nlohmann_json Threads::Threads)

# Reproducers are built behind this header, which is compiled in as text.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS monitor.cuh)
file(READ monitor.cuh monitor)
file(CONFIGURE OUTPUT monitor.inc CONTENT "R\"cuda(@monitor@)cuda\"\n" @ONLY)
target_include_directories(smemlint_confirm PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(smemlint-confirm main.cpp)
target_link_libraries(smemlint-confirm PRIVATE smemlint_confirm)
target_compile_definitions(smemlint-confirm PRIVATE SMEMLINT_VERSION="${PROJECT_VERSION}")

# The program looks for the rules' examples where an installation has them.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/smemlint)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/checks ${PROJECT_BINARY_DIR}/share/smemlint/checks SYMBOLIC)
