// Compiled once for each target, which MQSPEC_FUZZ_TARGET names.
#include "fuzz/targets/targets.hpp"

/// Allocation is most of ASan's cost, and the usual quarantine holds far more than one input frees.
// NOLINTNEXTLINE(readability-identifier-naming): ASan asks for this name.
extern "C" const char* __asan_default_options() { return "quarantine_size_mb=10:malloc_context_size=6"; }

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  mqspec::fuzz::MQSPEC_FUZZ_TARGET({data, size});
  return 0;
}

#ifdef MQSPEC_FUZZ_MUTATOR
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
  return mqspec::fuzz::MQSPEC_FUZZ_MUTATOR({data, room}, size, seed);
}
#endif
