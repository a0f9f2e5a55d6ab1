#include "oracle/run/campaign/signature.hpp"

#include <fmt/ranges.h>

#include "oracle/format/settings/known_failures.hpp"
#include "oracle/generate/plainer.hpp"
#include "oracle/generate/texts.hpp"

#include "oracle/generate/needs.hpp"

namespace mqspec::oracle {
namespace {

/// Only the rule tells apart what has no effect on the flow of messages.
std::string_view symptom_of(const Signature& signature) {
  static constexpr std::array<std::string_view, 5> effects{"", "missing", "surplus", "order", "levels"};
  if (signature.effect != Effect::other) return effects.at(index_of(signature.effect));
  return signature.rule_id == text_of(Rule::restart_flags).id ? text_of(Rule::delivery_redelivered).id
                                                              : std::string_view(signature.rule_id);
}

}  // namespace

std::optional<Field> field_judged_by(const std::string& rule_id) {
  const auto rule = std::ranges::find(all_rules(), rule_id, &RuleText::id);
  return rule != all_rules().end() ? shown_by(rule->rule) : std::nullopt;
}

bool Signature::may_also_show_as(const Signature& plainer) const {
  if (symptom_of(*this) == symptom_of(plainer)) return true;
  const auto is_of_order = [](Effect one) { return one == Effect::order || one == Effect::levels; };
  // A lost message is overtaken. One that stands in the wrong place is dropped in place of another.
  if (is_of_order(effect)) return plainer.effect == Effect::missing;
  return effect != Effect::other && is_of_order(plainer.effect) && triggers.has(Op::declare, "max_length");
}

bool Signature::matches(const Signature& other) const {
  constexpr std::size_t spare_steps = 6;
  // A value that is cut, wrapped or confused with another can show in any way.
  if (std::ranges::any_of(oddities,
                          [&](const std::string& oddity) { return other.oddities.contains(oddity); }))
    return true;
  if (needs_an_oddity() || other.needs_an_oddity()) return false;
  if (is_long() != other.is_long()) return false;
  const std::size_t factor = is_long() ? 4 : 2;
  const bool is_of_a_size =
      std::max(steps, other.steps) <= (factor * std::min(steps, other.steps)) + spare_steps;
  const bool may_be_one = may_also_show_as(other) || other.may_also_show_as(*this);
  if (is_long()) return may_be_one && is_of_a_size;
  // A field that is wrong by chance shows wherever two deliveries meet, so its cases share no one form.
  if ((is_rough || other.is_rough) && rule_id == other.rule_id && field_judged_by(rule_id)) return true;
  if (is_rough || other.is_rough) {
    return may_be_one &&
           ((is_rough && triggers.includes(other.triggers)) || other.triggers.includes(triggers));
  }
  return symptom_of(*this) == symptom_of(other) && triggers == other.triggers && is_of_a_size;
}

std::string Signature::text() const {
  if (needs_an_oddity()) return fmt::format("{}", fmt::join(oddities, " "));
  std::vector<std::string> words{std::string(symptom_of(*this))};
  for (const Feature feature : triggers.list()) words.push_back(feature.name());

  if (is_long()) words.emplace_back("long");
  return fmt::format("{}", fmt::join(words, " "));
}

std::string rule_id_of(const Profile& profile, const Played& played) {
  if (played.ending != Ending::violates)
    return std::string(played.ending == Ending::crashed ? crash_id : hang_id);
  const SequentialCase subject{profile, played.trace.header.slack_ms, replay_of(played.trace.steps)};
  return std::string(text_of(explain(subject, played.outcome).rule).id);
}

std::map<std::string, Oddity> oddities_of(const Played& played) {
  constexpr Number longest_usual_text = 24;
  constexpr Number largest_usual_number = 30;
  constexpr Number longest_usual_ms = 10'000;
  constexpr Number hour_ms = 3'600'000;  // Stands for never.
  std::map<std::string, Oddity> oddities;
  for (const TextKind& kind : text_kinds) {
    const Room taken = room_taken(played.moves, kind.text);
    if (taken.bytes > longest_usual_text)
      oddities.emplace(kind.bytes_key,
                       Oddity{fmt::format("{} bytes in one {}", taken.bytes, kind.noun), kind.bytes_key});
    if (!taken.ascii)
      oddities.emplace(kind.ascii_key,
                       Oddity{fmt::format("more than ASCII in one {}", kind.noun), kind.ascii_key});
    if (kind.text != Text::body && has_a_prefix_of_another(played.moves, kind.text))
      oddities.emplace(fmt::format("{}_prefix", kind.noun),
                       Oddity{fmt::format("one {} that starts with another", kind.noun)});
  }
  Moves moves = played.moves;
  for (Move& move : moves) {
    edit_numbers(move.command, [&](Field field, const FieldText& about, Number number) {
      const bool is_for_the_profile =
          field == "priority" || field == "max_priority" || field == "partitions" || field == "partition";
      const bool is_large = about.role == Role::duration
                                ? number > longest_usual_ms && number != hour_ms && field != "ms"
                                : number > largest_usual_number;
      if (is_large && !is_for_the_profile)
        oddities[std::string(field.name())] = {fmt::format("{} {}", field.name(), number), "number"};
      return number;
    });
  }
  return oddities;
}

Signature signature_of(const Profile& profile, const Played& played) {
  Signature signature{
      .rule_id = rule_id_of(profile, played),
      .effect = played.ending == Ending::violates ? played.outcome.mismatch.effect : Effect::other,
      .triggers = triggers_of(played.moves),
      .steps = played.trace.steps.size()};
  for (const auto& [limit, words] : oddities_of(played)) signature.oddities.insert(limit);
  return signature;
}

}  // namespace mqspec::oracle
