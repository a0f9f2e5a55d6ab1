#include "oracle/io/parallel.hpp"

#include <sched.h>

namespace mqspec::oracle {
namespace {

/// A container or `taskset` may allow fewer than the machine has.
int allowed_cores() {
#ifdef __linux__
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
#else
  return static_cast<int>(std::thread::hardware_concurrency());
#endif
}

std::atomic<int>& spare_cores() {
  static std::atomic<int> cores = allowed_cores() - 1;
  return cores;
}

}  // namespace

bool has_a_spare_core() { return spare_cores() > 0; }

std::optional<std::jthread> on_a_spare_core(std::function<void(std::stop_token)> work) {
  try {
    if (spare_cores()-- > 0) {
      return std::jthread([task = std::move(work)](const std::stop_token& stop) {
        task(stop);
        ++spare_cores();
      });
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): then the caller does the work.
  }
  ++spare_cores();
  return std::nullopt;
}

}  // namespace mqspec::oracle
