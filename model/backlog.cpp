// A message is ready, held or gone. Every move between these goes through this file.
#include <limits>

#include "model/rules.hpp"

namespace mqspec::model {

// count.ready
void apply(Turn& turn, const Count& command) {
  Refusals refusals;
  Queue* queue = find_queue(turn, command.queue, refusals);
  if (turn.refuses(refusals)) return;
  turn.shown.count = 0;
  if (queue == nullptr) return;

  turn.cite(Rule::count_ready);
  notice_expiry(turn, *queue);
  const Counted knob = turn.profile.count;
  const bool with_held = knob == Counted::ready_and_held || (knob == Counted::unspecified && !turn.either());
  turn.shown.count = std::ssize(queue->ready) + (with_held ? std::ssize(queue->held) : 0);
}

// purge.ready
void apply(Turn& turn, const Purge& command) {
  Refusals refusals;
  Queue* queue = find_queue(turn, command.queue, refusals);
  if (queue != nullptr && !queue->unavailable.empty()) {
    refusals.push_back({Error::unavailable, Rule::partition_unavailable});
  }
  if (turn.refuses(refusals)) return;
  turn.shown.count = 0;
  if (queue == nullptr) return;

  turn.cite(Rule::purge_ready);
  notice_expiry(turn, *queue);
  turn.shown.count = std::ssize(queue->ready);
  while (!queue->ready.empty()) {
    discard(turn, *queue, take_ready(turn, *queue, *queue->ready.begin()), Rule::delivery_once);
  }
  queue->main_lane_beat = 0;
  turn.stir(*queue);
}

void make_ready(Turn& turn, Queue& queue, Message message) {
  if (message.expired) queue.unnoticed.insert(message);
  if (auto deadline = expiry_of(queue, message)) turn.state.deadlines.insert(std::move(*deadline));
  queue.ready.insert(queue.ready.end(), std::move(message));
}

Message take_ready(Turn& turn, Queue& queue, const Ticket& ticket) {
  Message message = std::move(queue.ready.extract(queue.ready.find(ticket)).value());
  if (message.expired) queue.unnoticed.erase(message);
  if (const auto deadline = expiry_of(queue, message)) turn.state.deadlines.erase(*deadline);
  return message;
}

void hold(Turn& turn, Queue& queue, Held held) {
  Copy copy{held.message.id, held.message.arrival};
  Consumer& consumer = turn.state.consumers[held.consumer];
  consumer.holds.emplace(queue.name(), copy);
  if (held.via == Via::subscription) ++consumer.subscription.value().holding;
  if (auto deadline = lease_of(queue, held)) turn.state.deadlines.insert(std::move(*deadline));
  lock_session(queue, held);
  queue.held.emplace(std::move(copy), std::move(held));
}

Message release(Turn& turn, Queue& queue, const Copy& copy) {
  Held held = std::move(queue.held.extract(copy).mapped());
  Consumer& consumer = turn.state.consumers.at(held.consumer);
  consumer.holds.erase({queue.name(), copy});
  if (held.via == Via::subscription) --consumer.subscription.value().holding;
  if (const auto deadline = lease_of(queue, held)) turn.state.deadlines.erase(*deadline);
  unlock_session(queue, held.message);
  return std::move(held.message);
}

void discard(Turn& turn, Queue& queue, const Message& message, Rule rule) {
  turn.cite(rule);
  add_bytes(queue, message.place.home, -message.size);
  remember_for_crash(turn.profile, queue, message);
  turn.chooser.departed(queue, message, rule);
}

void add_bytes(Queue& queue, Home home, Number bytes) {
  if (!queue.declared.max_bytes) return;
  queue.bytes[home] += bytes;
  if (queue.bytes[home] == 0) queue.bytes.erase(home);
}

Backlog::const_iterator start_of(const Queue& queue, Home home) {
  constexpr Number least = std::numeric_limits<Number>::min();
  return queue.ready.lower_bound(Ticket{{home, Lane::returns, least, least}});
}

std::vector<Home> occupied_homes(const Queue& queue) {
  std::vector<Home> homes;
  for (auto first = queue.ready.begin(); first != queue.ready.end();
       first = start_of(queue, homes.back() + 1)) {
    homes.push_back(first->place.home);
  }
  return homes;
}

}  // namespace mqspec::model
