find_package(GTest REQUIRED)

mqspec_library(props props.cpp)
target_link_libraries(mqspec_props PUBLIC mqspec::oracle GTest::gtest GTest::gtest_main)

# mqspec::fuzz is put together for the compiler at hand, here and again by find_package.
mqspec_library(fuzz_core fuzz.cpp)
target_link_libraries(mqspec_fuzz_core PUBLIC mqspec::oracle)
mqspec_library(fuzz_replay replay_main.cpp)
include(${PROJECT_SOURCE_DIR}/cmake/mqspec-fuzz-engine.cmake)
