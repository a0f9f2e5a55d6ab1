// test: a campaign against a target.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "oracle/cli/chosen_target.hpp"
#include "oracle/io/output.hpp"
#include "oracle/report/summary.hpp"

namespace mqspec::cli {

using namespace oracle;

namespace {

/// Shown on a terminal only.
class ProgressLine {
 public:
  void update(const Findings& findings) {
    if (!is_terminal_ || Clock::now() - shown_at_ < Milliseconds(100)) return;
    shown_at_ = Clock::now();
    complain(fmt::format("\r\x1b[K{}, {}, {}", counted(findings.scenarios + findings.cases, "case"),
                         counted(findings.steps, "step"), counted(findings.failures.size(), "failure")));
  }
  void clear() const {
    if (is_terminal_) complain("\r\x1b[K");
  }

 private:
  bool is_terminal_ = isatty(STDERR_FILENO) == 1;
  Clock::time_point shown_at_;
};

CampaignOptions campaign_for(const Options& options) {
  CampaignOptions campaign{.shard = options.shard - 1, .shards = options.shards, .save_folder = options.save};
  // A default run gives the same cases each time, and a campaign new ones.
  campaign.seed = options.seed.value_or(options.time ? std::random_device()() : 1);
  campaign.cases = options.cases.value_or(options.time ? SIZE_MAX : 2000 * options.shards);
  campaign.time = options.time;
  if (!options.time && !options.cases) campaign.time = std::chrono::seconds(15);
  if (!options.known.empty()) campaign.known = load_known_failures(options.known);
  return campaign;
}

Findings test_target(const Options& options, CampaignOptions campaign) {
  const std::optional<Profile> profile = options.chosen_profile();
  ProgressLine progress;
  campaign.on_progress = [&](const Findings& findings) { progress.update(findings); };
  campaign.on_failure = [&](const Failure& failure) {
    if (options.json) return;
    progress.clear();
    print(fmt::format("{}  It failed in {} of {} replays. Run it again with:\n    {}\n\n",
                      failure_text(failure, Colours::for_standard_output()), failure.replays_failed,
                      confirmation_replays, replay_line(options, failure.path)));
  };
  try {
    ChosenTarget chosen(options, profile);
    Findings findings = run_campaign(chosen.player(), chosen.profile(), campaign);
    progress.clear();
    if (options.json && !chosen.advice().warning.empty()) findings.notes.push_back(chosen.advice().warning);
    return findings;
  } catch (const TargetTrouble& trouble) {
    return {.target = "the target",
            .profile = profile.value_or(Profile()).name,
            .seed = campaign.seed,
            .trouble = trouble.what()};
  }
}

}  // namespace

Exit test_command(const Options& options) {
  require_replaceable_junit(options.junit);
  Findings findings = test_target(options, campaign_for(options));
  if (options.strict && findings.verdict() == Verdict::conforms && !findings.unchecked.empty())
    findings.trouble = strict_refusal;
  const auto has_hints = [](const Failure& failure) { return !failure.violation.hints.empty(); };
  if (options.profile.empty() && std::ranges::any_of(findings.failures, has_hints)) {
    findings.notes.emplace_back(
        "if a hinted difference is by design, `mqspec identify` writes a profile for --profile that allows "
        "it");
  }
  if (!options.junit.empty()) write_file(options.junit, junit_text(findings));
  if (options.json) print(findings_json(findings).line());
  if (findings.steps == 0 && findings.failures.empty()) {
    complain(fmt::format("mqspec: no verdict: {}\n", findings.trouble));
  } else if (!options.json) {
    print(summary_text(findings, Colours::for_standard_output()));
  }
  return exit_for(findings.verdict());
}

}  // namespace mqspec::cli
