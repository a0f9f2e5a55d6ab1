// What some threads did to one container, and the verdict on it.
#pragma once

#include "mqspec/threads.hpp"

namespace mqspec::kit {

/// Small, so that little time passes between two calls.
struct ContainerCall {
  std::uint64_t call = 0;
  std::uint64_t returned = 0;
  std::size_t thread = 0;
  std::optional<int> item{};  ///< Empty for a pop that got nothing.
  int priority = 0;
  bool is_push = false;
};

/// The `number`-th item of a thread.
inline int item_of(std::size_t thread, std::size_t number, const StressOptions& options) {
  return static_cast<int>(1 + thread + (number * options.threads));
}

/// A history that violates is shrunk, and saved.
Report judge_calls(std::vector<ContainerCall> calls, bool has_priorities, const StressOptions& options);

}  // namespace mqspec::kit
