#include "oracle/run/campaign/fitting.hpp"

#include <algorithm>

namespace mqspec::oracle {
namespace {

/// Steps from the first violation on. A knob that gets a case further counts, even if another stops it.
std::size_t steps_unexplained(const Profile& profile, const Evidence& evidence,
                              std::size_t enough = SIZE_MAX) {
  std::size_t steps = 0;
  for (auto trace = evidence.begin(); trace != evidence.end() && steps < enough; ++trace) {
    const Outcome outcome = judge_trace(profile, **trace);
    if (outcome.ruling == Ruling::violates) steps += 100 + (*trace)->steps.size() - outcome.steps_explained;
  }
  return steps;
}

}  // namespace

Outcome judge_trace(const Profile& profile, const Trace& trace) {
  return judge_case({profile, trace.header.slack_ms, replay_of(trace.steps), 20'000}, 100'000);
}

Evidence failing_under(const Profile& profile, const Evidence& evidence) {
  Evidence failing;
  std::ranges::copy_if(evidence, std::back_inserter(failing), [&](const Trace* trace) {
    return judge_trace(profile, *trace).ruling == Ruling::violates;
  });
  return failing;
}

bool ProfileFitter::may_propose(const Profile& profile) const {
  const Profile first = start();
  return may_be_proposed(offered_, profile, first) && std::ranges::none_of(excuses_, [&](const Knob* knob) {
           return knob->promises_less(profile, first);
         });
}

bool ProfileFitter::improve(Draft& fit, const Evidence& evidence, bool only_loosens) const {
  const Evidence failing = failing_under(fit.profile, evidence);
  Features used;
  for (const Trace* trace : failing) {
    for (const Step& step : trace->steps) used.add_those_of(step.command);
  }
  std::optional<Profile> best;
  for (Variant& variant : variants_of(fit.profile, used)) {
    if (variant.only_loosens != only_loosens || !may_propose(variant.profile) ||
        steps_unexplained(variant.profile, failing, fit.unexplained) >= fit.unexplained)
      continue;
    const std::size_t unexplained = steps_unexplained(variant.profile, evidence, fit.unexplained);
    if (unexplained >= fit.unexplained) continue;
    fit.unexplained = unexplained;
    best = std::move(variant.profile);
  }
  if (!best) return false;
  fit.profile = std::move(*best);
  fit.cost += only_loosens ? 3 : 2;
  return true;
}

std::vector<Draft> ProfileFitter::fit_each_base(const Evidence& evidence) const {
  std::vector<Draft> fits;
  for (const Profile& base : base_ != nullptr ? std::span(base_, 1) : built_in_profiles()) {
    if (may_propose(base)) fits.push_back({&base, base, steps_unexplained(base, evidence)});
  }
  // Such a base explains almost any order, and so hides what the target really does.
  const auto is_lax = [](const Draft& fit) {
    return fit.base->get_may_be_empty || fit.base->default_partitions > 1;
  };
  const auto merit = [](const Draft& fit) { return std::tuple(fit.unexplained, fit.cost, fit.base); };
  std::ranges::sort(fits, {}, merit);
  if (fits.front().unexplained == 0 && !is_lax(fits.front())) return fits;
  for (Draft& fit : fits) {
    if (is_lax(fit) && fits.size() > 1) fit.cost += 3;
    while (fit.unexplained > 0 && (improve(fit, evidence, false) || improve(fit, evidence, true))) {
    }
  }
  std::ranges::sort(fits, {}, merit);
  return fits;
}

/// A knob that promises less is only an excuse if the target goes on to break what is left of the rule.
bool ProfileFitter::rule_out_an_excuse(const Draft& fit, const Evidence& evidence) {
  std::set<Rule> broken;
  for (const Trace* trace : failing_under(fit.profile, evidence))
    broken.insert(judge_trace(fit.profile, *trace).mismatch.rule);
  if (broken.contains(Rule::partition_order)) broken.insert(Rule::order_fifo);
  const Profile first = start();
  for (const Knob& knob : all_knobs()) {
    if (!knob.promises_less(fit.profile, first) ||
        std::ranges::find_first_of(knob.varies, broken) == knob.varies.end())
      continue;
    Profile without = fit.profile;
    knob.type.set(without, knob.type.get(first));
    if (steps_unexplained(without, evidence) <= fit.unexplained) continue;
    excuses_.push_back(&knob);
    return true;
  }
  return false;
}

std::vector<Draft> ProfileFitter::fit(const Evidence& evidence) {
  std::vector<Draft> fits = fit_each_base(evidence);
  while (rule_out_an_excuse(fits.front(), evidence)) fits = fit_each_base(evidence);
  return fits;
}

}  // namespace mqspec::oracle
