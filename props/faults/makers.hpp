// The ways to make a fault, and the lists of them.
#pragma once

#include "model/schema/vocabulary.hpp"
#include "props/faults/faults.hpp"

namespace mqspec::props {

using machine::Message;
using machine::Queue;

inline Fault with_knob(std::string_view name, std::function<void(Profile&)> change) {
  return {.name = name, .profile = std::move(change)};
}
inline Fault before(std::string_view name, std::function<void(Scene&)> tamper) {
  return {.name = name, .before = std::move(tamper)};
}
inline Fault after(std::string_view name, std::function<void(Scene&)> tamper) {
  return {.name = name, .after = std::move(tamper)};
}

inline Fault in_backlog(std::string_view name, const std::function<void(const Queue&, Message&)>& edit,
                        Depth depth = Depth::shallow) {
  return {.name = name, .after = [edit](Scene& scene) { scene.edit_ready(edit); }, .depth = depth};
}

inline Fault in_deliveries(std::string_view name, const std::function<void(Delivery&)>& edit) {
  return after(name, [edit](Scene& scene) { scene.edit_deliveries(edit); });
}

inline Fault loses_priority_on(std::string_view name, Rule rule) {
  return in_backlog(name, [rule](const Queue&, Message& message) {
    message.place.rank = message.ready_by == rule ? 0 : message.place.rank;
  });
}

/// The target misreads each command of one kind.
template <class Kind>
Fault in_commands(std::string_view name, const std::function<void(Kind&)>& edit) {
  return before(name, [edit](Scene& scene) {
    if (Kind* command = scene.as<Kind>()) edit(*command);
  });
}

std::vector<Fault> faults_of_delays();
std::vector<Fault> faults_of_deduplication();
std::vector<Fault> faults_of_leases();
std::vector<Fault> faults_of_batches_and_peeks();
std::vector<Fault> faults_of_contents();
std::vector<Fault> faults_of_depth();

}  // namespace mqspec::props
