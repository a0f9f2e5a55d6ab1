// identify: a draft of a target's profile.
#include <fmt/ranges.h>

#include "oracle/cli/chosen_target.hpp"
#include "oracle/format/settings/profile_file.hpp"
#include "oracle/io/output.hpp"
#include "oracle/judge/hints.hpp"
#include "oracle/report/summary.hpp"
#include "oracle/run/campaign/identify.hpp"

namespace mqspec::cli {

using namespace oracle;

namespace {

std::string notes_on(const Identity& identity, bool base_was_given) {
  std::string notes =
      fmt::format("{}: {}\n", base_was_given ? "Started from the profile" : "Closest built-in profile",
                  printable(identity.closest.name));
  if (!identity.as_close.empty())
    notes += fmt::format("Fits as well: {}\n", fmt::join(identity.as_close, ", "));
  notes += fmt::format("Based on {}. Knobs that the target's ops cannot show keep the base's values.\n",
                       counted(identity.cases, "case"));
  if (identity.unexplained.empty())
    notes += fmt::format("Confirmed on {}.\n", counted(identity.fresh_cases, "fresh case"));
  for (const Knob& knob : all_knobs()) {
    const bool is_the_bases = !knob.differs(identity.profile, identity.closest);
    if (is_the_bases && knob.promises_less(identity.profile, Profile()))
      notes += fmt::format("The base has {}, {}.\n", knob.setting_in(identity.profile),
                           what_it_gives_up(knob, identity.profile, Profile()));
  }
  for (const Difference& difference : identity.differences) {
    notes += fmt::format("\nDiffers: {}, {}\n", difference.setting, printable(difference.gives_up));
    notes += difference.reproduction ? failure_text(*difference.reproduction, Colours())
                                     : "No case shows this by itself.\n";
  }
  for (const Failure& failure : identity.unexplained)
    notes += "\nNo design explains this, so the target fails under the profile below too:\n" +
             failure_text(failure, Colours());
  return notes;
}

std::string as_comments(const std::string& notes) {
  std::string text;
  for (std::size_t start = 0, end = 0; (end = notes.find('\n', start)) != std::string::npos; start = end + 1)
    text += (end > start ? "# " : "#") + notes.substr(start, end - start + 1);
  return text;
}

}  // namespace

Exit identify_command(const Options& options) {
  ChosenTarget chosen(options, options.chosen_profile());
  const CampaignOptions campaign{.seed = options.seed.value_or(1),
                                 .cases = options.cases.value_or(60),
                                 .shrink_time = Milliseconds(3000),
                                 .save_folder = options.save};
  Identity identity = identify(chosen.player(), chosen.profile(), !options.profile.empty(), campaign);
  if (!identity.trouble.empty()) throw TargetTrouble(TargetTrouble::Kind::undriveable, identity.trouble);

  // Everything but the profile is a comment, so that the output can be saved and used as it is.
  const std::string notes = fmt::format("Target: {}\n{}", printable(chosen.player().capabilities().name),
                                        notes_on(identity, !options.profile.empty()));
  const Profile* built_in = find_profile(identity.closest.name);
  identity.profile.name = "identified";
  print(as_comments(notes) + "\n" +
        profile_text(identity.profile, built_in != nullptr ? *built_in : Profile()));
  return identity.unexplained.empty() ? Exit::conforms : Exit::violates;
}

}  // namespace mqspec::cli
