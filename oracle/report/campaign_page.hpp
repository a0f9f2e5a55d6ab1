// The findings of a campaign as one page: the table of rules, and each failure step by step.
#pragma once

#include "oracle/run/campaign/findings.hpp"

namespace mqspec::oracle {

std::string campaign_page(const Findings& findings, const Profile& profile);

}  // namespace mqspec::oracle
