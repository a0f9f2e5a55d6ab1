// What survives when the broker stops and starts again.
#include "model/rules.hpp"

namespace mqspec::model {
namespace {

bool is_kept(const Profile& profile, const Message& message) {
  return message.persistent || profile.restart_keeps_transient;
}

std::vector<Message> take_everything(Turn& turn, Queue& queue) {
  std::vector<Message> messages;
  while (!queue.ready.empty()) messages.push_back(take_ready(turn, queue, *queue.ready.begin()));
  return messages;
}

/// Each level writes its removals down in order, so a crash undoes the last few of each.
void undo_late_removals(Turn& turn, Queue& queue, std::vector<Message>& survivors) {
  std::set<Number> written_ranks;
  for (auto removed = queue.lately_removed.rbegin(); removed != queue.lately_removed.rend(); ++removed) {
    if (written_ranks.contains(removed->place.rank) || turn.either()) {
      written_ranks.insert(removed->place.rank);
    } else {
      add_bytes(queue, removed->place.home, removed->size);
      survivors.push_back(*removed);
    }
  }
}

// restart.durable, restart.transient, restart.order, restart.flags
void recover_queue(Turn& turn, Queue& queue, bool crash) {
  std::vector<Message> messages = take_everything(turn, queue);
  if (crash && queue.declared.durable) undo_late_removals(turn, queue, messages);
  for (Message& message : messages) {
    if (queue.declared.durable && is_kept(turn.profile, message)) {
      message.ready_by = Rule::restart_durable;
      message.past_in_doubt = message.past_in_doubt || (crash && turn.profile.crash_may_flag);
      make_ready(turn, queue, std::move(message));
    } else {
      discard(turn, queue, message, Rule::restart_transient);
    }
  }
  queue.lately_removed.clear();
  queue.unavailable.clear();
  queue.turn = 0;
}

void delete_what_is_transient(Turn& turn) {
  const auto is_transient = [&](const Name& name) { return !turn.state.queues.at(name).declared.durable; };
  for (auto& [name, router] : turn.state.exchanges) {
    for (auto& [key, queues] : router.queues_by_key) std::erase_if(queues, is_transient);
  }
  for (auto& [name, letters] : turn.in_transit) {
    std::erase_if(letters, [&](const DeadLetter& letter) { return !is_kept(turn.profile, letter.message); });
  }
  std::erase_if(turn.in_transit,
                [&](const auto& letters) { return is_transient(letters.first) || letters.second.empty(); });
  std::erase_if(turn.state.queues, [](const auto& entry) { return !entry.second.declared.durable; });
}

}  // namespace

void apply(Turn& turn, const Restart& command) {
  turn.cite(Rule::restart_durable);
  const Number batch = ++turn.state.positions_given;
  for (auto& [name, queue] : turn.state.queues) {
    queue.subscribers.clear();
    while (!queue.held.empty())
      give_back(turn, queue, Copy(queue.held.begin()->first), Rule::restart_durable, batch);
    recover_queue(turn, queue, command.crash);
  }
  turn.state.consumers.clear();
  turn.stirred.clear();
  delete_what_is_transient(turn);
  for (auto& [name, queue] : turn.state.queues) turn.stir(queue);
}

void remember_for_crash(const Profile& profile, Queue& queue, const Message& message) {
  if (profile.crash_may_undo == 0 || !message.persistent) return;
  queue.lately_removed.push_back(message);
  if (std::ssize(queue.lately_removed) > profile.crash_may_undo) queue.lately_removed.pop_front();
}

}  // namespace mqspec::model
