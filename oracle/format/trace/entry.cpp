#include "oracle/format/trace/entry.hpp"

#include <fmt/format.h>

#include "oracle/format/trace/greeting.hpp"
#include "oracle/format/trace/json_object.hpp"
#include "oracle/io/escape.hpp"
#include "oracle/io/limits.hpp"
#include "oracle/io/records.hpp"

namespace mqspec::oracle {

static_assert(Records::padding >= simdjson::SIMDJSON_PADDING);

struct EntryParser::Parts {
  explicit Parts(std::function<void(std::string)> warn) : strays(std::move(warn)) {
    if (parser.allocate(1024, limits::nesting + 1) != simdjson::SUCCESS) throw std::bad_alloc();
  }

  void load(std::string_view text, bool padded) {
    Json root;
    simdjson::error_code error = parser.parse(text.data(), text.size(), !padded).get(root);
    if (error != simdjson::SUCCESS && without_comment(text) != text)
      error = parser.parse(text.data(), without_comment(text).size(), !padded).get(root);
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error == simdjson::DEPTH_ERROR)
      throw BadRecord(fmt::format("nested deeper than the limit of {}", limits::nesting));
    if (error == simdjson::UTF8_ERROR) throw BrokenJson("this line is not UTF-8; save the file as UTF-8");
    if (error != simdjson::SUCCESS) {
      throw BrokenJson(fmt::format("broken JSON in {}: {}", quote(text), simdjson::error_message(error)));
    }
    if (!root.is_object()) throw BadRecord(fmt::format("expected a JSON object, but found {}", quote(text)));
    record.load(root.get_object().value_unsafe());
  }

  void read_version() {
    Number version = format_version;
    record.take("mqspec", version);
    if (version > format_version) {
      throw BadRecord(fmt::format("this is format version {}, and this mqspec reads up to {}: upgrade it",
                                  version, format_version));
    }
    if (version < 1) throw BadRecord(fmt::format("there is no format version {}", version));
  }

  void read_header(Header& header) {
    header = {};
    read_version();
    record.take("profile", header.profile);
    if (const Json* source = record.take_raw("source"); source != nullptr && source->is_string()) {
      header.source = source->get_string().value_unsafe();
    }
    record.take("slack_ms", header.slack_ms);
    if (header.slack_ms < 0 || header.slack_ms > largest_number)
      throw BadRecord("'slack_ms' must be 0 or more, and below 2^53");
  }

  void read_command(Op op, Command& command) {
    start_command(command, op);
    if (op == Op::declare) record.refuse_broker_arguments();
    if (op == Op::publish && record.has("queue") && record.has("exchange")) {
      throw BadRecord("publish has both 'queue' and 'exchange'; give one");
    }
    visit_fields(command, [&](Field field, auto& member, const FieldText& about) {
      record.read(field, member, about.need, name_of(op));
    });
  }

  static void read_delivery(JsonObject& object, Delivery& delivery) {
    visit_fields_of(delivery, [&]<class Value>(Field field, Value& member, const FieldText& about) {
      if constexpr (std::is_same_v<Value, std::optional<Priority>>) {
        if (object.take_raw(field) != nullptr) object.take(field, member.emplace());
      } else {
        object.read(field, member, about.need, "a delivery");
      }
    });
  }

  void finish_inner(std::string_view owner) {
    is_reply ? inner.refuse_slips(owner, field_names) : inner.finish(strays, owner, unclear);
  }

  void read_one(Json got, Delivery& delivery) {
    if (!got.is_object()) {
      convert("got", got, delivery.id);
      return;
    }
    inner.load(got.get_object().value_unsafe());
    read_delivery(inner, delivery);
    inner.take_raw("consumer");
    finish_inner("a delivery");
  }

  void read_got(Json got, Observation& observation) {
    if (got.is_array()) {
      const simdjson::dom::array items = got.get_array().value_unsafe();
      for (const Json item : items) read_one(item, observation.batch.emplace_back());
    } else if (!got.is_null()) {
      read_one(got, observation.got.emplace());
    }
  }

  void read_pushed(Json pushed, Observation& observation) {
    if (!pushed.is_array()) mistyped("pushed", pushed, "a list of deliveries");
    const simdjson::dom::array items = pushed.get_array().value_unsafe();
    for (const Json item : items) {
      if (!item.is_object()) mistyped("pushed", item, "a list of objects with 'consumer' and 'id'");
      inner.load(item.get_object().value_unsafe());
      Push& push = observation.pushed.emplace_back();
      inner.require("consumer", push.consumer, "a push");
      read_delivery(inner, push.delivery);
      finish_inner("a push");
    }
  }

  void read_error(Observation& observation) {
    const Json* error = record.take_raw("error");
    const bool says_none = error == nullptr || error->is_null() ||
                           (error->is_bool() && !error->get_bool().value_unsafe()) ||
                           (error->is_string() && error->get_string().value_unsafe().empty());
    if (!says_none) record.take("error", observation.error);
    if (const Json* detail = record.take_raw("detail"); detail != nullptr && !detail->is_null()) {
      observation.detail =
          detail->is_string() ? std::string(detail->get_string().value_unsafe()) : simdjson::minify(*detail);
    }
  }

