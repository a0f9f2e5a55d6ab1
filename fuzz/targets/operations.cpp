#include <algorithm>

#include "fuzz/targets/targets.hpp"
#include "mqspec/fuzz.hpp"
#include "oracle/play/local_targets.hpp"

namespace mqspec::fuzz {

// The first byte chooses the profile. One that the engine does not cover holds the judge to the simulator.
void operations(Bytes bytes) {
  if (bytes.empty()) return;
  const std::span<const Profile> profiles = built_in_profiles();
  const Profile& profile = bytes.front() < 128 ? profiles.front() : profiles[bytes.front() % profiles.size()];
  if (Engine::covers(profile) && bytes.front() % 16 != 15) {
    oracle::EngineTarget engine(profile);
    fuzz_one(engine, bytes.subspan(1), profile);
  } else {
    oracle::Simulator simulator(profile, bytes.size());
    fuzz_one(simulator, bytes.subspan(1), profile);
  }
}

}  // namespace mqspec::fuzz
