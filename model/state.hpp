// All that a broker remembers, as plain values.
#pragma once

#include <list>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "mqspec/observation.hpp"
#include "mqspec/rule.hpp"

namespace mqspec::model {

/// Where a message is stored. The model itself uses partition numbers only. A judge that has not been
/// shown the partition hands out negative numbers as stand-ins.
using Home = Number;

enum class Lane : std::uint8_t {
  returns,  ///< Served before `main`.
  main,
  unranked,  ///< Messages without a priority, if the profile has no default. No order against other lanes.
  loose,     ///< Returned messages, if the profile does not say where they go. No order at all.
};

/// Comparing two places is the ordering rule: the smaller leaves first, and equal ones in any order.
struct Place {
  Home home = 0;
  Lane lane = Lane::main;
  Number rank = 0;      ///< The level, signed so that the most urgent is the smallest.
  Number position = 0;  ///< Grows with each arrival.
  auto operator<=>(const Place&) const = default;
};

/// Enough to find one copy of a message.
struct Ticket {
  Place place{};
  Name id{};
  Number arrival = 0;
  auto operator<=>(const Ticket&) const = default;
};

/// The past of a dead letter.
struct Death {
  Name queue;
  bool rejected = false;
  auto operator<=>(const Death&) const = default;
};

struct Message : Ticket {
  Priority priority{};
  std::optional<Name> key{};
  Number size = 0;
  Number deliveries = 0;
  Rule ready_by = Rule::delivery_available;  ///< The rule that last made it ready.

  bool in_session = false;  ///< The key is a session.
  bool persistent = true;
  bool expired = false;
  bool past_in_doubt = false;  ///< Its flag and its delivery count may show anything.
  Number arrived_at_ms = 0;
  Number published = 0;  ///< The publish order, in which an exchange's copies tie.
  std::optional<Number> ttl_ms{};
  std::vector<Death> deaths{};
  auto operator<=>(const Message&) const = default;
};

struct ByTicket {
  using is_transparent = void;
  bool operator()(const Ticket& left, const Ticket& right) const { return left < right; }
};
using Backlog = std::set<Message, ByTicket>;

enum class Via : std::uint8_t { get, subscription, cancelled_subscription };

struct Held {
  Message message;
  Name consumer;
  Via via = Via::get;
  Number since_ms = 0;
  auto operator<=>(const Held&) const = default;
};

/// Id and arrival. Dead-lettering can bring a second copy of an id into a queue.
using Copy = std::pair<Name, Number>;

struct SessionHolder {
  Name consumer;
  Number messages = 0;
  auto operator<=>(const SessionHolder&) const = default;
};

struct Queue {
  Declare declared;  ///< With `partitions` filled in.
  Backlog ready{};
  std::map<Copy, Held> held{};
  std::set<Name> subscribers{};
  Number main_lane_beat = 0;  ///< For two-to-one service: 0, 1, 2, 0, ...

  Number turn = 0;
  std::set<Home> unavailable{};
  std::map<Name, Home> key_homes{};
  std::map<Home, Number> bytes{};  ///< Kept only under `max_bytes`.

  bool overflowing = false;      ///< For lagging rejection.
  std::set<Ticket> unnoticed{};  ///< Expired, but still counted.
  std::map<Name, SessionHolder> sessions{};
  std::list<Message> lately_removed{};  ///< What a crash may bring back, oldest removal first.

  [[nodiscard]] const Name& name() const { return declared.queue; }
  [[nodiscard]] Number partitions() const { return declared.partitions.value_or(1); }
  auto operator<=>(const Queue&) const = default;
};

struct Subscription {
  Name queue;
  std::optional<Number> prefetch;
  bool ack = false;
  Number holding = 0;
  auto operator<=>(const Subscription&) const = default;
};

struct Consumer {
  std::optional<Subscription> subscription;
  std::set<std::pair<Name, Copy>> holds;  ///< Queue and copy.
  auto operator<=>(const Consumer&) const = default;
};

struct Router {
  ExchangeType type = ExchangeType::direct;
  std::map<Name, std::set<Name>> queues_by_key{};  ///< A fanout exchange uses the empty key only.
  auto operator<=>(const Router&) const = default;
};

/// Compares in firing order.
struct Deadline {
  Number at_ms = 0;
  Number order = 0;
  Rule rule = Rule::ttl_expiry;
  Name queue;
  Ticket ticket;
  auto operator<=>(const Deadline&) const = default;
};

struct State {
  std::map<Name, Queue> queues;
  std::map<Name, Router> exchanges;
  std::map<Name, Consumer> consumers;
  Number positions_given = 0;

  Number now_ms = 0;
  Number slack_ms = 0;  ///< This near a deadline, it may or may not have fired.
  std::set<Deadline> deadlines;
  auto operator<=>(const State&) const = default;
};

}  // namespace mqspec::model
