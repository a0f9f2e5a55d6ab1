#include "oracle/format/trace/json_object.hpp"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <map>
#include <sstream>

#include "oracle/io/escape.hpp"
#include "oracle/io/limits.hpp"

namespace mqspec::oracle {
namespace {

using JsonType = simdjson::dom::element_type;

constexpr std::size_t slot_count = std::bit_ceil(16 * field_names.size());

constexpr std::size_t key_slot(std::string_view key) {
  const auto code = [](char letter) { return std::size_t{static_cast<unsigned char>(letter)}; };
  return ((code(key.front()) * 131) + (code(key.back()) * 17) + key.size()) % slot_count;
}

/// An open hash table of the exact spellings: field index plus one.
constexpr std::array<std::uint16_t, slot_count> key_slots = [] {
  std::array<std::uint16_t, slot_count> slots{};
  for (std::size_t index = 0; index < field_names.size(); ++index) {
    std::size_t slot = key_slot(field_names[index]);
    while (slots[slot] != 0) slot = (slot + 1) % slot_count;
    slots[slot] = static_cast<std::uint16_t>(index + 1);
  }
  return slots;
}();

constexpr Field no_field(field_names.size());

[[gnu::noinline]] Field find_spelling(std::string_view key) {
  static const std::map<std::string, Field> spellings = [] {
    std::map<std::string, Field> all;
    for_each_field_text([&](const FieldText& field) {
      all.emplace(folded(field.name), Field::named(field.name));
      if (!field.alias.empty()) all.emplace(folded(field.alias), Field::named(field.name));
    });
    return all;
  }();
  // A leading underscore marks a database's or a logger's own field, such as _id.
  const auto found = key.starts_with('_') ? spellings.end() : spellings.find(folded(key));
  return found == spellings.end() ? no_field : found->second;
}

/// Not an optional, which g++ copies in a way that stalls the processor.
Field find_field(std::string_view key) {
  if (key.empty()) return no_field;
  for (std::size_t slot = key_slot(key); key_slots[slot] != 0; slot = (slot + 1) % slot_count) {
    const std::size_t index = key_slots[slot] - 1U;
    if (is_spelt_exactly(field_names[index], key)) return Field(index);
  }
  return find_spelling(key);
}

[[gnu::noinline]] void require_the_same(Field field, std::string_view key, Json first, Json second) {
  if (simdjson::minify(first) == simdjson::minify(second)) return;
  throw BadRecord(fmt::format("'{}' is given twice with different values, the second time as {}",
                              field.name(), quote(key)));
}

template <class Value>
bool holds(const Json& json, Value& into) {
  return json.get(into) == simdjson::SUCCESS;
}

std::optional<std::string_view> text_in(Json json) {
  return json.is_string() ? std::optional(json.get_string().value_unsafe()) : std::nullopt;
}

std::optional<Number> number_in(Json json) {
  switch (json.type()) {
    case JsonType::INT64:
      return json.get_int64().value_unsafe();
    case JsonType::DOUBLE:
      return whole_number(json.get_double().value_unsafe());
    case JsonType::STRING:
      return whole_number(json.get_string().value_unsafe());
    default:
      return std::nullopt;
  }
}

}  // namespace

[[gnu::noinline]] void mistyped(Field field, Json json, std::string_view expected) {
  throw BadRecord(fmt::format("'{}' must be {}, but is {}", field.name(), expected,
                              printable(simdjson::minify(json), 60)));
}

// Left to itself, the compiler calls simdjson's small accessors, which costs more than they do. So the usual
// form of a value is read with all calls flattened, and the others apart.

[[gnu::noinline]] static void convert_unusual(Field field, Json json, Name& into) {
  const bool is_text = text_of(field).role == Role::text;
  if (const auto long_text = text_in(json)) {
    if (!is_text) {
      throw BadRecord(
          fmt::format("'{}' is longer than the limit of {} bytes", field.name(), limits::name_bytes));
    }
    into = *long_text;
  } else if (is_text) {
    into = simdjson::minify(json);
  } else if (json.type() == JsonType::UINT64) {
    into = std::to_string(json.get_uint64().value_unsafe());
  } else if (const auto number = number_in(json)) {
    into = std::to_string(*number);
  } else {
    mistyped(field, json, "a string or a whole number");
  }
}

[[gnu::flatten]] void convert(Field field, Json json, Name& into) {
  std::string_view text;
  if (!holds(json, text) || text.size() > limits::name_bytes) return convert_unusual(field, json, into);
  into.clear();
  into.append(text);
}

[[gnu::noinline]] static void convert_unusual(Field field, Json json, Number& into) {
  if (const auto number = number_in(json)) {
    into = *number;
    return;
  }
  if (field != "partitions") mistyped(field, json, "a whole number of at most 63 bits");
  bool partitioned = false;
  convert(field, json, partitioned);
  into = partitioned ? 16 : 1;
}

[[gnu::flatten]] void convert(Field field, Json json, Number& into) {
  if (!holds(json, into)) convert_unusual(field, json, into);
}

void convert(Field field, Json json, std::uint64_t& into) {
  if (holds(json, into)) return;
  const std::string_view digits = trimmed(text_in(json).value_or(""));
  const char* end = digits.data() + digits.size();
  if (const auto [stop, error] = std::from_chars(digits.data(), end, into);
      error == std::errc() && stop == end)
    return;
  const Number number = number_in(json).value_or(-1);
  if (number < 0) mistyped(field, json, "a whole number from 0, below 2^64 and written in full");
  into = static_cast<std::uint64_t>(number);
}

[[gnu::noinline]] static void convert_unusual(Field field, Json json, bool& into) {
  const std::string word = folded(text_in(json).value_or(""));
  const Number number = number_in(json).value_or(-1);
  into = word == "true" || number == 1;
  if (!into && word != "false" && number != 0) {
    mistyped(field, json, field == "partitions" ? "a whole number, true or false" : "true or false");
  }
}

[[gnu::flatten]] void convert(Field field, Json json, bool& into) {
  if (!holds(json, into)) convert_unusual(field, json, into);
}

/// Not with from_chars, which libc++ has only for integers.
static double decimal_in(Field field, Json json, std::string_view text) {
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  double decimal = 0;
  if (!(stream >> decimal) || !stream.eof() || !std::isfinite(decimal)) mistyped(field, json, "a number");
  return decimal;
}

[[gnu::noinline]] static void convert_unusual(Field field, Json json, Time& into) {
  if (json.type() == JsonType::UINT64) {
    into = Time::of(json.get_uint64().value_unsafe());
  } else if (json.type() == JsonType::DOUBLE) {
    into = Time::of(json.get_double().value_unsafe());
  } else {
    const std::string_view text = trimmed(text_in(json).value_or(""));
    const char* end = text.data() + text.size();
    // Read as the same text without quotes would be, so that equal times stay equal.
    std::uint64_t whole = 0;
    const auto [whole_end, error] = std::from_chars(text.data(), end, whole);
    into =
        whole_end == end && error == std::errc() ? Time::of(whole) : Time::of(decimal_in(field, json, text));
    if (const auto negative = whole_number(text); negative && *negative < 0) into = *negative;
  }
}

[[gnu::flatten]] void convert(Field field, Json json, Time& into) {
  Number number = 0;
  if (!holds(json, number)) return convert_unusual(field, json, into);
  into = number;
}

void convert(Field field, Json json, std::vector<std::string>& into) {
  if (!json.is_array()) mistyped(field, json, "a list of strings");
  const simdjson::dom::array items = json.get_array().value_unsafe();
  for (const Json item : items) convert(field, item, into.emplace_back());
}

[[gnu::flatten]] std::size_t convert_word(Field field, Json json, Words words) {
  std::string_view word;
  if (!holds(json, word)) mistyped(field, json, "a string");
  if (const auto index = find_word(words, word)) return *index;
  throw BadRecord(unknown_word(field.name(), words, word));
}

[[gnu::flatten]] void JsonObject::load(simdjson::dom::object object) {
  FieldSet present;  // Locals stay in registers.
  FieldSet null;
  unknown_keys_.clear();
  for (auto member = object.begin(), end = object.end(); member != end; ++member) {
    const std::string_view key = member.key();
    const Json value = member.value();
    const Field field = find_field(key);
    if (field == no_field) {
      if (!value.is_null()) unknown_keys_.push_back(key);
      continue;
    }
    if (present[field.index()]) require_the_same(field, key, values_[field.index()], value);
    present[field.index()] = true;
    if (value.is_null()) null[field.index()] = true;
    values_[field.index()] = value;
  }
  present_ = present;
  null_ = null;
  taken_ = {};
}

void JsonObject::finish(StrayFields& strays, std::string_view owner, std::string& unclear) const {
  const auto note = [&](std::string reason) {
    if (unclear.empty()) unclear = std::move(reason);
  };
  for (const std::string_view key : unknown_keys_) note(strays.unknown(key, taken_ & ~present_));
  const FieldSet left = present_ & ~null_ & ~taken_;
  for (std::size_t index = 0; left.any() && index < left.size(); ++index) {
    if (!left[index]) continue;
    // Loggers have a type of their own.
    const bool fits =
        Field(index) != "type" || find_word(exchange_type_names, text_in(values_[index]).value_or(""));
    note(strays.misplaced(Field(index), owner, fits));
  }
}

void JsonObject::refuse_slips(std::string_view owner, Words fields) const {
  for (const std::string_view key : unknown_keys_) {
    for (const std::string_view field : fields) {
      if (key.starts_with('_') || field.size() < 5 || key.size() > field.size() + 4 ||
          has(Field::named(field)) || edit_distance(folded(key), folded(field)) > 1)
        continue;
      throw BadRecord(
          fmt::format("{} has the unknown field {}; did you mean '{}'?", owner, quote(key), field));
    }
  }
}

void JsonObject::refuse_broker_arguments() const {
  static constexpr auto arguments =
      std::to_array<std::string_view>({"arguments", "x-delivery-limit", "x-dead-letter-exchange",
                                       "x-dead-letter-routing-key", "x-max-length-bytes", "x-expires"});
  for (const std::string_view key : unknown_keys_) {
    if (!find_word(arguments, key)) continue;
    throw BadRecord(fmt::format(
        "{} has no exact counterpart; write max_priority, max_length, dead_letter, delivery_limit "
        "(which counts the first delivery too) and the like as fields of the step",
        quote(key)));
  }
}

void JsonObject::missing(Field field, std::string_view owner) const {
  const std::array wanted{field.name()};
  const auto near =
      std::ranges::find_if(unknown_keys_, [&](auto key) { return !suggestion(wanted, key).empty(); });
  throw BadRecord(fmt::format(
      "{} needs the field '{}'{}", owner, field.name(),
      near == unknown_keys_.end() ? "" : fmt::format("; is {} a misspelling of it?", quote(*near))));
}

}  // namespace mqspec::oracle
