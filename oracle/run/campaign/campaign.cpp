#include "oracle/run/campaign/campaign.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "oracle/format/settings/profile_file.hpp"
#include "oracle/generate/needs.hpp"
#include "oracle/generate/scenarios.hpp"
#include "oracle/io/escape.hpp"
#include "oracle/io/interrupt.hpp"
#include "oracle/run/campaign/probing.hpp"
#include "oracle/run/campaign/second_looks.hpp"

namespace mqspec::oracle {
namespace {

constexpr std::size_t most_troubles_in_a_row = 10;

std::size_t most_publishes_to_one_queue(const Trace& trace) {
  std::map<std::string_view, std::size_t> publishes;
  std::size_t most = 0;
  for (const Step& step : trace.steps) {
    const auto* publish = std::get_if<Publish>(&step.command);
    if (publish != nullptr && !step.observation.error) most = std::max(most, ++publishes[publish->queue]);
  }
  return most;
}

/// The steps of some cases, and the time that they took.
struct Effort {
  std::size_t steps = 0;
  Clock::duration time{};
  [[nodiscard]] double steps_per_second() const {
    return static_cast<double>(steps) / std::max(1e-6, std::chrono::duration<double>(time).count());
  }
};

class Campaign {
 public:
  Campaign(Player& player, const Profile& profile, const CampaignOptions& options)
      : player_(player),
        profile_(profile),
        options_(options),
        findings_{player.capabilities().name, profile.name, options.seed, options.shard, options.shards},
        triage_(player, profile, options, findings_) {}

  Findings run() {
    try {
      triage_.replay_known_failures();
      if (options_.plays_scenarios) play_scenarios();
      triage_.publish();
      if (options_.cases > 0 && !gives_up()) play_random_cases();
    } catch (const Interrupted&) {
      findings_.trouble = "interrupted";
      triage_.keep_unfinished_failure();
    }
    triage_.publish();
    conclude();
    return std::move(findings_);
  }

 private:
  [[nodiscard]] bool gives_up() const {
    return troubles_in_a_row_ >= most_troubles_in_a_row ||
           findings_.failures.size() >= options_.most_failures;
  }

  /// Failures wait until all have been played, since the passes show which knobs could explain them.
  void play_scenarios() {
    const CaseLimits limits = player_.case_limits();
    std::vector<Moves> overlapping;
    std::vector<Played> failed;
    std::size_t played_again = 0;
    const auto note = [&](const Moves& moves, Played played) {
      // No other case may come to what a scenario shows, so one that was too slow is played again, alone.
      constexpr std::size_t most_played_again = 8;
      for (int tries = 0;
           played.ending == Ending::disturbed && tries < 2 && played_again++ < most_played_again; ++tries)
        played = player_.play(profile_, moves, triage_.patience());
      ++findings_.scenarios;
      second_looks_.consider(profile_, moves, played);
      account_for(played);
      if (!played.failed()) return;
      if (played.ran_out_a_deadline && triage_.patience() == Patience::normal) {
        triage_.investigate(std::move(played));
      } else {
        failed.push_back(std::move(played));
      }
    };
    std::size_t index = 0;
    for (const Scenario& scenario : all_scenarios()) {
      if (options_.only_scenarios_of.value_or(scenario.rule) != scenario.rule || gives_up() ||
          !options_.rules.chosen()[index_of(scenario.rule)])
        continue;
      Moves moves = moves_of(scenario.trace.steps);
      if (!player_.lacks_for(moves).empty() || !player_.can_wait_for(moves) ||
          !stays_within(limits.target, moves) || index++ % options_.shards != options_.shard)
        continue;
      moves = suited(std::move(moves), profile_, limits);
      if (player_.can_overlap(moves)) {
        overlapping.push_back(std::move(moves));
      } else {
        note(moves, player_.play(profile_, moves, triage_.patience()));
      }
    }
    if (gives_up()) overlapping.clear();
    for (std::size_t next = 0; Played & played : player_.play_each(profile_, overlapping, triage_.patience()))
      note(overlapping[next++], std::move(played));
    for (Played& played : failed) {
      if (findings_.failures.size() < options_.most_failures) triage_.investigate(std::move(played));
    }
    take_second_looks();
  }

  void take_second_looks() {
    if (!gives_up())
      second_looks_.take(player_, profile_, triage_.patience(), end_,
                         [&](Played played) { note_any_case(std::move(played)); });
  }

