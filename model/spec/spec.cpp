// What a FIFO, priority or partitioned queue may do. The comment above a function names its rules.
#include "mqspec/spec.hpp"

#include <algorithm>
#include <utility>

namespace mqspec::spec {
namespace {

using Outcomes = std::vector<Outcome>;

/// An outcome for each objection that holds: where several errors apply, any of them is right.
Outcomes refusals(const State& state, std::initializer_list<std::pair<bool, Error>> objections) {
  Outcomes all;
  for (const auto& [holds, error] : objections) {
    if (holds) all.push_back({{.error = error}, state});
  }
  return all;
}

Outcomes success(const State& state, const Observation& observation = {}) { return {{observation, state}}; }

void add_new(Outcomes& all, const Outcomes& more) {
  for (const Outcome& outcome : more) {
    if (std::ranges::count(all, outcome) == 0) all.push_back(outcome);
  }
}

bool is_within(std::optional<Number> value, Number least, Number most = largest_number) {
  return !value || (least <= *value && *value <= most);
}

bool is_ready(const Message& message) { return !message.holder; }
Number partitions(const Queue& queue) { return queue.declared.partitions.value(); }
bool is_all_out(const Queue& queue) { return std::ssize(queue.unavailable) == partitions(queue); }

// ---- Order

// priority.clamp, priority.default, priority.ignored
Number level(const Profile& profile, const Queue& queue, const Message& message) {
  if (!queue.declared.max_priority) return 0;
  const Number cap = std::max<Number>(*queue.declared.max_priority, profile.zero_max_priority_is_one ? 1 : 0);
  return std::min(message.priority.value_or(0), cap);
}

// requeue.position
bool has_a_place(const Profile& profile, const Message& message) {
  return message.deliveries == 0 || profile.requeue == ReturnTo::original;
}

// order.fifo, priority.order
bool leaves_before(const Profile& profile, const Queue& queue, std::size_t one, std::size_t other) {
  const Message& first = queue.messages[one];
  const Message& second = queue.messages[other];
  return first.partition == second.partition && has_a_place(profile, first) && has_a_place(profile, second) &&
         std::pair(-level(profile, queue, first), one) < std::pair(-level(profile, queue, second), other);
}

// delivery.known, delivery.once, partition.order
std::vector<std::size_t> deliverable(const Profile& profile, const Queue& queue) {
  std::vector<std::size_t> ready;
  for (std::size_t index = 0; index < queue.messages.size(); ++index) {
    const Message& message = queue.messages[index];
    if (is_ready(message) && !queue.unavailable.contains(message.partition)) ready.push_back(index);
  }
  std::vector<std::size_t> next;
  for (const std::size_t index : ready) {
    const auto is_ahead = [&](std::size_t other) { return leaves_before(profile, queue, other, index); };
    if (std::ranges::none_of(ready, is_ahead)) next.push_back(index);
  }
  return next;
}

// ---- Declaring

// declare.range
bool is_in_range(const Profile& profile, const Declare& command) {
  return (!command.max_priority || profile.accepts_max_priority) &&
         is_within(command.max_priority, profile.least_max_priority, profile.most_max_priority) &&
         (!command.partitions || profile.accepts_partitions) &&
         is_within(command.partitions, 1, profile.most_partitions) &&
         (!command.max_bytes || profile.accepts_max_bytes) && is_within(command.max_bytes, 1);
}

// declare.idempotent, declare.immutable
Outcomes apply(const Profile& profile, State state, const Declare& command) {
  Declare wanted = command;
  wanted.partitions = command.partitions.value_or(profile.default_partitions);
  const bool conflicts =
      state.queues.contains(wanted.queue) &&
      (state.queues.at(wanted.queue).declared != wanted || profile.same_redeclare == Strictness::error);
  Outcomes refused =
      refusals(state, {{!is_in_range(profile, command), Error::invalid}, {conflicts, Error::conflict}});
  if (!refused.empty()) return refused;

  state.queues.try_emplace(wanted.queue, Queue{wanted});
  if (!wanted.max_bytes) return success(state);
  return success(state, {.capacity = *wanted.max_bytes * *wanted.partitions});
}

Outcomes apply(const Profile& profile, State state, const Exchange& command) {
  const auto [entry, is_new] = state.exchanges.try_emplace(command.exchange, command.type);
  const bool conflicts =
      !is_new && (entry->second != command.type || profile.same_redeclare == Strictness::error);
  return conflicts ? refusals(state, {{true, Error::conflict}}) : success(state);
}

// name.missing
Outcomes not_found(const State& state) { return refusals(state, {{true, Error::not_found}}); }

Outcomes apply(const Profile& /*profile*/, State state, const Bind& command) {
  if (!state.exchanges.contains(command.exchange) || !state.queues.contains(command.queue))
    return not_found(state);
  state.bindings.push_back(command);
  return success(state);
}

// ---- Placement

Number size_of(const Publish& command) { return command.size.value_or(std::ssize(command.id)); }

// partition.capacity
bool has_room(const Queue& queue, Number partition, const Publish& command) {
  Number bytes = size_of(command);
  for (const Message& message : queue.messages) {
    if (queue.declared.max_bytes && message.partition == partition) bytes += message.size;
  }
  return bytes <= queue.declared.max_bytes.value_or(bytes);
}

Outcomes place_in(State state, const Name& name, Number partition, const Publish& command) {
  Queue& queue = state.queues.at(name);
  Outcomes refused = refusals(state, {{queue.unavailable.contains(partition), Error::unavailable},
                                      {!has_room(queue, partition, command), Error::full}});
  if (!refused.empty()) return refused;
  queue.messages.push_back({command.id, command.priority, size_of(command), partition});
  return success(state, {.partition = partition});
}

// partition.key
Outcomes place_by_key(const State& state, const Name& name, const Publish& command) {
  Outcomes all;
  for (Number partition = 0; partition < partitions(state.queues.at(name)); ++partition) {
    State next = state;
    const Number fixed =
        next.queues.at(name).key_partitions.try_emplace(*command.key, partition).first->second;
    if (fixed == partition) add_new(all, place_in(next, name, partition, command));
  }
  return all;
}

// partition.round-robin, partition.failover
Outcomes place_in_turn(const Profile& profile, State state, const Name& name, const Publish& command) {
  Queue& queue = state.queues.at(name);
  Outcomes all;
  for (Number skipped = 0; skipped < partitions(queue); ++skipped) {
    const Number partition = (queue.turn + skipped) % partitions(queue);
    if (queue.unavailable.contains(partition) || !has_room(queue, partition, command)) continue;
    if (profile.placement == Placement::round_robin) {
      queue.turn = (partition + 1) % partitions(queue);
      return place_in(state, name, partition, command);
    }
    add_new(all, place_in(state, name, partition, command));
  }
  if (!all.empty()) return all;
  return refusals(state, {{is_all_out(queue), Error::unavailable}, {!is_all_out(queue), Error::full}});
}

Outcomes place(const Profile& profile, const State& state, const Name& name, const Publish& command) {
  if (partitions(state.queues.at(name)) == 1) return place_in(state, name, 0, command);
  return command.key ? place_by_key(state, name, command) : place_in_turn(profile, state, name, command);
}

// ---- Publishing

// route.direct, route.fanout
std::set<Name> bound_queues(const State& state, const Publish& command) {
  const bool is_fanout = state.exchanges.at(*command.exchange) == ExchangeType::fanout;
  std::set<Name> queues;
  for (const Bind& binding : state.bindings) {
    if (binding.exchange == command.exchange && (is_fanout || binding.routing_key == command.routing_key))
      queues.insert(binding.queue);
  }
  return queues;
}

// route.each
Outcomes route(const Profile& profile, const State& state, const Publish& command) {
  Outcomes all = success(state);
  for (const Name& name : bound_queues(state, command)) {
    for (const Outcome& so_far : std::exchange(all, {})) {
      for (const Outcome& copy : place(profile, so_far.state, name, command)) {
        const std::optional<Error> earlier = so_far.observation.error;
        if (copy.observation.error) add_new(all, {copy});
        if (earlier || !copy.observation.error) add_new(all, {{{.error = earlier}, copy.state}});
      }
    }
  }
  return all;
}

// priority.range
Outcomes apply(const Profile& profile, const State& state, const Publish& command) {
  const bool is_valid = is_within(command.priority, profile.least_priority, profile.most_priority) &&
                        is_within(command.size, 0);
  const bool exists =
      command.exchange ? state.exchanges.contains(*command.exchange) : state.queues.contains(command.queue);
  if (!is_valid || !exists)
    return refusals(state, {{!is_valid, Error::invalid}, {!exists, Error::not_found}});
  return command.exchange ? route(profile, state, command) : place(profile, state, command.queue, command);
}

// ---- Delivering

// priority.preserved, delivery.redelivered
Delivery deliver(Queue& queue, std::size_t index, const Holder& holder, bool ack) {
  Message& message = queue.messages[index];
  message.holder = holder;
  ++message.deliveries;
  Delivery delivery{.id = message.id,
                    .priority = message.priority,
                    .redelivered = message.deliveries > 1,
                    .partition = message.partition,
                    .delivery_count = message.deliveries};
  if (ack) queue.messages.erase(queue.messages.begin() + static_cast<std::ptrdiff_t>(index));
  return delivery;
}

// delivery.available
Outcomes apply(const Profile& profile, const State& state, const Get& command) {
  if (!state.queues.contains(command.queue)) return not_found(state);
  if (is_all_out(state.queues.at(command.queue))) return refusals(state, {{true, Error::unavailable}});
  Outcomes all;
  for (const std::size_t index : deliverable(profile, state.queues.at(command.queue))) {
    State next = state;
    const Delivery got = deliver(next.queues.at(command.queue), index, {command.consumer}, command.ack);
    all.push_back({{.got = got}, next});
  }
  if (all.empty() || profile.get_may_be_empty) all.push_back({{}, state});
  return all;
}

// push.subscribed
Outcomes apply(const Profile& /*profile*/, State state, const Consume& command) {
  Outcomes refused = refusals(state, {{!state.queues.contains(command.queue), Error::not_found},
                                      {state.subscriptions.contains(command.consumer), Error::conflict},
                                      {command.prefetch.value_or(0) < 0, Error::invalid}});
  if (!refused.empty()) return refused;
  state.subscriptions[command.consumer] = command;
  return success(state);
}

// prefetch.limit
bool has_credit(const Queue& queue, const Consume& subscription) {
  const auto held = std::ranges::count(queue.messages, Holder{subscription.consumer, true}, &Message::holder);
  return subscription.prefetch.value_or(0) == 0 || held < *subscription.prefetch;
}

// push.eager
Outcomes push_until_at_rest(const Profile& profile, const Outcome& so_far) {
  Outcomes all;
  for (const auto& [consumer, subscription] : so_far.state.subscriptions) {
    const Queue& queue = so_far.state.queues.at(subscription.queue);
    if (!has_credit(queue, subscription)) continue;
    for (const std::size_t index : deliverable(profile, queue)) {
      Outcome next = so_far;
      const Delivery delivery =
          deliver(next.state.queues.at(subscription.queue), index, {consumer, true}, subscription.ack);
      next.observation.pushed.push_back({consumer, delivery});
      add_new(all, push_until_at_rest(profile, next));
    }
  }
  return all.empty() ? Outcomes{so_far} : all;
}

// ---- Letting go

// settle.held
Outcomes apply(const Profile& /*profile*/, State state, const Settle& command) {
  if (!state.queues.contains(command.queue))
    return refusals(state, {{true, Error::not_found}, {true, Error::not_held}});
  Queue& queue = state.queues.at(command.queue);
  const auto message = std::ranges::find(queue.messages, command.id, &Message::id);
  if (message == queue.messages.end() || is_ready(*message))
    return refusals(state, {{true, Error::not_held}, {!queue.unavailable.empty(), Error::unavailable}});
  if (queue.unavailable.contains(message->partition)) return refusals(state, {{true, Error::unavailable}});

  message->holder.reset();
  if (command.how != Settlement::requeue) queue.messages.erase(message);
  return success(state);
}

/// Ends the consumer's subscription, and gives all that it holds to `holder`.
Outcomes let_go(State state, const Name& consumer, const std::optional<Holder>& holder) {
  state.subscriptions.erase(consumer);
  for (auto& [name, queue] : state.queues) {
    for (Message& message : queue.messages) {
      if (message.holder && message.holder->consumer == consumer) message.holder = holder;
    }
  }
  return success(state);
}

// cancel.keeps
Outcomes apply(const Profile& /*profile*/, const State& state, const Cancel& command) {
  return let_go(state, command.consumer, Holder{command.consumer});
}

// close.returns
Outcomes apply(const Profile& /*profile*/, const State& state, const Close& command) {
  return let_go(state, command.consumer, std::nullopt);
}

// ---- The whole queue

// count.ready
Outcomes apply(const Profile& /*profile*/, const State& state, const Count& command) {
  if (!state.queues.contains(command.queue)) return not_found(state);
  return success(state, {.count = std::ranges::count_if(state.queues.at(command.queue).messages, is_ready)});
}

// purge.ready
Outcomes apply(const Profile& /*profile*/, State state, const Purge& command) {
  if (!state.queues.contains(command.queue)) return not_found(state);
  Queue& queue = state.queues.at(command.queue);
  if (!queue.unavailable.empty()) return refusals(state, {{true, Error::unavailable}});
  const auto removed = static_cast<Number>(std::erase_if(queue.messages, is_ready));
  return success(state, {.count = removed});
}

// partition.unavailable
Outcomes set_outage(State state, const Name& name, Number partition, bool is_out) {
  if (!state.queues.contains(name) || !is_within(partition, 0, partitions(state.queues.at(name)) - 1))
    return not_found(state);
  state.queues.at(name).unavailable.erase(partition);
  if (is_out) state.queues.at(name).unavailable.insert(partition);
  return success(state);
}

Outcomes apply(const Profile& /*profile*/, const State& state, const Fail& command) {
  return set_outage(state, command.queue, command.partition, true);
}

Outcomes apply(const Profile& /*profile*/, const State& state, const Recover& command) {
  return set_outage(state, command.queue, command.partition, false);
}

template <class Extension>
Outcomes apply(const Profile& /*profile*/, const State& /*state*/, const Extension& /*command*/) {
  throw OutOfScope("the specification does not cover this op");
}

}  // namespace

std::vector<Outcome> outcomes(const Profile& profile, const State& state, const Command& command) {
  require_in_scope(profile, state, command);
  Outcomes all;
  for (const Outcome& applied :
       std::visit([&](const auto& kind) { return apply(profile, state, kind); }, command))
    add_new(all, push_until_at_rest(profile, applied));
  return all;
}

}  // namespace mqspec::spec
