#include "oracle/format/schema.hpp"

#include "mqspec/trace.hpp"
#include "oracle/format/json_writer.hpp"

namespace mqspec::oracle {
namespace {

using Texts = std::vector<std::string_view>;

JsonWriter of_type(const Texts& types) { return JsonWriter().add("type", types); }
JsonWriter name_schema() { return of_type({"string", "integer"}); }

template <class Value>
JsonWriter schema_for(Field field) {
  if constexpr (requires(Value value) { value.has_value(); }) {
    return schema_for<typename Value::value_type>(field);
  } else if constexpr (std::is_enum_v<Value>) {
    return JsonWriter().add("enum", names_of(Value{}));
  } else if constexpr (std::is_same_v<Value, Number>) {
    return field == Field::partitions ? of_type({"integer", "boolean"}) : of_type({"integer"});
  } else {
    return std::is_same_v<Value, bool> ? of_type({"boolean"}) : name_schema();
  }
}

JsonWriter object_of(const JsonWriter& properties, const Texts& required) {
  return of_type({"object"}).add("properties", properties).add("required", required);
}

JsonWriter delivery_properties() {
  JsonWriter properties;
  properties.add(Field::id, name_schema())
      .add(Field::consumer, name_schema())
      .add(Field::priority, of_type({"integer", "null"}));
  properties.add(Field::redelivered, of_type({"boolean"})).add(Field::partition, of_type({"integer"}));
  return properties.add(Field::delivery_count, of_type({"integer"})).add(Field::origin, name_schema());
}

JsonWriter& add_op_and_times(JsonWriter& properties, Op op) {
  properties.add(Field::op, JsonWriter().add("const", op)).add(Field::client, name_schema());
  return properties.add(Field::call, of_type({"number"})).add(Field::returned, of_type({"number"}));
}

JsonWriter step_schema(const Command& command) {
  const Op op = op_of(command);
  JsonWriter properties;
  Texts required{"op"};
  visit_fields(command, [&]<class Value>(Field field, const Value& value, Need need) {
    properties.add(field, schema_for<Value>(field));
    if (is_given(field, value, need)) required.push_back(name_of(field));
  });
  add_op_and_times(properties, op)
      .add(Field::error, schema_for<Error>(Field::error))
      .add(Field::detail, of_type({"string"}));
  properties.add(Field::pushed,
                 of_type({"array"}).add("items", object_of(delivery_properties(), {"consumer", "id"})));
  if (op == Op::declare) properties.add(Field::capacity, of_type({"integer"}));
  if (op == Op::publish) properties.add(Field::partition, of_type({"integer"}));
  if (op == Op::count || op == Op::purge) properties.add(Field::count, of_type({"integer"}));
  if (op == Op::get) {
    properties.add(Field::got,
                   JsonWriter().add("anyOf", std::vector{of_type({"null", "string", "integer"}),
                                                         object_of(delivery_properties(), {"id"})}));
  }
  return object_of(properties, required).add("title", op);
}

}  // namespace

std::string trace_schema() {
  JsonWriter header;
  header.add(Field::mqspec, JsonWriter().add("const", format_version))
      .add(Field::profile, of_type({"string"}));
  header.add(Field::source, of_type({"string"})).add(Field::slack_ms, of_type({"integer"}).add("minimum", 0));
  JsonWriter push = delivery_properties();
  JsonWriter reset;
  std::vector lines{object_of(header, {"mqspec"}), object_of(add_op_and_times(reset, Op::reset), {"op"}),
                    object_of(add_op_and_times(push, Op::push), {"op", "consumer", "id", "return"}),
                    step_schema(Publish{.exchange = ""})};
  for (std::size_t op = 0; op < command_ops; ++op)
    lines.push_back(step_schema(blank_command(static_cast<Op>(op))));

  JsonWriter schema;
  schema.add("$schema", std::string_view("https://json-schema.org/draft/2020-12/schema"));
  return schema.add("title", std::string_view("One line of an mqspec trace")).add("oneOf", lines).line();
}

}  // namespace mqspec::oracle
