// A libFuzzer target for your own queue. Link mqspec::fuzz.
#pragma once

#include <span>

#include "mqspec/target.hpp"
#include "mqspec/trace.hpp"

namespace mqspec {

/// Plays the case that the bytes stand for. If it fails, shrinks it, prints the report, saves the trace in
/// mqspec-failures/ and aborts. With MQSPEC_FUZZ_TRACE set, it also prints each step as it goes, which turns
/// an input that crashes the target into a script.
void fuzz_one(Target& target, std::span<const std::uint8_t> bytes, const Profile& profile = {});

}  // namespace mqspec

/// MQSPEC_FUZZ(MyQueue); or MQSPEC_FUZZ(MyQueue, mqspec::load_profile("rabbitmq"));
#define MQSPEC_FUZZ(TargetType, ...)                                                  \
  extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) { \
    static const ::mqspec::Profile profile{__VA_ARGS__};                              \
    TargetType target;                                                                \
    ::mqspec::fuzz_one(target, {data, size}, profile);                                \
    return 0;                                                                         \
  }                                                                                   \
  static_assert(true)
