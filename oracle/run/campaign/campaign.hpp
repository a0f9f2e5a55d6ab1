// A run of `mqspec test`: known failures, then scenarios, then random cases.
#pragma once

#include "oracle/run/campaign/findings.hpp"

namespace mqspec::oracle {

Findings run_campaign(Player& player, const Profile& profile, const CampaignOptions& options);

}  // namespace mqspec::oracle
