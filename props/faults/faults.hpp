// Targets that are wrong on purpose: the simulator, with its profile, its commands, its state or its answers
// tampered with.
#pragma once

#include <functional>
#include <memory>

#include "model/machine/machine.hpp"
#include "mqspec/target.hpp"

namespace mqspec::props {

/// What a fault may touch, just before and just after the model takes a step.
struct Scene {
  Command command;
  machine::State& state;
  Observation& shown;
  machine::CurrentStep& current;
  bool is_swallowed = false;  ///< The model never sees the command.

  template <class Kind>
  Kind* as() {
    return std::get_if<Kind>(&command);
  }
  [[nodiscard]] bool is_requeue() const;
  /// The queue that the command names, if it exists.
  [[nodiscard]] machine::Queue* queue() const;
  /// Rewrites each ready message of each queue.
  void edit_ready(const std::function<void(const machine::Queue&, machine::Message&)>& edit) const;
  /// Takes messages out of a queue as if they had never been there, and gives them.
  std::vector<machine::Message> take_out(machine::Queue& queue,
                                         const std::function<bool(const machine::Message&)>& is_taken) const;
  void edit_deliveries(const std::function<void(Delivery&)>& edit) const;
};

enum class Depth : std::uint8_t {
  shallow,  ///< Ten steps show it.
  large,
  deep,  ///< Only a campaign with a time reaches it.
};

struct Fault {
  std::string_view name;
  std::function<void(Profile&)> profile{};
  std::function<void(Scene&)> before{};
  std::function<void(Scene&)> after{};
  Depth depth = Depth::shallow;
};

const std::vector<Fault>& all_faults();
/// Not among those, since random cases cannot find them.
std::vector<Fault> magic_faults();

struct Disguise {
  bool hides_partitions = false;
  int push_delay_ms = -1;  ///< From 0: pushes come through `poll`, this much later.
  bool only_pushes = false;
};

/// With an empty Fault, a correct target.
std::unique_ptr<Target> make_faulty_target(const Fault& fault, Disguise disguise = {});

}  // namespace mqspec::props
