// rules, profiles, scenarios and schema: the specification, for reading and for other languages.
#include <fmt/format.h>

#include "oracle/format/schema.hpp"
#include "oracle/generate/scenarios.hpp"
#include "oracle/profile/knobs.hpp"
#include "oracle/profile/profile_file.hpp"
#include "oracle/program/options.hpp"
#include "oracle/report/text_report.hpp"
#include "oracle/text/output.hpp"
#include "oracle/text/spelling.hpp"

namespace mqspec::program {

using namespace oracle;

namespace {

std::string basis_in_words(std::string_view basis) {
  std::vector<std::string_view> words;
  for (const char letter : basis) {
    if (letter == 'A') words.emplace_back(basis.size() > 1 ? "partly assumed" : "assumed");
    if (letter != 'A') words.emplace_back(letter == 'D' ? "documented" : "observed");
  }
  return fmt::format("{}", fmt::join(words, ", "));
}

void print_rule(const RuleText& rule) {
  print(fmt::format("{} ({})\n  {}\n", rule.id, basis_in_words(rule.basis), rule.sentence));
  for (const Scenario& scenario : all_scenarios()) {
    if (scenario.rule == rule.rule) print("\n" + to_text(scenario.trace));
  }
}

std::string differences_of(const Profile& profile, std::string_view mark, std::string_view separator) {
  std::vector<std::string> settings;
  for (const Knob& knob : all_knobs()) {
    if (knob.get(profile) != knob.get(Profile()))
      settings.push_back(fmt::format("{0}{1} = {2}{0}", mark, knob.name, to_toml(knob.get(profile))));
  }
  return settings.empty() ? "the rules as they stand" : fmt::format("{}", fmt::join(settings, separator));
}

}  // namespace

Exit rules_command(const Options& options) {
  std::vector<std::string_view> ids;
  std::vector<RuleText> listed;
  for (const RuleText& rule : all_rules()) {
    ids.push_back(rule.id);
    if (options.name.empty() || folded(rule.id).starts_with(folded(options.name) + "."))
      listed.push_back(rule);
  }
  if (const std::optional<std::size_t> index = find_word(ids, options.name)) {
    print_rule(all_rules()[*index]);
    return Exit::conforms;
  }
  if (listed.empty()) throw InputError("rules", 0, unknown_word("rule", ids, options.name));
  if (options.markdown) print("| rule | says | basis |\n|---|---|---|\n");
  for (const RuleText& rule : listed) {
    print(options.markdown
              ? fmt::format("| `{}` | {} | {} |\n", rule.id, rule.sentence, basis_in_words(rule.basis))
              : fmt::format("{:<22} {}\n", rule.id, rule.sentence));
  }
  return Exit::conforms;
}

Exit profiles_command(const Options& options) {
  if (!options.name.empty()) {
    const Profile profile = load_profile(options.name);
    const Profile* built_in = find_profile(profile.name);
    print(profile_text(profile, built_in != nullptr ? *built_in : Profile()));
    return Exit::conforms;
  }
  if (options.markdown) print("| profile | differs from `reference` |\n|---|---|\n");
  for (const Profile& profile : built_in_profiles()) {
    print(options.markdown
              ? fmt::format("| `{}` | {} |\n", profile.name, differences_of(profile, "`", ", "))
              : fmt::format("{}\n    {}\n", profile.name, differences_of(profile, "", "\n    ")));
  }
  if (!options.markdown) {
    print(
        "\nThe service-bus and apsaramq profiles rest on documentation alone. Neither was checked against "
        "the service.\n");
    return Exit::conforms;
  }
  print("\n| knob | takes | in `reference` | meaning |\n|---|---|---|---|\n");
  for (const Knob& knob : all_knobs())
    print(fmt::format("| `{}` | {} | `{}` | {} |\n", knob.name, knob.expects, to_toml(knob.get(Profile())),
                      knob.meaning));
  return Exit::conforms;
}

Exit scenarios_command(const Options& options) {
  for (const ScenarioFile& file : scenario_files())
    write_file(std::filesystem::path(options.name) / fmt::format("{}.jsonl", file.rule_id), file.text);
  print(fmt::format("Wrote {} in {}.\n", counted(all_scenarios().size(), "scenario"),
                    counted(scenario_files().size(), "file")));
  return Exit::conforms;
}

Exit schema_command(const Options& /*options*/) {
  print(trace_schema());
  return Exit::conforms;
}

}  // namespace mqspec::program
