// A step is a command, and then everything that the broker does by itself until it is at rest.
#include "model/rules.hpp"

namespace mqspec::model {
namespace {

void serve(Turn& turn, Queue& queue) {
  notice_expiry(turn, queue);
  while (push_one(turn, queue)) notice_expiry(turn, queue);
  enforce_length(turn, queue);
}

void serve_stirred_queues(Turn& turn) {
  while (!turn.stirred.empty()) {
    Queue& queue = *turn.stirred.back();
    turn.stirred.pop_back();
    serve(turn, queue);
  }
}

}  // namespace

// Pushes follow each dead letter and each deadline, so that what meets an idle subscriber is not reordered.
void come_to_rest(Turn& turn) {
  serve_stirred_queues(turn);
  while (forward_dead_letter(turn) || fire_deadline(turn)) serve_stirred_queues(turn);
}

void step(Turn& turn, const Command& command) {
  if (turn.state.slack_ms > 0) come_to_rest(turn);  // A real clock also runs between steps.
  std::visit([&](const auto& alternative) { apply(turn, alternative); }, command);
  come_to_rest(turn);
  turn.state.now_ms = turn.until_ms;
}

Error Chooser::error(Turn& turn, const Refusals& refusals) {
  return refusals[turn.pick(refusals.size())].error;
}

// name.missing
Queue* find_queue(Turn& turn, const Name& name, Refusals& refusals) {
  const auto found = turn.state.queues.find(name);
  if (found != turn.state.queues.end()) return &found->second;
  if (turn.enforces(turn.profile.missing_queue)) refusals.push_back({Error::not_found, Rule::name_missing});
  return nullptr;
}

}  // namespace mqspec::model
