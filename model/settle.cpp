// A consumer lets go: of one message, of its subscription, or of everything.
#include <algorithm>

#include "model/rules.hpp"

namespace mqspec::model {
namespace {

// settle.held, lease.late
const Held* find_held(Turn& turn, Queue& queue, const Settle& command, Refusals& refusals) {
  std::vector<const Held*> copies;
  Rule rule = Rule::settle_held;
  for (auto copy = queue.held.lower_bound({command.id, 0});
       copy != queue.held.end() && copy->first.first == command.id; ++copy) {
    const Message& message = copy->second.message;
    if (command.origin && !comes_from(queue, message, *command.origin)) continue;
    if (command.delivery.value_or(message.deliveries) == message.deliveries) copies.push_back(&copy->second);
    rule = Rule::lease_late;
  }
  if (!copies.empty()) return copies[turn.pick(copies.size())];
  if (turn.enforces(turn.profile.second_settle)) refusals.push_back({Error::not_held, rule});
  if (!refusals.empty() && !queue.unavailable.empty()) {
    refusals.push_back({Error::unavailable, Rule::partition_unavailable});
  }
  return nullptr;
}

ReturnTo return_to(const Profile& profile, const Queue& queue, bool together) {
  if (together && profile.close) return *profile.close;
  if (queue.declared.delivery_limit && profile.delivery_limit_uses_returns_lane)
    return ReturnTo::returns_lane;
  return profile.requeue;
}

/// Messages that return together share a batch, and so a position: they have no order among themselves.
void give_all_back(Turn& turn, const Name& name, Rule rule, std::optional<Via> only = {}) {
  const Number batch = ++turn.state.positions_given;
  std::vector<std::pair<Copy, Queue*>> returning;
  for (const auto& [queue_name, copy] : turn.state.consumers.at(name).holds) {
    Queue& queue = turn.state.queues.at(queue_name);
    if (!only || queue.held.at(copy).via == only) returning.emplace_back(copy, &queue);
  }
  std::ranges::sort(returning, {}, [](const auto& entry) { return entry.first.second; });
  for (const auto& [copy, queue] : returning) give_back(turn, *queue, copy, rule, batch);
  for (const auto& [copy, queue] : returning) drop_heads_before_pushes(turn, *queue);
}

void unsubscribe(Turn& turn, const Name& name, Consumer& consumer) {
  if (!consumer.subscription) return;
  turn.state.queues.at(consumer.subscription->queue).subscribers.erase(name);
  consumer.subscription.reset();
  for (const auto& [queue, copy] : consumer.holds) {
    Via& via = turn.state.queues.at(queue).held.at(copy).via;
    if (via == Via::subscription) via = Via::cancelled_subscription;
  }
}

}  // namespace

void apply(Turn& turn, const Settle& command) {
  Refusals refusals;
  Queue* queue = find_queue(turn, command.queue, refusals);
  const Held* held = queue != nullptr ? find_held(turn, *queue, command, refusals) : nullptr;
  if (queue == nullptr && !refusals.empty()) refusals.push_back({Error::not_held, Rule::settle_held});
  if (held != nullptr && !turn.chooser.is_available(turn, *queue, held->message.place.home)) {
    refusals.push_back({Error::unavailable, Rule::partition_unavailable});
  }
  if (turn.refuses(refusals) || held == nullptr) return;

  turn.cite(Rule::settle_held);
  const Copy copy{held->message.id, held->message.arrival};
  if (command.how == Settlement::ack) {
    discard(turn, *queue, release(turn, *queue, copy), Rule::delivery_once);
  } else if (command.how == Settlement::reject) {
    kill(turn, *queue, release(turn, *queue, copy), Rule::delivery_once);
  } else {
    give_back(turn, *queue, copy, Rule::requeue_position);
    drop_heads_before_pushes(turn, *queue);
  }
  turn.stir(*queue);
}

void give_back(Turn& turn, Queue& queue, const Copy& copy, Rule rule, Number batch) {
  turn.cite(rule);
  turn.stir(queue);
  Message message = release(turn, queue, copy);
  if (is_exhausted(turn.profile, queue, message)) {
    kill(turn, queue, std::move(message), Rule::dead_letter_limit, batch);
    return;
  }
  const ReturnTo where = return_to(turn.profile, queue, batch != 0);
  const Number position = batch != 0 ? batch : ++turn.state.positions_given;
  message.place = place_on_return(turn.profile, queue, message, where, position);
  message.ready_by = rule;
  message.expired = expired_while_held(turn, message);
  make_ready(turn, queue, std::move(message));
}

// cancel.keeps
void apply(Turn& turn, const Cancel& command) {
  const auto consumer = turn.state.consumers.find(command.consumer);
  if (consumer == turn.state.consumers.end() || !consumer->second.subscription) return;
  if (!consumer->second.holds.empty()) turn.cite(Rule::cancel_keeps);
  const OnCancel knob = turn.profile.cancel;
  if (knob == OnCancel::returns || (knob == OnCancel::unspecified && !turn.either())) {
    give_all_back(turn, command.consumer, Rule::cancel_keeps, Via::subscription);
  }
  unsubscribe(turn, command.consumer, consumer->second);
}

// close.returns
void apply(Turn& turn, const Close& command) {
  if (!turn.state.consumers.contains(command.consumer)) return;
  unsubscribe(turn, command.consumer, turn.state.consumers.at(command.consumer));
  give_all_back(turn, command.consumer, Rule::close_returns);
  turn.state.consumers.erase(command.consumer);
}

}  // namespace mqspec::model
