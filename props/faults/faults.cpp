#include "props/faults/makers.hpp"

#include <algorithm>

namespace mqspec::props {
namespace {

machine::Subscription* subscription_holding(Scene& scene) {
  const Settle* settle = scene.as<Settle>();
  if (!scene.is_requeue() || scene.queue() == nullptr) return nullptr;
  for (const auto& [copy, held] : scene.queue()->held) {
    if (copy.first == settle->id && held.held_by == machine::HeldBy::subscription)
      return &*scene.state.consumers.at(held.consumer).subscription;
  }
  return nullptr;
}

std::vector<Fault> faults_of_order() {
  return {
      in_backlog("ties-reversed",
                 [](const Queue& queue, Message& message) {
                   message.place.position = queue.declared.max_priority ? -message.arrival : message.arrival;
                 }),
      with_knob("clamp-off", [](Profile& profile) { profile.priority_levels = Levels::uncapped; }),
      with_knob("default-priority-one", [](Profile& profile) { profile.default_priority = 1; }),
      with_knob("plain-queue-sorts",
                [](Profile& profile) { profile.priority_applies = PriorityApplies::always; }),
      in_backlog("levels-above-63-tie",
                 [](const Queue&, Message& message) {
                   message.place.rank = std::max<Number>(message.place.rank, -63);
                 }),
      {.name = "deep-backlog-reordered",
       .after =
           [](Scene& scene) {
             if (scene.as<Publish>() == nullptr || scene.queue() == nullptr ||
                 scene.queue()->ready.size() != 257)
               return;
             scene.edit_ready([](const Queue&, Message& message) {
               if (message.arrival == 200) message.place.position = 250;
             });
           },
       .depth = Depth::large},
      before("above-maximum-lost",
             [](Scene& scene) {
               const Publish* publish = scene.as<Publish>();
               const std::optional<Number> cap =
                   scene.queue() != nullptr ? scene.queue()->declared.max_priority : std::nullopt;
               scene.is_swallowed =
                   publish != nullptr && cap && publish->priority > cap && publish->priority <= 255;
             }),
      loses_priority_on("requeue-loses-priority", Rule::requeue_position),
      with_knob("requeue-to-back", [](Profile& profile) { profile.requeue = ReturnTo::back; }),
      with_knob("requeue-to-front", [](Profile& profile) { profile.requeue = ReturnTo::front; }),
      in_backlog("requeue-to-middle",
                 [](const Queue&, Message& message) {
                   message.place.position =
                       (2 * message.arrival) + (message.deliveries > 0 ? 3 : 0) - 1'000'000;
                 }),
      with_knob("close-to-back", [](Profile& profile) { profile.close = ReturnTo::back; }),
  };
}

std::vector<Fault> faults_of_consumers() {
  return {
      in_deliveries("first-delivery-flagged", [](Delivery& delivery) { delivery.redelivered = true; }),
      in_deliveries("redelivery-not-flagged", [](Delivery& delivery) { delivery.redelivered = false; }),
      in_deliveries("priority-not-shown", [](Delivery& delivery) { delivery.priority = Priority(); }),
      before("priority-queue-never-pushes",
             [](Scene& scene) {
               scene.is_swallowed = scene.as<Consume>() != nullptr && scene.queue() != nullptr &&
                                    scene.queue()->declared.max_priority;
             }),
      before("credit-twice-on-return",
             [](Scene& scene) {
               if (machine::Subscription* subscription = subscription_holding(scene)) --subscription->holding;
             }),
      before("full-window-blocks-redelivery",
             [](Scene& scene) {
               if (machine::Subscription* subscription = subscription_holding(scene)) ++subscription->holding;
             }),
      after("cancel-stops-others",
            [](Scene& scene) {
              for (auto& [name, queue] : scene.state.queues) {
                if (scene.as<Cancel>() != nullptr) queue.subscribers.clear();
              }
            }),
      before("closed-consumer-served",
             [](Scene& scene) {
               const Close* close = scene.as<Close>();
               scene.is_swallowed = close != nullptr && scene.state.consumers.contains(close->consumer) &&
                                    scene.state.consumers.at(close->consumer).holds.empty() &&
                                    scene.state.consumers.at(close->consumer).pushed.empty();
             }),
      after("close-loses-messages",
            [](Scene& scene) {
              for (auto& [name, queue] : scene.state.queues)
                scene.take_out(
                    queue, [](const Message& message) { return message.ready_by == Rule::close_returns; });
            }),
      before("reject-requeues",
             [](Scene& scene) {
               if (Settle* settle = scene.as<Settle>();
                   settle != nullptr && settle->how == Settlement::reject)
                 settle->how = Settlement::requeue;
             }),
      with_knob("purge-takes-held", [](Profile& profile) { profile.purge_takes_held = true; }),
      with_knob("cancel-returns", [](Profile& profile) { profile.cancel = OnCancel::returns; }),
      with_knob("prefetch-zero-stalls",
                [](Profile& profile) { profile.prefetch_zero = PrefetchZero::nothing; }),
      with_knob("count-includes-held", [](Profile& profile) { profile.count = Counted::ready_and_held; }),
      with_knob("second-ack-accepted", [](Profile& profile) { profile.second_settle = Strictness::ignored; }),
  };
}

std::vector<Fault> faults_of_routes_and_partitions() {
  return {
      with_knob("redeclare-accepted",
                [](Profile& profile) { profile.changed_redeclare = Strictness::ignored; }),
      before("direct-acts-as-fanout",
             [](Scene& scene) {
               if (Bind* bind = scene.as<Bind>()) bind->routing_key.clear();
               if (Publish* publish = scene.as<Publish>()) publish->routing_key.clear();
             }),
      after("outage-loses-messages",
            [](Scene& scene) {
              if (scene.as<Fail>() != nullptr && !scene.shown.error) {
                scene.take_out(*scene.queue(), [&](const Message& message) {
                  return message.place.partition == scene.as<Fail>()->partition;
                });
              }
            }),
      before("failover-skips-two",
             [](Scene& scene) {
               Queue* queue =
                   scene.as<Publish>() != nullptr && !scene.as<Publish>()->key ? scene.queue() : nullptr;
               if (queue != nullptr && queue->unavailable.contains(queue->turn))
                 queue->turn = (queue->turn + 2) % queue->partitions();
             }),
      before("outage-stops-all-gets",
             [](Scene& scene) {
               scene.is_swallowed =
                   scene.as<Get>() != nullptr && scene.queue() != nullptr &&
                   std::ssize(scene.queue()->unavailable) == scene.queue()->partitions() - 1 &&
                   scene.queue()->partitions() > 1;
             }),
      after("key-moves",
            [](Scene& scene) {
              if (scene.as<Publish>() == nullptr || scene.queue() == nullptr) return;
              for (auto& [key, partition] : scene.queue()->key_partitions)
                partition = (partition + 1) % scene.queue()->partitions();
            }),
      after("key-takes-a-turn",
            [](Scene& scene) {
              if (scene.as<Publish>() != nullptr && scene.as<Publish>()->key && scene.queue() != nullptr)
                scene.queue()->turn = (scene.queue()->turn + 1) % scene.queue()->partitions();
            }),
      before("held-takes-no-room",
             [](Scene& scene) {
               if (scene.queue() != nullptr && scene.queue()->ready.empty()) scene.queue()->bytes.clear();
             }),
  };
}

std::vector<Fault> faults_of_limits_and_time() {
  return {
      {.name = "length-limit-per-level",
       .before =
           [](Scene& scene) {
             Queue* queue = scene.as<Publish>() != nullptr ? scene.queue() : nullptr;
             if (queue == nullptr || !queue->declared.max_length) return;
             const Number rank = machine::rank_of({}, *queue, scene.as<Publish>()->priority);
             const auto on_other_levels = std::ranges::count_if(
                 queue->ready, [&](const Message& message) { return message.place.rank != rank; });
             if (on_other_levels >= *queue->declared.max_length && on_other_levels > 0)
               ++*queue->declared.max_length;
           }},
      in_backlog("dead-letters-out-of-order",
                 [](const Queue&, Message& message) {
                   message.place.position = message.deaths.empty() ? message.arrival : -message.arrival;
                 }),
      in_backlog("dead-letter-expires-again",
                 [](const Queue&, Message& message) {
                   if (!message.deaths.empty() && !message.deaths.back().since_rejection.empty() &&
                       !message.ttl_ms)
                     message.ttl_ms = 10;
                 }),
      before("delivery-limit-off-by-one",
             [](Scene& scene) {
               if (Declare* declare = scene.as<Declare>(); declare != nullptr && declare->delivery_limit > 0)
                 ++*declare->delivery_limit;
             }),
      in_backlog("expiry-late",
                 [](const Queue&, Message& message) {
                   message.ttl_ms = message.ttl_ms == 10 ? 11 : message.ttl_ms;
                 }),
      before("late-settle-accepted",
             [](Scene& scene) {
               if (scene.as<Settle>() == nullptr || scene.queue() == nullptr) return;
               scene.is_swallowed = std::ranges::any_of(scene.queue()->ready, [&](const Message& message) {
                 return message.id == scene.as<Settle>()->id && message.ready_by == Rule::lease_expiry;
               });
             }),
      loses_priority_on("lease-loses-priority", Rule::lease_expiry),
      in_backlog("session-shared", [](const Queue&, Message& message) { message.in_session = false; }),
      loses_priority_on("restart-loses-priority", Rule::restart_durable),
      with_knob("transient-survives", [](Profile& profile) { profile.restart_keeps_transient = true; }),
  };
}

}  // namespace

const std::vector<Fault>& all_faults() {
  static const std::vector<Fault> faults = [] {
    std::vector<Fault> all;
    for (const auto& group :
         {faults_of_order(), faults_of_consumers(), faults_of_routes_and_partitions(),
          faults_of_limits_and_time(), faults_of_delays(), faults_of_deduplication(), faults_of_leases(),
          faults_of_batches_and_peeks(), faults_of_contents(), faults_of_depth()}) {
      all.insert(all.end(), group.begin(), group.end());
    }
    return all;
  }();
  return faults;
}

}  // namespace mqspec::props
