// What a descriptor can say of a knob, and what follows from the descriptors. knobs.cpp has them all.
#pragma once

#include <functional>

#include "model/schema/features.hpp"
#include "mqspec/profile.hpp"

namespace mqspec::inline schema {

using KnobValue = std::variant<bool, Number, std::string, std::vector<Number>>;

inline constexpr std::string_view unspecified = "unspecified";

/// How a knob's values reach its member of Profile.
struct KnobType {
  std::string expects;            ///< The values that it takes, in words.
  std::vector<KnobValue> common;  ///< Values worth trying when a case needs explaining. Has every word.
  std::function<KnobValue(const Profile&)> get;
  std::function<bool(Profile&, const KnobValue&)> set;  ///< False if the value does not suit.
};

/// What its other values amount to, beside "unspecified".
enum class Leeway : std::uint8_t {
  none,          ///< Another design.
  more_is_less,  ///< True, or a larger number, only promises less.
  hides_faults,  ///< They promise so little that a broken queue would pass. Only a user may choose them.
};

struct Knob {
  std::string_view name;
  KnobType type;
  std::string_view meaning;
  std::vector<Rule>
      varies{};  ///< The rules that another value replaces or gives up. None: it is for a driver.
  std::vector<Feature>
      acts_through{};  ///< It has no effect on a case that uses none of these. None: any case.
  Leeway leeway = Leeway::none;
  std::optional<Feature> needs{};  ///< It is proposed only for a target that has this.
  std::string_view topic{};

  [[nodiscard]] bool bears_on(const Features& used) const;
  /// As in a profile file: requeue = "back"
  [[nodiscard]] std::string setting_in(const Profile& profile) const;
  /// Whether its value in `profile` only promises less than that in `start`, rather than something else.
  [[nodiscard]] bool promises_less(const Profile& profile, const Profile& start) const;
  [[nodiscard]] bool differs(const Profile& one, const Profile& other) const {
    return type.get(one) != type.get(other);
  }
};

/// Topic by topic.
const std::vector<Knob>& all_knobs();
/// Throws std::logic_error for a name that no knob has.
const Knob& knob_named(std::string_view name);

std::vector<const Knob*> knobs_left_unspecified(const Profile& profile);

std::string to_toml(const KnobValue& value);

/// A profile with one knob changed.
struct Variant {
  Profile profile;
  const Knob* knob;
  std::string setting;
  bool only_loosens;  ///< It promises less, rather than something else.
};
std::vector<Variant> variants_of(const Profile& profile, const Features& used = Features::everything());

/// The knobs that a piece of code handles. Any other must have its value in `reference`.
class KnobScope {
 public:
  struct Handled {
    std::string_view knob;
    std::vector<std::string_view> words{};  ///< Beside the value in `reference`. None: any value.
  };

  KnobScope(std::initializer_list<Handled> handled);
  /// The same, but with these knobs only as `reference` has them.
  [[nodiscard]] KnobScope without(std::initializer_list<std::string_view> knobs) const;
  /// The same, but with any value of these.
  [[nodiscard]] KnobScope with(std::initializer_list<std::string_view> knobs) const;
  /// Null if the profile is within the scope, as far as it bears on a case that uses no more than this.
  [[nodiscard]] const Knob* first_beyond(const Profile& profile,
                                         const Features& used = Features::everything()) const;

 private:
  std::vector<std::pair<const Knob*, std::vector<KnobValue>>> restricted_;
};

}  // namespace mqspec::inline schema
