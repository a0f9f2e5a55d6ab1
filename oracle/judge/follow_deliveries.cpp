// Follows the deliveries of one step. Looks each one up rather than listing all that were allowed.
#include <algorithm>

#include "oracle/judge/follower.hpp"

namespace mqspec::oracle {

using model::Home;
using model::Message;
using model::Queue;

void Follower::collect_allowed(Queue& queue, Home home, const Name& consumer, const Delivery& seen,
                               std::vector<const Message*>& found) {
  if (home >= 0 ? queue.unavailable.contains(home) : !placement_of(queue).may_have_availability(home, true))
    return;
  const auto consider = [&](const Message& message) {
    if (model::has_expired(turn_.state, message) || model::is_locked_against(queue, message, consumer))
      return;
    if (seen.origin && !model::comes_from(queue, message, *seen.origin)) return;
    if (!compare_delivery(turn_.profile, queue, message, seen)) found.push_back(&message);
  };
  for (const Message* head : model::heads_of(turn_, queue, home, &consumer)) {
    if (head->id == seen.id && notebook_.dead_letter_queues.empty()) {
      consider(*head);
      continue;
    }
    for (auto tied = queue.ready.lower_bound(model::Ticket{head->place, seen.id});
         tied != queue.ready.end() && tied->place == head->place && tied->id == seen.id; ++tied) {
      consider(*tied);
    }
  }
}

/// The message that `seen` names, if the rules let it leave now.
const Message* Follower::find_allowed(Queue& queue, const Name& consumer, const Delivery& seen) {
  std::vector<const Message*> found;
  if (queue.partitions() == 1) {
    collect_allowed(queue, 0, consumer, seen, found);
    return found.empty() ? nullptr : found[turn_.pick(found.size())];
  }
  placement_of(queue).resolve_solved();
  const std::optional<Home> guess = notebook_.homes.find(queue, seen.id);
  if (guess && !notebook_.dead_letter_queues.contains(queue.name()))
    collect_allowed(queue, *guess, consumer, seen, found);
  if (found.empty()) {
    for (const Home home : model::occupied_homes(queue)) collect_allowed(queue, home, consumer, seen, found);
  }
  if (found.empty()) return nullptr;
  const Message* message = found[turn_.pick(found.size())];
  if (message->place.home >= 0 || !seen.partition) return message;

  // Now that its partition is known, it must be next there as well.
  if (!placement_of(queue).may_be(message->place.home, *seen.partition)) {
    Mismatch mismatch = blame_delivery(turn_, queue, consumer, seen, false);
    mismatch.rule = message->key ? Rule::partition_key : Rule::partition_order;
    mismatch.allowed =
        "another partition than " + std::to_string(*seen.partition) + ", given the outages so far";
    throw Mismatch(std::move(mismatch));
  }
  placement_of(queue).resolve(message->place.home, *seen.partition);
  found.clear();
  collect_allowed(queue, *seen.partition, consumer, seen, found);
  return found.empty() ? nullptr : found[turn_.pick(found.size())];
}

const Message* Follower::commit(Queue& queue, const Message& message, const Delivery& seen) {
  if (message.place.home < 0) {
    placement_of(queue).assume_availability(message.place.home, true);
    placement_of(queue).note_delivered(message.place.home);
  }
  if (notebook_.counts_rules) cite_delivery(turn_, queue, message, seen);
  return &message;
}

/// A message that `consumer` could have had. A hidden home is excused if it may be in an outage, and then is.
const Message* Follower::find_unexcused(Queue& queue, const Name& consumer) {
  for (auto first = queue.ready.begin(); first != queue.ready.end();
       first = model::start_of(queue, first->place.home + 1)) {
    const Home home = first->place.home;
    if (queue.unavailable.contains(home)) continue;
    const std::vector<const Message*> heads = model::heads_of(turn_, queue, home, &consumer);
    if (heads.empty()) continue;
    if (home >= 0 || !placement_of(queue).may_have_availability(home, false)) return heads.front();
    excused_ = excused_ || placement_of(queue).may_have_availability(home, true);
    placement_of(queue).assume_availability(home, false);
  }
  return nullptr;
}

const Message* Follower::answer_get(model::Turn& turn, Queue& queue, const Name& consumer) {
  const Observation& seen = step_.observation;
  if (seen.error) return nullptr;
  if (seen.got) {
    const Message* message = find_allowed(queue, consumer, *seen.got);
    if (message == nullptr) throw blame_delivery(turn, queue, consumer, *seen.got, false);
    return commit(queue, *message, *seen.got);
  }
  const Message* waiting = turn.profile.get_may_be_empty ? nullptr : find_unexcused(queue, consumer);
  if (waiting != nullptr) throw blame_silence(queue, *waiting, consumer, false);
  return nullptr;
}

const model::Subscription* Follower::subscription_to(const Queue& queue, const Stream& stream) const {
  if (stream.is_spent()) return nullptr;
  const Name& consumer = stream.pushes.front()->consumer;
  return queue.subscribers.contains(consumer) ? &turn_.state.consumers.at(consumer).subscription.value()
                                              : nullptr;
}

/// Whether another subscriber has yet to see this stream's next id. Leases can push one id twice in a step,
/// and then the trace may not say who had it first.
bool Follower::is_contested(const Queue& queue, const Stream& stream) {
  if (streams_.size() == 1 ||
      (!queue.declared.lease_ms && !notebook_.dead_letter_queues.contains(queue.name())))
    return false;
  if (pushes_by_id_.empty()) {
    for (const Stream& each : streams_) {
      for (std::size_t index = 0; index < each.pushes.size(); ++index) {
        pushes_by_id_.emplace(each.pushes[index]->delivery.id, std::pair(&each, index));
      }
    }
  }
  const auto [first, last] = pushes_by_id_.equal_range(stream.pushes[stream.next]->delivery.id);
  return std::any_of(first, last, [&](const auto& entry) {
    const auto [other, index] = entry.second;
    return other != &stream && index >= other->next && subscription_to(queue, *other) != nullptr;
  });
}

// A delivery never forbids another, so taking any push that is allowed finds an interleaving if there is one.
std::optional<model::Offer> Follower::next_push(model::Turn& turn, Queue& queue) {
  const auto take = [&](Stream& stream, const Message& message) {
    const Push& push = *stream.pushes[stream.next++];
    return model::Offer{commit(queue, message, push.delivery), push.consumer};
  };
  const auto allowed_for = [&](const Stream& stream) {
    const Push& push = *stream.pushes[stream.next];
    return find_allowed(queue, push.consumer, push.delivery);
  };
  std::vector<Stream*> contested;
  for (std::size_t tried = 0; tried < streams_.size();
       ++tried, last_stream_ = (last_stream_ + 1) % streams_.size()) {
    Stream& stream = streams_[last_stream_];
    const model::Subscription* subscription = subscription_to(queue, stream);
    if (subscription == nullptr || model::credit_of(turn.profile, *subscription) == model::Credit::none)
      continue;
    const Message* message = allowed_for(stream);
    if (message == nullptr) continue;
    if (!is_contested(queue, stream)) return take(stream, *message);
    contested.push_back(&stream);
  }
  if (!contested.empty()) {
    Stream& stream = *contested[turn.pick(contested.size())];
    if (const Message* message = allowed_for(stream)) return take(stream, *message);
  }
  if (!notebook_.pushes_are_steps) check_nothing_is_due(queue);
  return std::nullopt;
}

// push.eager
void Follower::check_nothing_is_due(Queue& queue) {
  if (queue.ready.empty()) return;
  if (queue.partitions() > 1) placement_of(queue).resolve_solved();
  for (const Name& consumer : queue.subscribers) {
    const model::Credit credit =
        model::credit_of(turn_.profile, turn_.state.consumers.at(consumer).subscription.value());
    excused_ = excused_ || credit == model::Credit::unspecified;
    const Message* waiting = credit == model::Credit::some ? find_unexcused(queue, consumer) : nullptr;
    if (waiting == nullptr) continue;

    // A wrong push says more than the right one that it displaced.
    auto wrong = std::ranges::find_if(
        streams_, [&](const Stream& stream) { return subscription_to(queue, stream) != nullptr; });
    if (wrong == streams_.end()) {
      wrong = std::ranges::find_if(streams_, [&](const Stream& stream) {
        return !stream.is_spent() &&
               model::subscription_of(turn_.state, stream.pushes.front()->consumer) == nullptr;
      });
    }
    Mismatch mismatch = wrong != streams_.end() ? blame_push(turn_, *wrong->pushes[wrong->next])
                                                : blame_silence(queue, *waiting, consumer, true);
    mismatch.push_is_due = wrong == streams_.end() || queue.subscribers.size() > 1;
    throw Mismatch(std::move(mismatch));
  }
}

}  // namespace mqspec::oracle
