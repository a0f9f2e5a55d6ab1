#include "oracle/run/campaign/causes.hpp"

#include "oracle/generate/scenarios.hpp"
#include "oracle/run/campaign/fitting.hpp"

namespace mqspec::oracle {
namespace {

bool explains(const Profile* design, const Trace& trace) {
  return design != nullptr && judge_trace(*design, trace).ruling == Ruling::fine;
}

/// In scenarios that would go otherwise.
std::size_t distance_between(const Profile& profile, const Profile& design) {
  return static_cast<std::size_t>(std::ranges::count_if(all_scenarios(), [&](const Scenario& scenario) {
    return explains(&profile, scenario.trace) != explains(&design, scenario.trace);
  }));
}

}  // namespace

void Causes::note_pass(const Trace& trace) {
  constexpr std::size_t most_kept = 800;
  constexpr std::size_t longest_kept = 120;
  if (passes_.size() < most_kept && trace.steps.size() <= longest_kept) passes_.push_back(trace);
}

Causes::Cause Causes::cause_of(const Failure& failure) const {
  Cause cause{failure.signature, {}};
  if (failure.played.ending != Ending::violates || failure.signature.is_long() ||
      failure.signature.needs_an_oddity())
    return cause;
  cause.trace = failure.played.trace;
  std::multimap<std::size_t, Profile> by_distance;
  for (const Variant& variant :
       explaining_variants({profile_, cause.trace.header.slack_ms, replay_of(cause.trace.steps)})) {
    if (!variant.only_loosens)
      by_distance.emplace(distance_between(profile_, variant.profile), variant.profile);
  }
  for (const auto& [distance, design] : by_distance) cause.designs.push_back(design);
  return cause;
}

const Profile* Causes::design_of(Cause& cause) const {
  while (!cause.designs.empty() && cause.passes_checked < passes_.size()) {
    if (judge_trace(cause.designs.front(), passes_[cause.passes_checked++]).ruling != Ruling::violates)
      continue;
    cause.designs.pop_front();
    cause.passes_checked = 0;
  }
  return cause.designs.empty() ? nullptr : &cause.designs.front();
}

std::optional<std::size_t> Causes::by_design(const Played& played) {
  for (std::size_t number = 0; number < causes_.size() && played.ending == Ending::violates; ++number) {
    if (explains(design_of(causes_[number]), played.trace)) return number;
  }
  return std::nullopt;
}

std::optional<std::size_t> Causes::find(const Failure& failure) {
  if (const std::optional<std::size_t> number = by_design(failure.played)) return number;
  for (std::size_t number = 0; number < causes_.size(); ++number) {
    if (!causes_[number].signature.matches(failure.signature)) continue;
    // Two designs are two faults, however alike their cases.
    Cause other = cause_of(failure);
    if (design_of(causes_[number]) == nullptr || design_of(other) == nullptr) return number;
  }
  return std::nullopt;
}

std::vector<std::size_t> Causes::instances_of(const Failure& failure) {
  Cause wider = cause_of(failure);
  std::vector<std::size_t> numbers;
  for (std::size_t number = 0; number < causes_.size(); ++number) {
    if (!causes_[number].trace.steps.empty() && explains(design_of(wider), causes_[number].trace))
      numbers.push_back(number);
  }
  return numbers;
}

bool Causes::could_explain(const Played& played) const {
  const Features used = features_of(played.moves);
  const std::map<std::string, Oddity> oddities = oddities_of(played);
  return std::ranges::any_of(causes_, [&](const Cause& cause) {
    const Signature& signature = cause.signature;
    return used.includes(signature.triggers) && 2 * played.trace.steps.size() >= signature.steps &&
           std::ranges::all_of(signature.oddities,
                               [&](const std::string& oddity) { return oddities.contains(oddity); });
  });
}

}  // namespace mqspec::oracle
