#include "oracle/profile/knobs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "oracle/text/escape.hpp"
#include "oracle/text/spelling.hpp"

namespace mqspec::oracle {
namespace {

constexpr std::string_view unspecified = "unspecified";
using WordList = std::vector<std::string_view>;

std::optional<Number> number_in(const KnobValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return whole_number(*text);
  const auto* number = std::get_if<Number>(&value);
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

std::optional<std::size_t> word_in(const KnobValue& value, const WordList& words) {
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr ? find_word(words, *text) : std::nullopt;
}

Knob flag(std::string_view name, bool Profile::* member, std::string_view meaning) {
  return {name,
          meaning,
          "true or false",
          {true, false},
          [=](const Profile& profile) { return KnobValue(profile.*member); },
          [=](Profile& profile, const KnobValue& value) {
            const auto word = word_in(value, {"false", "true"});
            if (!word && !std::holds_alternative<bool>(value)) return false;
            profile.*member = word ? *word == 1 : std::get<bool>(value);
            return true;
          }};
}

Knob number(std::string_view name, Number Profile::* member, Number least, Number most,
            const std::vector<Number>& common, std::string_view meaning) {
  const std::string range = least < 0                ? ""
                            : most == largest_number ? fmt::format(" from {}", least)
                                                     : fmt::format(" from {} to {}", least, most);
  return {name,
          meaning,
          "a whole number" + range,
          {common.begin(), common.end()},
          [=](const Profile& profile) { return KnobValue(profile.*member); },
          [=](Profile& profile, const KnobValue& value) {
            const std::optional<Number> given = number_in(value);
            if (!given || *given < least || *given > most) return false;
            profile.*member = *given;
            return true;
          }};
}

Knob words(std::string_view name, const WordList& list, std::string_view meaning,
           const std::function<std::size_t(const Profile&)>& get,
           const std::function<void(Profile&, std::size_t)>& set) {
  Knob knob{name,
            meaning,
            fmt::format("\"{}\"", fmt::join(list, "\", \"")),
            {},
            [=](const Profile& profile) { return KnobValue(std::string(list[get(profile)])); },
            [=](Profile& profile, const KnobValue& value) {
              const auto index = word_in(value, list);
              if (index) set(profile, *index);
              return index.has_value();
            }};
  for (const std::string_view word : list) knob.common.emplace_back(std::string(word));
  return knob;
}

/// The words are in the order of the enumerators.
template <class Enum>
Knob choice(std::string_view name, Enum Profile::* member, const WordList& list, std::string_view meaning) {
  return words(
      name, list, meaning, [=](const Profile& profile) { return static_cast<std::size_t>(profile.*member); },
      [=](Profile& profile, std::size_t index) { profile.*member = static_cast<Enum>(index); });
}

Knob default_priority_knob() {
  return {"default_priority",
          "The priority of a message without one.",
          "a whole number, or \"unspecified\"",
          {Number{0}, Number{1}, Number{4}, Number{5}, Number{255}, Number{1024}, Number{65536},
           std::string(unspecified)},
          [](const Profile& profile) {
            return profile.default_priority ? KnobValue(*profile.default_priority)
                                            : KnobValue(std::string(unspecified));
          },
          [](Profile& profile, const KnobValue& value) {
            profile.default_priority = number_in(value);
            return profile.default_priority || word_in(value, {unspecified});
          }};
}

Knob priority_steps_knob() {
  return {"priority_steps",
          "With priority_levels = \"steps\": the priority at which each level starts.",
          "a list of whole numbers",
          {std::vector<Number>{0, 3, 6, 9}, std::vector<Number>{0, 5}},
          [](const Profile& profile) { return KnobValue(profile.priority_steps); },
          [](Profile& profile, const KnobValue& value) {
            const auto* steps = std::get_if<std::vector<Number>>(&value);
            if (steps != nullptr) profile.priority_steps = *steps;
            return steps != nullptr;
          }};
}

Knob close_knob() {
  constexpr std::size_t as_requeue = 5;
  return words(
      "close", {"original", "front", "back", "returns-lane", unspecified, "as-requeue"},
      "Where close and restart put held messages.",
      [](const Profile& profile) {
        return profile.close ? static_cast<std::size_t>(*profile.close) : as_requeue;
      },
      [](Profile& profile, std::size_t index) {
        profile.close = index == as_requeue ? std::nullopt : std::optional(static_cast<ReturnTo>(index));
      });
}

std::vector<Knob> make_knobs() {
  using P = Profile;
  constexpr Number any = largest_number;
  const WordList strictness{"error", "ignored", unspecified};
  return {
      flag("accepts_max_priority", &P::accepts_max_priority, "Whether declare takes max_priority."),
      number("least_max_priority", &P::least_max_priority, 0, any, {0, 1}, "The smallest max_priority."),
      number("most_max_priority", &P::most_max_priority, 0, any, {9, 10, 255, any},
             "The largest max_priority."),
      flag("zero_max_priority_is_one", &P::zero_max_priority_is_one,
           "Whether max_priority 0 orders like 1, rather than like a plain queue."),
      flag("redeclare_ignores_max_priority", &P::redeclare_ignores_max_priority,
           "Whether max_priority is ignored on a queue that exists."),
      flag("accepts_partitions", &P::accepts_partitions, "Whether declare takes partitions."),
      number("most_partitions", &P::most_partitions, 1, 1024, {16, 1024}, "The most partitions of a queue."),
      number("default_partitions", &P::default_partitions, 1, 1024, {1, 16},
             "The partitions of a queue declared without any."),
      flag("accepts_max_bytes", &P::accepts_max_bytes, "Whether declare takes max_bytes."),
      flag("accepts_delivery_limit", &P::accepts_delivery_limit, "Whether declare takes delivery_limit."),
      flag("redeclare_ignores_delivery_limit", &P::redeclare_ignores_delivery_limit,
           "Whether delivery_limit is ignored on a queue that exists."),
      flag("accepts_lease", &P::accepts_lease, "Whether declare takes lease_ms."),
      flag("accepts_transient_queue", &P::accepts_transient_queue, "Whether declare takes durable = false."),
      choice("priority_applies", &P::priority_applies, {"if-declared", "always", "never", unspecified},
             "When priority orders a queue. Unspecified: no message overtakes an older one that is at least "
             "as urgent."),
      choice("priority_direction", &P::priority_direction, {"larger-first", "smaller-first", unspecified},
             "Which level leaves first. Unspecified: order holds only within a level."),
      default_priority_knob(),
      number("least_priority", &P::least_priority, -any, any, {0, 1, -any}, "The smallest priority."),
      number("most_priority", &P::most_priority, -any, any, {9, 255, 4294967295}, "The largest priority."),
      choice("priority_out_of_range", &P::priority_out_of_range, strictness,
             "A priority outside that range. Ignored: it is accepted."),
      choice("priority_levels", &P::priority_levels,
             {"declared-cap", "fixed-cap", "uncapped", "steps", unspecified},
             "How a priority becomes a level. Unspecified: any neighbouring priorities may tie."),
      number("priority_cap", &P::priority_cap, 0, any, {9, 31},
             "With priority_levels = \"fixed-cap\": the cap."),
      priority_steps_knob(),
      choice("level_service", &P::level_service, {"strict", "two-to-one"},
             "Two-to-one: every third delivery is the oldest message of all."),
      choice("requeue", &P::requeue, {"original", "front", "back", "returns-lane", unspecified},
             "Where a requeued message goes. Front and back are those of its level; the returns lane is "
             "served before all levels."),
      close_knob(),
      choice("cancel", &P::cancel, {"keeps", "returns", unspecified},
             "What cancel does with the messages that the subscription holds."),
      choice("prefetch_zero", &P::prefetch_zero, {"unlimited", "nothing", "capped", unspecified},
             "What prefetch 0 allows."),
      number("prefetch_cap", &P::prefetch_cap, 1, any, {1, 2000},
             "With prefetch_zero = \"capped\": the cap, also when prefetch is absent."),
      choice("count", &P::count, {"ready", "ready-and-held", unspecified}, "What count counts."),
      choice("changed_redeclare", &P::changed_redeclare, strictness, "Declaring again with other arguments."),
      choice("second_settle", &P::second_settle, strictness, "Settling a message that is not held."),
      choice("missing_queue", &P::missing_queue, strictness, "Naming a queue that does not exist."),
      choice("placement", &P::placement, {"round-robin", unspecified},
             "Which partition takes an unkeyed message."),
      flag("get_may_be_empty", &P::get_may_be_empty, "Whether get may be empty while messages are ready."),
      choice("drop_head", &P::drop_head, {"before-pushes", "after-pushes", unspecified},
             "When a return takes a queue over max_length: whether it drops before it pushes."),
      choice("reject_overflow", &P::reject_overflow, {"exact", "lagging"},
             "Lagging: rejection starts above max_length, may last down to four fifths of it, and spares "
             "dead letters."),
      number("default_delivery_limit", &P::default_delivery_limit, 0, any, {0, 10, 21},
             "The delivery_limit of a queue declared without one. 0: none."),
      flag("delivery_limit_uses_returns_lane", &P::delivery_limit_uses_returns_lane,
           "Whether declaring delivery_limit sends requeues to the returns lane."),
      flag("dead_letter_may_be_flagged", &P::dead_letter_may_be_flagged,
           "Whether a dead letter may show the deliveries that it had before it died."),
      choice("expiry", &P::expiry, {"at-once", "at-head", unspecified},
             "When an expired message leaves the count and dies."),
      flag("restart_keeps_transient", &P::restart_keeps_transient,
           "Whether messages that are not persistent survive a restart."),
      flag("crash_may_flag", &P::crash_may_flag,
           "Whether any message that survives a crash may be flagged either way."),
      number("crash_may_undo", &P::crash_may_undo, 0, 1024, {0, 64},
             "How many of a queue's latest removals a crash may undo."),
  };
}

}  // namespace

const std::vector<Knob>& all_knobs() {
  static const std::vector<Knob> knobs = make_knobs();
  return knobs;
}

std::string to_toml(const KnobValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return json_string(*text);
  if (const auto* list = std::get_if<std::vector<Number>>(&value))
    return fmt::format("[{}]", fmt::join(*list, ", "));
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
  return std::to_string(std::get<Number>(value));
}

std::vector<Variant> variants_of(const Profile& profile) {
  std::vector<Variant> variants;
  for (const Knob& knob : all_knobs()) {
    for (const KnobValue& value : knob.common) {
      Profile changed = profile;
      if (value == knob.get(profile) || !knob.set(changed, value)) continue;
      const bool only_loosens = value == KnobValue(std::string(unspecified)) ||
                                (changed.get_may_be_empty && !profile.get_may_be_empty) ||
                                changed.default_partitions > profile.default_partitions;
      variants.push_back(
          {std::move(changed), &knob, fmt::format("{} = {}", knob.name, to_toml(value)), only_loosens});
    }
  }
  return variants;
}

}  // namespace mqspec::oracle
