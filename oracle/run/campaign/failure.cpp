#include "oracle/run/campaign/failure.hpp"

#include <algorithm>

#include "oracle/format/trace/exhibit.hpp"
#include "oracle/generate/shrinker.hpp"
#include "oracle/judge/hints.hpp"

namespace mqspec::oracle {
namespace {

SequentialCase case_of(const Profile& profile, const Played& played) {
  return {profile, played.trace.header.slack_ms, replay_of(played.trace.steps)};
}

Features triggers_of(const std::vector<Step>& steps) {
  Features triggers;
  bool prefetch_is_zero = false;
  for (const Step& step : steps) {
    triggers.add(Features::of(step.command));
    const auto* consume = std::get_if<Consume>(&step.command);
    prefetch_is_zero = prefetch_is_zero || (consume != nullptr && consume->prefetch == 0);
  }
  for (const Feature probe : {Feature{Op::declare}, Feature{Op::publish}, Feature{Op::get},
                              Feature{Op::get, "consumer"}, Feature{Op::consume}}) {
    triggers.remove(probe);
  }
  if (!prefetch_is_zero) triggers.remove({Op::consume, "prefetch"});
  return triggers;
}

Violation trouble_as_violation(const Profile& profile, const Played& played) {
  const std::vector<Step>& steps = played.trace.steps;
  Violation violation{
      .line = steps.back().line, .observed = played.trouble, .allowed = "a reply", .profile = profile.name};
  for (std::size_t index = steps.size() - std::min<std::size_t>(steps.size(), 12); index < steps.size();
       ++index) {
    violation.exhibits.push_back(exhibit_of(steps[index], index + 1 == steps.size()));
  }
  return violation;
}

}  // namespace

bool Signature::matches(const Signature& other) const {
  constexpr std::size_t spare_steps = 6;
  const bool is_of_a_size = std::max(steps, other.steps) <= (2 * std::min(steps, other.steps)) + spare_steps;
  const bool has_common_cause = (settings.empty() && other.settings.empty()) ||
                                std::ranges::find_first_of(settings, other.settings) != settings.end();
  return rule_id == other.rule_id && triggers == other.triggers && is_of_a_size && has_common_cause;
}

std::string rule_id_of(const Profile& profile, const Played& played) {
  if (played.ending != Ending::violates)
    return std::string(played.ending == Ending::crashed ? crash_id : hang_id);
  const Mismatch& mismatch = played.outcome.mismatch;
  const bool is_settled = mismatch.question == Mismatch::Question::none;
  return std::string(
      text_of(is_settled ? mismatch.rule : explain(case_of(profile, played), played.outcome).rule).id);
}

Failure describe_failure(const Profile& profile, Played played) {
  Failure failure{std::move(played)};
  const Played& kept = failure.played;
  failure.signature = {rule_id_of(profile, kept), triggers_of(kept.trace.steps), kept.trace.steps.size()};
  if (kept.ending != Ending::violates) {
    failure.violation = trouble_as_violation(profile, kept);
    return failure;
  }
  failure.violation = explain(case_of(profile, kept), kept.outcome);
  failure.violation.hints = hints_for(case_of(profile, kept));
  for (const Variant& variant : explaining_variants(case_of(profile, kept)))
    failure.signature.settings.push_back(variant.setting);
  return failure;
}

Played shrink_failure(Player& player, const Profile& profile, Played played, Milliseconds time) {
  // A real restart takes seconds, so the usual time would allow hardly an attempt.
  const bool restarts =
      std::ranges::any_of(played.moves, [](const Move& move) { return op_of(move.command) == Op::restart; });
  const Clock::time_point end =
      Clock::now() + (restarts && player.capabilities().real_clock ? 30 * time : time);
  const std::string rule_id = rule_id_of(profile, played);
  const auto attempt = [&](const Moves& moves) -> std::optional<Moves> {
    Played candidate = player.play(profile, moves, Patience::hasty);
    if (!candidate.failed() || rule_id_of(profile, candidate) != rule_id) return std::nullopt;
    // The player may add a count of its own, which an edit has just removed.
    const bool grew_back =
        candidate.moves.size() > moves.size() && candidate.moves.size() >= played.moves.size();
    if (grew_back) return std::nullopt;
    played = std::move(candidate);
    return played.moves;
  };
  shrink(played.moves, attempt, [&] { return Clock::now() < end; });
  return played;
}

void confirm(Player& player, const Profile& profile, Failure& failure) {
  const Moves moves = failure.played.moves;
  std::optional<Played> evidence;
  std::size_t failed = 0;
  for (std::size_t replay = 0; replay < confirmation_replays; ++replay) {
    // Two waits in full show that the target is not merely slow.
    const bool is_thorough = failed < 2;
    Played again = player.play(profile, moves, is_thorough ? Patience::thorough : Patience::hasty);
    if (!again.failed() && !is_thorough) again = player.play(profile, moves, Patience::thorough);
    if (!again.failed() || rule_id_of(profile, again) != failure.signature.rule_id) continue;
    ++failed;
    if (!evidence) evidence = std::move(again);
  }
  if (evidence) failure = describe_failure(profile, std::move(*evidence));
  failure.replays_failed = failed;
}

bool is_proven(const Failure& failure) {
  if (failure.played.ending != Ending::violates) return failure.replays_failed > 0;
  return !failure.played.depends_on_timing || failure.replays_failed >= 2;
}

bool took_another_path(const Trace& saved, std::size_t steps, const Trace& replayed) {
  const auto deliveries = [](const Observation& seen) {
    std::multiset<std::pair<Name, Name>> all;
    for (const Delivery& got : got_in(seen)) all.emplace("", got.id);
    for (const Push& push : seen.pushed) all.emplace(push.consumer, push.delivery.id);
    return all;
  };
  for (std::size_t index = 0; index + 1 < steps; ++index) {
    if (index >= replayed.steps.size()) return true;
    const Observation& before = saved.steps[index].observation;
    const Observation& now = replayed.steps[index].observation;
    if (deliveries(before) != deliveries(now) ||
        (before.partition && now.partition && before.partition != now.partition))
      return true;
  }
  return false;
}

}  // namespace mqspec::oracle
