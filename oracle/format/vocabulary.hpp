// The words of the trace format and the adapter protocol, and which command has which field.
// The reader, the writer, the schema, the shrinker and the capability filter all work from this one table.
#pragma once

#include <array>
#include <bitset>
#include <string_view>
#include <type_traits>

#include "mqspec/observation.hpp"

namespace mqspec::oracle {

/// The commands, and then the words that only files and adapters use.
enum class Op : std::uint8_t {
  declare,
  exchange,
  bind,
  publish,
  get,
  consume,
  ack,
  reject,
  requeue,
  cancel,
  close,
  count,
  purge,
  fail,
  recover,
  advance,
  restart,
  reset,
  push,
  hello,
  poll
};
inline constexpr auto op_names = std::to_array<std::string_view>(
    {"declare", "exchange", "bind",    "publish", "get",   "consume", "ack",
     "reject",  "requeue",  "cancel",  "close",   "count", "purge",   "fail",
     "recover", "advance",  "restart", "reset",   "push",  "hello",   "poll"});
inline constexpr std::size_t command_ops = static_cast<std::size_t>(Op::reset);

enum class Field : std::uint8_t {
  op,
  queue,
  exchange,
  type,
  routing_key,
  id,
  priority,
  key,
  size,
  ttl_ms,
  session,
  persistent,
  consumer,
  ack,
  prefetch,
  origin,
  delivery,
  partition,
  max_priority,
  partitions,
  max_bytes,
  max_length,
  overflow,
  dead_letter,
  delivery_limit,
  lease_ms,
  durable,
  ms,
  crash,
  error,
  detail,
  got,
  count,
  capacity,
  pushed,
  redelivered,
  delivery_count,
  client,
  call,
  returned,
  mqspec,
  profile,
  source,
  slack_ms,
  note,
  seq,
  re,
  name,
  ops,
  fields,
  concurrent,
  clock,
  synchronous
};
inline constexpr auto field_names = std::to_array<std::string_view>({"op",
                                                                     "queue",
                                                                     "exchange",
                                                                     "type",
                                                                     "routing_key",
                                                                     "id",
                                                                     "priority",
                                                                     "key",
                                                                     "size",
                                                                     "ttl_ms",
                                                                     "session",
                                                                     "persistent",
                                                                     "consumer",
                                                                     "ack",
                                                                     "prefetch",
                                                                     "origin",
                                                                     "delivery",
                                                                     "partition",
                                                                     "max_priority",
                                                                     "partitions",
                                                                     "max_bytes",
                                                                     "max_length",
                                                                     "overflow",
                                                                     "dead_letter",
                                                                     "delivery_limit",
                                                                     "lease_ms",
                                                                     "durable",
                                                                     "ms",
                                                                     "crash",
                                                                     "error",
                                                                     "detail",
                                                                     "got",
                                                                     "count",
                                                                     "capacity",
                                                                     "pushed",
                                                                     "redelivered",
                                                                     "delivery_count",
                                                                     "client",
                                                                     "call",
                                                                     "return",
                                                                     "mqspec",
                                                                     "profile",
                                                                     "source",
                                                                     "slack_ms",
                                                                     "note",
                                                                     "seq",
                                                                     "re",
                                                                     "name",
                                                                     "ops",
                                                                     "fields",
                                                                     "concurrent",
                                                                     "clock",
                                                                     "synchronous"});

inline constexpr auto error_names = std::to_array<std::string_view>(
    {"not_found", "conflict", "invalid", "not_held", "unavailable", "full", "refused", "timeout", "adapter"});
inline constexpr auto overflow_names = std::to_array<std::string_view>({"drop-head", "reject"});
inline constexpr auto exchange_type_names = std::to_array<std::string_view>({"direct", "fanout"});

constexpr const auto& names_of(Op /*value*/) { return op_names; }
constexpr const auto& names_of(Field /*value*/) { return field_names; }
constexpr const auto& names_of(Error /*value*/) { return error_names; }
constexpr const auto& names_of(Overflow /*value*/) { return overflow_names; }
constexpr const auto& names_of(ExchangeType /*value*/) { return exchange_type_names; }

template <class Enum>
constexpr std::size_t index_of(Enum value) {
  return static_cast<std::size_t>(value);
}

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value)[index_of(value)];
}

