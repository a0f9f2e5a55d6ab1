// What becomes of a message that is rejected, dropped, expired or delivered too often.
#include <algorithm>

#include "model/machine/machine.hpp"

namespace mqspec::machine {
namespace {

// dead-letter.cycle: a rejection needs a client, so only a cycle without one could run for ever.
bool closes_a_cycle(const Message& message, const Name& receiver) {
  return message.deaths.back().since_rejection.contains(receiver);
}

void note_death(Message& message, const Name& queue, bool is_rejected) {
  Death death{queue, {}};
  if (!message.deaths.empty()) {
    death.since_rejection = std::exchange(message.deaths.back().since_rejection, {});
    message.deaths.resize(1);
  }
  is_rejected ? death.since_rejection.clear() : static_cast<void>(death.since_rejection.insert(queue));
  message.deaths.push_back(std::move(death));
}

// dead-letter.order: each queue's letters travel in order, but different queues race.
DeadLetter take_next_letter(CurrentStep& step) {
  const auto source =
      std::next(step.in_transit.begin(), static_cast<std::ptrdiff_t>(step.pick(step.in_transit.size())));
  DeadLetters& letters = source->second;
  const auto chosen = step.chooser.next_letter(step, step.state.queues.at(source->first), letters);
  DeadLetter letter = std::move(*chosen);
  letters.erase(chosen);
  if (letters.empty()) step.in_transit.erase(source);
  return letter;
}

}  // namespace

DeadLetters::iterator end_of_first_batch(DeadLetters& letters) {
  const Number batch = letters.front().batch;
  if (batch == 0) return std::next(letters.begin());
  return std::ranges::find_if(letters, [&](const DeadLetter& letter) { return letter.batch != batch; });
}

DeadLetters::iterator Chooser::next_letter(CurrentStep& step, const Queue& /*source*/, DeadLetters& letters) {
  const auto together = static_cast<std::size_t>(std::distance(letters.begin(), end_of_first_batch(letters)));
  return std::next(letters.begin(), static_cast<std::ptrdiff_t>(step.pick(together)));
}

// dead-letter.route
void kill(CurrentStep& step, Queue& queue, Message message, Rule rule, Number batch) {
  discard(step, queue, message, rule);
  if (!queue.declared.dead_letter) return;
  note_death(message, queue.name(), rule == Rule::delivery_once);
  message.past_in_doubt =
      step.profile.marks_may_be_wrong ||
      (step.profile.dead_letter_may_be_flagged && (message.deliveries > 0 || message.past_in_doubt));
  message.deliveries = message.uncounted = message.maybe_uncounted = 0;
  message.ttl_ms.reset();
  message.expired = message.is_spent = false;
  message.ready_by = Rule::dead_letter_route;
  step.in_transit[queue.name()].push_back({std::move(message), batch});
}

/// A letter is lost if its receiver is missing or refuses it.
bool forward_dead_letter(CurrentStep& step) {
  if (step.in_transit.empty()) return false;
  Message message = take_next_letter(step).message;
  Queue* receiver = find_or_make_queue(
      step, step.state.queues.at(message.deaths.back().queue).declared.dead_letter.value());
  if (receiver == nullptr) return true;
  if (closes_a_cycle(message, receiver->name())) {
    step.cite(Rule::dead_letter_cycle);
    step.chooser.departed(*receiver, message, Rule::dead_letter_cycle);
  } else {
    step.cite(Rule::dead_letter_route);
    message.published = step.state.positions_given + 1;
    admit(step, *receiver, std::move(message));
  }
  return true;
}

/// Each queue takes its copy by itself. So a letter that one copy causes may reach a queue before its own
/// copy.
std::set<Name> choose_overtaken_copies(CurrentStep& step, const std::set<Name>& reached,
                                       const Message& message) {
  std::set<Name> downstream;
  for (const Name& name : reached) {
    const Declare* link = &step.state.queues.at(name).declared;
    if (!link->max_length && link->ttl_ms != 0 && message.ttl_ms != 0) continue;
    while (link->dead_letter && link->dead_letter != name && step.state.queues.contains(*link->dead_letter) &&
           downstream.insert(*link->dead_letter).second) {
      link = &step.state.queues.at(*link->dead_letter).declared;
    }
  }
  std::erase_if(downstream, [&](const Name& name) { return !reached.contains(name) || step.either(); });
  return downstream;
}

/// Brokers name either the first or the last queue in which a letter died.
bool comes_from(const Queue& queue, const Message& message, const Name& origin) {
  if (message.deaths.empty()) return origin == queue.name();
  return origin == message.deaths.front().queue || origin == message.deaths.back().queue;
}

}  // namespace mqspec::machine
