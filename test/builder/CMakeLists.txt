# Writes programs for the unit tests of the stages after lowering.
add_library(smemlint_test_builder STATIC builder.cpp random_kernel.cpp simulator.cpp)
target_include_directories(smemlint_test_builder PUBLIC .)
target_link_libraries(smemlint_test_builder PUBLIC smemlint_verdict)
