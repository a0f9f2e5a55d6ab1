// The findings of a campaign, for people and for programs.
#pragma once

#include "oracle/format/trace/json_writer.hpp"
#include "oracle/report/rule_table.hpp"

namespace mqspec::oracle {

/// Quotes the whole case, if that is short or folds.
Violation violation_with_its_case(const Failure& failure);
std::string failure_text(const Failure& failure, const Colours& colours);
JsonWriter failure_json(const Failure& failure);
RuleText rule_broken_by(const Failure& failure);
/// The large or unusual values without which the case passes. Empty if there are none.
std::string needs_text(const Failure& failure);

/// What was played, and how far that went.
std::string effort_text(const Findings& findings);
/// The table of rules and the verdict, without the failures themselves.
std::string summary_text(const Findings& findings, const Colours& colours);
std::vector<JsonWriter> rows_json(const Rows& rows);
JsonWriter findings_json(const Findings& findings);

}  // namespace mqspec::oracle
