// The laws, each on both the model and the engine.

#include "props/comparisons/every_run.hpp"
#include "props/laws/backlogs.hpp"
#include "props/laws/trace_laws.hpp"

namespace mqspec::props {
namespace {

using namespace oracle;

/// Whether two runs showed the same, in the steps that `counts`.
bool show_the_same(const Steps& one, const Steps& other, const std::function<bool(const Step&)>& counts) {
  const auto shown = [&](const Steps& steps) {
    std::vector<Observation> observations;
    for (const Step& step : steps) {
      if (counts(step)) observations.push_back(as_clients_see(step.observation));
    }
    return observations;
  };
  return shown(one) == shown(other);
}

/// Leaves the model no choice that would show, so that two runs can be compared.
Features without_freedom() {
  Features features =
      basic_features_and({"fail", "recover", "max_bytes", "size", "session", "delivery_limit"});
  features.remove({Op::declare, "partitions"});
  features.remove({Op::consume});
  return features;
}

TEST_P(Laws, HoldOfEveryTrace) {
  for (const TraceLaw& law : trace_laws()) {
    SCOPED_TRACE(law.claim);
    check_property(100, [&] {
      const Steps steps =
          record(*make_subject(*any_seed()), *any_case({}, basic_features_and(law.also_covers)));
      if (!law.holds(steps)) RC_FAIL(to_text(Trace{{}, steps}));
    });
  }
}

TEST_P(Laws, ADrainIsAStableSortByClampedPriority) {
  check_property(100, [] {
    const auto priorities = *any_priorities();
    const Number maximum = *any_maximum();
    Ids sorted;
    for (Number level = maximum; level >= 0; --level) {
      for (std::size_t index = 0; index < priorities.size(); ++index) {
        if (std::min(priorities[index].value_or(0), maximum) == level)
          sorted.push_back(std::to_string(index));
      }
    }
    RC_ASSERT(fill_and_drain(*make_subject(), {"q", maximum}, priorities) == sorted);
  });
}

TEST_P(Laws, AboveTheMaximumBehavesAsTheMaximumAndNoneAsZero) {
  check_property(100, [] {
    const auto priorities = *any_priorities();
    const Declare queue{"q", *any_maximum()};
    auto capped = priorities;
    auto filled_in = priorities;
    for (Priority& priority : capped) priority = std::min(priority, queue.max_priority);
    for (Priority& priority : filled_in) priority = priority.value_or(0);
    RC_ASSERT(fill_and_drain(*make_subject(), queue, capped) ==
              fill_and_drain(*make_subject(), queue, priorities));
    RC_ASSERT(fill_and_drain(*make_subject(), queue, filled_in) ==
              fill_and_drain(*make_subject(), queue, priorities));
  });
}

TEST_P(Laws, OneLevelIsFifo) {
  check_property(50, [] {
    const auto priorities = *any_priorities();
    Ids in_order;
    while (in_order.size() < priorities.size()) in_order.push_back(std::to_string(in_order.size()));
    RC_ASSERT(fill_and_drain(*make_subject(), {"q"}, priorities) == in_order);
    RC_ASSERT(fill_and_drain(*make_subject(), {"q", *any_maximum()},
                             std::vector<Priority>(priorities.size(), 2)) == in_order);
  });
}

TEST_P(Laws, GetThenRequeueRestoresTheOrder) {
  check_property(100, [] {
    const auto priorities = *any_priorities();
    const Declare queue{"q", *any_maximum()};
    const auto subject = make_subject();
    fill(*subject, queue, priorities);
    Ids held(*rc::gen::inRange<std::size_t>(0, priorities.size() + 1));
    for (Name& id : held) id = subject->apply(Get{"q"}).got->id;
    Dice dice(*any_seed());
    for (; !held.empty(); held.pop_back()) {
      std::swap(held[dice.below(held.size())], held.back());
      subject->apply(Settle{Settlement::requeue, "q", held.back()});
    }
    RC_ASSERT(drain(*subject) == fill_and_drain(*make_subject(), queue, priorities));
  });
}

TEST_P(Laws, DeadLettersArriveInOrderOfDeathAndNoneIsLost) {
  check_property(100, [] {
    const auto priorities = *any_priorities();
    const auto subject = make_subject();
    subject->apply(Declare{"dead"});
    const Number limit = *rc::gen::inRange<Number>(0, 20);
    fill(*subject, {.queue = "q", .max_length = limit, .dead_letter = "dead"}, priorities);
    while (const auto got = subject->apply(Get{"q"}).got)
      subject->apply(Settle{Settlement::reject, "q", got->id});
    RC_ASSERT(drain(*subject, "dead") == fill_and_drain(*make_subject(), {"q"}, priorities));
  });
}

TEST_P(Laws, ALeaseThatRunsOutIsARequeue) {
  check_property(100, [] {
    const auto priorities = *any_priorities();
    const Declare queue{.queue = "q", .max_priority = *any_maximum(), .lease_ms = 10};
    const auto subject = make_subject();
    fill(*subject, queue, priorities);
    for (int gets = *rc::gen::inRange(0, 8); gets > 0; --gets) subject->apply(Get{"q"});
    subject->apply(Advance{10});
    RC_ASSERT(drain(*subject) == fill_and_drain(*make_subject(), queue, priorities));
  });
}

TEST_P(Laws, ARefusedCommandChangesNothing) {
  check_property(150, [] {
    const Steps all = record(*make_subject(), *any_case({}, without_freedom()));
    Steps accepted = all;
    std::erase_if(accepted, [](const Step& step) { return step.observation.error.has_value(); });
    RC_ASSERT(show_the_same(accepted, record(*make_subject(), moves_of(accepted)),
                            [](const Step&) { return true; }));
  });
}

TEST_P(Laws, OnePartitionIsAPlainQueue) {
  check_property(100, [] {
    const Steps plain = record(*make_subject(), *any_case({}, without_freedom()));
    Moves partitioned = moves_of(plain);
    for (Move& move : partitioned) {
      if (auto* declare = std::get_if<Declare>(&move.command)) declare->partitions = 1;
    }
    RC_ASSERT(show_the_same(plain, record(*make_subject(), partitioned), [](const Step&) { return true; }));
  });
}

TEST_P(Laws, QueuesAreIndependent) {
  check_property(150, [] {
    const auto is_elsewhere = [](const Step& step) {
      return queue_of(step.command) != nullptr && *queue_of(step.command) != "q1";
    };
    Steps alone = record(*make_subject(), *any_case({}, without_freedom()));
    std::erase_if(alone, is_elsewhere);
    RC_ASSERT(show_the_same(alone, record(*make_subject(), moves_of(alone)),
                            [](const Step& step) { return !step.observation.error; }));
  });
}

TEST_P(Laws, NoPartitionStarves) {
  check_property(30, [] {
    const Number partitions = *rc::gen::element<Number>(2, 3, 16, 70);
    const auto subject = make_subject(*any_seed());
    fill(*subject, {"q", 5, partitions}, std::vector<Priority>(static_cast<std::size_t>(partitions), 0));
    // One partition always has something more urgent. The others must still be served.
    std::set<Number> served;
    for (Number round = 0; round < 40 * partitions && std::ssize(served) < partitions; ++round) {
      subject->apply(
          Publish{.queue = "q", .id = "busy" + std::to_string(round), .priority = 5, .key = "busy"});
      served.insert(*subject->apply(Get{.queue = "q", .ack = true}).got->partition);
    }
    RC_ASSERT(std::ssize(served) == partitions);
  });
}

INSTANTIATE_TEST_SUITE_P(Both, Laws, testing::Values("model", "engine"),
                         [](const auto& subject) { return subject.param; });

void corrupt(Dice& dice, Steps& steps) {
  Step& step = steps[dice.below(steps.size())];
  Observation& seen = step.observation;
  const Delivery other{"m" + std::to_string(dice.between(1, 12))};
  if (seen.error) return;
  if (op_of(step.command) == Op::get) {
    seen.got = seen.got && dice.percent(30) ? std::nullopt : std::optional(other);
  } else if (seen.count) {
    *seen.count += dice.one_of({-1, 1, 9});
  } else if (seen.partition && dice.percent(50)) {
    seen.partition = *seen.partition == 0 ? 1 : 0;
  } else {
    seen.pushed.push_back({{static_cast<char>('a' + dice.below(2))}, other});
  }
}

TEST(Corruption, IsRejectedByTheJudgeWheneverByALaw) {
  for (const TraceLaw& law : trace_laws()) {
    SCOPED_TRACE(law.claim);
    int times_broken = 0;
    check_property(200, [&] {
      Simulator simulator({}, *any_seed());
      Steps steps = record(simulator, *any_case({}, basic_features_and(law.also_covers)));
      RC_PRE(!steps.empty());
      Dice dice(*any_seed());
      corrupt(dice, steps);
      if (law.holds(steps)) return;
      ++times_broken;
      const Profile reference;
      if (judge_case({reference, 0, replay_of(steps)}).ruling == Ruling::fine)
        RC_FAIL(to_text(Trace{{}, steps}));
    });
    EXPECT_GT(times_broken, 0) << "a law that nothing breaks says nothing";
  }
}

}  // namespace
}  // namespace mqspec::props
