// Commands, played on your own queue. Link mqspec::props.
// If the queue crashes the process or hangs for 10 s, these leave the script so far in mqspec-failures/.
#pragma once

#include "mqspec/judge.hpp"
#include "mqspec/target.hpp"

namespace mqspec {

using Script = std::vector<Command>;

/// Resets the target, and notes its answer to each command. Nothing is judged, and no late push is awaited.
Trace record(Target& target, const Script& script);

/// Resets the target and judges each answer, as `mqspec test` does. If the target throws, so does this.
Report play(Target& target, const Script& script, const Profile& profile = {});

/// The same for each case of a saved file. Without a profile, it goes by the file's header.
Report replay(Target& target, const std::string& path, const std::optional<Profile>& profile = {});
inline Report replay(Target&& target, const std::string& path, const std::optional<Profile>& profile = {}) {
  return replay(target, path, profile);
}

}  // namespace mqspec
