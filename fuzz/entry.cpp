// Compiled once for each target, which MQSPEC_FUZZ_TARGET names.
#include "fuzz/targets/targets.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  mqspec::fuzz::MQSPEC_FUZZ_TARGET({data, size});
  return 0;
}
