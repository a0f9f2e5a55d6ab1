// Commits a change only once its result has been made.
#pragma once

namespace mqspec::detail {

/// Returns `make()` with no further move, and calls `commit` unless that throws. `commit` must not throw.
template <class Make, class Commit>
auto make_then(const Make& make, const Commit& commit) {
  struct Guard {
    const Commit* action;
    ~Guard() {
      if (action != nullptr) (*action)();
    }
  } guard{&commit};
  try {
    return make();
  } catch (...) {
    guard.action = nullptr;
    throw;
  }
}

}  // namespace mqspec::detail
