// What tells one fault from another, going by its plainest case.
#pragma once

#include "oracle/run/play/player.hpp"

namespace mqspec::oracle {

struct Signature {
  std::string rule_id;
  Effect effect = Effect::other;
  Features triggers{};
  std::set<std::string> oddities{};  ///< The unusual values that it needs.
  std::size_t steps = 0;
  bool is_rough = false;  ///< Chance or lack of time may have left more in the case than it needs.

  [[nodiscard]] bool is_long() const { return steps > 100; }
  [[nodiscard]] bool needs_an_oddity() const { return !oddities.empty() && !is_rough; }
  [[nodiscard]] bool matches(const Signature& other) const;
  /// Whether a fault that showed like this could, in a plainer case, show like that.
  [[nodiscard]] bool may_also_show_as(const Signature& plainer) const;
  /// Equal for most cases of one fault.
  [[nodiscard]] std::string text() const;
};

/// The rule that a failed case broke, or crash_id or hang_id.
std::string rule_id_of(const Profile& profile, const Played& played);
Signature signature_of(const Profile& profile, const Played& played);

/// The field of a delivery that a rule is all about, if there is one.
std::optional<Field> field_judged_by(const std::string& rule_id);

/// A large or unusual value in a case.
struct Oddity {
  std::string words;
  std::string_view limit{};  ///< The one of a target's limits that would rule it out, if any.
};
/// By kind, such as "id_bytes" or "prefetch".
std::map<std::string, Oddity> oddities_of(const Played& played);

}  // namespace mqspec::oracle
