// What survives when the broker stops and starts again.
#include "model/machine/machine.hpp"

namespace mqspec::machine {
namespace {

/// Each level writes its removals down in order, so a crash undoes the last few of each.
void undo_late_removals(CurrentStep& step, Queue& queue) {
  std::set<Number> written_ranks;
  for (auto removal = queue.lately_removed.cend(); removal != queue.lately_removed.cbegin();) {
    --removal;
    if (written_ranks.contains(removal->place.rank) || !step.chooser.undoes(step, queue, removal)) {
      written_ranks.insert(removal->place.rank);
    } else {
      add_bytes(queue, removal->place.partition, removal->size);
      queue.gone.erase(copy_of(*removal));
      make_ready(step, queue, Message(*removal));
    }
  }
}

// restart.durable, restart.transient, restart.order, restart.flags
void recover_queue(CurrentStep& step, Queue& queue, bool crash, Number batch) {
  const auto survives = [&](const Message& message) {
    return queue.declared.durable && survives_a_restart(step.profile, message);
  };
  const bool keeps_holds = !queue.held.empty() && step.decides(step.profile.holds_outlive_restart);
  for (auto held = queue.held.begin(); held != queue.held.end();) {
    const auto& [copy, what] = *held++;
    if (!keeps_holds || !survives(what.message))
      give_back(step, queue, Copy(copy), Rule::restart_durable, batch);
  }
  for (auto delayed = queue.delayed.begin(); delayed != queue.delayed.end();) {
    const auto& [copy, what] = *delayed++;
    if (!survives(what.message))
      discard(step, queue, take_delayed(step, queue, Copy(copy)), Rule::restart_transient);
  }
  if (crash && queue.declared.durable) undo_late_removals(step, queue);
  const std::set<MessageRef>& transient = queue.indexes.transient;
  while (queue.declared.durable ? !transient.empty() : !queue.ready.empty()) {
    const MessageRef lost = queue.declared.durable ? *transient.begin() : MessageRef(*queue.ready.begin());
    discard(step, queue, take_ready(step, queue, lost), Rule::restart_transient);
  }
  ++queue.restarts;
  if (crash && step.profile.crash_may_flag) queue.last_flagging_restart = queue.restarts;
  queue.lately_removed.clear();
  queue.unavailable.clear();
  queue.turn = 0;
  queue.has_a_turn = false;
}

void delete_queue(CurrentStep& step, const Name& name) {
  for (const auto& [exchange, key] : step.state.queues.at(name).indexes.bindings)
    step.state.exchanges.at(exchange).queues_by_key.at(key).erase(name);
  step.in_transit.erase(name);
  step.state.queues.erase(name);
}

void lose_transient_letters(CurrentStep& step) {
  for (auto& [name, letters] : step.in_transit)
    std::erase_if(
        letters, [&](const DeadLetter& letter) { return !survives_a_restart(step.profile, letter.message); });
  std::erase_if(step.in_transit, [](const auto& letters) { return letters.second.empty(); });
}

}  // namespace

// It leaves alone the queues and the messages that it would only find as the last one left them.
void apply(CurrentStep& step, const Restart& command) {
  State& state = step.state;
  step.cite(Rule::restart_durable);
  const Number batch = ++state.positions_given;
  if (command.crash) state.used_since_restart.merge(std::exchange(state.used_since_crash, {}));
  for (auto& [name, consumer] : state.consumers) {
    unsubscribe(step, name, consumer);
    give_up_locks(step, consumer, true);
  }
  const std::set<Name> used = state.used_since_restart;
  for (const Name& name : used) recover_queue(step, state.queues.at(name), command.crash, batch);
  std::erase_if(state.consumers, [](const auto& entry) { return entry.second.holds.empty(); });
  state.used_since_restart.clear();
  step.changed_queues.clear();

  for (const Name& name : used) {
    Queue& queue = state.queues.at(name);
    if (!queue.declared.durable) {
      delete_queue(step, name);
      continue;
    }
    queue.indexes.is_used_since_restart = false;
    if (!queue.unnoticed.empty() || !queue.held.empty()) step.mark_used(queue);
    if (!command.crash) state.used_since_crash.insert(name);
    step.changed_queues.push_back(&queue);
  }
  lose_transient_letters(step);
}

bool Chooser::undoes(CurrentStep& step, const Queue& /*queue*/,
                     std::list<Message>::const_iterator /*removal*/) {
  return !step.either();
}

bool survives_a_restart(const Profile& profile, const Message& message) {
  return message.persistent || profile.restart_keeps_transient;
}

Rule ready_by(const Queue& queue, const Message& message) {
  return message.restarts_seen < queue.restarts ? Rule::restart_durable : message.ready_by;
}

bool is_past_in_doubt(const Queue& queue, const Message& message) {
  return message.past_in_doubt || message.restarts_seen < queue.last_flagging_restart;
}

void remember_for_crash(const Profile& profile, Queue& queue, const Message& message) {
  if (profile.crash_may_undo == 0 || !message.persistent) return;
  queue.lately_removed.push_back(message);
  if (std::ssize(queue.lately_removed) > profile.crash_may_undo) queue.lately_removed.pop_front();
}

}  // namespace mqspec::machine
