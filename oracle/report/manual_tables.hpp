// The manual's tables, made from the descriptors.
#pragma once

#include "mqspec/profile.hpp"
#include "mqspec/rule.hpp"

namespace mqspec::oracle {

std::string basis_in_words(const RuleText& rule);
std::string differences_from_reference(const Profile& profile);

// These are Markdown.
std::string table_of_rules(std::span<const RuleText> rules);
std::string table_of_ops();
std::string tables_of_profiles_and_knobs();

}  // namespace mqspec::oracle
