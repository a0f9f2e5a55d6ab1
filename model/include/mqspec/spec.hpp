// The specification of FIFO, priority and partitioned queues. docs/specification.md is the same in prose.
#pragma once

#include <map>
#include <set>
#include <stdexcept>

#include "mqspec/observation.hpp"
#include "mqspec/profile.hpp"

namespace mqspec::spec {

struct Holder {
  Name consumer{};
  bool by_subscription = false;  ///< By the one that it has now, so the message counts against its prefetch.
  bool operator==(const Holder&) const = default;
};

struct Message {
  Name id{};
  Priority priority{};
  Number size = 0;
  Number partition = 0;
  Number deliveries = 0;
  std::optional<Holder> holder{};  ///< Empty while the message is ready.
  bool operator==(const Message&) const = default;
};

struct Queue {
  Declare declared{};               ///< With `partitions` filled in.
  std::vector<Message> messages{};  ///< Ready and held, in publish order.
  Number turn = 0;                  ///< Where round robin looks first.
  std::set<Number> unavailable{};
  std::map<Name, Number> key_partitions{};
  bool operator==(const Queue&) const = default;
};

struct State {
  std::map<Name, Queue> queues{};
  std::map<Name, ExchangeType> exchanges{};
  std::vector<Bind> bindings{};
  std::map<Name, Consume> subscriptions{};  ///< By consumer.
  bool operator==(const State&) const = default;
};

struct Outcome {
  Observation observation{};
  State state{};
  bool operator==(const Outcome&) const = default;
};

/// `what()` names the op, field or knob.
struct OutOfScope : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// Every outcome that the rules allow, and at least one. Ids are unique. There may be exponentially many:
/// this is for reading and for small cases, and mqspec::step is for large ones. Throws OutOfScope.
std::vector<Outcome> outcomes(const Profile& profile, const State& state, const Command& command);

/// Throws OutOfScope for limits, time, sessions and the other extensions, and for a knob that it does not
/// read and that bears on the command.
void require_in_scope(const Profile& profile, const Command& command);
/// Also where a message is on the last delivery that the profile's default limit allows.
void require_in_scope(const Profile& profile, const State& state, const Command& command);

}  // namespace mqspec::spec
