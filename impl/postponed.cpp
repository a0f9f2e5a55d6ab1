// Delayed messages wait outside the store.
#include "impl/broker.hpp"

namespace mqspec::impl {

void Broker::postpone(Message* message, Number delay_ms, Number order) {
  message->queue->delayed.emplace(message->arrival, message);
  set_timer(message, Due{now_ms_ + delay_ms, order, message->arrival});
}

void Broker::call_off_delay(Message* message) {
  message->queue->delayed.erase(message->arrival);
  set_timer(message, std::nullopt);
}

void Broker::join(Message* message) {
  Queue& queue = *message->queue;
  call_off_delay(message);
  schedule(queue);
  const bool expired = message->can_expire() && message->extras->expires_at_ms <= now_ms_;
  if (expired && profile_.expiry != Expiry::at_head) {
    bury(message);
    return;
  }
  if (expired) message->extras->expired = true;
  if (profile_.sequence_rises == SequenceRises::per_partition_once_ready) message->sequence = ++arrivals_;
  watch_expiry(message);
  // The partition accepted the message before any outage.
  const bool is_out = !queue.store.is_available(message->partition);
  queue.store.recover(message->partition);
  queue.store.push_to(message->partition, queue.level_of(*message), &*message);
  if (is_out) queue.store.fail(message->partition);
  trim(queue);
}

}  // namespace mqspec::impl
