// One step in progress, and the chooser that decides whatever the rules leave free.
#pragma once

#include <bitset>
#include <list>

#include "model/state.hpp"
#include "mqspec/profile.hpp"

namespace mqspec::model {

struct Turn;
using RuleSet = std::bitset<64>;

struct Refusal {
  Error error;
  Rule rule;
};
/// Every reason to refuse a command. Any one of their errors is right.
using Refusals = std::vector<Refusal>;

/// A home for a message, unless there are refusals.
struct Placed {
  Home home = 0;
  Refusals refusals{};
};

struct Offer {
  const Message* message;
  Name consumer;
};

/// Only `pick` has to be written: each other question lists its options by the rules and picks one.
/// A judge overrides them to follow an observation without listing anything.
class Chooser {
 public:
  Chooser() = default;
  Chooser(const Chooser&) = delete;
  Chooser& operator=(const Chooser&) = delete;
  virtual ~Chooser() = default;

  /// A number below `options`, which is at least 2.
  virtual std::size_t pick(std::size_t options) = 0;

  virtual Error error(Turn& turn, const Refusals& refusals);
  virtual const Message* answer_get(Turn& turn, Queue& queue, const Name& consumer);
  virtual std::optional<Offer> next_push(Turn& turn, Queue& queue);
  virtual Placed place(Turn& turn, Queue& queue, const Message& message);
  virtual bool is_available(Turn& turn, Queue& queue, Home home);

  /// No question, but news: `rule` has taken a message out of a queue for good.
  virtual void departed(const Queue& /*queue*/, const Message& /*message*/, Rule /*rule*/) {}
};

struct DeadLetter {
  Message message;
  Number batch = 0;  ///< Letters that died together share it, and have no order. 0: it died alone.
};

struct Turn {
  const Profile& profile;
  State& state;
  Chooser& chooser;
  Observation shown{};
  RuleSet cited{};  ///< The rules that shaped this step.

  Number until_ms = state.now_ms;
  std::vector<Queue*> stirred{};                       ///< Queues that may have something to push or drop.
  std::map<Name, std::list<DeadLetter>> in_transit{};  ///< By the queue in which they died.

  void cite(Rule rule) { cited.set(static_cast<std::size_t>(rule)); }
  void stir(Queue& queue) { stirred.push_back(&queue); }
  std::size_t pick(std::size_t options) { return options > 1 ? chooser.pick(options) : 0; }
  bool either() { return pick(2) == 0; }

  bool enforces(Strictness strictness) {
    return strictness == Strictness::unspecified ? either() : strictness == Strictness::error;
  }

  /// Shows one of the errors, if there are any.
  bool refuses(const Refusals& refusals) {
    if (refusals.empty()) return false;
    for (const Refusal& refusal : refusals) cite(refusal.rule);
    shown.error = chooser.error(*this, refusals);
    return true;
  }
};

}  // namespace mqspec::model
