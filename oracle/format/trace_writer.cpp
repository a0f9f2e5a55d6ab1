#include "oracle/format/trace_writer.hpp"

namespace mqspec {
namespace oracle {
namespace {

void write_delivery(JsonWriter& json, const Delivery& delivery) {
  json.add(Field::id, delivery.id);
  if (delivery.priority && !*delivery.priority) json.add_null(Field::priority);
  json.add(Field::priority, delivery.priority).add(Field::redelivered, delivery.redelivered);
  json.add(Field::partition, delivery.partition).add(Field::delivery_count, delivery.delivery_count);
  json.add(Field::origin, delivery.origin);
}

}  // namespace

void write_command(JsonWriter& json, const Command& command) {
  json.add(Field::op, op_of(command));
  visit_fields(command, [&](Field field, const auto& value, Need need) {
    if (is_given(field, value, need)) json.add(field, value);
  });
}

void write_push(JsonWriter& json, const Push& push) {
  json.add(Field::consumer, push.consumer);
  write_delivery(json, push.delivery);
}

void write_observation(JsonWriter& json, Op op, const Observation& observation) {
  json.add(Field::error, observation.error);
  if (observation.got) {
    JsonWriter got;
    write_delivery(got, *observation.got);
    json.add(Field::got, got);
  } else if (op == Op::get && !observation.error) {
    json.add_null(Field::got);
  }
  json.add(Field::count, observation.count).add(Field::capacity, observation.capacity);
  json.add(Field::partition, observation.partition);
  std::vector<JsonWriter> pushed;
  for (const Push& push : observation.pushed) write_push(pushed.emplace_back(), push);
  if (!pushed.empty() || op == Op::poll) json.add(Field::pushed, pushed);
  if (!observation.detail.empty()) json.add(Field::detail, observation.detail);
}

JsonWriter header_json(const Header& header) {
  JsonWriter json;
  json.add(Field::mqspec, format_version);
  if (!header.profile.empty()) json.add(Field::profile, header.profile);
  if (!header.source.empty()) json.add(Field::source, header.source);
  if (header.slack_ms > 0) json.add(Field::slack_ms, header.slack_ms);
  return json;
}

JsonWriter step_json(const Step& step) {
  JsonWriter json;
  write_command(json, step.command);
  write_observation(json, op_of(step.command), step.observation);
  return json;
}

JsonWriter entry_json(const Entry& entry) {
  JsonWriter json;
  if (entry.op == Op::push) {
    write_push(json.add(Field::op, Op::push), entry.step.observation.pushed.front());
  } else if (entry.call && !entry.returned && !entry.step.observation.got) {
    write_command(json, entry.step.command);
  } else {
    json = step_json(entry.step);
  }
  if (!entry.client.empty()) json.add(Field::client, entry.client);
  return json.add(Field::call, entry.call).add(Field::returned, entry.returned);
}

}  // namespace oracle

std::string to_text(const Trace& trace) {
  std::string text = oracle::header_json(trace.header).line();
  for (const Step& step : trace.steps) text += oracle::step_json(step).line();
  return text;
}

}  // namespace mqspec
