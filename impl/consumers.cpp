// Delivering, holding and settling.
#include <limits>

#include "impl/broker.hpp"

namespace mqspec::impl {
namespace {

bool is_copy_meant(const Message& message, const Settle& command) {
  if (command.delivery && *command.delivery != message.deliveries) return false;
  if (!command.origin) return true;
  const Extras* extras = message.extras.get();
  if (extras == nullptr || !extras->is_dead_letter) return *command.origin == command.queue;
  return *command.origin == extras->origin || *command.origin == extras->last_queue;
}

bool is_held_by_another(const Queue& queue, const Message& message, const Consumer* consumer) {
  if (!message.in_session()) return false;
  const auto session = queue.sessions.find(*message.extras->key);
  return session != queue.sessions.end() && session->second.first != consumer;
}

void unsubscribe(Consumer& consumer) {
  if (consumer.subscription != 0 && consumer.credit > 0)
    consumer.subscribed_to->waiting.erase(consumer.among_waiting);
  consumer.subscription = 0;
}

void start_waiting(Consumer& consumer) {
  auto& waiting = consumer.subscribed_to->waiting;
  consumer.among_waiting = waiting.insert(waiting.end(), &consumer);
}

}  // namespace

Consumer& Broker::consumer_named(const Name& name) {
  auto& [key, consumer] = *consumers_.try_emplace(name, &memory_).first;
  consumer.name = key;
  return consumer;
}

/// Holds the next message that this consumer may have. Those before it go back to their places.
Message* Broker::take_for(Queue& queue, const Consumer* consumer) {
  Message* found = nullptr;
  while (found == nullptr && queue.store.can_deliver()) {
    const Receipt receipt = queue.store.take();
    Message* message = *queue.store.find(receipt);
    const Extras* extras = message->extras.get();
    if (message->is_tombstone) {
      queue.store.settle(receipt);
      --queue.tombstones;
      free(message);
    } else if (extras != nullptr &&
               (extras->expired || (extras->ttl_ms > 0 && extras->expires_at_ms <= now_ms_) ||
                is_held_by_another(queue, *message, consumer))) {
      passed_over_.push_back(receipt);
    } else {
      message->receipt = receipt;
      found = message;
    }
  }
  for (const Receipt receipt : passed_over_) queue.store.requeue(receipt);
  passed_over_.clear();
  return found;
}

/// Without a holder, the message is acknowledged at once.
Delivery Broker::hand_over(Message* message, Consumer* holder, std::uint64_t subscription) {
  Queue& queue = *message->queue;
  unwatch_expiry(message);
  Delivery delivery{message->id, message->priority, message->deliveries != 0,
                    static_cast<Number>(message->partition), message->deliveries + 1};
  if (message->extras && message->extras->is_dead_letter) delivery.origin = message->extras->origin;
  ++message->deliveries;
  if (holder == nullptr) {
    queue.store.settle(message->receipt);
    retire(message);
    return delivery;
  }
  message->holder = holder;
  message->subscription = subscription;
  message->among_holds = holder->holds.insert(holder->holds.end(), message);
  queue.held.emplace(message->id, message);
  if (queue.arguments.lease_ms) {
    message->lease_ends_ms = now_ms_ + *queue.arguments.lease_ms;
    timers_.emplace(Due{message->lease_ends_ms, message->arrival, message->arrival}, message);
  }
  if (message->in_session()) {
    auto& [session_holder, messages] = queue.sessions[*message->extras->key];
    session_holder = holder;
    ++messages;
  }
  return delivery;
}

void Broker::run(const Get& command) {
  Queue* queue = queue_named(command.queue);
  if (queue == nullptr) return;
  if (queue->store.outages() == queue->store.partitions()) {
    shown_.error = Error::unavailable;
    return;
  }
  Consumer* consumer = command.ack && queue->sessions.empty() ? nullptr : &consumer_named(command.consumer);
  if (Message* message = take_for(*queue, consumer)) {
    shown_.got = hand_over(message, command.ack ? nullptr : consumer, 0);
    schedule(*queue);
  }
}

void Broker::run(const Consume& command) {
  Queue* queue = queue_named(command.queue);
  if (queue == nullptr) return;
  Consumer& consumer = consumer_named(command.consumer);
  const Number prefetch = command.prefetch.value_or(0);
  if (prefetch < 0 || consumer.subscription != 0) {
    shown_.error = prefetch < 0 ? Error::invalid : Error::conflict;
    return;
  }
  consumer.subscribed_to = queue;
  consumer.subscription = ++subscriptions_;
  consumer.acks_at_once = command.ack;
  consumer.credit = prefetch == 0 ? std::numeric_limits<Number>::max() : prefetch;
  start_waiting(consumer);
  schedule(*queue);
}

void Broker::push_while_possible(Queue& queue) {
  // A subscriber that can have nothing goes to the back too, until every one has been tried in vain.
  for (std::size_t tried = 0; tried < queue.waiting.size() && queue.store.can_deliver();) {
    Consumer& consumer = *queue.waiting.front();
    queue.waiting.splice(queue.waiting.end(), queue.waiting, consumer.among_waiting);
    Message* message = take_for(queue, &consumer);
    if (message == nullptr) {
      ++tried;
      continue;
    }
    tried = 0;
    shown_.pushed.push_back(
        {Name(consumer.name),
         hand_over(message, consumer.acks_at_once ? nullptr : &consumer, consumer.subscription)});
    if (!consumer.acks_at_once && --consumer.credit == 0) queue.waiting.pop_back();
    drop_expired_heads(queue);
  }
}

/// Ends the hold. The store still counts the message as taken.
void Broker::let_go(Message* message) {
  Queue& queue = *message->queue;
  Consumer& holder = *std::exchange(message->holder, nullptr);
  holder.holds.erase(message->among_holds);
  if (message->subscription != 0 && message->subscription == holder.subscription && ++holder.credit == 1) {
    start_waiting(holder);
  }
  auto entry = queue.held.equal_range(message->id).first;
  while (entry->second != message) ++entry;
  queue.held.erase(entry);
  if (queue.arguments.lease_ms) timers_.erase({message->lease_ends_ms, message->arrival, message->arrival});
  if (message->in_session()) {
    const auto session = queue.sessions.find(*message->extras->key);
    if (--session->second.second == 0) queue.sessions.erase(session);
  }
  schedule(queue);
}

void Broker::put_back(Message* message) {
  Queue& queue = *message->queue;
  let_go(message);
  const bool exhausted = message->deliveries == queue.arguments.delivery_limit;
  const bool expired = message->can_expire() && message->extras->expires_at_ms <= now_ms_;
  if (exhausted || (expired && profile_.expiry != Expiry::at_head)) {
    queue.store.settle(message->receipt);
    bury(message);
    return;
  }
  queue.store.requeue(message->receipt);
  if (expired) message->extras->expired = true;
  watch_expiry(message);
}

void Broker::run(const Settle& command) {
  Queue* queue = queue_named(command.queue);
  if (queue == nullptr) return;
  Message* message = nullptr;
  for (auto [entry, end] = queue->held.equal_range(command.id); entry != end; ++entry) {
    const bool is_older = message == nullptr || entry->second->arrival < message->arrival;
    if (is_older && is_copy_meant(*entry->second, command)) message = entry->second;
  }
  if (message == nullptr || !queue->store.is_available(message->partition)) {
    shown_.error = message == nullptr ? Error::not_held : Error::unavailable;
    return;
  }
  if (command.how == Settlement::requeue) {
    put_back(message);
    trim(*queue);
    return;
  }
  let_go(message);
  queue->store.settle(message->receipt);
  if (command.how == Settlement::reject) {
    bury(message, true);
  } else {
    retire(message);
  }
}

void Broker::run(const Cancel& command) {
  const auto consumer = consumers_.find(command.consumer);
  if (consumer != consumers_.end()) unsubscribe(consumer->second);
}

void Broker::run(const Close& command) {
  const auto found = consumers_.find(command.consumer);
  if (found == consumers_.end()) return;
  Consumer& consumer = found->second;
  unsubscribe(consumer);
  consumer.holds.sort(
      [](const Message* left, const Message* right) { return left->arrival < right->arrival; });
  while (!consumer.holds.empty()) put_back(consumer.holds.front());
  consumers_.erase(found);
  for (Queue* queue : scheduled_) trim(*queue);
}

}  // namespace mqspec::impl
