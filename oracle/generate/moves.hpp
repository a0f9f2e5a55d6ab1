// A case before it is played: moves that are valid in every state.
#pragma once

#include "mqspec/trace.hpp"

namespace mqspec::oracle {

struct Move {
  Command command{};
  /// For a settle or an extend: unless its own id is held, it means this held message instead, and is skipped
  /// if none is.
  std::optional<std::size_t> held_index{};
  /// For a get: repeat it until the queue is empty.
  bool drains = false;
};
using Moves = std::vector<Move>;

Moves moves_of(const std::vector<Step>& steps);

/// The messages that a target has handed out and not yet had back, going by what it has shown.
class Holdings {
 public:
  /// The command that a move stands for now, if any.
  [[nodiscard]] std::optional<Command> resolve(const Move& move, bool may_name_origin) const;
  void note(const Step& step);

 private:
  struct Held {
    Name queue;
    Name id;
    Name origin;
    Name consumer;
  };
  template <class Kind>
  Kind aimed(Kind command, std::size_t held_index, bool may_name_origin) const;
  void note_delivery(const Name& queue, const Delivery& delivery, const Name& consumer);

  std::vector<Held> held_;
  std::vector<Consume> subscriptions_;
};

}  // namespace mqspec::oracle