  /// Cases that wait are put by until there are enough to play side by side.
  void play_random_cases() {
    constexpr std::size_t largest_batch = 256;
    constexpr Milliseconds longest_put_by{8000};
    constexpr Milliseconds time_for_a_batch{4000};
    CaseLimits limits = player_.case_limits();
    if (!player_.capabilities().limits) limits.target = probe_limits(player_, profile_, findings_.notes);
    CaseSource source(profile_, limits, options_, triage_.avoided());
    const Clock::time_point started = Clock::now();
    if (options_.time) end_ = started + *options_.time;
    std::vector<Moves> put_by;
    std::size_t batch = 32;
    Clock::time_point last_batch = started;
    for (std::size_t index = 0; index < options_.cases && !gives_up() && Clock::now() < end_; ++index) {
      if (options_.goes_deep) play_deep_case_if_due(source, Clock::now() - started);
      std::optional<Moves> moves = source.draw(index);
      if (moves && player_.can_overlap(*moves)) {
        put_by.push_back(std::move(*moves));
      } else if (moves) {
        note_random_case(*moves, play_timing_it(*moves, Clock::time_point::max(), ordinary_));
      }
      const Clock::time_point last_call = end_ - time_for_a_batch;
      const bool is_last_call = last_batch < last_call && Clock::now() >= last_call;
      if (put_by.size() < batch && Clock::now() - last_batch < longest_put_by && !is_last_call) continue;
      play_batch(std::exchange(put_by, {}));
      batch = std::min(largest_batch, 2 * batch);
      last_batch = Clock::now();
    }
    play_batch(put_by);
  }

  Played play_timing_it(const Moves& moves, Clock::time_point end, Effort& effort) {
    const Clock::time_point started = Clock::now();
    Played played = player_.play(profile_, moves, triage_.patience(), end);
    effort = {effort.steps + played.trace.steps.size(), effort.time + (Clock::now() - started)};
    return played;
  }

  void play_batch(const std::vector<Moves>& cases) {
    if (gives_up()) return;
    for (std::size_t next = 0; Played & played : player_.play_each(profile_, cases, triage_.patience(), end_))
      note_random_case(cases[next++], std::move(played));
    take_second_looks();
  }

