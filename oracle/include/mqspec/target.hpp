// An implementation under test.
#pragma once

#include "mqspec/observation.hpp"

namespace mqspec {

struct Capabilities {
  std::string name{};
  /// The commands that it supports. "declare", "publish" and one of "get" and "consume" are enough.
  std::vector<std::string> ops{};
  /// The optional command fields that it supports, as "op.field", or as a bare name for every op.
  std::vector<std::string> fields{};
  /// True if a push may come after `apply` has returned, and has to be collected by `poll`.
  bool pushes_later = false;
  /// True if time passes by itself, so that `advance` is a wait.
  bool real_clock = false;
};

/// Nothing is sent that `capabilities` does not list. An exception from `apply` counts as a crash.
class Target {
 public:
  virtual ~Target() = default;

  virtual Capabilities capabilities() = 0;
  /// Forgets everything. Called before each case.
  virtual void reset() = 0;
  /// Carries the command out. Shows as much as it can, with the pushes collected so far.
  virtual Observation apply(const Command& command) = 0;
  /// The pushes collected since the last call. Never waits.
  virtual std::vector<Push> poll() { return {}; }
};

}  // namespace mqspec
