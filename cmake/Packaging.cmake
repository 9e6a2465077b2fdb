include(GNUInstallDirs)

install(TARGETS smemlint-confirm)
install(DIRECTORY checks DESTINATION share/smemlint PATTERN *.cpp EXCLUDE PATTERN *.h EXCLUDE)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# smemlint_install_generated(WHAT PATH): installs what `smemlint --generate=WHAT` prints.
function(smemlint_install_generated what path)
  set(output ${PROJECT_BINARY_DIR}/share/${path})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder})
  add_custom_command(OUTPUT ${output} COMMAND smemlint --generate=${what} > ${output}
                     DEPENDS smemlint VERBATIM)
  add_custom_target(smemlint-${what} ALL DEPENDS ${output})
  install(FILES ${output} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/${folder})
endfunction()

if(TARGET smemlint)
  # LLVM's libraries may lie outside the loader's path, as conda-forge's do.
  set_target_properties(smemlint PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
                                            INSTALL_RPATH ${LLVM_LIBRARY_DIR})
  install(TARGETS smemlint)
  set(SMEMLINT_CLANG_HEADERS ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}
      CACHE INTERNAL "The folder that scripts/archive takes Clang's own headers from")
  install(FILES integrations/cmake/smemlint-config.cmake DESTINATION share/cmake/smemlint)
  smemlint_install_generated(man man/man1/smemlint.1)
  smemlint_install_generated(bash bash-completion/completions/smemlint)
  smemlint_install_generated(zsh zsh/vendor-completions/_smemlint)
  smemlint_install_generated(fish fish/vendor_completions.d/smemlint.fish)
  # dpkg-shlibdeps finds neither Clang's CUDA wrapper headers nor LLVM's private library folder.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS
      "libclang-common-${LLVM_VERSION_MAJOR}-dev, libllvm${LLVM_VERSION_MAJOR}")
endif()

set(CPACK_GENERATOR TGZ)
find_program(SMEMLINT_SHLIBDEPS dpkg-shlibdeps)
if(SMEMLINT_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_CONTACT "The smemlint project")
set(CPACK_PACKAGE_DESCRIPTION
    "Finds races, overruns and wrong launch sizes in CUDA shared memory from source,
with no GPU. It needs the headers of CUDA 12 or 13.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
