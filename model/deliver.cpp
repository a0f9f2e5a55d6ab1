// A message leaves for a consumer, by get or by push.
#include "model/rules.hpp"

namespace mqspec::model {
namespace {

// delivery.known, delivery.once, partition.order, partition.unavailable
std::vector<const Message*> deliverable(const Turn& turn, const Queue& queue, const Name& consumer) {
  std::vector<const Message*> messages;
  for (const Home home : occupied_homes(queue)) {
    if (queue.unavailable.contains(home)) continue;
    const std::vector<const Message*> next = next_in(turn, queue, home, &consumer);
    messages.insert(messages.end(), next.begin(), next.end());
  }
  return messages;
}

Delivery deliver(Turn& turn, Queue& queue, const Message& chosen, const Name& consumer, Via via, bool ack) {
  Delivery delivery = delivery_of(chosen);
  Message message = take_in_order(turn, queue, chosen);
  ++message.deliveries;
  if (ack) {
    discard(turn, queue, message, Rule::delivery_once);
  } else {
    hold(turn, queue, {std::move(message), consumer, via, turn.state.now_ms});
  }
  return delivery;
}

}  // namespace

// priority.preserved, delivery.redelivered, dead-letter.count
Delivery delivery_of(const Message& message) {
  Delivery delivery{.id = message.id, .priority = message.priority, .partition = message.place.home};
  if (!message.past_in_doubt) {
    delivery.redelivered = message.deliveries > 0;
    delivery.delivery_count = message.deliveries + 1;
  }
  if (!message.deaths.empty()) delivery.origin = message.deaths.front().queue;
  return delivery;
}

void apply(Turn& turn, const Get& command) {
  Refusals refusals;
  Queue* queue = find_queue(turn, command.queue, refusals);
  if (queue != nullptr && std::ssize(queue->unavailable) == queue->partitions()) {
    refusals.push_back({Error::unavailable, Rule::partition_unavailable});
  }
  if (turn.refuses(refusals) || queue == nullptr) return;

  turn.cite(Rule::delivery_available);
  if (const Message* message = turn.chooser.answer_get(turn, *queue, command.consumer)) {
    turn.shown.got = deliver(turn, *queue, *message, command.consumer, Via::get, command.ack);
  }
  turn.stir(*queue);
}

// delivery.available
const Message* Chooser::answer_get(Turn& turn, Queue& queue, const Name& consumer) {
  std::vector<const Message*> options = deliverable(turn, queue, consumer);
  if (options.empty() || turn.profile.get_may_be_empty) options.push_back(nullptr);
  return options[turn.pick(options.size())];
}

// push.subscribed
void apply(Turn& turn, const Consume& command) {
  Refusals refusals;
  Queue* queue = find_queue(turn, command.queue, refusals);
  if (subscription_of(turn.state, command.consumer) != nullptr) {
    refusals.push_back({Error::conflict, Rule::push_subscribed});
  }
  if (command.prefetch.value_or(0) < 0) refusals.push_back({Error::invalid, Rule::declare_range});
  if (turn.refuses(refusals) || queue == nullptr) return;

  turn.state.consumers[command.consumer].subscription =
      Subscription{command.queue, command.prefetch, command.ack};
  queue->subscribers.insert(command.consumer);
  turn.stir(*queue);
}

const Subscription* subscription_of(const State& state, const Name& consumer) {
  const auto known = state.consumers.find(consumer);
  return known != state.consumers.end() && known->second.subscription ? &*known->second.subscription
                                                                      : nullptr;
}

// prefetch.limit
Credit credit_of(const Profile& profile, const Subscription& subscription) {
  const auto below = [&](Number limit) { return subscription.holding < limit ? Credit::some : Credit::none; };
  if (subscription.ack) return Credit::some;
  if (const Number prefetch = subscription.prefetch.value_or(0); prefetch > 0) return below(prefetch);
  if (profile.prefetch_zero == PrefetchZero::capped) return below(profile.prefetch_cap);
  if (profile.prefetch_zero == PrefetchZero::unlimited || !subscription.prefetch) return Credit::some;
  return profile.prefetch_zero == PrefetchZero::nothing ? Credit::none : Credit::unspecified;
}

// push.eager
std::optional<Offer> Chooser::next_push(Turn& turn, Queue& queue) {
  std::vector<std::optional<Offer>> options;
  bool due = false;
  for (const Name& consumer : queue.subscribers) {
    const Credit credit = credit_of(turn.profile, turn.state.consumers.at(consumer).subscription.value());
    if (credit == Credit::none) continue;
    for (const Message* message : deliverable(turn, queue, consumer)) {
      options.emplace_back(Offer{message, consumer});
      due = due || credit == Credit::some;
    }
  }
  if (!due) options.emplace_back();
  return options[turn.pick(options.size())];
}

bool push_one(Turn& turn, Queue& queue) {
  if (queue.subscribers.empty()) return false;
  const std::optional<Offer> offer = turn.chooser.next_push(turn, queue);
  if (!offer) return false;
  turn.cite(Rule::push_eager);
  turn.cite(Rule::push_subscribed);
  const bool ack = turn.state.consumers.at(offer->consumer).subscription.value().ack;
  turn.shown.pushed.push_back(
      {offer->consumer, deliver(turn, queue, *offer->message, offer->consumer, Via::subscription, ack)});
  return true;
}

}  // namespace mqspec::model
