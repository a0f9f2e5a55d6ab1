#include "oracle/run/campaign/campaign.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "oracle/format/settings/profile_file.hpp"
#include "oracle/generate/generator.hpp"
#include "oracle/generate/scenarios.hpp"
#include "oracle/io/escape.hpp"
#include "oracle/io/interrupt.hpp"
#include "oracle/io/output.hpp"

namespace mqspec::oracle {
namespace {

constexpr std::size_t most_shrinks_per_rule = 4;
constexpr std::size_t most_troubles_in_a_row = 10;

class Campaign {
 public:
  Campaign(Player& player, const Profile& profile, const CampaignOptions& options)
      : player_(player),
        profile_(profile),
        options_(options),
        findings_{.target = player.capabilities().name, .profile = profile.name, .seed = options.seed} {}

  Findings run() {
    try {
      for (const KnownFailure& known : options_.known) replay_known(known);
      if (options_.plays_scenarios) play_scenarios();
      play_random_cases();
    } catch (const Interrupted&) {
      findings_.trouble = "interrupted";
      keep_unfinished_failure();
    }
    note_discarded_timed_cases();
    const bool has_checked = findings_.exercised[index_of(Rule::delivery_known)] > 0 ||
                             (options_.cases == 0 && findings_.steps > 0);
    if (!has_checked && findings_.trouble.empty())
      findings_.trouble = "nothing was checked: the target never delivered a message";
    return std::move(findings_);
  }

 private:
  [[nodiscard]] bool is_mine(std::size_t index) const { return index % options_.shards == options_.shard; }
  [[nodiscard]] bool gives_up() const {
    return troubles_in_a_row_ >= most_troubles_in_a_row ||
           findings_.failures.size() >= options_.most_failures;
  }

  void replay_known(const KnownFailure& known) {
    const Moves moves = moves_of(known.trace.steps);
    if (const std::vector<std::string> lacking = player_.lacks_for(moves); !lacking.empty()) {
      findings_.notes.push_back(fmt::format("the known failure {} was left out: the target lacks {}",
                                            printable(known.path), fmt::join(lacking, ", ")));
      return;
    }
    KnownResult& result = findings_.known.emplace_back(KnownResult{known});
    std::size_t passes = 0;
    for (std::size_t replay = 0; replay < confirmation_replays; ++replay) {
      Played played = player_.play(profile_, moves, Patience::thorough);
      if (played.failed() && rule_id_of(profile_, played) == known.rule_id) {
        result.state = KnownResult::State::still_fails;
        result.signature = describe_failure(profile_, std::move(played)).signature;
        avoid(*result.signature, moves);
        return;
      }
      if (played.failed()) {
        investigate(std::move(played));
        return;
      }
      if (played.ending == Ending::conforms &&
          !took_another_path(known.trace, known.trace.steps.size(), played.trace))
        ++passes;
    }
    if (passes == confirmation_replays) result.state = KnownResult::State::passes_now;
  }

  void play_scenarios() {
    std::size_t index = 0;
    for (const Scenario& scenario : all_scenarios()) {
      if (options_.only_scenarios_of.value_or(scenario.rule) != scenario.rule || gives_up()) continue;
      const Moves moves = moves_of(scenario.trace.steps);
      const std::vector<std::string> lacking = player_.lacks_for(moves);
      std::vector<std::string>& least = findings_.lacking.try_emplace(scenario.rule, lacking).first->second;
      if (lacking.size() < least.size()) least = lacking;
      if (!lacking.empty() || !player_.can_wait_for(moves) || !is_mine(index++)) continue;
      ++findings_.scenarios;
      play(suited(moves, profile_, player_.features(), player_.capabilities().real_clock));
    }
  }

