// Which partition takes a message, and outages. A plain queue is one partition.
#include "model/rules.hpp"

namespace mqspec::model {
namespace {

// partition.capacity
bool has_room(const Queue& queue, Home home, const Message& message) {
  return !queue.declared.max_bytes || bytes_in(queue, home) + message.size <= *queue.declared.max_bytes;
}

// partition.key
Placed place_by_key(Turn& turn, Queue& queue, const Message& message, const Name& key) {
  if (!queue.key_homes.contains(key)) {
    queue.key_homes[key] = static_cast<Home>(turn.pick(static_cast<std::size_t>(queue.partitions())));
  }
  turn.cite(message.in_session ? Rule::session_key : Rule::partition_key);
  Placed placed{queue.key_homes.at(key)};
  if (queue.unavailable.contains(placed.home))
    placed.refusals.push_back({Error::unavailable, Rule::partition_key});
  if (!has_room(queue, placed.home, message))
    placed.refusals.push_back({Error::full, Rule::partition_capacity});
  return placed;
}

// partition.round-robin, partition.failover
Placed place_in_turn(Turn& turn, Queue& queue, const Message& message) {
  const bool any_will_do = turn.profile.placement == Placement::unspecified;
  std::vector<Home> options;
  for (Number skipped = 0; skipped < queue.partitions() && (any_will_do || options.empty()); ++skipped) {
    const Home home = (queue.turn + skipped) % queue.partitions();
    if (!queue.unavailable.contains(home) && has_room(queue, home, message)) {
      options.push_back(home);
    } else if (queue.partitions() > 1) {
      turn.cite(Rule::partition_failover);
    }
  }
  if (std::ssize(queue.unavailable) == queue.partitions()) {
    Placed refused{.refusals = {{Error::unavailable, Rule::partition_unavailable}}};
    if (queue.partitions() == 1 && !has_room(queue, 0, message)) {
      refused.refusals.push_back({Error::full, Rule::partition_capacity});
    }
    return refused;
  }
  if (options.empty()) return {.refusals = {{Error::full, Rule::partition_capacity}}};

  const Home home = options[turn.pick(options.size())];
  if (!any_will_do && queue.partitions() > 1) {
    turn.cite(Rule::partition_round_robin);
    queue.turn = (home + 1) % queue.partitions();
  }
  return {home};
}

Queue* find_partition(Turn& turn, const Name& name, Number partition) {
  Refusals refusals;
  Queue* queue = find_queue(turn, name, refusals);
  if (queue != nullptr && (partition < 0 || partition >= queue->partitions())) {
    refusals.push_back({Error::not_found, Rule::name_missing});
  }
  return turn.refuses(refusals) ? nullptr : queue;
}

}  // namespace

Placed place_in_partition(Turn& turn, Queue& queue, const Message& message) {
  if (message.key && queue.partitions() > 1) return place_by_key(turn, queue, message, *message.key);
  return place_in_turn(turn, queue, message);
}

Number bytes_in(const Queue& queue, Home home) {
  const auto found = queue.bytes.find(home);
  return found == queue.bytes.end() ? 0 : found->second;
}

// partition.unavailable
void apply(Turn& turn, const Fail& command) {
  if (Queue* queue = find_partition(turn, command.queue, command.partition)) {
    turn.cite(Rule::partition_unavailable);
    queue->unavailable.insert(command.partition);
  }
}

void apply(Turn& turn, const Recover& command) {
  if (Queue* queue = find_partition(turn, command.queue, command.partition)) {
    queue->unavailable.erase(command.partition);
    turn.stir(*queue);
  }
}

Placed Chooser::place(Turn& turn, Queue& queue, const Message& message) {
  return place_in_partition(turn, queue, message);
}

bool Chooser::is_available(Turn& /*turn*/, Queue& queue, Home home) {
  return !queue.unavailable.contains(home);
}

}  // namespace mqspec::model
