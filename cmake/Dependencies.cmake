find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
add_library(smemlint_llvm INTERFACE)
target_include_directories(smemlint_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(smemlint_llvm INTERFACE LLVM)

find_library(SMEMLINT_CLANG_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH REQUIRED)
add_library(smemlint_clang INTERFACE)
target_link_libraries(smemlint_clang INTERFACE ${SMEMLINT_CLANG_LIBRARY} smemlint_llvm)

find_path(SMEMLINT_Z3_INCLUDE z3++.h REQUIRED)
find_library(SMEMLINT_Z3_LIBRARY z3 REQUIRED)
add_library(smemlint_z3 INTERFACE)
target_include_directories(smemlint_z3 SYSTEM INTERFACE ${SMEMLINT_Z3_INCLUDE})
target_link_libraries(smemlint_z3 INTERFACE ${SMEMLINT_Z3_LIBRARY})

find_package(nlohmann_json 3.11 REQUIRED)