  void read_observation(Op op, bool must_answer, Observation& observation) {
    read_error(observation);
    visit_shown(op, observation, [&]<class Value>(Field field, Value& member, const FieldText& about) {
      bool is_there = false;
      if constexpr (std::is_same_v<Value, std::optional<Delivery>>) {
        const Json* got = record.take_raw(field);
        is_there = got != nullptr;
        if (is_there) read_got(*got, observation);
      } else if (!record.has("exchange")) {  // Each of an exchange's queues would have an answer of its own.
        is_there = record.take(field, member);
      }
      if (about.need == Need::required && must_answer && !is_there && !observation.error) {
        throw BadRecord(fmt::format("a finished {} needs '{}'{} or 'error'", name_of(op), field.name(),
                                    about.note.empty() ? "" : fmt::format(" ({})", about.note)));
      }
    });
    if (observation.error && !got_in(observation).empty())
      throw BadRecord(fmt::format("this {} has both a delivery and an error", name_of(op)));
    if (record.has("pushed")) read_pushed(*record.take_raw("pushed"), observation);
  }

  [[gnu::flatten]] void read_times(Entry& entry) {
    record.take("call", entry.call);
    record.take("return", entry.returned);
    const Json* client = record.take_raw("client");
    if (client != nullptr && (client->is_string() || client->is_number()))
      convert("client", *client, entry.client);
    if (entry.op == Op::push && !entry.returned) throw BadRecord("a push line needs 'return'");
    if (entry.op != Op::push && entry.returned && !entry.call)
      throw BadRecord("this step has 'return' but no 'call'");
    if (entry.call && entry.returned && *entry.returned < *entry.call)
      throw BadRecord("this step returns before its call");
  }

  static void shape_answer(Step& step) {
    if (step.observation.batch.size() > 1 && !asks_for_a_batch(step.command))
      throw BadRecord("'got' lists several deliveries, but the step has no 'max'");
    fit_answer(step.command, step.observation);
  }

  void read_step(Op op, Reading reading, Entry& entry) {
    read_times(entry);
    if (op == Op::push) {
      Push& push = entry.step.observation.pushed.emplace_back();
      record.require("consumer", push.consumer, "a push");
      read_delivery(record, push.delivery);
      return;
    }
    read_command(op, entry.step.command);
    if (reading == Reading::trace) {
      read_observation(op, !entry.call || entry.returned, entry.step.observation);
      if (op == Op::get || op == Op::peek) shape_answer(entry.step);
      return;
    }
    for (const Field field : {Field("error"), Field("detail"), Field("pushed")}) record.take_raw(field);
    visit_shown(op, entry.step.observation,
                [&](Field field, const auto&, const FieldText&) { record.take_raw(field); });
  }

  void read_entry(Reading reading, Entry& entry) {
    static const Observation nothing;  // Copying it is quicker than making and moving one.
    entry.step.observation = nothing;
    entry.sequence = std::nullopt;
    entry.call.reset();
    entry.returned.reset();
    entry.client.clear();
    entry.step.unclear.clear();
    unclear.clear();
    is_reply = false;
    entry.op.reset();

    record.take_raw("note");
    if (reading == Reading::request) record.take("seq", entry.sequence);
    if (!record.has("op") && (record.has("mqspec") || record.has("profile"))) {
      read_header(entry.header);
      record.finish(strays, "the header", entry.step.unclear);
      return;
    }
    Op op{};
    record.require("op", op, "a step");
    const bool only_for_adapters = op == Op::hello || op == Op::poll;
    if (reading == Reading::request ? op == Op::push : only_for_adapters) {
      throw BadRecord(fmt::format("the op '{}' does not belong here", name_of(op)));
    }
    entry.op = op;
    if (op == Op::hello) read_version();
    if (op != Op::reset && !only_for_adapters) read_step(op, reading, entry);
    if (!unclear.empty()) entry.step.unclear = std::exchange(unclear, {});
    record.finish(strays, name_of(op), entry.step.unclear);
  }

  simdjson::dom::parser parser;
  StrayFields strays;
  std::string unclear;
  bool is_reply = false;
  JsonObject record;
  JsonObject inner;
};

EntryParser::EntryParser(std::function<void(std::string)> warn)
    : parts_(std::make_unique<Parts>(std::move(warn))) {}
EntryParser::EntryParser(EntryParser&& other) noexcept = default;
EntryParser& EntryParser::operator=(EntryParser&& other) noexcept = default;
EntryParser::~EntryParser() = default;

void EntryParser::parse(std::string_view text, Reading reading, Entry& entry, bool padded) {
  parts_->load(text, padded);
  parts_->read_entry(reading, entry);
}

bool EntryParser::parse_all(std::string_view text, std::span<const std::size_t> starts, Reading reading,
                            const std::function<Entry&()>& next_entry) try {
  simdjson::dom::document_stream documents = parts_->parser.parse_many(text.data(), text.size(), text.size());
  auto document = documents.begin();
  for (const std::size_t start : starts) {
    if (!(document != documents.end()) || document.current_index() != start) return false;
    parts_->record.load(*document);
    parts_->read_entry(reading, next_entry());
    ++document;
  }
  return !(document != documents.end()) && documents.truncated_bytes() == 0;
} catch (const std::exception&) {
  return false;
}

std::optional<Number> EntryParser::load_reply(std::string_view text) {
  std::optional<Number> sequence;
  try {
    if (!trimmed(text).starts_with('{')) return sequence;
    parts_->load(text, false);
    parts_->record.take("re", sequence);
    return sequence;
  } catch (const BadRecord&) {
    return std::nullopt;
  }
}

Observation EntryParser::reply_to(Op op) {
  Observation observation;
  parts_->is_reply = true;
  parts_->read_observation(op, true, observation);
  parts_->record.refuse_slips(
      "it", std::to_array<std::string_view>({"error", "pushed", "count", "capacity", "partition"}));
  return observation;
}

Greeting EntryParser::greeting() { return read_greeting(parts_->record); }

}  // namespace mqspec::oracle
