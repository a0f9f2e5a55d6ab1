#include "oracle/report/summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "oracle/format/trace/exhibit.hpp"
#include "oracle/io/output.hpp"
#include "oracle/report/json_report.hpp"

namespace mqspec::oracle {
namespace {

struct Row {
  std::string_view rule_id;
  std::string_view status;  ///< passed, failed, known, unchecked or skipped.
  std::size_t exercised = 0;
  std::string remark{};
};

std::string stale_message(const KnownResult& known) {
  return fmt::format("the known failure {} passes now: remove it from the list", printable(known.entry.path));
}

Row row_for(const Findings& findings, std::string_view rule_id, std::optional<Rule> rule) {
  Row row{rule_id, "passed", rule ? findings.exercised[index_of(*rule)] : 0};
  for (const Failure& failure : findings.failures) {
    if (failure.signature.rule_id == rule_id)
      return {rule_id, "failed", row.exercised, printable(failure.path)};
  }
  for (const KnownResult& known : findings.known) {
    if (known.entry.rule_id != rule_id) continue;
    if (known.state == KnownResult::State::passes_now)
      return {rule_id, "failed", row.exercised, stale_message(known)};
    const std::string_view doubt =
        known.state == KnownResult::State::not_reproduced ? " (not reproduced in this run)" : "";
    row = {rule_id, "known", row.exercised, fmt::format("{}{}", printable(known.entry.reason), doubt)};
  }
  if (row.status != "known" && rule && findings.unchecked.contains(*rule))
    return {rule_id, "unchecked", row.exercised, std::string(findings.unchecked.at(*rule))};
  if (row.exercised > 0 || row.status == "known") return row;
  return {rule_id, "skipped", 0, rule ? why_skipped(findings, *rule) : ""};
}

std::vector<Row> rows_of(const Findings& findings) {
  std::vector<Row> rows;
  for (const RuleText& rule : all_rules()) rows.push_back(row_for(findings, rule.id, rule.rule));
  for (const std::string_view trouble : {crash_id, hang_id}) {
    if (Row row = row_for(findings, trouble, std::nullopt); row.status != "skipped")
      rows.push_back(std::move(row));
  }
  return rows;
}

std::size_t count_rows(const std::vector<Row>& rows, std::string_view status) {
  return static_cast<std::size_t>(std::ranges::count(rows, status, &Row::status));
}

}  // namespace

std::string why_skipped(const Findings& findings, Rule rule) {
  if (const auto lacking = findings.lacking.find(rule);
      lacking != findings.lacking.end() && !lacking->second.empty()) {
    return fmt::format("the target lacks {}", fmt::join(lacking->second, ", "));
  }
  static const std::map<Rule, std::string_view> shown_by{
      {Rule::priority_preserved, "priority"}, {Rule::delivery_redelivered, "redelivered"},
      {Rule::restart_flags, "redelivered"},   {Rule::dead_letter_count, "delivery_count"},
      {Rule::sequence_rises, "sequence"},     {Rule::sequence_stays, "sequence"},
      {Rule::body_unchanged, "body"}};
  if (shown_by.contains(rule)) return fmt::format("no delivery showed its '{}'", shown_by.at(rule));
  return "no case reached it under this profile";
}

std::string failure_text(const Failure& failure, const Colours& colours) {
  constexpr std::size_t short_case = 16;
  Violation violation = failure.violation;
  const std::vector<Step>& steps = failure.played.trace.steps;
  if (steps.size() <= short_case) {
    violation.exhibits.clear();
    for (const Step& step : steps)
      violation.exhibits.push_back(exhibit_of(step, step.line == violation.line));
  }
  const std::string file = failure.path.empty() ? "case" : failure.path;
  if (failure.played.ending == Ending::violates) return violation_text(violation, file, colours);
  return violation_text(violation, file, colours,
                        {Rule(), failure.signature.rule_id, "", "A target answers every command."});
}

JsonWriter failure_json(const Failure& failure) {
  const Violation& violation = failure.violation;
  JsonWriter json;
  json.add("line", violation.line)
      .add("rule", failure.signature.rule_id)
      .add("message", message_of(violation));
  json.add("case", failure.path)
      .add("steps", failure.played.trace.steps.size())
      .add("hints", violation.hints);
  return json;
}

std::string summary_text(const Findings& findings, const Colours& colours) {
  const std::vector<Row> rows = rows_of(findings);
  std::string text;
  for (const Row& row : rows) {
    std::string status = fmt::format("{:<7}", row.status);
    if (row.status == "passed") status = colours.good(status);
    if (row.status == "failed") status = colours.bad(status);
    if (row.status == "known" || row.status == "unchecked") status = colours.unsure(status);
    text += fmt::format("  {:<22} {}  {}\n", row.rule_id, status,
                        row.status == "passed" ? counted(row.exercised, "time") : row.remark);
  }
  text += '\n';
  for (const std::string& note : findings.notes) text += fmt::format("note: {}\n", note);
  if (!findings.trouble.empty())
    text += fmt::format("{} {}\n", colours.unsure("incomplete:"), findings.trouble);
  text += fmt::format("{} and {}, {}, seed {}", counted(findings.scenarios, "scenario"),
                      counted(findings.cases, "random case"), counted(findings.steps, "step"), findings.seed);
  if (findings.discarded > 0) text += fmt::format("; {} discarded", counted(findings.discarded, "case"));
  const std::string_view verdict = verdict_name(findings.verdict());
  return text +
         fmt::format(
             "\n{}: {} (profile {}); rules: {} passed, {} failed, {} known, {} skipped, {} unchecked\n",
             printable(findings.target),
             findings.verdict() == Verdict::conforms ? colours.good(verdict) : colours.bad(verdict),
             printable(findings.profile), count_rows(rows, "passed"), count_rows(rows, "failed"),
             count_rows(rows, "known"), count_rows(rows, "skipped"), count_rows(rows, "unchecked"));
}

JsonWriter findings_json(const Findings& findings) {
  std::vector<JsonWriter> violations;
  violations.reserve(findings.failures.size());
  for (const Failure& failure : findings.failures) {
    violations.push_back(failure_json(failure)
                             .add("replays", confirmation_replays)
                             .add("replays_failed", failure.replays_failed));
  }
  for (const KnownResult& known : findings.known) {
    if (known.state != KnownResult::State::passes_now) continue;
    violations.emplace_back()
        .add("line", known.entry.line)
        .add("rule", known.entry.rule_id)
        .add("message", stale_message(known))
        .add("case", known.entry.path);
  }
  std::vector<JsonWriter> rules;
  for (const Row& row : rows_of(findings)) {
    rules.emplace_back()
        .add("rule", row.rule_id)
        .add("status", row.status)
        .add("exercised", row.exercised)
        .add("remark", row.remark);
  }
  JsonWriter json;
  json.add("file", findings.target)
      .add("target", findings.target)
      .add("verdict", verdict_name(findings.verdict()))
      .add("steps", findings.steps);
  json.add("violations", violations)
      .add("profile", findings.profile)
      .add("seed", findings.seed)
      .add("scenarios", findings.scenarios);
  json.add("cases", findings.cases)
      .add("discarded", findings.discarded)
      .add("rules", rules)
      .add("warnings", findings.notes);
  Report report;
  add_unchecked(report, findings.unchecked);
  add_unchecked_json(json, report);
  if (!findings.trouble.empty()) json.add("message", findings.trouble);
  return json;
}

void require_replaceable_junit(const std::string& path) {
  require_earlier_output(path, "JUnit report of mqspec", {"<?xml", R"(<testcase classname="mqspec.)"});
}

std::string junit_text(const Findings& findings) {
  const std::vector<Row> rows = rows_of(findings);
  const bool has_error = !findings.trouble.empty();
  std::string cases;
  for (const Row& row : rows) {
    cases += fmt::format(R"(    <testcase classname="mqspec.{}" name="{}">)", markup_text(findings.profile),
                         row.rule_id);
    if (row.status == "failed") {
      std::string message = row.remark;
      std::string details;
      for (const Failure& failure : findings.failures) {
        if (failure.signature.rule_id != row.rule_id) continue;
        if (details.empty()) message = message_of(failure.violation);
        details += failure_text(failure, Colours());
      }
      cases +=
          fmt::format(R"(<failure message="{}">{}</failure>)", markup_text(message), markup_text(details));
    } else if (row.status != "passed") {
      cases += fmt::format(R"(<skipped message="{}: {}"/>)", row.status, markup_text(row.remark));
    }
    cases += "</testcase>\n";
  }
  if (has_error)
    cases +=
        fmt::format("    <testcase classname=\"mqspec\" name=\"run\"><error message=\"{}\"/></testcase>\n",
                    markup_text(findings.trouble));
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}  "
      "</testsuite>\n</testsuites>\n",
      markup_text(findings.target), rows.size() + (has_error ? 1 : 0), count_rows(rows, "failed"),
      has_error ? 1 : 0, rows.size() - count_rows(rows, "passed") - count_rows(rows, "failed"), cases);
}

}  // namespace mqspec::oracle
