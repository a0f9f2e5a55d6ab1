// The mutator that MQSPEC_FUZZ gives to libFuzzer.
#include "mqspec/fuzz.hpp"

namespace mqspec::detail {
namespace {

Capabilities (*capabilities_to_mutate_for)() = nullptr;
Profile (*profile_to_mutate_for)() = nullptr;

}  // namespace

bool use_the_move_mutator(Capabilities (*capabilities)(), Profile (*profile)()) {
  capabilities_to_mutate_for = capabilities;
  profile_to_mutate_for = profile;
  return true;
}

extern "C" [[gnu::weak]] std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                                             std::size_t room, unsigned seed) {
  static const Capabilities capabilities = capabilities_to_mutate_for();
  static const Profile profile = profile_to_mutate_for();
  return mutate_moves(capabilities, profile, {data, room}, size, seed);
}

}  // namespace mqspec::detail
