#include "oracle/generate/moves.hpp"
#include "model/schema/vocabulary.hpp"

#include <algorithm>

namespace mqspec::oracle {

Moves moves_of(const std::vector<Step>& steps) {
  Moves moves;
  moves.reserve(steps.size());
  for (const Step& step : steps) moves.push_back({step.command});
  return moves;
}

template <class Kind>
Kind Holdings::aimed(Kind command, std::size_t held_index, bool may_name_origin) const {
  const auto is_copy = [&](const Held& held) { return held.id == command.id && held.queue == command.queue; };
  const auto own = std::ranges::find_if(held_, [&](const Held& held) {
    return is_copy(held) && command.origin.value_or(held.origin) == held.origin;
  });
  const Held& chosen = own != held_.end() ? *own : held_[held_index % held_.size()];
  command.queue = chosen.queue;
  command.id = chosen.id;
  const bool names_it = may_name_origin && (command.origin || std::ranges::count_if(held_, is_copy) > 1);
  command.origin = names_it ? std::optional(chosen.origin) : std::nullopt;
  return command;
}

std::optional<Command> Holdings::resolve(const Move& move, bool may_name_origin) const {
  if (!move.held_index) return move.command;
  if (held_.empty()) return std::nullopt;
  if (const auto* extend = std::get_if<Extend>(&move.command))
    return aimed(*extend, *move.held_index, may_name_origin);
  return aimed(std::get<Settle>(move.command), *move.held_index, may_name_origin);
}

void Holdings::note_delivery(const Name& queue, const Delivery& delivery, const Name& consumer) {
  const Name& origin = delivery.origin ? *delivery.origin : queue;
  std::erase_if(held_, [&](const Held& held) {
    return held.id == delivery.id && held.queue == queue && held.origin == origin;
  });
  held_.push_back({queue, delivery.id, origin, consumer});
}

void Holdings::note(const Step& step) {
  const Observation& seen = step.observation;
  if (const auto* get = std::get_if<Get>(&step.command); get != nullptr && !get->ack) {
    for (const Delivery& got : got_in(seen)) note_delivery(get->queue, got, get->consumer);
  } else if (const auto* consume = std::get_if<Consume>(&step.command); consume != nullptr && !seen.error) {
    std::erase_if(subscriptions_,
                  [&](const Consume& earlier) { return earlier.consumer == consume->consumer; });
    subscriptions_.push_back(*consume);
  } else if (const auto* settle = std::get_if<Settle>(&step.command);
             settle != nullptr && (!seen.error || (seen.error != Error::unavailable && !settle->delivery))) {
    const auto settled = std::ranges::find_if(held_, [&](const Held& held) {
      return held.id == settle->id && held.queue == settle->queue &&
             settle->origin.value_or(held.origin) == held.origin;
    });
    if (settled != held_.end()) held_.erase(settled);
  } else if (const auto* close = std::get_if<Close>(&step.command)) {
    std::erase_if(held_, [&](const Held& held) { return held.consumer == close->consumer; });
  } else if (std::holds_alternative<Restart>(step.command)) {
    held_.clear();
  }
  for (const Push& push : seen.pushed) {
    const auto subscription = std::ranges::find(subscriptions_, push.consumer, &Consume::consumer);
    if (subscription != subscriptions_.end() && !subscription->ack)
      note_delivery(subscription->queue, push.delivery, push.consumer);
  }
}

}  // namespace mqspec::oracle
