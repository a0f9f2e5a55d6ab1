// A queue remembers the `dedup` of each publish that it accepts, for a while.
#include "model/machine/machine.hpp"

namespace mqspec::machine {

// dedup.window
bool is_duplicate(CurrentStep& step, const Queue& queue, const std::optional<Name>& dedup) {
  const auto earlier = dedup ? queue.dedup_ends_ms.find(*dedup) : queue.dedup_ends_ms.end();
  if (earlier == queue.dedup_ends_ms.end()) return false;
  step.cite(Rule::dedup_window);
  return !has_passed(step, earlier->second);
}

void note_accepted(CurrentStep& step, Queue& queue, const std::optional<Name>& dedup) {
  if (dedup && queue.declared.dedup_ms > 0)
    queue.dedup_ends_ms[*dedup] = step.state.now_ms + *queue.declared.dedup_ms;
}

}  // namespace mqspec::machine