Op op_of(const Command& command);
/// Makes `command` one of this op, with default fields.
void start_command(Command& command, Op op);
Command blank_command(Op op);

/// The queue or consumer that a command names, if any.
const Name* queue_of(const Command& command);
const Name* consumer_of(const Command& command);

enum class Need : std::uint8_t { required, optional };

/// What an optional field holds when it is left out.
template <class Value>
Value absent_value(Field field) {
  if constexpr (std::is_same_v<Value, bool>) return field == Field::durable || field == Field::persistent;
  return Value{};
}

template <class Value>
bool is_given(Field field, const Value& value, Need need) {
  return need == Need::required || value != absent_value<Value>(field);
}

/// Calls `visit(field, member, need)` for each field of one kind of command.
template <class Kind, class Visit>
void visit_fields_of(Kind& command, const Visit& visit) {
  using Plain = std::remove_const_t<Kind>;
  const auto required = [&](Field field, auto& member) { visit(field, member, Need::required); };
  [[maybe_unused]] const auto optional = [&](Field field, auto& member) {
    visit(field, member, Need::optional);
  };
  if constexpr (std::is_same_v<Plain, Publish>) {
    optional(Field::exchange, command.exchange);
    if (command.exchange) {
      optional(Field::routing_key, command.routing_key);
    } else {
      required(Field::queue, command.queue);
    }
    required(Field::id, command.id);
    optional(Field::priority, command.priority);
    optional(Field::key, command.key);
    optional(Field::size, command.size);
    optional(Field::ttl_ms, command.ttl_ms);
    optional(Field::session, command.session);
    optional(Field::persistent, command.persistent);
  } else if constexpr (std::is_same_v<Plain, Exchange>) {
    required(Field::exchange, command.exchange);
    required(Field::type, command.type);
  } else if constexpr (std::is_same_v<Plain, Bind>) {
    required(Field::exchange, command.exchange);
    required(Field::queue, command.queue);
    optional(Field::routing_key, command.routing_key);
  } else if constexpr (std::is_same_v<Plain, Cancel> || std::is_same_v<Plain, Close>) {
    required(Field::consumer, command.consumer);
  } else if constexpr (std::is_same_v<Plain, Advance>) {
    required(Field::ms, command.ms);
  } else if constexpr (std::is_same_v<Plain, Restart>) {
    optional(Field::crash, command.crash);
  } else {
    required(Field::queue, command.queue);
  }

  if constexpr (std::is_same_v<Plain, Declare>) {
    optional(Field::max_priority, command.max_priority);
    optional(Field::partitions, command.partitions);
    optional(Field::max_bytes, command.max_bytes);
    optional(Field::max_length, command.max_length);
    optional(Field::overflow, command.overflow);
    optional(Field::dead_letter, command.dead_letter);
    optional(Field::delivery_limit, command.delivery_limit);
    optional(Field::ttl_ms, command.ttl_ms);
    optional(Field::lease_ms, command.lease_ms);
    optional(Field::durable, command.durable);
  } else if constexpr (std::is_same_v<Plain, Get>) {
    optional(Field::consumer, command.consumer);
    optional(Field::ack, command.ack);
  } else if constexpr (std::is_same_v<Plain, Consume>) {
    required(Field::consumer, command.consumer);
    optional(Field::prefetch, command.prefetch);
    optional(Field::ack, command.ack);
  } else if constexpr (std::is_same_v<Plain, Settle>) {
    required(Field::id, command.id);
    optional(Field::origin, command.origin);
    optional(Field::delivery, command.delivery);
  } else if constexpr (std::is_same_v<Plain, Fail> || std::is_same_v<Plain, Recover>) {
    required(Field::partition, command.partition);
  }
}

/// The same for a Command, const or not.
template <class AnyCommand, class Visit>
void visit_fields(AnyCommand& command, const Visit& visit) {
  std::visit([&](auto& kind) { visit_fields_of(kind, visit); }, command);
}

}  // namespace mqspec::oracle
