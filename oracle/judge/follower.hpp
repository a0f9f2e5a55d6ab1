// The chooser that makes the model a judge: it follows what was observed, and objects where it cannot.
#pragma once

#include <functional>

#include "mqspec/trace.hpp"
#include "oracle/judge/hidden_placement.hpp"
#include "oracle/judge/mismatch.hpp"
#include "oracle/judge/picks.hpp"

namespace mqspec::oracle {

/// One state in which the target may be.
struct World {
  model::State state;
  std::map<Name, Knowledge> knowledge;  ///< For partitioned queues.
  auto operator<=>(const World&) const = default;
};

using DepartureListener = std::function<void(const model::Queue&, const model::Message&, Rule)>;

/// What all worlds of a case share.
struct Notebook {
  HomeIndex homes;
  std::set<Name> dead_letter_queues;  ///< Only these can hold two copies of an id.
  model::RuleSet unchecked;
  DepartureListener on_departure;
  bool counts_rules = false;
  bool pushes_are_steps = false;  ///< In a concurrent history, where push.eager is not checked.
};

class Follower final : public model::Chooser {
 public:
  Follower(const Profile& profile, World& world, Notebook& notebook, const Step& step, Picks& picks);

  /// Runs the step on the world, and gives the rules that shaped it. Throws Mismatch, which spoils the world.
  model::RuleSet run();

  [[nodiscard]] std::size_t pushes_matched() const { return turn_.shown.pushed.size(); }
  /// Whether the step passed only by supposing that a push was not due.
  [[nodiscard]] bool excused_a_subscriber() const { return excused_; }

 private:
  /// The pushes seen by one consumer. Only their own order was observed.
  struct Stream {
    std::vector<const Push*> pushes;
    std::size_t next = 0;
    [[nodiscard]] bool is_spent() const { return next == pushes.size(); }
  };

  std::size_t pick(std::size_t options) override { return picks_.pick(options); }
  Error error(model::Turn& turn, const model::Refusals& refusals) override;
  const model::Message* answer_get(model::Turn& turn, model::Queue& queue, const Name& consumer) override;
  std::optional<model::Offer> next_push(model::Turn& turn, model::Queue& queue) override;
  model::Placed place(model::Turn& turn, model::Queue& queue, const model::Message& message) override;
  bool is_available(model::Turn& turn, model::Queue& queue, model::Home home) override;
  void departed(const model::Queue& queue, const model::Message& message, Rule rule) override;

  // follower.cpp
  HiddenPlacement placement_of(model::Queue& queue);
  void check_answer();
  void forget_what_a_restart_ends();

  // follow_deliveries.cpp
  const model::Message* find_allowed(model::Queue& queue, const Name& consumer, const Delivery& seen);
  void collect_allowed(model::Queue& queue, model::Home home, const Name& consumer, const Delivery& seen,
                       std::vector<const model::Message*>& found);
  const model::Message* commit(model::Queue& queue, const model::Message& message, const Delivery& seen);
  const model::Message* find_unexcused(model::Queue& queue, const Name& consumer);
  [[nodiscard]] const model::Subscription* subscription_to(const model::Queue& queue,
                                                           const Stream& stream) const;
  bool is_contested(const model::Queue& queue, const Stream& stream);
  void check_nothing_is_due(model::Queue& queue);

  World& world_;
  Notebook& notebook_;
  const Step& step_;
  Picks& picks_;
  model::Turn turn_;
  std::vector<Stream> streams_;
  std::size_t last_stream_ = 0;
  std::unordered_multimap<std::string_view, std::pair<const Stream*, std::size_t>> pushes_by_id_;
  bool excused_ = false;
};

/// Notes the ordering and delivery rules that this delivery puts to the test.
void cite_delivery(model::Turn& turn, const model::Queue& queue, const model::Message& message,
                   const Delivery& seen);
/// The same for the rules that a step tests by what it does not do.
void cite_restraint(model::Turn& turn, const Step& step);

}  // namespace mqspec::oracle
