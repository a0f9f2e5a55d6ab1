// Commands as AMQP 1.0 links, transfers and dispositions.
#pragma once

#include <list>
#include <set>

#include "oracle/drivers/amqp10/management.hpp"

namespace mqspec::oracle::amqp10 {

class Client {
 public:
  struct Settings {
    bool quorum = false;
    std::string mark;  ///< On each message of this run.
    /// If given, every command goes to this queue, and a declare is not sent.
    std::optional<Name> existing_queue{};
  };

  Client(const Address& address, Milliseconds timeout, Settings settings);

  /// What the protocol has no way to say is not sent, rather than answered here on the broker's behalf.
  [[nodiscard]] bool can_send(const Command& command) const;
  Observation apply(const Command& command);
  std::vector<Push> poll();
  /// Gives back all that is held.
  void detach_all();

  Session& session() { return session_; }
  /// Null unless the broker is RabbitMQ 4 or later.
  Management* management() { return management_ ? &*management_ : nullptr; }

 private:
  struct Unsettled {
    Name origin;
    pn_delivery_t* delivery;
  };
  /// For one consumer's gets on a queue, or for one subscription.
  struct Receiver {
    enum class Use : std::uint8_t { gets, subscribed, cancelled };
    Link link;
    Name consumer;
    Name queue;
    Use use;
    std::multimap<Name, Unsettled> held{};
  };

  Observation run(const Declare& command);
  Observation run(const Exchange& command) { return management_.value().declare(command); }
  Observation run(const Bind& command) { return management_.value().bind(command); }
  Observation run(const Publish& command);
  Observation run(const Get& command);
  Observation run(const Consume& command);
  Observation run(const Settle& command);
  Observation run(const Cancel& command);
  Observation run(const Close& command);
  Observation run(const Count& command) { return management_.value().count(real_name(command.queue)); }
  Observation run(const Purge& command) { return management_.value().purge(command.queue); }
  Observation run(const auto& /*command*/) { return {.error = Error::adapter}; }

  [[nodiscard]] Name real_name(const Name& queue) const { return settings_.existing_queue.value_or(queue); }
  [[nodiscard]] std::string address_of(const Name& queue) const;
  Delivery receive(Receiver& receiver, const Transfer& transfer);
  void detach_if(const std::function<bool(const Receiver&)>& is_meant);
  void let_the_broker_catch_up(const Name& queue);

  Settings settings_;
  Session session_;
  std::optional<Management> management_;
  Link sender_ = nullptr;
  std::string sender_address_;
  std::list<Receiver> receivers_;
  std::vector<Push> pushes_;
  std::set<Name> limited_queues_;
};

}  // namespace mqspec::oracle::amqp10
