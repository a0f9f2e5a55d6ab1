# Has find_package take the libraries from the sources that the Dockerfile fetches.
function(from_source name headers)
  add_library(${name} ${ARGN})
  add_library(${name}::${name} ALIAS ${name})
  target_include_directories(${name} SYSTEM INTERFACE $ENV{SRC}/${name}/${headers})
  file(TOUCH ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${name}-config.cmake)
endfunction()

from_source(fmt include INTERFACE)
target_compile_definitions(fmt INTERFACE FMT_HEADER_ONLY)
from_source(tomlplusplus include INTERFACE)
from_source(simdjson singleheader STATIC $ENV{SRC}/simdjson/singleheader/simdjson.cpp)
target_compile_features(simdjson PRIVATE cxx_std_20)
target_compile_options(simdjson PRIVATE -fno-sanitize=fuzzer,fuzzer-no-link)
