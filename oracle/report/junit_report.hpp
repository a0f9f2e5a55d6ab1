// The findings of a campaign for a CI server, with a test case for each rule.
#pragma once

#include "oracle/run/campaign/findings.hpp"

namespace mqspec::oracle {

/// Throws OutputError if there is a file that is no such report.
void require_replaceable_junit(const std::string& path);
std::string junit_text(const Findings& findings);

}  // namespace mqspec::oracle
