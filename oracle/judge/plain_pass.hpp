// A short cut through long cases that only publish, get, settle and count, on queues with one strict order.
#pragma once

#include <unordered_map>

#include "model/schema/features.hpp"
#include "oracle/judge/judge.hpp"

namespace mqspec::oracle {

/// It can only vouch for a case. Any other verdict is the judge's.
class PlainPass {
 public:
  explicit PlainPass(const Profile& profile) : profile_(profile) {}

  /// False if the step is wrong or not plain. Then it takes no more. No id may be published twice.
  bool accept(const Step& step);

 private:
  struct Message {
    Name id;
    Priority priority;
    Number deliveries = 0;
  };
  using Backlog = std::map<std::pair<Number, Number>, Message>;  // By rank and arrival.
  struct Queue {
    const machine::Queue* declared;
    Backlog ready{};
    std::unordered_map<Name, Backlog::node_type> held{};
  };

  bool is_in_scope(const Command& command);
  bool declare(const Step& step, const Name& name);
  bool publish(Queue& queue, const Publish& command);
  static bool get(Queue& queue, const Get& command, const std::optional<Delivery>& got);
  static bool settle(Queue& queue, const Settle& command);

  const Profile& profile_;
  Features used_;
  std::optional<Judge> declarations_;
  std::map<Name, Queue> queues_;
  Number arrivals_ = 0;
};

}  // namespace mqspec::oracle
