// The engine against the model, the judge against the simulator, and the fast paths against trying
// everything.
#include "model/schema/knob.hpp"
#include "oracle/io/output.hpp"
#include "oracle/report/summary.hpp"
#include "props/comparisons/comparisons.hpp"
#include "props/laws/properties.hpp"

namespace mqspec::props {
namespace {

using namespace oracle;

void assert_accepted(const Profile& profile, Target& target, const Moves& moves) {
  Played played = Player(target).play(profile, moves);
  RC_PRE(played.ending != Ending::undecided);
  if (played.ending == Ending::conforms) return;
  Failure failure = describe_failure(profile, std::move(played));
  // Each smaller failure replaces the last, so the shrunk one is what stays.
  failure.path = "mqspec-failures/differential.jsonl";
  write_file(failure.path, to_text(failure.played.trace));
  RC_FAIL(failure_text(failure, Colours()));
}

/// One in which the knob has something to act on, if the profile lets it.
rc::Gen<Moves> any_case_for(const Knob& knob, const Profile& profile) {
  const auto generate = [&knob](const Profile& chosen, std::uint64_t seed) {
    Dice dice(seed);
    Moves moves;
    Features used;
    for (int tries = 0; tries == 0 || (tries < 100 && !knob.bears_on(used)); ++tries) {
      moves = generate_case(dice, chosen, {.largest = 0});
      used = {};
      for (const Move& move : moves) used.add_those_of(move.command);
    }
    return moves;
  };
  return shrinkable(generate, profile);
}

TEST(Differential, TheModelAcceptsTheEngineOnEachKindOfQueue) {
  const std::vector<std::vector<Field>> kinds{
      {"max_priority", "partitions"}, {"partitions"}, {"max_priority"}, {}};
  for (const std::vector<Field>& left_out : kinds) {
    Features features = Features::everything();
    for (const Field field : left_out) features.remove({Op::declare, field});
    EngineTarget engine({});
    check_property(400, [&] { assert_accepted({}, engine, *any_case({}, features)); });
  }
}

TEST(Differential, TheModelAcceptsTheEngineInEveryProfileThatItCovers) {
  std::vector<Profile> profiles(built_in_profiles().begin(), built_in_profiles().end());
  const std::size_t built_in = profiles.size();
  for (const Variant& variant : variants_of({})) profiles.push_back(variant.profile);
  for (std::size_t index = 0; index < profiles.size(); ++index) {
    if (!Engine::covers(profiles[index])) continue;
    EngineTarget engine(profiles[index]);
    SCOPED_TRACE(index);
    check_property(index < built_in ? 100 : 6,
                   [&] { assert_accepted(profiles[index], engine, *any_case(profiles[index])); });
  }
}

TEST(Differential, TheModelAcceptsTheEngineOnValuesOutOfAllRange) {
  EngineTarget engine({});
  check_property(1000, [&] { assert_accepted({}, engine, *any_case({}, Features::everything(), true)); });
}

class HidingSimulator final : public Simulator {
 public:
  using Simulator::Simulator;
  Observation apply(const Command& command) override {
    Observation seen = Simulator::apply(command);
    seen.partition.reset();
    for_each_delivery(seen,
                      [](Delivery& delivery) { delivery = {.id = delivery.id, .origin = delivery.origin}; });
    if (seen.error) seen.error = Error::refused;
    return seen;
  }
};

TEST(Differential, TheJudgeAcceptsTheSimulatorInEveryProfileAlsoWithPlacementHidden) {
  for (const Profile& profile : built_in_profiles()) {
    SCOPED_TRACE(profile.name);
    check_property(profile.name == "minimal" ? 15 : 40, [&] {
      Simulator shown(profile, *any_seed());
      HidingSimulator hidden(profile, *any_seed());
      const Moves moves = *any_case(profile);
      assert_accepted(profile, shown, moves);
      assert_accepted(profile, hidden, moves);
    });
  }
}

TEST(Differential, TheJudgeAcceptsTheSimulatorWithAnyOneKnobChanged) {
  const std::vector<Variant> variants = variants_of({});
  for (const Variant& variant : variants) {
    SCOPED_TRACE(variant.setting);
    check_property(4, [&] {
      Simulator simulator(variant.profile, *any_seed());
      assert_accepted(variant.profile, simulator, *any_case_for(*variant.knob, variant.profile));
    });
  }
}

TEST(Differential, UnspecifiedAcceptsEveryOtherValueOfEveryKnob) {
  std::size_t pairs = 0;
  for (const Variant& loose : variants_of({})) {
    if (loose.knob->type.get(loose.profile) != KnobValue(std::string(unspecified))) continue;
    for (const KnobValue& value : loose.knob->type.common) {
      Profile definite;
      if (!loose.knob->type.set(definite, value) || definite == loose.profile) continue;
      SCOPED_TRACE(loose.knob->setting_in(definite));
      ++pairs;
      check_property(15, [&] {
        Simulator simulator(definite, *any_seed());
        assert_accepted(loose.profile, simulator, *any_case_for(*loose.knob, definite));
      });
    }
  }
  EXPECT_GT(pairs, 80U);
}

TEST(Differential, TheContainersAgreeWithSortedSets) {
  check_property(300, [] {
    Dice dice(*any_seed());
    RC_ASSERT(compare_containers(dice, *rc::gen::inRange<std::size_t>(0, 1500)) == "");
  });
}

TEST(WholeTraces, TheJudgeAgreesWithTryingEveryRun) {
  check_property(3000, [] {
    Dice dice(*any_seed());
    const std::string disagreement = compare_with_every_run(dice);
    if (!disagreement.empty()) RC_FAIL(disagreement);
  });
}

TEST(Differential, EveryFastPathAgreesWithTryingEveryOrder) {
  check_property(5000, [] {
    Dice dice(*any_seed());
    const std::string disagreement = compare_with_every_order(dice);
    if (!disagreement.empty()) RC_FAIL(disagreement);
  });
}

TEST(Differential, AWrittenTraceReadsBackTheSame) {
  check_property(100, [] {
    EngineTarget engine({});
    const Trace trace{{"reference", *rc::gen::element<std::string>("", "\"\\\n\x1b", "κλειδί")},
                      record(engine, *any_case({}))};
    RC_PRE(!trace.steps.empty());
    const Trace again = parse_traces(to_text(trace)).at(0);
    RC_ASSERT(again.header.source == trace.header.source);
    RC_ASSERT(std::ranges::equal(trace.steps, again.steps, [](const Step& one, const Step& other) {
      return one.command == other.command && one.observation == other.observation;
    }));
  });
}

}  // namespace
}  // namespace mqspec::props
