// The limits of a target that states none, as far as a few tiny cases show them.
#pragma once

#include "oracle/run/play/player.hpp"

namespace mqspec::oracle {

/// A text that the target refuses is past a limit, and so is a name with which it does not work at all. Adds
/// a note for each limit that it finds.
Limits probe_limits(Player& player, const Profile& profile, std::vector<std::string>& notes);

}  // namespace mqspec::oracle
