// A step is a command, and then everything that the broker does by itself until it is at rest.
#include "model/machine/machine.hpp"

namespace mqspec::machine {
namespace {

void serve(CurrentStep& step, Queue& queue) {
  notice_expiry(step, queue);
  drop_heads_if_held_count(step, queue);
  while (push_one(step, queue)) notice_expiry(step, queue);
  enforce_length(step, queue);
}

void serve_changed_queues(CurrentStep& step) {
  while (!step.changed_queues.empty()) {
    Queue& queue = *step.changed_queues.back();
    step.changed_queues.pop_back();
    serve(step, queue);
  }
}

}  // namespace

// Pushes follow each dead letter and each deadline, so that what meets an idle subscriber is not reordered.
void come_to_rest(CurrentStep& step) {
  serve_changed_queues(step);
  while (forward_dead_letter(step) || fire_deadline(step)) serve_changed_queues(step);
}

void run_step(CurrentStep& step, const Command& command) {
  if (step.state.slack_ms > 0) come_to_rest(step);  // A real clock also runs between steps.
  std::visit([&](const auto& alternative) { apply(step, alternative); }, command);
  come_to_rest(step);
  step.state.now_ms = step.until_ms;
}

Error Chooser::error(CurrentStep& step, const Refusals& refusals) {
  return refusals[step.pick(refusals.size())].error;
}

bool Chooser::objects(CurrentStep& step, Error /*error*/) { return step.either(); }

}  // namespace mqspec::machine
