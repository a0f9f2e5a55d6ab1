// Every reachable state within small bounds, with every command and every choice.
// usage: mqspec_exhaustive MESSAGES LEVELS PARTITIONS CONSUMERS [keys]
#include <algorithm>
#include <deque>
#include <iostream>

#include "mqspec/engine.hpp"
#include "oracle/format/trace_writer.hpp"
#include "oracle/judge/follower.hpp"
#include "oracle/text/spelling.hpp"

namespace mqspec::props {
namespace {

struct Bounds {
  Number messages, levels, partitions, consumers;
  bool has_keys;
};

Name numbered(char letter, Number number) { return letter + std::to_string(number); }

/// Forgets what no rule of these commands reads, so that the states are finitely many.
/// The count of positions becomes the count of accepted publishes.
model::State canonical(model::State state, Number published) {
  const auto forget = [](model::Message& message) {
    message.arrival = message.published = message.place.position = message.id.back() - '0';
    message.deliveries = std::min<Number>(message.deliveries, 1);
    message.ready_by = Rule::delivery_available;
  };
  model::Queue& queue = state.queues.at("q");
  for (model::Message message : std::exchange(queue.ready, {})) {
    forget(message);
    queue.ready.insert(std::move(message));
  }
  for (auto& [name, consumer] : state.consumers) consumer.holds.clear();
  for (auto [copy, held] : std::exchange(queue.held, {})) {
    forget(held.message);
    const model::Copy renumbered{held.message.id, held.message.arrival};
    state.consumers.at(held.consumer).holds.emplace("q", renumbered);
    queue.held.emplace(renumbered, std::move(held));
  }
  std::erase_if(state.consumers, [](const auto& entry) { return entry.second == model::Consumer(); });
  state.positions_given = published;
  return state;
}

/// Only the order within each consumer is observed, and delivery counts have been forgotten.
Observation as_observed(Observation shown, bool hides_partitions) {
  std::multimap<Name, Push> by_consumer;
  for (const Push& push : shown.pushed) by_consumer.emplace(push.consumer, push);
  shown.pushed.clear();
  for (const auto& [consumer, push] : by_consumer) shown.pushed.push_back(push);
  const auto blur = [&](Delivery& delivery) {
    delivery.delivery_count.reset();
    if (hides_partitions) delivery.partition.reset();
  };
  if (shown.got) blur(*shown.got);
  for (Push& push : shown.pushed) blur(push.delivery);
  if (hides_partitions) shown.partition.reset();
  return shown;
}

class Explorer final : private model::Chooser {
 public:
  explicit Explorer(Bounds bounds) : bounds_(bounds) {}

  void run() {
    const Declare declare{"q", std::max<Number>(bounds_.levels - 1, 1), bounds_.partitions};
    const model::State start = outcomes_of({}, declare).front().state;
    explore_model(start);
    explore_engine(start, declare);
  }

 private:
  struct Outcome {
    model::State state;
    Observation shown;
  };

  std::size_t pick(std::size_t options) override { return picks_.pick(options); }

  [[nodiscard]] std::vector<Command> commands_in(const model::State& state) const {
    std::vector<Command> commands{Count{"q"}, Purge{"q"}};
    for (Number level = 0; level < bounds_.levels && state.positions_given < bounds_.messages; ++level) {
      Publish publish{"q", numbered('m', state.positions_given + 1), level};
      commands.emplace_back(publish);
      publish.key = "k";
      if (bounds_.has_keys) commands.emplace_back(publish);
    }
    for (Number message = 1; message <= state.positions_given; ++message) {
      for (const Settlement how : {Settlement::ack, Settlement::requeue})
        commands.emplace_back(Settle{how, "q", numbered('m', message)});
    }
    for (Number consumer = 0; consumer < bounds_.consumers; ++consumer) {
      const Name name = numbered('c', consumer);
      commands.insert(commands.end(),
                      {Get{"q", name}, Consume{"q", name, consumer + 1}, Cancel{name}, Close{name}});
    }
    for (Number partition = 0; partition < bounds_.partitions; ++partition)
      commands.insert(commands.end(), {Fail{"q", partition}, Recover{"q", partition}});
    return commands;
  }

