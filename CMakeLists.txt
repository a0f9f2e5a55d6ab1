cmake_minimum_required(VERSION 3.25)
project(mqspec VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "The executable specification of message-queue behaviour")

# A project that embeds mqspec gets model and impl, which need only a compiler, and asks for the rest.
option(MQSPEC_KIT "Build mqspec::props and mqspec::fuzz" ${PROJECT_IS_TOP_LEVEL})
option(MQSPEC_PROGRAM "Build the mqspec program" ${PROJECT_IS_TOP_LEVEL})
option(MQSPEC_ORACLE "Build mqspec::oracle" ${PROJECT_IS_TOP_LEVEL})
option(MQSPEC_TESTS "Build mqspec's own tests" ${PROJECT_IS_TOP_LEVEL})
option(MQSPEC_FUZZERS "Build the libFuzzer targets (needs clang, or LIB_FUZZING_ENGINE)" OFF)
option(MQSPEC_BENCH "Build the benchmarks" OFF)
option(MQSPEC_INSTALL "Add install and package rules" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/targets.cmake)

add_subdirectory(model)
add_subdirectory(impl)
if(MQSPEC_ORACLE OR MQSPEC_KIT OR MQSPEC_PROGRAM OR MQSPEC_TESTS OR MQSPEC_FUZZERS OR MQSPEC_BENCH)
  add_subdirectory(oracle)
endif()
