// What each method for concurrent histories handles. It declines anything else, and leaves it to the next.
#pragma once

#include "model/schema/knob.hpp"

namespace mqspec::oracle::scope {

// Each of these three includes the one before.
/// Messages leave only by delivery, in an order that their publishes and requeues fix.
const Features& keeps_order();
/// A held message comes back only by a requeue or a close.
const Features& returns_nothing_unseen();
/// A message enters only by its publish.
const Features& adds_nothing_unseen();
const KnobScope& knobs_of_interval_methods();
/// Takes back the freedoms that they cannot allow for. A pass without those is a pass with them.
Profile strict_enough_for_interval_methods(Profile profile, const Features& used);

/// A message that is never delivered must still be there.
const Features& removes_nothing_unseen();
const KnobScope& knobs_of_counting();
/// An id is one message in one queue, which numbers it once.
const Features& keeps_its_sequence();
/// The order builder keeps pointers to queues, which a restart would delete.
const Features& of_order_builder();
/// What an Event can stand for in a replay.
const Features& of_order_repair();
/// Under these, whatever a timeline demands is demanded by the rules too.
const KnobScope& knobs_of_refutation();

// The machine takes any command as one step. For these, a broker does too.
const Features& is_one_step_beside_pushes();
const Features& is_one_step_across_queues();

}  // namespace mqspec::oracle::scope
