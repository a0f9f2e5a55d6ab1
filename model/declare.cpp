// Queues, exchanges and bindings come into being.
#include "model/rules.hpp"

namespace mqspec::model {
namespace {

bool fits(std::optional<Number> argument, bool accepted, Number least, Number most = largest_number) {
  return !argument || (accepted && least <= *argument && *argument <= most);
}

// declare.range
bool in_range(const Profile& profile, const Declare& wanted) {
  return fits(wanted.max_priority, profile.accepts_max_priority, profile.least_max_priority,
              profile.most_max_priority) &&
         fits(wanted.partitions, profile.accepts_partitions, 1, profile.most_partitions) &&
         fits(wanted.max_bytes, profile.accepts_max_bytes, 1) && fits(wanted.max_length, true, 0) &&
         fits(wanted.delivery_limit, profile.accepts_delivery_limit, 1) && fits(wanted.ttl_ms, true, 0) &&
         fits(wanted.lease_ms, profile.accepts_lease, 1) &&
         (wanted.durable || profile.accepts_transient_queue);
}

// partition.capacity
void show_capacity(Turn& turn, const Queue& queue) {
  if (!queue.declared.max_bytes) return;
  turn.cite(Rule::partition_capacity);
  turn.shown.capacity = *queue.declared.max_bytes * queue.partitions();
}

}  // namespace

// declare.idempotent, declare.immutable
void apply(Turn& turn, const Declare& command) {
  const auto existing = turn.state.queues.find(command.queue);
  const bool exists = existing != turn.state.queues.end();
  Declare wanted = command;
  if (exists && turn.profile.redeclare_ignores_max_priority) {
    wanted.max_priority = existing->second.declared.max_priority;
  }

  if (exists && turn.profile.redeclare_ignores_delivery_limit) {
    wanted.delivery_limit = existing->second.declared.delivery_limit;
  }

  Refusals refusals;
  if (!in_range(turn.profile, wanted)) refusals.push_back({Error::invalid, Rule::declare_range});
  wanted.partitions = wanted.partitions.value_or(turn.profile.default_partitions);
  if (exists && wanted != existing->second.declared && turn.enforces(turn.profile.changed_redeclare)) {
    refusals.push_back({Error::conflict, Rule::declare_immutable});
  }
  if (turn.refuses(refusals)) return;

  turn.cite(exists ? Rule::declare_idempotent : Rule::declare_range);
  show_capacity(turn, turn.state.queues.try_emplace(command.queue, Queue{wanted}).first->second);
}

void apply(Turn& turn, const Exchange& command) {
  const auto [router, is_new] = turn.state.exchanges.try_emplace(command.exchange, Router{command.type});
  if (is_new) return;
  if (router->second.type == command.type) {
    turn.cite(Rule::declare_idempotent);
  } else if (turn.enforces(turn.profile.changed_redeclare)) {
    turn.refuses({{Error::conflict, Rule::declare_immutable}});
  }
}

void apply(Turn& turn, const Bind& command) {
  Refusals refusals;
  const Queue* queue = find_queue(turn, command.queue, refusals);
  if (!turn.state.exchanges.contains(command.exchange))
    refusals.push_back({Error::not_found, Rule::name_missing});
  if (turn.refuses(refusals) || queue == nullptr) return;

  Router& router = turn.state.exchanges.at(command.exchange);
  router.queues_by_key[router.type == ExchangeType::fanout ? "" : command.routing_key].insert(command.queue);
}

}  // namespace mqspec::model
