# smemlint_stage(NAME [LIBRARIES...]): the library smemlint_NAME, from every source file in and
# below the current folder but main.cpp.
function(smemlint_stage name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(smemlint_${name} STATIC ${sources})
  target_include_directories(smemlint_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include
                                                     ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(smemlint_${name} PUBLIC ${ARGN})
  set_property(GLOBAL APPEND PROPERTY SMEMLINT_STAGES ${name})
endfunction()

# The stages that a stage links, directly or through others, and itself.
function(smemlint_linked_stages name result)
  get_property(stages GLOBAL PROPERTY SMEMLINT_STAGES)
  set(linked ${name})
  get_target_property(libraries smemlint_${name} LINK_LIBRARIES)
  foreach(stage IN LISTS stages)
    if(smemlint_${stage} IN_LIST libraries)
      smemlint_linked_stages(${stage} further)
      list(APPEND linked ${further})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES linked)
  set(${result} ${linked} PARENT_SCOPE)
endfunction()

# Fails the build if a stage includes another's private header, or a public header of a stage that
# its link list does not reach.
function(smemlint_enforce_link_lists)
  get_property(stages GLOBAL PROPERTY SMEMLINT_STAGES)
  foreach(stage IN LISTS stages)
    smemlint_linked_stages(${stage} linked)
    list(JOIN linked "," linked)
    list(APPEND links -DLINKS_${stage}=${linked})
  endforeach()
  list(JOIN stages "," stages)
  add_custom_target(check-link-lists ALL
                    ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DSTAGES=${stages} ${links}
                    -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake
                    VERBATIM)
endfunction()
