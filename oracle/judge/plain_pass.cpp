#include "oracle/judge/plain_pass.hpp"

#include "model/schema/knob.hpp"

namespace mqspec::oracle {
namespace {

const Features& plain_features() {
  static const Features features{{Op::declare, {"max_priority", "partitions"}},
                                 {Op::publish, {"priority"}},
                                 {Op::get, {"consumer", "ack"}},
                                 {Op::ack},
                                 {Op::reject},
                                 {Op::requeue},
                                 {Op::count}};
  return features;
}

const KnobScope& plain_knobs() {
  static const KnobScope knobs{{"priority_applies", {"always", "never"}},
                               {"priority_direction", {"smaller-first"}},
                               {"priority_levels", {"fixed-cap", "uncapped", "steps"}},
                               {"default_priority"},
                               {"priority_cap"},
                               {"priority_steps"},
                               {"zero_max_priority_is_one"},
                               {"least_priority"},
                               {"most_priority"},
                               // These act only in declarations, which go to the judge.
                               {"accepts_max_priority"},
                               {"least_max_priority"},
                               {"most_max_priority"},
                               {"accepts_partitions"},
                               // These act only in steps that are not plain.
                               {"priority_out_of_range"},
                               {"missing_queue"},
                               {"changed_redeclare"},
                               {"same_redeclare"},
                               {"redeclare_ignores_omitted"},
                               {"redeclare_ignores_max_priority"},
                               {"second_settle"}};
  return knobs;
}

}  // namespace

bool PlainPass::is_in_scope(const Command& command) {
  if (used_.allows(command)) return true;
  used_.add_those_of(command);
  return plain_features().includes(used_) && plain_knobs().first_beyond(profile_, used_) == nullptr;
}

bool PlainPass::accept(const Step& step) {
  if (!is_in_scope(step.command)) return false;
  const Observation& seen = step.observation;
  if (seen.error || !seen.pushed.empty() || !seen.batch.empty() || seen.partition.value_or(0) != 0)
    return false;
  const Name& name = *queue_of(step.command);
  const auto found = queues_.find(name);
  if (found == queues_.end()) return std::holds_alternative<Declare>(step.command) && declare(step, name);

  Queue& queue = found->second;
  if (const auto* command = std::get_if<Publish>(&step.command)) return publish(queue, *command);
  if (const auto* command = std::get_if<Get>(&step.command)) return get(queue, *command, seen.got);
  if (const auto* command = std::get_if<Settle>(&step.command)) return settle(queue, *command);
  return std::holds_alternative<Count>(step.command) && seen.count == std::ssize(queue.ready);
}

bool PlainPass::declare(const Step& step, const Name& name) {
  if (!declarations_) declarations_.emplace(profile_, 0);
  if (declarations_->accept(step) != Ruling::fine || !declarations_->is_certain()) return false;
  const machine::Queue& declared = declarations_->state().queues.at(name);
  queues_.emplace(name, Queue{&declared});
  return declared.declared == Declare{name, declared.declared.max_priority, 1};
}

bool PlainPass::publish(Queue& queue, const Publish& command) {
  const Priority& priority = command.priority;
  if (priority ? *priority < profile_.least_priority || *priority > profile_.most_priority
               : !profile_.default_priority)
    return false;
  queue.ready.try_emplace({machine::rank_of(profile_, *queue.declared, priority), ++arrivals_},
                          Message{command.id, priority});
  return true;
}

bool PlainPass::get(Queue& queue, const Get& command, const std::optional<Delivery>& got) {
  if (!got || queue.ready.empty()) return !got && queue.ready.empty();
  Backlog::node_type head = queue.ready.extract(queue.ready.begin());
  Message& message = head.mapped();
  const Number deliveries = ++message.deliveries;
  const Delivery due{std::move(message.id), message.priority, deliveries > 1, 0, deliveries};
  bool is_as_due = true;
  for_each_in(Descriptor<Delivery>::fields, [&](const auto& about) {
    const auto& shown = *got.*about.member;
    is_as_due = is_as_due && (!about.is_given(shown) || shown == due.*about.member);
  });
  if (!command.ack) {
    message.id = due.id;
    queue.held.emplace(due.id, std::move(head));
  }
  return is_as_due;
}

bool PlainPass::settle(Queue& queue, const Settle& command) {
  auto held = queue.held.extract(command.id);
  if (held && command.how == Settlement::requeue) queue.ready.insert(std::move(held.mapped()));
  return !held.empty();
}

}  // namespace mqspec::oracle