  void play_random_cases() {
    const Clock::time_point started = Clock::now();
    const bool is_slow = player_.capabilities().real_clock;
    for (std::size_t index = 0; index < options_.cases && !gives_up(); ++index) {
      if (options_.time && Clock::now() - started > *options_.time) return;
      if (!is_mine(index)) continue;
      Dice dice(options_.seed, index);
      const CaseLimits limits{.features = steered_features(dice),
                              .real_clock = is_slow,
                              .deepest_backlog = is_slow ? 400U : 1200U};
      ++findings_.cases;
      play(generate_case(dice, profile_, limits));
    }
  }

  /// Most cases leave out one feature of each failure so far, so that a shallow fault does not hide the rest.
  Features steered_features(Dice& dice) const {
    Features features = player_.features();
    if (dice.percent(10)) return features;
    for (const std::vector<Feature>& needed : avoided_) {
      if (!std::ranges::all_of(needed, [&](Feature feature) { return features.has(feature); })) continue;
      Features fewer = features;
      fewer.remove(dice.among(needed));
      if (fewer.has(Op::get) || fewer.has(Op::consume)) features = fewer;
    }
    return features;
  }

  void avoid(const Signature& signature, const Moves& moves) {
    Features needed = signature.triggers;
    if (needed == Features()) {
      for (const Move& move : moves) needed.add(Features::of(move.command));
      needed.remove({Op::declare});
      needed.remove({Op::publish});
    }
    if (needed != Features()) avoided_.push_back(needed.list());
  }

  void play(const Moves& moves) {
    // Once a target is known to run out deadlines, waiting for each in full would use up the run.
    Played played = player_.play(profile_, moves, runs_out_deadlines_ ? Patience::hasty : Patience::normal);
    findings_.steps += played.trace.steps.size();
    for (std::size_t rule = 0; rule < played.exercised.size(); ++rule)
      findings_.exercised[rule] += played.exercised[rule];
    troubles_in_a_row_ = played.ending == Ending::undriveable ? troubles_in_a_row_ + 1 : 0;
    if (played.ending == Ending::undriveable && findings_.trouble.empty()) findings_.trouble = played.trouble;
    if (played.ending == Ending::undecided || played.ending == Ending::disturbed) discard(played);
    if (played.is_timed) ++timed_cases_;
    findings_.unchecked.insert(played.unchecked.begin(), played.unchecked.end());
    if (played.failed()) investigate(std::move(played));
    if (options_.on_progress) options_.on_progress(findings_);
  }

  void discard(const Played& played) {
    ++findings_.discarded;
    if (played.is_timed) ++discarded_timed_cases_;
  }

  void note_discarded_timed_cases() {
    if (2 * discarded_timed_cases_ <= timed_cases_) return;
    for (const Rule rule :
         {Rule::ttl_expiry, Rule::ttl_notice, Rule::lease_expiry, Rule::lease_late, Rule::lease_extend,
          Rule::lease_own, Rule::delay_wait, Rule::delay_position, Rule::dedup_window}) {
      const auto lacking = findings_.lacking.find(rule);
      if (lacking == findings_.lacking.end() || lacking->second.empty() ||
          findings_.exercised[index_of(rule)] > 0)
        findings_.unchecked[rule] =
            "most timed cases were discarded, because the target or this machine was too slow for them";
    }
  }

  [[nodiscard]] bool is_familiar(const Signature& signature) const {
    return std::ranges::any_of(findings_.failures,
                               [&](const Failure& other) { return other.signature.matches(signature); }) ||
           std::ranges::any_of(findings_.known, [&](const KnownResult& known) {
             return known.signature && known.signature->matches(signature);
           });
  }

