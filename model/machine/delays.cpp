// Messages that are not ready until a later time.
#include "model/machine/machine.hpp"

namespace mqspec::machine {

// delay.wait. Delays that end together do so in the order in which they began.
void delay(CurrentStep& step, Queue& queue, Message message, Number delay_ms) {
  const Number order = message.deliveries == 0 ? message.published : ++step.state.positions_given;
  const Deadline end{step.state.now_ms + delay_ms,
                     order,
                     Rule::delay_wait,
                     queue.name(),
                     {.id = message.id, .arrival = message.arrival}};
  add_deadline(step, end);
  message.restarts_seen = queue.restarts;
  const Copy copy = copy_of(message);
  queue.delayed.emplace(copy, Delayed{std::move(message), end});
}

Message take_delayed(CurrentStep& step, Queue& queue, const Copy& copy) {
  Delayed delayed = std::move(queue.delayed.extract(copy).mapped());
  step.state.deadlines.erase(delayed.end);
  delayed.message.past_in_doubt = is_past_in_doubt(queue, delayed.message);
  return std::move(delayed.message);
}

namespace {

// delay.position
void take_its_place(CurrentStep& step, Queue& queue, const Copy& copy) {
  step.cite(Rule::delay_wait);
  Message message = take_delayed(step, queue, copy);
  const Number position = ++step.state.positions_given;
  if (message.deliveries > 0 && step.profile.delayed_requeue_is_a_return) {
    put_at(step.profile, message,
           place_on_return(step.profile, queue, message, return_to(step.profile, queue, false), position));
  } else {
    message.joined = position;
    put_at(step.profile, message, first_place(step.profile, queue, message, message.place.partition));
  }
  message.ready_by = Rule::delay_wait;
  message.expired = expired_while_held(step, message);
  make_ready(step, queue, std::move(message));
  step.mark_changed(queue);
  drop_heads_before_pushes(step, queue);
}

}  // namespace

void end_delay(CurrentStep& step, Queue& queue, const Copy& copy) {
  if (step.profile.delay_ends_at_next_get && queue.subscribers.empty()) {
    step.state.deadlines.erase(queue.delayed.at(copy).end);
    queue.overdue.push_back(copy);
  } else {
    take_its_place(step, queue, copy);
  }
}

void end_overdue_delays(CurrentStep& step, Queue& queue) {
  for (const Copy& copy : std::exchange(queue.overdue, {})) {
    // It may have been purged since, or delayed anew.
    const auto found = queue.delayed.find(copy);
    if (found != queue.delayed.end() && !step.state.deadlines.contains(found->second.end))
      take_its_place(step, queue, copy);
  }
}

}  // namespace mqspec::machine