  /// They get two fifths of the time, once the ordinary cases have had a start and shown the target's pace.
  void play_deep_case_if_due(CaseSource& source, Clock::duration elapsed) {
    const Milliseconds share = *options_.time * 2 / 5;
    if (ordinary_.steps == 0 || elapsed < std::min(share / 3, Milliseconds(20'000)) ||
        (5 * deep_.time > 2 * elapsed && (deep_cases_ >= 2 || deep_.time > share / 2)))
      return;
    const Milliseconds time = std::min(share, std::chrono::floor<Milliseconds>(end_ - Clock::now()));
    const Moves moves =
        source.draw_deep(std::max(ordinary_.steps_per_second(), deep_.steps_per_second()), time);
    ++deep_cases_;
    note_random_case(moves, play_timing_it(moves, std::min(end_, Clock::now() + (3 * share / 2)), deep_));
  }

  void note_random_case(const Moves& moves, Played played) {
    ++findings_.cases;
    second_looks_.consider(profile_, moves, played);
    note_any_case(std::move(played));
  }

  void note_any_case(Played played) {
    account_for(played);
    if (!played.failed() || findings_.failures.size() >= options_.most_failures) return;
    triage_.investigate(std::move(played));
    triage_.publish();
  }

  void account_for(const Played& played) {
    findings_.steps += played.trace.steps.size();
    for (std::size_t rule = 0; rule < played.exercised.size(); ++rule)
      findings_.exercised[rule] += played.exercised[rule];
    findings_.unchecked.insert(played.unchecked.begin(), played.unchecked.end());
    troubles_in_a_row_ = played.ending == Ending::undriveable ? troubles_in_a_row_ + 1 : 0;
    if (played.ending == Ending::undriveable && findings_.trouble.empty()) note_trouble(played);
    if (played.ending == Ending::conforms) triage_.note_pass(played);
    const bool is_discarded = played.ending == Ending::undecided || played.ending == Ending::disturbed;
    if (is_discarded) ++findings_.discarded;
    if (played.is_timed) ++(is_discarded ? discarded_timed_cases_ : kept_timed_cases_);
    if (!is_discarded && features_of(played.moves).has(Op::advance)) ++findings_.reach.timed_cases;
    findings_.reach.backlog = std::max(findings_.reach.backlog, played.deepest_backlog);
    findings_.reach.age = std::max(findings_.reach.age, most_publishes_to_one_queue(played.trace));
    pairs_.add(pairs_met(profile_, played.trace.steps));
    if (options_.on_progress) options_.on_progress(findings_);
  }

  void note_trouble(const Played& played) {
    findings_.trouble = played.trouble;
    if (played.trace.steps.empty() || options_.save_folder.empty()) return;
    findings_.trouble +=
        fmt::format("; the case is saved as {}",
                    printable(save_case(played.trace, "adapter-error", options_.save_folder)));
  }

  [[nodiscard]] std::string why_not_reached(Rule rule) const {
    if (!options_.rules.chosen()[index_of(rule)])
      return options_.rules.skip[index_of(rule)] ? "left out by --skip" : "left out by --only";
    if (std::optional<std::string> missing = what_is_missing_for(rule, profile_, player_.features()))
      return *missing;
    for (const Knob& knob : all_knobs()) {
      if (std::ranges::count(knob.varies, rule) > 0 && gives_up_rules(knob))
        return "the profile has " + knob.setting_in(profile_);
    }
    if (const std::optional<Field> field = shown_by(rule))
      return fmt::format("no delivery showed its '{}'", field->name());
    return fmt::format("no case reached it; try --focus {}", text_of(rule).id);
  }

  /// Whether its value leaves nothing of a rule to test, rather than putting another in its place.
  [[nodiscard]] bool gives_up_rules(const Knob& knob) const {
    static constexpr auto knobs = std::to_array<std::string_view>(
        {"priority_applies", "priority_levels", "missing_queue", "session_lock", "placement"});
    return knob.promises_less(profile_, Profile()) ||
           (knob.differs(profile_, Profile()) && std::ranges::count(knobs, knob.name) > 0);
  }

  void conclude() {
    bool has_checked = false;
    for (const RuleText& rule : all_rules()) {
      const bool is_chosen = options_.rules.chosen()[index_of(rule.rule)];
      const bool was_exercised = findings_.exercised[index_of(rule.rule)] > 0;
      const bool is_of_time =
          std::ranges::any_of(needs_of(rule.rule, profile_), [](const Alternatives& needed) {
            return needed.front().op == Op::advance || needed.front().field == "dedup";
          });
      has_checked = has_checked || (is_chosen && was_exercised);
      if (!is_chosen) findings_.unchecked.erase(rule.rule);
      if (!is_chosen || !was_exercised) findings_.skipped[rule.rule] = why_not_reached(rule.rule);
      if (is_chosen && is_of_time && discarded_timed_cases_ > kept_timed_cases_ &&
          (was_exercised || !what_is_missing_for(rule.rule, profile_, player_.features())))
        findings_.unchecked[rule.rule] =
            "most timed cases were discarded, because the target or this machine was too slow for them";
    }
    const std::size_t rules = pairs_.rules().size();
    findings_.reach.pairs = rules * (std::max<std::size_t>(rules, 1) - 1) / 2;
    findings_.reach.pairs_met = pairs_.distinct_pairs();
    triage_.add_notes();
    if (player_.remote() != nullptr)
      std::ranges::move(player_.remote()->notes(), std::back_inserter(findings_.notes));
    if (!findings_.trouble.empty()) return;
    if (findings_.exercised[index_of(Rule::delivery_known)] == 0 &&
        (options_.cases > 0 || findings_.steps == 0))
      findings_.trouble = "nothing was checked: the target never delivered a message";
    if (!has_checked && !options_.only_scenarios_of && options_.rules.chosen() != ~RuleSet())
      findings_.trouble = "nothing was checked: none of the chosen rules could be tested";
  }

  Player& player_;
  const Profile& profile_;
  const CampaignOptions& options_;
  Findings findings_;
  Triage triage_;
  SecondLooks second_looks_;
  PairCounts pairs_;
  Clock::time_point end_ = Clock::time_point::max();
  Effort ordinary_;
  Effort deep_;
  std::size_t deep_cases_ = 0;
  std::size_t troubles_in_a_row_ = 0;
  std::size_t kept_timed_cases_ = 0;
  std::size_t discarded_timed_cases_ = 0;
};

}  // namespace

Verdict Findings::verdict() const {
  const bool has_stale_entry =
      std::ranges::count(known, KnownResult::State::passes_now, &KnownResult::state) > 0;
  if (!failures.empty() || has_stale_entry) return Verdict::violates;
  return trouble.empty() ? Verdict::conforms : Verdict::undecided;
}

Findings run_campaign(Player& player, const Profile& profile, const CampaignOptions& options) {
  check_profile(profile, "the profile");
  return Campaign(player, profile, options).run();
}

}  // namespace mqspec::oracle
