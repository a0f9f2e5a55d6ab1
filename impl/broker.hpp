// Maps commands onto the containers.
#pragma once

#include <deque>

#include "impl/records.hpp"
#include "mqspec/profile.hpp"

namespace mqspec::impl {

class Broker {
 public:
  explicit Broker(Profile profile) : profile_(std::move(profile)) {}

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
  Message* copy_for(const Queue& queue, const Publish& command);
  std::optional<Error> enqueue(Queue& queue, Message* message, const Name* key);
  Message* allocate();
  void free(Message* message);
  void retire(Message* message);

  // consumers.cpp
  void run(const Get& command);
  void run(const Consume& command);
  void run(const Settle& command);
  void run(const Cancel& command);
  void run(const Close& command);
  Consumer& consumer_named(const Name& name);
  Message* take_for(Queue& queue, const Consumer* consumer);
  Delivery hand_over(Message* message, Consumer* holder, std::uint64_t subscription);
  void push_while_possible(Queue& queue);
  void let_go(Message* message);
  void put_back(Message* message);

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

  Number now_ms_ = 0;
  std::pmr::map<Due, Message*> timers_{&memory_};
  std::vector<Queue*> scheduled_;
  std::pmr::list<Message*> letters_{&memory_};
  std::vector<Receipt> passed_over_;
  Observation shown_;
};

}  // namespace mqspec::impl
