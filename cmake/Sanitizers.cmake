option(SMEMLINT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(SMEMLINT_FUZZ "Build the fuzzers, with the sanitizers; needs Clang" OFF)

if(SMEMLINT_SANITIZE OR SMEMLINT_FUZZ)
  add_compile_options(-g1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize=vptr
                      -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  # LLVM's allocators poison memory in inline code, which its own library never undoes. Status 1
  # would pass for a finding.
  file(CONFIGURE OUTPUT sanitizer_defaults.c CONTENT [[
const char *__asan_default_options(void) { return "allow_user_poisoning=0:abort_on_error=1"; }
const char *__ubsan_default_options(void) { return "print_stacktrace=1:abort_on_error=1"; }
]])
  add_library(smemlint_sanitizer_defaults INTERFACE)
  target_sources(smemlint_sanitizer_defaults INTERFACE ${PROJECT_BINARY_DIR}/sanitizer_defaults.c)
  link_libraries(smemlint_sanitizer_defaults)
endif()
if(SMEMLINT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