  std::vector<Outcome> outcomes_of(const model::State& state, const Command& command) {
    std::vector<Outcome> outcomes;
    picks_ = {};
    do {
      model::State next = state;
      model::Turn turn{profile_, next, *this};
      model::step(turn, command);
      const bool is_new_message = std::holds_alternative<Publish>(command) && !turn.shown.error;
      outcomes.push_back({canonical(next, state.positions_given + (is_new_message ? 1 : 0)),
                          as_observed(turn.shown, false)});
    } while (picks_.advance());
    return outcomes;
  }

  static void require(bool holds, std::string_view claim, const Step& step) {
    if (!holds)
      throw std::logic_error(std::string(claim) + " does not hold at " + oracle::step_json(step).text());
  }

  static void check_invariants(const model::State& before, const Command& command, const Outcome& outcome) {
    const Step step{command, outcome.shown};
    const model::Queue& queue = outcome.state.queues.at("q");
    const auto ids_in = [](const model::Queue& one) {
      std::multiset<Name> ids;
      for (const model::Message& message : one.ready) ids.insert(message.id);
      for (const auto& [copy, held] : one.held) ids.insert(copy.first);
      return ids;
    };
    std::multiset<Name> due = ids_in(before.queues.at("q"));
    const oracle::Op op = outcome.shown.error ? oracle::Op::count : oracle::op_of(command);
    if (op == oracle::Op::publish) due.insert(std::get<Publish>(command).id);
    if (op == oracle::Op::ack) due.erase(std::get<Settle>(command).id);
    for (const model::Message& message : before.queues.at("q").ready) {
      if (op == oracle::Op::purge) due.erase(message.id);
    }
    require(ids_in(queue) == due, "each message is in one place until it is settled or purged", step);
    const bool can_deliver = std::ranges::any_of(queue.ready, [&](const model::Message& message) {
      return !queue.unavailable.contains(message.place.home);
    });
    for (const Name& subscriber : queue.subscribers) {
      const Number prefetch = *outcome.state.consumers.at(subscriber).subscription->prefetch;
      const auto holding = std::ranges::count_if(queue.held, [&](const auto& entry) {
        return entry.second.consumer == subscriber && entry.second.via == model::Via::subscription;
      });
      require(holding == prefetch || (holding < prefetch && !can_deliver),
              "a subscriber is full, or has nothing to wait for", step);
    }
  }

  /// The observations that differ from `shown` in one respect.
  [[nodiscard]] std::vector<Observation> neighbours_of(const model::State& state, const Command& command,
                                                       const Observation& shown) const {
    std::vector<Observation> all{shown};
    const auto vary = [&](const auto& change) { change(all.emplace_back(shown)); };
    std::vector<Delivery> deliveries;
    const model::Queue& queue = state.queues.at("q");
    for (const model::Message& message : queue.ready) deliveries.push_back(model::delivery_of(message));
    for (const auto& [copy, held] : queue.held) deliveries.push_back(model::delivery_of(held.message));
    for (const Error error : {Error::unavailable, Error::not_held}) all.push_back({.error = error});
    if (shown.error) return all;
    for (const Delivery& delivery : deliveries) {
      if (std::holds_alternative<Get>(command)) vary([&](Observation& other) { other.got = delivery; });
      if (!queue.subscribers.empty())
        vary([&](Observation& other) { other.pushed.push_back({*queue.subscribers.rbegin(), delivery}); });
      if (!shown.pushed.empty()) vary([&](Observation& other) { other.pushed.front().delivery = delivery; });
    }
    if (shown.got) vary([](Observation& other) { other.got.reset(); });
    if (shown.got) vary([](Observation& other) { other.got->redelivered = !*other.got->redelivered; });
    if (shown.count) vary([](Observation& other) { ++*other.count; });
    if (shown.partition)
      vary([&](Observation& other) { other.partition = (*other.partition + 1) % bounds_.partitions; });
    if (!shown.pushed.empty()) vary([](Observation& other) { other.pushed.pop_back(); });
    if (!shown.pushed.empty())
      vary([&](Observation& other) { other.pushed.front().consumer = numbered('c', bounds_.consumers - 1); });
    if (shown.pushed.size() > 1)
      vary([](Observation& other) { std::swap(other.pushed.front(), other.pushed.back()); });
    return all;
  }

