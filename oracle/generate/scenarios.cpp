#include "oracle/generate/scenarios.hpp"

#include <algorithm>

namespace mqspec::oracle {

const std::vector<Scenario>& all_scenarios() {
  static const std::vector<Scenario> scenarios = [] {
    std::vector<Scenario> all;
    for (const RuleText& rule : all_rules()) {
      const auto file = std::ranges::find(scenario_files(), rule.id, &ScenarioFile::rule_id);
      if (file == scenario_files().end()) continue;
      for (Trace& trace : parse_traces(std::string(file->text), std::string(rule.id)))
        all.push_back({rule.rule, std::move(trace)});
    }
    return all;
  }();
  return scenarios;
}

}  // namespace mqspec::oracle
