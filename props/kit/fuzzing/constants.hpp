// The constants that the code under test has compared something with.
// libFuzzer remembers only the last few comparisons, which are always the judge's.
#pragma once

#include <string_view>
#include <vector>

#include "mqspec/command.hpp"

namespace mqspec::kit {

/// Both are empty unless the linker has wrapped the comparisons, as it does for mqspec::fuzz.
std::vector<Number> compared_numbers();
std::vector<std::string_view> compared_texts();

}  // namespace mqspec::kit
