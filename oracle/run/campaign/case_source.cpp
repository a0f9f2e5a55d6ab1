#include "oracle/run/campaign/case_source.hpp"

#include "oracle/generate/needs.hpp"
#include "oracle/run/simulator.hpp"

namespace mqspec::oracle {

CaseSource::CaseSource(const Profile& profile, const CaseLimits& limits, const CampaignOptions& options,
                       const Avoided& avoided)
    : profile_(profile), limits_(limits), options_(options), avoided_(avoided), deep_(options.shard) {
  limits_.features = options.rules.narrowed(limits.features, profile);
  limits_.largest = options.largest.value_or(limits.real_clock ? 513 : 1025);
  limits_.has_unusual_values = true;
  for (const RuleText& rule : all_rules()) {
    if (options.rules.focus[index_of(rule.rule)] &&
        !what_is_missing_for(rule.rule, profile, limits_.features))
      focus_.push_back(rule.rule);
  }
}

/// Most cases leave out one feature of each failure so far, so that a shallow fault does not hide the rest.
CaseLimits CaseSource::limits_for_one_case(Dice& dice) const {
  CaseLimits limits = limits_;
  if (dice.percent(10)) return limits;
  for (const std::vector<Feature>& needed : avoided_) {
    if (!std::ranges::all_of(needed, [&](Feature feature) { return limits.features.has(feature); })) continue;
    Features fewer = limits.features;
    fewer.remove(dice.among(needed));
    const bool loses_needed_sessions =
        profile_.missing_session != Strictness::ignored &&
        fewer.has(Op::publish, "session") != limits.features.has(Op::publish, "session");
    if ((fewer.has(Op::get) || fewer.has(Op::consume)) && !loses_needed_sessions) limits.features = fewer;
  }
  return limits;
}

void CaseSource::want(Dice& dice, Rule rule, CaseLimits& limits) const {
  for (Alternatives alternatives : needs_of(rule, profile_)) {
    std::erase_if(alternatives, [&](Feature feature) {
      return !limits.features.has(feature) || knob_refusing(feature, profile_) != nullptr;
    });
    if (alternatives.empty()) continue;
    const Feature feature = dice.among(alternatives);
    limits.wanted.add(feature);
    limits.wanted.add(Feature{feature.op});
  }
}

/// The most novel of a few cases, each of which has what a rare pair of rules needs.
Moves CaseSource::draw_steered(Dice& dice, bool learns) {
  constexpr std::size_t candidates = 3;
  constexpr std::size_t tries_for_a_rare_pair = 12;
  CaseLimits limits = limits_for_one_case(dice);
  if (!focus_.empty()) want(dice, dice.among(focus_), limits);
  // Real restarts are too slow to be sought out.
  if (limits.real_clock && !limits.wanted.has(Op::restart)) limits.features.remove({Op::restart});
  limits.largest = 0;
  const std::vector<Rule> rules = pairs_.rules();
  Moves best;
  RulePairs best_pairs{};
  std::size_t best_novelty = 0;
  for (std::size_t candidate = 0; candidate < candidates; ++candidate) {
    std::multimap<std::size_t, std::pair<Rule, Rule>> by_times;
    for (std::size_t tries = 0; tries < tries_for_a_rare_pair && !rules.empty(); ++tries) {
      const Rule one = dice.among(focus_.empty() ? rules : focus_);
      const Rule other = dice.among(rules);
      by_times.emplace(pairs_.times(one, other), std::pair(one, other));
    }
    CaseLimits steered = limits;
    if (!by_times.empty()) {
      want(dice, by_times.begin()->second.first, steered);
      want(dice, by_times.begin()->second.second, steered);
    }
    Moves moves = generate_case(dice, profile_, steered);
    Simulator model(profile_, options_.seed);
    const RulePairs pairs = pairs_met(profile_, record(model, moves));
    const std::size_t novelty =
        pairs_.novelty(pairs, focus_.empty() ? options_.rules.chosen() : options_.rules.focus);
    if (!best.empty() && novelty <= best_novelty) continue;
    best = std::move(moves);
    best_pairs = pairs;
    best_novelty = novelty;
  }
  if (learns) pairs_.add(best_pairs);
  return best;
}

std::optional<Moves> CaseSource::draw(std::size_t index) {
  // Every shard has to draw the cases that the steering learns from, so it learns from no more than these.
  constexpr std::size_t most_learnt_from = 2000;
  Dice dice(options_.seed, index);
  const bool is_mine = index % options_.shards == options_.shard;
  const bool is_steered = !focus_.empty() || dice.percent(25);
  const bool learns = is_steered && steered_++ < most_learnt_from;
  if (!is_mine && !learns) return std::nullopt;
  Moves moves =
      is_steered ? draw_steered(dice, learns) : generate_case(dice, profile_, limits_for_one_case(dice));
  return is_mine ? std::optional(std::move(moves)) : std::nullopt;
}

Moves CaseSource::draw_deep(double steps_per_second, Milliseconds time) {
  static constexpr auto first_ones = std::to_array<Largeness>({{Theme::backlog, 16'400},
                                                               {Theme::age, 100'000},
                                                               {Theme::mixed_backlog, 12'000},
                                                               {Theme::held, 4100},
                                                               {Theme::prefetch, 4100},
                                                               {Theme::redeliveries, 4100},
                                                               {Theme::length, 4100},
                                                               {Theme::keys, 8200},
                                                               {Theme::backlog, 65'600},
                                                               {Theme::pushes, 65'600}});
  const std::size_t number = std::exchange(deep_, deep_ + options_.shards);
  Dice dice(~options_.seed, number);
  CaseLimits limits = limits_for_one_case(dice);
  Largeness largeness = number < first_ones.size() ? first_ones[number] : draw_largeness(dice, 65'537, 11);
  if (number < first_ones.size()) want(dice, Rule::priority_order, limits);
  if (!focus_.empty()) want(dice, dice.among(focus_), limits);
  const double steps_each = limits.features.has(Op::get, "ack") && largeness.theme != Theme::held ? 2 : 3;
  const auto affordable =
      static_cast<Number>(steps_per_second * std::chrono::duration<double>(time).count() / steps_each);
  // One that would fall far short of its size is not worth all of the time.
  if (largeness.size > affordable)
    largeness.size = 3 * affordable >= 2 * largeness.size ? affordable : std::max<Number>(16, affordable / 3);
  return generate_large_case(dice, profile_, limits, largeness);
}

}  // namespace mqspec::oracle
