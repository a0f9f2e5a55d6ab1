#include <mqspec/props.hpp>

#include "heap_queue.hpp"

MQSPEC_TESTS(BareHeap, .profile = heap_profile);  // Fails, with a case of a few steps.
MQSPEC_TESTS(StableHeap, .profile = heap_profile);
MQSPEC_TESTS(::HeapQueue<true>, .profile = heap_profile, .seed = 2, .cases = 50);
