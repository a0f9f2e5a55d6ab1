// A message enters: one queue by name, or several through an exchange.
#include "model/rules.hpp"

namespace mqspec::model {
namespace {

bool is_amount(std::optional<Number> value) { return !value || (0 <= *value && *value <= largest_number); }

// priority.range, session.key
Refusals faults_of(Turn& turn, const Publish& command) {
  const Profile& profile = turn.profile;
  Refusals refusals;
  if (command.priority) {
    turn.cite(Rule::priority_range);
    const bool in_range =
        profile.least_priority <= *command.priority && *command.priority <= profile.most_priority;
    if (!in_range && turn.enforces(profile.priority_out_of_range)) {
      refusals.push_back({Error::invalid, Rule::priority_range});
    }
  }
  if (!is_amount(command.size) || !is_amount(command.ttl_ms))
    refusals.push_back({Error::invalid, Rule::declare_range});
  if (command.session && command.key && command.key != command.session) {
    refusals.push_back({Error::invalid, Rule::session_key});
  }
  return refusals;
}

Message message_of(const State& state, const Publish& command) {
  Message message;
  message.published = state.positions_given + 1;
  message.id = command.id;
  message.priority = command.priority;
  message.key = command.session ? command.session : command.key;
  message.in_session = command.session.has_value();
  message.size = command.size.value_or(std::ssize(command.id));
  message.ttl_ms = command.ttl_ms;
  message.persistent = command.persistent;
  return message;
}

// route.direct, route.fanout, route.each
void route(Turn& turn, const Router& router, const Publish& command) {
  const bool fanout = router.type == ExchangeType::fanout;
  Message message = message_of(turn.state, command);
  message.ready_by = fanout ? Rule::route_fanout : Rule::route_direct;
  turn.cite(message.ready_by);

  const auto bound = router.queues_by_key.find(fanout ? "" : command.routing_key);
  if (bound == router.queues_by_key.end()) return;
  Refusals refusals;
  const auto give_copy = [&](const Name& name) {
    for (const Refusal& refusal : admit(turn, turn.state.queues.at(name), message).refusals) {
      refusals.push_back({refusal.error, bound->second.size() > 1 ? Rule::route_each : refusal.rule});
    }
  };
  const std::set<Name> overtaken = choose_overtaken_copies(turn, bound->second, message);
  for (const Name& name : bound->second) {
    if (!overtaken.contains(name)) give_copy(name);
  }
  if (!overtaken.empty()) come_to_rest(turn);
  for (const Name& name : overtaken) give_copy(name);
  turn.refuses(refusals);
}

}  // namespace

void apply(Turn& turn, const Publish& command) {
  Refusals refusals = faults_of(turn, command);
  if (command.exchange) {
    const auto router = turn.state.exchanges.find(*command.exchange);
    if (router == turn.state.exchanges.end()) refusals.push_back({Error::not_found, Rule::name_missing});
    if (!turn.refuses(refusals)) route(turn, router->second, command);
    return;
  }
  Queue* queue = find_queue(turn, command.queue, refusals);
  if (turn.refuses(refusals) || queue == nullptr) return;
  const Placed placed = admit(turn, *queue, message_of(turn.state, command));
  if (!turn.refuses(placed.refusals)) turn.shown.partition = placed.home;
}

Placed admit(Turn& turn, Queue& queue, Message message) {
  message.arrival = ++turn.state.positions_given;
  if (is_over_length_limit(turn, queue, message)) {
    Placed refused{.refusals = {{Error::full, Rule::length_reject}}};
    if (!queue.unavailable.empty())
      refused.refusals.push_back({Error::unavailable, Rule::partition_unavailable});
    return refused;
  }
  Placed placed = turn.chooser.place(turn, queue, message);
  if (!placed.refusals.empty()) return placed;

  message.place = first_place(turn.profile, queue, message, placed.home);
  message.arrived_at_ms = turn.state.now_ms;
  if (const auto limit_ms = queue.declared.ttl_ms) {
    message.ttl_ms = std::min(*limit_ms, message.ttl_ms.value_or(*limit_ms));
  }
  add_bytes(queue, placed.home, message.size);
  make_ready(turn, queue, std::move(message));
  turn.stir(queue);
  return placed;
}

}  // namespace mqspec::model
