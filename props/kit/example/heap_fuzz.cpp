#include <mqspec/fuzz.hpp>

#include "heap_queue.hpp"

MQSPEC_FUZZ(BareHeap, heap_profile);
