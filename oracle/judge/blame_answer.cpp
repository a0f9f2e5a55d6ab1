// Why a command's own answer is wrong: its error, its count or its partition.
#include <fmt/format.h>

#include <algorithm>

#include "oracle/format/vocabulary.hpp"
#include "oracle/judge/mismatch.hpp"
#include "oracle/text/escape.hpp"

namespace mqspec::oracle {
namespace {

Mismatch in_context(const model::Turn& turn, const Command& command, Mismatch mismatch) {
  if (const auto* settle = std::get_if<Settle>(&command)) mismatch.ids = {settle->id};
  if (const Name* consumer = consumer_of(command)) mismatch.consumer = *consumer;
  if (const Name* name = queue_of(command)) mismatch.queue = *name;
  const model::Queue* queue = queue_named_by(turn.state, command);
  if (queue == nullptr || std::holds_alternative<Declare>(command)) return mismatch;
  return about(*queue, std::move(mismatch));
}

bool has_cited(const model::Turn& turn, Rule rule) { return turn.cited.test(index_of(rule)); }

Rule rule_granting_publish(const model::Turn& turn, const model::Queue* queue, const Publish& publish,
                           Error seen) {
  if (seen == Error::invalid && publish.session) return Rule::session_key;
  if (seen == Error::invalid) return publish.priority ? Rule::priority_range : Rule::declare_range;
  if (queue == nullptr) return publish.exchange ? Rule::route_each : Rule::name_missing;
  if (seen != Error::unavailable && queue->declared.max_length) {
    return queue->declared.overflow == Overflow::reject ? Rule::length_reject : Rule::length_drop_head;
  }
  if (has_cited(turn, Rule::partition_failover)) return Rule::partition_failover;
  if (seen == Error::unavailable)
    return publish.key && queue->partitions() > 1 ? Rule::partition_key : Rule::partition_unavailable;
  return seen == Error::full || queue->declared.max_bytes || !publish.priority ? Rule::partition_capacity
                                                                               : Rule::priority_range;
}

Rule rule_granting(const model::Turn& turn, const Command& command, Error seen) {
  if (seen == Error::not_found) return Rule::name_missing;
  if (const auto* publish = std::get_if<Publish>(&command))
    return rule_granting_publish(turn, queue_named_by(turn.state, command), *publish, seen);
  if (seen == Error::unavailable && op_of(command) != Op::get) return Rule::partition_unavailable;
  switch (op_of(command)) {
    case Op::declare:
    case Op::exchange:
      return has_cited(turn, Rule::declare_idempotent) ? Rule::declare_idempotent : Rule::declare_range;
    case Op::get:
      return Rule::delivery_available;
    case Op::consume:
      return Rule::push_subscribed;
    case Op::ack:
    case Op::reject:
    case Op::requeue:
      return Rule::settle_held;
    case Op::cancel:
      return Rule::cancel_keeps;
    case Op::close:
      return Rule::close_returns;
    case Op::count:
      return Rule::count_ready;
    case Op::purge:
      return Rule::purge_ready;
    case Op::fail:
    case Op::recover:
      return Rule::partition_unavailable;
    case Op::restart:
      return Rule::restart_durable;
    case Op::advance:
      return Rule::declare_range;
    default:
      return Rule::name_missing;
  }
}

std::string answered(const Command& command, std::optional<Error> error) {
  return fmt::format("{} {}", name_of(op_of(command)),
                     error ? fmt::format("was refused as {}", name_of(*error)) : "succeeded");
}

}  // namespace

const model::Queue* queue_named_by(const model::State& state, const Command& command) {
  const Name* name = queue_of(command);
  const auto found = name != nullptr ? state.queues.find(*name) : state.queues.end();
  return found == state.queues.end() ? nullptr : &found->second;
}

Mismatch blame_refusal(const model::Turn& turn, const Command& command, Error seen) {
  Mismatch mismatch = in_context(turn, command,
                                 {.rule = rule_granting(turn, command, seen),
                                  .observed = answered(command, seen),
                                  .allowed = "success"});
  mismatch.waiting.clear();  // The model has carried the command out, so its backlog would mislead.
  return mismatch;
}

Mismatch blame_error(const model::Turn& turn, const Command& command, std::optional<Error> seen,
                     const model::Refusals& due) {
  std::set<std::string_view> names;
  for (const model::Refusal& refusal : due) names.insert(name_of(refusal.error));
  Mismatch mismatch{.rule = due.front().rule,
                    .observed = answered(command, seen),
                    .allowed = fmt::format("the error {}", fmt::join(names, " or "))};
  const auto* settle = std::get_if<Settle>(&command);
  const model::Queue* queue = queue_named_by(turn.state, command);
  if (settle != nullptr && queue != nullptr && mismatch.rule == Rule::settle_held) {
    const auto lapsed = [&](const model::Message& message) {
      return message.id == settle->id && message.ready_by == Rule::lease_expiry;
    };
    if (std::ranges::any_of(queue->ready, lapsed)) mismatch.rule = Rule::lease_late;
  }
  return in_context(turn, command, std::move(mismatch));
}

Mismatch blame_count(const model::Turn& turn, const Command& command, Number seen) {
  const Number due = turn.shown.count.value_or(0);
  const bool purged = std::holds_alternative<Purge>(command);
  Mismatch mismatch{.rule = purged ? Rule::purge_ready : Rule::count_ready,
                    .observed = fmt::format("{} gave {}", name_of(op_of(command)), seen),
                    .allowed = std::to_string(due)};
  const model::Queue* queue = queue_named_by(turn.state, command);
  if (queue == nullptr || purged || seen < 0) return in_context(turn, command, std::move(mismatch));

  if (!queue->held.empty()) mismatch.allowed += fmt::format(", while {} more are held", queue->held.size());
  if (seen > due && seen - due != std::ssize(queue->held)) {
    mismatch.question = Mismatch::Question::why_fewer;
    mismatch.excess = seen - due;
  }
  // A shortfall of exactly the messages that one rule made ready points at that rule.
  std::map<Rule, Number> by_cause;
  for (const model::Message& message : queue->ready)
    ++by_cause[message.expired ? Rule::ttl_notice : message.ready_by];
  for (const Rule cause : {Rule::close_returns, Rule::dead_letter_route, Rule::lease_expiry,
                           Rule::restart_durable, Rule::ttl_notice}) {
    if (by_cause[cause] == due - seen) mismatch.rule = cause;
  }
  return in_context(turn, command, std::move(mismatch));
}

Mismatch blame_placement(const model::Queue& queue, const Publish& command, Number seen,
                         std::optional<model::Home> due, bool skipped) {
  Rule rule =
      skipped || queue.unavailable.contains(seen) ? Rule::partition_failover : Rule::partition_round_robin;
  if (command.key) rule = Rule::partition_key;
  if (command.session) rule = Rule::session_key;
  return {.rule = rule,
          .observed = fmt::format("{} went to partition {}", quote(command.id), seen),
          .allowed = due ? fmt::format("partition {}", *due)
                         : "another partition, given the outages and sizes so far",
          .queue = queue.name(),
          .ids = {command.id},
          .question = Mismatch::Question::where_placed};
}

}  // namespace mqspec::oracle
