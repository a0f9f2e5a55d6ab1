#include "oracle/format/vocabulary.hpp"

namespace mqspec::oracle {

Op op_of(const Command& command) {
  static constexpr std::array by_alternative{
      Op::declare, Op::exchange, Op::bind,  Op::publish, Op::get,     Op::consume, Op::ack,    Op::cancel,
      Op::close,   Op::count,    Op::purge, Op::fail,    Op::recover, Op::advance, Op::restart};
  static_assert(by_alternative.size() == std::variant_size_v<Command>);
  if (const auto* settle = std::get_if<Settle>(&command)) {
    return static_cast<Op>(index_of(Op::ack) + index_of(settle->how));
  }
  return by_alternative[command.index()];
}

void start_command(Command& command, Op op) {
  switch (op) {
    case Op::exchange:
      command.emplace<Exchange>();
      break;
    case Op::bind:
      command.emplace<Bind>();
      break;
    case Op::publish:
      command.emplace<Publish>();
      break;
    case Op::get:
      command.emplace<Get>();
      break;
    case Op::consume:
      command.emplace<Consume>();
      break;
    case Op::ack:
    case Op::reject:
    case Op::requeue:
      command.emplace<Settle>().how = static_cast<Settlement>(index_of(op) - index_of(Op::ack));
      break;
    case Op::cancel:
      command.emplace<Cancel>();
      break;
    case Op::close:
      command.emplace<Close>();
      break;
    case Op::count:
      command.emplace<Count>();
      break;
    case Op::purge:
      command.emplace<Purge>();
      break;
    case Op::fail:
      command.emplace<Fail>();
      break;
    case Op::recover:
      command.emplace<Recover>();
      break;
    case Op::advance:
      command.emplace<Advance>();
      break;
    case Op::restart:
      command.emplace<Restart>();
      break;
    default:
      command.emplace<Declare>();
  }
}

Command blank_command(Op op) {
  Command command;
  start_command(command, op);
  return command;
}

namespace {

const Name* name_in(const Command& command, Field wanted) {
  const Name* found = nullptr;
  visit_fields(command, [&]<class Value>(Field field, const Value& value, Need) {
    if constexpr (std::is_same_v<Value, Name>) {
      if (field == wanted) found = &value;
    }
  });
  return found;
}

}  // namespace

const Name* queue_of(const Command& command) { return name_in(command, Field::queue); }
const Name* consumer_of(const Command& command) { return name_in(command, Field::consumer); }

}  // namespace mqspec::oracle
