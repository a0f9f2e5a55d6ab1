// Which rules a step really put to the test. The model cites the rules that act; these are the ones that
// forbid.
#include <algorithm>

#include "oracle/judge/follower.hpp"

namespace mqspec::oracle {
namespace {

void cite_order(model::Turn& turn, const model::Queue& queue, const model::Message& first,
                const model::Message& second) {
  const bool tie = first.place.rank == second.place.rank;
  const auto rank = [&](Number priority) { return model::rank_of(turn.profile, queue, priority); };
  const bool has_levels = rank(turn.profile.least_priority) != rank(turn.profile.most_priority);
  const bool differ = first.priority.value_or(0) != second.priority.value_or(0);
  turn.cite(tie ? Rule::order_fifo : Rule::priority_order);
  if (tie && differ) turn.cite(has_levels ? Rule::priority_clamp : Rule::priority_ignored);
  if (has_levels && first.priority.has_value() != second.priority.has_value())
    turn.cite(Rule::priority_default);
  if (first.in_session && first.key == second.key) turn.cite(Rule::session_order);
  if (!first.deaths.empty() && !second.deaths.empty()) turn.cite(Rule::dead_letter_order);
  if (first.ready_by == Rule::restart_durable) turn.cite(Rule::restart_order);
}

}  // namespace

void cite_delivery(model::Turn& turn, const model::Queue& queue, const model::Message& message,
                   const Delivery& seen) {
  turn.cite(Rule::delivery_known);
  if (seen.priority && message.priority) turn.cite(Rule::priority_preserved);
  if (seen.redelivered)
    turn.cite(message.ready_by == Rule::restart_durable ? Rule::restart_flags : Rule::delivery_redelivered);
  if (seen.delivery_count) turn.cite(Rule::dead_letter_count);
  if (queue.partitions() > 1) turn.cite(Rule::partition_order);
  if (message.in_session) turn.cite(Rule::session_key);
  const auto next = std::next(queue.ready.find(message));
  if (next != queue.ready.end() && next->place.home == message.place.home)
    cite_order(turn, queue, message, *next);
}

void cite_restraint(model::Turn& turn, const Step& step) {
  const model::Queue* named = queue_named_by(turn.state, step.command);
  if (named == nullptr || named->ready.empty()) return;
  const model::Queue& queue = *named;
  const auto is_full = [&](const Name& consumer) {
    return model::credit_of(turn.profile, turn.state.consumers.at(consumer).subscription.value()) ==
           model::Credit::none;
  };
  if (std::ranges::any_of(queue.subscribers, is_full)) turn.cite(Rule::prefetch_limit);
  const auto* get = std::get_if<Get>(&step.command);
  const auto is_passed_over = [&](const Name& consumer) {
    return model::is_locked_against(queue, *queue.ready.begin(), consumer);
  };
  if ((get != nullptr && is_passed_over(get->consumer)) ||
      std::ranges::any_of(queue.subscribers, is_passed_over)) {
    turn.cite(Rule::session_exclusive);
  }
}

}  // namespace mqspec::oracle
