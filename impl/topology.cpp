// Queues, exchanges, bindings, outages and restarts.
#include "impl/broker.hpp"

namespace mqspec::impl {

bool Broker::accepts(const Declare& command) const {
  const bool unsupported = (command.max_priority && !profile_.accepts_max_priority) ||
                           (command.partitions && !profile_.accepts_partitions) ||
                           (command.max_bytes && !profile_.accepts_max_bytes) ||
                           (command.delivery_limit && !profile_.accepts_delivery_limit) ||
                           (command.lease_ms && !profile_.accepts_lease) ||
                           (!command.durable && !profile_.accepts_transient_queue);
  return !(unsupported ||
           is_outside(command.max_priority, profile_.least_max_priority, profile_.most_max_priority) ||
           is_outside(command.partitions, 1, profile_.most_partitions) || is_outside(command.max_bytes, 1) ||
           is_outside(command.max_length, 0) || is_outside(command.delivery_limit, 1) ||
           is_outside(command.ttl_ms, 0) || is_outside(command.lease_ms, 1));
}

void Broker::run(const Declare& command) {
  Declare arguments = command;
  if (profile_.redeclare_ignores_delivery_limit && queues_.contains(command.queue)) {
    arguments.delivery_limit = queues_.at(command.queue).arguments.delivery_limit;
  }
  if (!accepts(arguments)) {
    shown_.error = Error::invalid;
    return;
  }
  const Number partitions = command.partitions.value_or(profile_.default_partitions);
  arguments.partitions = partitions;
  Number top_level = command.max_priority.value_or(0);
  if (command.max_priority == 0 && profile_.zero_max_priority_is_one) top_level = 1;

  const Queue& queue = queues_
                           .try_emplace(command.queue, arguments, static_cast<std::size_t>(partitions),
                                        static_cast<std::size_t>(top_level + 1), &memory_)
                           .first->second;
  if (queue.arguments != arguments) {
    shown_.error = Error::conflict;
  } else if (command.max_bytes) {
    shown_.capacity = *command.max_bytes * partitions;
  }
}

void Broker::run(const Exchange& command) {
  const Router& router = routers_.try_emplace(command.exchange, Router{command.type}).first->second;
  if (router.type != command.type) shown_.error = Error::conflict;
}

void Broker::run(const Bind& command) {
  Queue* queue = queue_named(command.queue);
  const auto found = routers_.find(command.exchange);
  if (queue == nullptr || found == routers_.end()) {
    shown_.error = Error::not_found;
    return;
  }
  Router& router = found->second;
  const Name key = router.type == ExchangeType::direct ? command.routing_key : Name();
  if (router.bindings.emplace(key, queue).second) router.bound[key].push_back(queue);
}

Queue* Broker::queue_named(const Name& name) {
  const auto found = queues_.find(name);
  if (found != queues_.end()) return &found->second;
  shown_.error = Error::not_found;
  return nullptr;
}

Queue* Broker::queue_with_partition(const Name& name, Number partition) {
  Queue* queue = queue_named(name);
  if (queue != nullptr && static_cast<std::size_t>(partition) < queue->store.partitions()) return queue;
  shown_.error = Error::not_found;
  return nullptr;
}

void Broker::run(const Fail& command) {
  if (Queue* queue = queue_with_partition(command.queue, command.partition)) {
    queue->store.fail(static_cast<std::size_t>(command.partition));
  }
}

void Broker::run(const Recover& command) {
  if (Queue* queue = queue_with_partition(command.queue, command.partition)) {
    queue->store.recover(static_cast<std::size_t>(command.partition));
    schedule(*queue);
  }
}

/// Writes the survivors back in the order in which they come out.
void Broker::reload(Queue& queue) {
  for (std::size_t partition = 0; partition < queue.store.partitions(); ++partition)
    queue.store.recover(partition);
  queue.store.restart_turn();
  queue.waiting.clear();
  queue.tombstones = 0;
  std::vector<Message*> survivors;
  while (queue.store.can_deliver()) {
    Message* message = queue.store.pop();
    if (message->is_tombstone) {
      free(message);
    } else if (queue.arguments.durable && message->persistent) {
      survivors.push_back(message);
    } else {
      unwatch_expiry(message);
      retire(message);
    }
  }
  for (Message* message : survivors)
    queue.store.push_to(message->partition, queue.level_of(*message), &*message);
}

void Broker::run(const Restart& /*command*/) {
  for (auto& [name, consumer] : consumers_) {
    consumer.subscription = 0;
    while (!consumer.holds.empty()) put_back(consumer.holds.front());
  }
  consumers_.clear();
  for (auto& [name, queue] : queues_) {
    reload(queue);
    schedule(queue);
  }

  const auto is_lost = [](const Queue* queue) { return !queue->arguments.durable; };
  std::erase_if(scheduled_, is_lost);
  for (Message* letter : letters_) {
    if (is_lost(letter->queue) || !letter->persistent) free(letter);
  }
  std::erase_if(letters_, [](const Message* letter) { return letter->queue == nullptr; });
  for (auto& [name, router] : routers_) {
    for (auto& [key, queues] : router.bound) std::erase_if(queues, is_lost);
    std::erase_if(router.bindings, [&](const auto& binding) { return is_lost(binding.second); });
  }
  std::erase_if(queues_, [&](const auto& entry) { return is_lost(&entry.second); });
}

}  // namespace mqspec::impl
