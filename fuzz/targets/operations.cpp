#include "fuzz/targets/targets.hpp"
#include "model/schema/knob.hpp"
#include "mqspec/fuzz.hpp"
#include "mqspec/judge.hpp"
#include "oracle/drivers/local/local_targets.hpp"
#include "oracle/generate/generator.hpp"
#include "oracle/judge/sequential_case.hpp"
#include "oracle/run/play/player.hpp"

namespace mqspec::fuzz {
namespace {

/// Half the time the reference, and otherwise a built-in profile, perhaps with a knob or two changed.
Profile draw_profile(oracle::Dice& dice) {
  Profile profile = dice.percent(50) ? dice.among(built_in_profiles()) : Profile();
  const auto changes = dice.one_of({0, 0, 0, 1, 1, 2});
  for (Number changed = 0; changed < changes; ++changed) {
    const Knob& knob = dice.among(all_knobs());
    Profile other = profile;
    knob.type.set(other, dice.among(knob.type.common));
    if (other.least_priority <= other.most_priority && other.least_max_priority <= other.most_max_priority)
      profile = other;
  }
  return profile;
}

/// Goes beyond what the kit asks of other queues: odd values, and that what an exact clock allows, one with
/// slack does too.
void play_oddly(Target& target, Bytes bytes, const Profile& profile, Number slack_ms) {
  oracle::Dice dice(bytes);
  const oracle::CaseLimits limits{.most_moves = 40, .largest = 0, .has_odd_values = true};
  Trace trace = oracle::Player(target).play(profile, oracle::generate_case(dice, profile, limits)).trace;
  for (const Number slack : {Number{0}, slack_ms}) {
    trace.header.slack_ms = slack;
    // Slack can hide more than any budget covers, and only a violation is of interest.
    constexpr std::size_t little_work = 20'000;
    if (oracle::judge_case({profile, slack, oracle::replay_of(trace.steps), little_work}).ruling ==
        oracle::Ruling::violates)
      expect_nothing(to_text(trace) + to_text(judge(profile, trace), "case"));
  }
}

}  // namespace

// The first bytes choose the profile. One that the engine does not cover holds the judge to the simulator.
void operations(Bytes bytes) {
  constexpr std::size_t opening = 10;
  if (bytes.size() < opening) return;
  oracle::Dice dice(bytes.first(opening));
  const bool prefers_the_model = dice.percent(15);
  const Number slack_ms = dice.one_of({0, 0, 0, 0, 0, 0, 1, 10});
  const Profile profile = draw_profile(dice);
  std::unique_ptr<Target> target = std::make_unique<oracle::Simulator>(profile, bytes.size());
  if (Engine::covers(profile) && !prefers_the_model) target = std::make_unique<oracle::EngineTarget>(profile);
  if (slack_ms > 0) {
    play_oddly(*target, bytes.subspan(opening), profile, slack_ms);
  } else {
    fuzz_one(*target, bytes.subspan(opening), profile);
  }
}

}  // namespace mqspec::fuzz