  bool judge_accepts(const model::State& state, const Step& step) {
    oracle::Picks picks;
    do {
      oracle::World world{state, {}};
      oracle::Notebook notebook;
      try {
        oracle::Follower(profile_, world, notebook, step, picks).run();
        return true;
      } catch (const oracle::Mismatch&) {  // NOLINT(bugprone-empty-catch): the next path may fit.
      }
    } while (picks.advance());
    return false;
  }

  void check_judge(const model::State& state, const Command& command, const std::vector<Outcome>& outcomes) {
    const bool hides_partitions = !bounds_.has_keys;
    std::vector<Observation> candidates;
    for (const Outcome& outcome : outcomes) {
      for (const Observation& neighbour : neighbours_of(state, command, outcome.shown)) {
        const Observation candidate = as_observed(neighbour, hides_partitions);
        if (std::ranges::count(candidates, candidate) == 0) candidates.push_back(candidate);
      }
    }
    for (const Observation& candidate : candidates) {
      const bool is_possible = std::ranges::any_of(outcomes, [&](const Outcome& outcome) {
        return as_observed(outcome.shown, hides_partitions) == candidate;
      });
      require(judge_accepts(state, {command, candidate}) == is_possible,
              "the judge accepts exactly what the model can do", {command, candidate});
      ++observations_;
    }
  }

  void explore_model(const model::State& start) {
    std::set<model::State> seen{start};
    std::size_t transitions = 0;
    for (std::deque<const model::State*> open{&*seen.begin()}; !open.empty(); open.pop_front()) {
      for (const Command& command : commands_in(*open.front())) {
        const std::vector<Outcome> outcomes = outcomes_of(*open.front(), command);
        check_judge(*open.front(), command, outcomes);
        for (const Outcome& outcome : outcomes) {
          check_invariants(*open.front(), command, outcome);
          ++transitions;
          if (const auto [state, is_new] = seen.insert(outcome.state); is_new) open.push_back(&*state);
        }
      }
    }
    std::cout << "model: " << seen.size() << " states, " << transitions
              << " transitions; judge: " << observations_ << " observations\n";
  }

  /// The engine cannot be copied, so it is led to each state again along the shortest path.
  void explore_engine(const model::State& start, const Declare& declare) {
    std::map<model::State, std::vector<Command>> paths{{start, {declare}}};
    for (std::deque open{paths.begin()}; !open.empty(); open.pop_front()) {
      const auto& [state, path] = *open.front();
      for (const Command& command : commands_in(state)) {
        Engine engine;
        for (const Command& earlier : path) engine.apply(earlier);
        const Observation shown = as_observed(engine.apply(command), false);
        std::vector<Outcome> outcomes = outcomes_of(state, command);
        std::erase_if(outcomes, [&](const Outcome& outcome) { return outcome.shown != shown; });
        require(!outcomes.empty(), "the engine does only what the model allows", {command, shown});
        // A refused keyed publish does not show where the key went, so the path goes no further.
        if (std::ranges::count(outcomes, outcomes.front().state, &Outcome::state) < std::ssize(outcomes))
          continue;
        if (const auto [next, is_new] = paths.try_emplace(outcomes.front().state, path); is_new) {
          next->second.push_back(command);
          open.push_back(next);
        }
      }
    }
    std::cout << "engine: " << paths.size() << " states\n";
  }

  Bounds bounds_;
  Profile profile_;
  oracle::Picks picks_;
  std::size_t observations_ = 0;
};

}  // namespace
}  // namespace mqspec::props

int main(int count, char** words) {
  const auto bound = [&](int index) {
    return index < count ? mqspec::oracle::whole_number(std::string_view(words[index])).value_or(0) : 0;
  };
  if (std::min({bound(1), bound(2), bound(3), bound(4)}) < 1 || bound(1) > 9) {
    std::cerr << "usage: mqspec_exhaustive MESSAGES LEVELS PARTITIONS CONSUMERS [keys]   (each from 1; at "
                 "most 9 messages)\n";
    return 2;
  }
  try {
    mqspec::props::Explorer({bound(1), bound(2), bound(3), bound(4), count > 5}).run();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
