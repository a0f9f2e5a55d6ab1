#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <mqspec/rapidcheck.hpp>
#include <set>

#include "heap_queue.hpp"

RC_GTEST_PROP(BareHeapLaws, NothingComesTwice, ()) {
  BareHeap queue;
  const mqspec::Script script = *mqspec::gen::script(queue.capabilities(), heap_profile);
  std::set<std::string> delivered;
  for (const mqspec::Step& step : mqspec::record(queue, script).steps) {
    if (step.observation.got) RC_ASSERT(delivered.insert(step.observation.got->id).second);
  }
}

RC_GTEST_PROP(StableHeapLaws, Conforms, ()) {
  StableHeap queue;
  const mqspec::Script script = *mqspec::gen::script(queue.capabilities(), heap_profile);
  RC_ASSERT(mqspec::play(queue, script, heap_profile) == mqspec::Verdict::conforms);
}

RC_GTEST_PROP(BareHeapLaws, ConformsStepByStep, ()) {  // Fails.
  BareHeap queue;
  mqspec::JudgedTarget judged(queue, heap_profile);
  rc::state::check(judged.initial_model(), judged, mqspec::gen::state_command);
}
