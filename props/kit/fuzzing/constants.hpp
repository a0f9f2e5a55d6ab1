// The constants that the code under test has compared something with.
// libFuzzer remembers only the last few comparisons, which are always the judge's.
#pragma once

#include <atomic>
#include <string_view>
#include <vector>

#include "mqspec/command.hpp"

namespace mqspec::kit {

/// Both are empty unless the linker has wrapped the comparisons, as it does for mqspec::fuzz.
std::vector<Number> compared_numbers();
std::vector<std::string_view> compared_texts();

/// Texts are noted only while one of these lives: the linker wraps the judge's comparisons too, and its
/// hundreds of words would drown the target's few.
struct NotingTexts {
  NotingTexts() { ++alive; }
  NotingTexts(const NotingTexts&) = delete;
  NotingTexts& operator=(const NotingTexts&) = delete;
  ~NotingTexts() { --alive; }

  static inline std::atomic<int> alive = 0;
};

}  // namespace mqspec::kit
