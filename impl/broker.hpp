// Maps commands onto the containers.
#pragma once

#include <deque>

#include "impl/records.hpp"
#include "mqspec/profile.hpp"

namespace mqspec::impl {

class Broker {
 public:
  explicit Broker(Profile profile) : profile_(std::move(profile)) {}

  void show_sequences() { shows_sequences_ = true; }
  Observation apply(const Command& command);

 private:
  // topology.cpp
  void run(const Declare& command);
  void run(const Exchange& command);
  void run(const Bind& command);
  void run(const Fail& command);
  void run(const Recover& command);
  void run(const Restart& command);
  [[nodiscard]] bool accepts(const Declare& command) const;
  Queue* queue_named(const Name& name);
  Queue* queue_with_partition(const Name& name, Number partition);
  void reload(Queue& queue);

  // intake.cpp
  void run(const Publish& command);
  std::optional<Error> publish_to(Queue& queue, const Publish& command);
  Message* copy_for(const Queue& queue, const Publish& command);
  std::optional<Error> enqueue(Queue& queue, Message* message, const Name* key, Number delay_ms = 0);
  Message* allocate();
  void free(Message* message);
  void retire(Message* message);

  // requests.cpp
  void run(const Get& command);
  void run(const Peek& command);
  void run(const Consume& command);
  Queue* queue_to_read(const Name& name, std::optional<Number> max);
  Message* take_for(Queue& queue, const Consumer* consumer, bool only_looks = false);
  [[nodiscard]] Delivery describe(const Message& message) const;
  Delivery hand_over(Message* message, Consumer* taker, bool ack, std::uint64_t subscription,
                     std::optional<Number> lease_ms);
  void push_while_possible(Queue& queue);

  // consumers.cpp
  void run(const Settle& command);
  void run(const Extend& command);
  void run(const Cancel& command);
  void run(const Close& command);
  Consumer& consumer_named(const Name& name);
  Message* held_message(const Name& queue_name, const Name& id, const std::optional<Name>& origin,
                        std::optional<Number> delivery);
  void set_timer(Message* message, std::optional<Due> due);
  void let_go(Message* message);
  void put_back(Message* message, bool counts = true, Number delay_ms = 0);
  [[nodiscard]] bool close_counts(const Message& message) const;

  // locks.cpp
  [[nodiscard]] bool is_kept_from(const Message& message, const Consumer* consumer) const;
  SessionLockRecord* lock_for(const Message& message, Consumer* taker, bool ack);
  void set_lock_timer(Queue& queue, const Name& session, std::optional<Number> ends_ms);
  void free_lock_if_idle(Queue& queue, const Name& session);
  void end_lasting_locks(Consumer& consumer);
  void lapse(Queue& queue, const Name& session);

  // postponed.cpp
  void postpone(Message* message, Number delay_ms, Number order);
  void call_off_delay(Message* message);
  void join(Message* message);

  // upkeep.cpp
  void run(const Count& command);
  void run(const Purge& command);
  void run(const Advance& command);
  void schedule(Queue& queue);
  void work_until(Number horizon_ms);
  void fire(Message* message);
  void watch_expiry(Message* message);
  void unwatch_expiry(const Message* message);
  Message* take_head(Queue& queue, std::size_t partition);
  void drop_tombstones(Queue& queue, std::size_t partition);
  void drop_expired_heads(Queue& queue);
  void trim(Queue& queue);
  void bury(Message* message, bool rejected = false);
  void forward(Message* letter);

  Profile profile_;
  std::pmr::unsynchronized_pool_resource memory_;
  std::deque<Message> messages_;
  std::vector<Message*> free_messages_;
  std::unordered_map<Name, Queue> queues_;
  std::unordered_map<Name, Router> routers_;
  std::pmr::unordered_map<Name, Consumer> consumers_{&memory_};
  std::uint64_t subscriptions_ = 0;
  Number arrivals_ = 0;
  Number requests_ = 0;
  bool shows_sequences_ = false;

  Number now_ms_ = 0;
  std::pmr::map<Due, Message*> timers_{&memory_};
  std::map<Due, std::pair<Queue*, Name>> lock_timers_;
  std::vector<Queue*> scheduled_;
  std::pmr::list<Message*> letters_{&memory_};
  std::vector<Receipt> passed_over_;
  Observation shown_;
};

}  // namespace mqspec::impl
