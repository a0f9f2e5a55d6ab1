// Gives each case its own queue, exchange and consumer names, for targets that cannot forget.
#pragma once

#include <functional>

#include "mqspec/observation.hpp"

namespace mqspec::oracle {

class FreshNames {
 public:
  FreshNames();
  void next_case();

  [[nodiscard]] const std::string& run_prefix() const { return run_prefix_; }
  [[nodiscard]] Name outer(const Name& name) const { return prefix_ + name; }
  [[nodiscard]] Command outer(Command command) const;
  /// Also drops the pushes that belong to an earlier case.
  void restore(Observation& observation) const;
  [[nodiscard]] Observation restored(Observation observation) const {
    restore(observation);
    return observation;
  }

  /// For a destructor. If `remove` throws, says which names may be left.
  void clean_up_at_last(const std::function<void()>& remove) const;

 private:
  std::string run_prefix_;
  std::string prefix_;
  std::size_t cases_ = 0;
};

}  // namespace mqspec::oracle
