// test: a campaign against a target.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include "oracle/cli/chosen_target.hpp"
#include "oracle/io/output.hpp"
#include "oracle/report/campaign_page.hpp"
#include "oracle/report/html_report.hpp"
#include "oracle/report/junit_report.hpp"
#include "oracle/report/summary.hpp"
#include "oracle/run/campaign/campaign.hpp"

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

RuleChoice rules_for(const Options& options) {
  RuleChoice rules{rules_named(options.only, "--only"), rules_named(options.skip, "--skip")};
  if (rules.chosen().none()) throw InputError("--skip", 0, "no rule is left to test");
  if (!options.focus) return rules;
  std::vector<std::string> words = *options.focus;
  std::erase(words, "");
  if (words.empty() && options.only.empty() && options.skip.empty())
    throw InputError("--focus", 0, "name rules or topics, here or after --only");
  rules.focus = words.empty() ? rules.chosen() : rules_named(words, "--focus") & rules.chosen();
  if (rules.focus.none()) throw InputError("--focus", 0, "--only or --skip leaves all of these out");
  return rules;
}

CampaignOptions campaign_for(const Options& options) {
  CampaignOptions campaign{.shard = options.shard - 1, .shards = options.shards, .save_folder = options.save};
  // A default run gives the same cases each time, and a campaign new ones.
  campaign.seed = options.seed.value_or(options.time ? std::random_device()() : 1);
  campaign.cases = options.cases.value_or(options.time ? SIZE_MAX : 2000 * options.shards);
  campaign.time = options.time;
  campaign.goes_deep = options.time.has_value();
  campaign.rules = rules_for(options);
  if (!options.time && !options.cases) campaign.time = std::chrono::seconds(12);
  if (!options.known.empty()) campaign.known = load_known_failures(options.known);
  return campaign;
}

/// Sets `profile` to the one that was used.
Findings test_target(const Options& options, CampaignOptions campaign, std::optional<Profile>& profile) {
  ProgressLine progress;
  campaign.on_progress = [&](const Findings& findings) { progress.update(findings); };
  campaign.on_failure = [&](const Failure& failure) {
    if (options.json) return;
    progress.clear();
    print(fmt::format("{}  It failed in {} of {} replays. Run it again with:\n    {}\n\n",
                      failure_text(failure, Colours::for_standard_output()), failure.replays_failed,
                      failure.replays, replay_line(options, failure.path)));
  };
  try {
    ChosenTarget chosen(options, profile);
    profile = chosen.profile();
    Findings findings = run_campaign(chosen.player(), chosen.profile(), campaign);
    progress.clear();
    if (options.json && !chosen.advice().warning.empty()) findings.notes.push_back(chosen.advice().warning);
    return findings;
  } catch (const TargetTrouble& trouble) {
    return {.target = "the target",
            .profile = profile.value_or(Profile()).name,
            .seed = campaign.seed,
            .shard = campaign.shard,
            .shards = campaign.shards,
            .trouble = trouble.what()};
  }
}

}  // namespace

Exit test_command(const Options& options) {
  require_replaceable_junit(options.junit);
  HtmlPage::require_replaceable(options.html);
  std::optional<Profile> profile = options.chosen_profile();
  Findings findings = test_target(options, campaign_for(options), profile);
  if (options.strict && findings.verdict() == Verdict::conforms && !findings.unchecked.empty())
    findings.trouble = strict_refusal;
  const auto has_hints = [](const Failure& failure) { return !failure.violation.hints.empty(); };
  if (options.profile.empty() && std::ranges::any_of(findings.failures, has_hints)) {
    findings.notes.emplace_back(
        "if a hinted difference is by design, `mqspec identify` writes a profile for --profile that allows "
        "it");
  }
  if (!options.junit.empty()) write_file(options.junit, junit_text(findings));
  if (!options.html.empty()) write_file(options.html, campaign_page(findings, profile.value_or(Profile())));
  if (options.json) print(findings_json(findings).line());
  if (findings.steps == 0 && findings.failures.empty()) {
    complain(fmt::format("mqspec: no verdict: {}\n", findings.trouble));
  } else if (!options.json) {
    print(summary_text(findings, Colours::for_standard_output()));
  }
  return exit_for(findings.verdict());
}

}  // namespace mqspec::cli
