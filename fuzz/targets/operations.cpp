#include "fuzz/targets/targets.hpp"
#include "mqspec/fuzz.hpp"
#include "mqspec/judge.hpp"
#include "oracle/generate/generator.hpp"
#include "oracle/play/local_targets.hpp"
#include "oracle/play/player.hpp"
#include "oracle/profile/knobs.hpp"

namespace mqspec::fuzz {
namespace {

/// Half the time the reference, and otherwise a built-in profile, perhaps with a knob or two changed.
Profile draw_profile(oracle::Dice& dice) {
  Profile profile = dice.percent(50) ? dice.among(built_in_profiles()) : Profile();
  const auto changes = dice.one_of({0, 0, 0, 1, 1, 2});
  for (Number changed = 0; changed < changes; ++changed) {
    const oracle::Knob& knob = dice.among(oracle::all_knobs());
    Profile other = profile;
    knob.set(other, dice.among(knob.common));
    if (other.least_priority <= other.most_priority && other.least_max_priority <= other.most_max_priority)
      profile = other;
  }
  return profile;
}

/// What is right by an exact clock is right by one with slack too.
void judge_with_slack(Target& target, Bytes bytes, const Profile& profile, Number slack_ms) {
  oracle::Dice dice(bytes);
  Trace trace =
      oracle::Player(target)
          .play(profile, oracle::generate_case(dice, profile, {.most_moves = 20, .deepest_backlog = 0}))
          .trace;
  trace.header.slack_ms = slack_ms;
  const Report report = judge(profile, trace);
  if (report.verdict == Verdict::violates) expect_nothing(to_text(trace) + to_text(report, "with slack"));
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
  fuzz_one(*target, bytes.subspan(opening), profile);
  if (slack_ms > 0) judge_with_slack(*target, bytes.subspan(opening), profile, slack_ms);
}

}  // namespace mqspec::fuzz
