// A libFuzzer target for your own queue. Link mqspec::fuzz.
#pragma once

#include <span>

#include "mqspec/target.hpp"
#include "mqspec/trace.hpp"

namespace mqspec {

/// Plays the case that the bytes stand for: a script, or else any bytes as rolls of dice. If it fails,
/// shrinks it, prints the report, saves the trace in mqspec-failures/ and aborts. With MQSPEC_FUZZ_TRACE set,
/// it also prints each step as it goes.
void fuzz_one(Target& target, std::span<const std::uint8_t> bytes, const Profile& profile = {});

/// For LLVMFuzzerCustomMutator. Changes the moves of the case in the first `size` bytes, and gives its new
/// size.
std::size_t mutate_moves(const Capabilities& capabilities, const Profile& profile,
                         std::span<std::uint8_t> room, std::size_t size, unsigned seed);

namespace detail {

/// Has libFuzzer mutate with `mutate_moves`, unless the program has a mutator of its own.
bool use_the_move_mutator(Capabilities (*capabilities)(), Profile (*profile)());

}  // namespace detail
}  // namespace mqspec

/// MQSPEC_FUZZ(MyQueue); or MQSPEC_FUZZ(MyQueue, mqspec::load_profile("rabbitmq"));
#define MQSPEC_FUZZ(TargetType, ...)                                                  \
  extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) { \
    static const ::mqspec::Profile profile{__VA_ARGS__};                              \
    TargetType target;                                                                \
    ::mqspec::fuzz_one(target, {data, size}, profile);                                \
    return 0;                                                                         \
  }                                                                                   \
  static const bool mqspec_mutates_moves = ::mqspec::detail::use_the_move_mutator(    \
      [] {                                                                            \
        TargetType target;                                                            \
        return static_cast<::mqspec::Target&>(target).capabilities();                 \
      },                                                                              \
      [] { return ::mqspec::Profile{__VA_ARGS__}; })
