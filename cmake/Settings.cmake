set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_compile_options(-Werror)
else()
  # GCC's optimiser raises false warnings inside LLVM's headers and its own, so none is an error.
  add_compile_options(-Wno-maybe-uninitialized -Wno-nonnull -Wno-restrict)
endif()
# With no build type, build quickly: the time goes to Clang's library and to the engine, which
# asks for more itself.
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O1)
endif()

find_program(SMEMLINT_CCACHE ccache)
if(SMEMLINT_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${SMEMLINT_CCACHE})
endif()