  void investigate(Played original) {
    const std::string rule_id = rule_id_of(profile_, original);
    const std::size_t reported = times_reported(rule_id);
    const std::size_t most_shrinks = player_.capabilities().real_clock ? 2 : most_shrinks_per_rule;
    if (reported > 0 && ++shrinks_[rule_id] >= most_shrinks + reported) return;
    const bool was_hasty = runs_out_deadlines_;
    const bool ran_out_a_deadline = original.ran_out_a_deadline;

    unfinished_ = original;
    Failure failure =
        describe_failure(profile_, shrink_failure(player_, profile_, original, options_.shrink_time));
    if (!is_familiar(failure.signature)) {
      confirm(player_, profile_, failure);
      if (failure.replays_failed == 0 && failure.played.depends_on_timing) {
        failure = describe_failure(profile_, std::move(original));
        confirm(player_, profile_, failure);
      }
    }
    unfinished_.reset();
    if (!is_familiar(failure.signature) && !is_proven(failure)) {
      set_aside(std::move(failure), was_hasty);
      return;
    }
    runs_out_deadlines_ = runs_out_deadlines_ || ran_out_a_deadline;
    if (!is_familiar(failure.signature)) report(std::move(failure));
  }

  [[nodiscard]] std::size_t times_reported(const std::string& rule_id) const {
    return static_cast<std::size_t>(std::ranges::count(
        findings_.failures, rule_id, [](const Failure& other) { return other.signature.rule_id; }));
  }

  void report(Failure failure) {
    avoid(failure.signature, failure.played.moves);
    if (!options_.save_folder.empty()) save_failure(failure, options_.save_folder);
    if (options_.on_failure) options_.on_failure(failure);
    findings_.failures.push_back(std::move(failure));
    if (options_.save_folder.empty()) return;
    draft_.push_back({findings_.failures.back().signature.rule_id, findings_.failures.back().path,
                      std::string(unreviewed)});
    // A list that somebody has reviewed, or that this run goes by, is no draft.
    const auto is_a_draft = [&](const std::string& text) {
      return is_untouched_draft(text) && options_.known.empty();
    };
    if (draft_path_.empty())
      draft_path_ = unused_path(std::filesystem::path(options_.save_folder) / "known-draft.toml", is_a_draft);
    write_file(draft_path_, known_failures_text(draft_));
  }

  /// What timing alone could explain, and replays did not show again, is not held against the target.
  void set_aside(Failure failure, bool was_hasty) {
    discard(failure.played);
    if (was_hasty && failure.played.ending != Ending::crashed) return;
    if (!options_.save_folder.empty())
      save_failure(failure, (std::filesystem::path(options_.save_folder) / "not-reproduced").string());
    findings_.notes.push_back(fmt::format("not reproduced: {} failed once, and then in {} of {} replays. {}",
                                          failure.signature.rule_id, failure.replays_failed,
                                          confirmation_replays, printable(failure.path)));
    if (failure.played.ending != Ending::violates && findings_.trouble.empty())
      findings_.trouble = failure.played.trouble;
  }

  void keep_unfinished_failure() {
    if (!unfinished_) return;
    Failure failure = describe_failure(profile_, std::move(*unfinished_));
    const bool may_be_known =
        std::ranges::count(options_.known, failure.signature.rule_id, &KnownFailure::rule_id) > 0;
    if (is_proven(failure) && !may_be_known) {
      report(std::move(failure));
    } else {
      set_aside(std::move(failure), false);
    }
  }

  Player& player_;
  const Profile& profile_;
  const CampaignOptions& options_;
  Findings findings_;
  std::vector<KnownFailure> draft_;
  std::filesystem::path draft_path_;
  std::vector<std::vector<Feature>> avoided_;
  std::map<std::string, std::size_t> shrinks_;
  std::optional<Played> unfinished_;
  std::size_t troubles_in_a_row_ = 0;
  std::size_t timed_cases_ = 0;
  std::size_t discarded_timed_cases_ = 0;
  bool runs_out_deadlines_ = false;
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

void save_failure(Failure& failure, const std::string& folder) {
  const std::string text = to_text(failure.played.trace);
  const std::string name =
      fmt::format("{}-{:06x}.jsonl", failure.signature.rule_id, std::hash<std::string>()(text) & 0xFFFFFFU);
  failure.path = unused_path(std::filesystem::path(folder) / name,
                             [&](const std::string& start) { return text.starts_with(start); });
  write_file(failure.path, text);
}

}  // namespace mqspec::oracle
