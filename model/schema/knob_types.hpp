// The types that a knob can have.
#pragma once

#include "model/schema/knob.hpp"

namespace mqspec::inline schema {

template <class Value>
KnobType plain_type(Value Profile::* member, std::string expects, const std::vector<Value>& common,
                    const std::function<bool(const Value&)>& suits = {}) {
  KnobType type{std::move(expects),
                {},
                [=](const Profile& profile) { return KnobValue(profile.*member); },
                [=](Profile& profile, const KnobValue& value) {
                  const auto* given = std::get_if<Value>(&value);
                  if (given == nullptr || (suits && !suits(*given))) return false;
                  profile.*member = *given;
                  return true;
                }};
  for (const Value& value : common) type.common.emplace_back(value);
  return type;
}

inline KnobType flag(bool Profile::* member) {
  return plain_type<bool>(member, "true or false", {true, false});
}

inline KnobType numbers(std::vector<Number> Profile::* member,
                        const std::vector<std::vector<Number>>& common) {
  return plain_type(member, "a list of whole numbers", common);
}

inline KnobType number(Number Profile::* member, Number least, Number most,
                       const std::vector<Number>& common) {
  std::string expects = "a whole number";
  if (least >= 0) expects += " from " + std::to_string(least);
  if (most < largest_number) expects += " to " + std::to_string(most);
  return plain_type<Number>(member, expects, common,
                            [=](Number value) { return least <= value && value <= most; });
}

template <class Value>
KnobType or_unspecified(std::optional<Value> Profile::* member, const std::string& expects,
                        const std::vector<Value>& common) {
  const KnobValue none = std::string(unspecified);
  KnobType type{
      expects + ", or " + to_toml(none),
      {},
      [=](const Profile& profile) { return profile.*member ? KnobValue(*(profile.*member)) : none; },
      [=](Profile& profile, const KnobValue& value) {
        const auto* given = std::get_if<Value>(&value);
        profile.*member = given != nullptr ? std::optional(*given) : std::nullopt;
        return given != nullptr || value == none;
      }};
  for (const Value value : common) type.common.emplace_back(value);
  type.common.push_back(none);
  return type;
}

inline KnobType whether(Whether Profile::* member) {
  return or_unspecified<bool>(member, "true, false", {true, false});
}

/// The words are in the order of the enumerators. For an optional, one more word stands for the empty one.
template <class Value>
KnobType choice(Value Profile::* member, const std::vector<std::string_view>& words) {
  KnobType type;
  std::vector<Value> values;
  for (const std::string_view word : words) {
    type.common.emplace_back(std::string(word));
    type.expects += (values.empty() ? "" : ", ") + to_toml(type.common.back());
    if constexpr (std::is_enum_v<Value>) {
      values.push_back(static_cast<Value>(values.size()));
    } else {
      const auto enumerator = static_cast<Value::value_type>(values.size());
      values.push_back(word == words.back() ? Value() : Value(enumerator));
    }
  }
  type.get = [=, all = type.common](const Profile& profile) {
    return all.at(static_cast<std::size_t>(std::ranges::find(values, profile.*member) - values.begin()));
  };
  type.set = [=, all = type.common](Profile& profile, const KnobValue& value) {
    const auto index = static_cast<std::size_t>(std::ranges::find(all, value) - all.begin());
    if (index < values.size()) profile.*member = values[index];
    return index < values.size();
  };
  return type;
}

}  // namespace mqspec::inline schema
