#include "oracle/run/campaign/identify.hpp"

#include <algorithm>
#include <list>

#include "oracle/generate/generator.hpp"
#include "oracle/generate/scenarios.hpp"
#include "oracle/run/campaign/fitting.hpp"

namespace mqspec::oracle {
namespace {

class ProfileFinder {
 public:
  ProfileFinder(Player& player, const Profile* base, const CampaignOptions& options)
      : player_(player), options_(options), fitter_(player.features(), base) {}

  Identity run(Profile guess) {
    constexpr std::size_t most_rounds = 8;
    std::vector<Draft> fits;
    for (std::size_t round = 0; round <= most_rounds; ++round) {
      // From the second round on, the cases are fresh to the draft, and so confirm it if it stays as it is.
      const std::size_t cases_before = cases_.size();
      gather(guess, round);
      identity_.fresh_cases = cases_.size() - cases_before;
      if (round == most_rounds) break;
      fits = fitter_.fit(evidence());
      const bool has_settled = std::exchange(guess, fits.front().profile) == fits.front().profile;
      // A faulty target never settles: each round finds a knob that explains a little more by chance.
      if (round > 0 && (has_settled || fits.front().unexplained > 0)) break;
    }
    identity_.closest = *fits.front().base;
    identity_.profile = guess;
    for (const Draft& fit : fits) {
      if (&fit != &fits.front() && fit.cost == 0 && fit.unexplained == fits.front().unexplained)
        identity_.as_close.push_back(fit.base->name);
    }
    find_differences();
    find_unexplained();
    identity_.cases = cases_.size();
    if (has_delivered_ || !identity_.unexplained.empty()) identity_.trouble.clear();
    return std::move(identity_);
  }

 private:
  [[nodiscard]] Evidence evidence() const {
    std::multimap<std::size_t, const Trace*> by_length;
    for (const Played& played : cases_) by_length.emplace(played.trace.steps.size(), &played.trace);
    Evidence all;
    for (const auto& [length, trace] : by_length) all.push_back(trace);
    return all;
  }

  void observe(const Profile& guess, const Moves& moves) {
    const bool takes_time =
        std::ranges::any_of(moves, [](const Move& move) { return op_of(move.command) == Op::advance; });
    if (takes_time && player_.capabilities().real_clock && ++timed_cases_ > 10) return;
    Played played = player_.play(guess, moves, has_run_out_a_deadline_ ? Patience::hasty : Patience::normal);
    has_run_out_a_deadline_ = has_run_out_a_deadline_ || played.ran_out_a_deadline;
    has_delivered_ = has_delivered_ || played.exercised[index_of(Rule::delivery_known)] > 0;
    if (!played.trouble.empty()) identity_.trouble = played.trouble;
    const bool is_evidence = played.ending == Ending::conforms || played.ending == Ending::violates;
    if (!is_evidence || played.trace.steps.empty()) return;
    played.outcome = {};
    cases_.push_back(std::move(played));
  }

  void gather(const Profile& guess, std::size_t round) {
    CaseLimits limits = player_.case_limits();
    limits.most_moves = 40;
    limits.largest = 0;
    for (const Scenario& scenario : all_scenarios()) {
      const Moves moves = moves_of(scenario.trace.steps);
      if (player_.lacks_for(moves).empty() && player_.can_wait_for(moves))
        observe(guess, suited(moves, guess, limits));
    }
    for (std::size_t index = 0; index < options_.cases; ++index) {
      Dice dice(options_.seed + round, index);
      observe(guess, generate_case(dice, guess, limits));
    }
    if (round > 0) observe(guess, deep_backlog(guess));
  }

  /// Deeper than the draft's partitions can explain any order of.
  [[nodiscard]] Moves deep_backlog(const Profile& guess) const {
    Moves moves{{Declare{"q"}}};
    for (Number number = 0; number < 20 + (4 * guess.default_partitions); ++number)
      moves.push_back({Publish{"q", "m" + std::to_string(number)}});
    moves.push_back(player_.features().has(Op::get) ? Move{Get{"q"}, {}, true} : Move{Consume{"q", "c"}});
    return moves;
  }

  /// A target that fails at random may not fail again. Then the case as it was recorded is the proof, unless
  /// load could have caused it.
  std::optional<Failure> reproduce(const Profile& profile, const Trace& trace) {
    Played played = player_.play(profile, moves_of(trace.steps));
    if (played.failed()) {
      played = shrink_failure(player_, profile, std::move(played), options_.shrink_time);
    } else {
      played = *std::ranges::find(cases_, &trace, [](const Played& one) { return &one.trace; });
      played.outcome = judge_trace(profile, trace);
      played.ending = Ending::violates;
      if (played.depends_on_timing) return std::nullopt;
    }
    Failure failure = describe_failure(profile, std::move(played));
    if (!options_.save_folder.empty()) save_failure(failure, options_.save_folder);
    return failure;
  }

  void find_differences() {
    for (const Knob& knob : all_knobs()) {
      if (!knob.differs(identity_.profile, identity_.closest)) continue;
      Profile without = identity_.profile;
      knob.type.set(without, knob.type.get(identity_.closest));
      Difference difference{knob.setting_in(identity_.profile),
                            what_it_gives_up(knob, identity_.profile, identity_.closest),
                            {}};
      for (const Trace* trace : failing_under(without, evidence())) {
        if (!difference.reproduction && failing_under(identity_.profile, {trace}).empty())
          difference.reproduction = reproduce(without, *trace);
      }
      identity_.differences.push_back(std::move(difference));
    }
  }

  void find_unexplained() {
    constexpr std::size_t most_tries = 5;
    std::map<Rule, std::size_t> tries;
    for (const Trace* trace : failing_under(identity_.profile, evidence())) {
      std::size_t& tried = tries[judge_trace(identity_.profile, *trace).mismatch.rule];
      if (++tried > most_tries) continue;
      if (std::optional<Failure> failure = reproduce(identity_.profile, *trace)) {
        identity_.unexplained.push_back(std::move(*failure));
        tried = most_tries;
      }
    }
  }

  Player& player_;
  const CampaignOptions& options_;
  ProfileFitter fitter_;
  std::list<Played> cases_;
  Identity identity_{.trouble = "the target never delivered a message"};
  std::size_t timed_cases_ = 0;
  bool has_run_out_a_deadline_ = false;
  bool has_delivered_ = false;
};

}  // namespace

Identity identify(Player& player, const Profile& first_guess, bool is_the_base,
                  const CampaignOptions& options) {
  return ProfileFinder(player, is_the_base ? &first_guess : nullptr, options).run(first_guess);
}

}  // namespace mqspec::oracle
