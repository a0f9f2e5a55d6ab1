// What the specification covers. It declines everything else, rather than answer wrongly.
#include "model/schema/knob.hpp"
#include "mqspec/spec.hpp"

namespace mqspec::spec {

void require_in_scope(const Profile& profile, const Command& command) {
  static const Features features{{Op::declare, {"max_priority", "partitions", "max_bytes"}},
                                 {Op::exchange},
                                 {Op::bind, {"routing_key"}},
                                 {Op::publish, {"routing_key", "priority", "key", "size"}},
                                 {Op::get, {"consumer", "ack"}},
                                 {Op::consume, {"prefetch", "ack"}},
                                 {Op::ack},
                                 {Op::reject},
                                 {Op::requeue},
                                 {Op::cancel},
                                 {Op::close},
                                 {Op::count},
                                 {Op::purge},
                                 {Op::fail},
                                 {Op::recover}};
  static const KnobScope knobs{// It reads these.
                               {"accepts_max_priority"},
                               {"least_max_priority"},
                               {"most_max_priority"},
                               {"zero_max_priority_is_one"},
                               {"least_priority"},
                               {"most_priority"},
                               {"accepts_partitions"},
                               {"most_partitions"},
                               {"default_partitions"},
                               {"accepts_max_bytes"},
                               {"placement", {unspecified}},
                               {"get_may_be_empty"},
                               {"requeue", {unspecified}},
                               {"same_redeclare", {"error"}},
                               // These act only through what it declines.
                               {"accepts_delivery_limit"},
                               {"accepts_lease"},
                               {"default_delivery_limit"},
                               {"sequence_rises"}};

  const std::string refusal = "the specification does not cover ";
  const Features used = Features::of(command);
  if (!features.includes(used)) throw OutOfScope(refusal + features.lacks_of(used).front());
  if (const Knob* knob = knobs.first_beyond(profile, used))
    throw OutOfScope(refusal + knob->setting_in(profile));
}

void require_in_scope(const Profile& profile, const State& state, const Command& command) {
  require_in_scope(profile, command);
  const auto is_on_its_last = [&](const Message& message) {
    return profile.default_delivery_limit > 0 && message.deliveries >= profile.default_delivery_limit;
  };
  for (const auto& [name, queue] : state.queues) {
    if (std::ranges::any_of(queue.messages, is_on_its_last))
      throw OutOfScope("the specification does not cover " +
                       knob_named("default_delivery_limit").setting_in(profile));
  }
}

}  // namespace mqspec::spec
