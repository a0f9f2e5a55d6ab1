// A long case in a few lines.
#pragma once

#include "mqspec/judge.hpp"

namespace mqspec::oracle {

/// Each step, but of a long repetition only the first round and the last. An exhibit without a line stands
/// for the rest. If there are still more than `most`, it stands for the middle of the case too.
std::vector<Exhibit> folded_steps(const std::vector<Step>& steps, std::size_t guilty_line, std::size_t most);

}  // namespace mqspec::oracle
