#include "oracle/drivers/sqs/sqs_client.hpp"

#include <algorithm>
#include <thread>

#include "oracle/io/spelling.hpp"

namespace mqspec::oracle {
namespace {

constexpr Number second_ms = 1000;

bool is_in_seconds(std::optional<Number> ms) {
  return ms.value_or(0) % second_ms == 0 && ms < second_ms * INT32_MAX;
}
std::optional<Number> in_seconds(std::optional<Number> ms) {
  return ms ? std::optional(*ms / second_ms) : std::nullopt;
}

/// SQS takes what XML does, and no empty text.
bool is_sayable(std::string_view text) {
  const auto is_control = [](char byte) {
    return byte >= 0 && byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r';
  };
  return !text.empty() && std::ranges::none_of(text, is_control) &&
         text.find("\uFFFE") == std::string_view::npos && text.find("\uFFFF") == std::string_view::npos;
}

JsonWriter text_attribute(const std::string& text) {
  return JsonWriter().add("DataType", "String").add("StringValue", text);
}

Error error_for(const Refusal& refusal, Op op) {
  // An emulator may have the type only in its message.
  const std::string words = refusal.type + " " + refusal.message;
  const auto is = [&](std::string_view part) { return words.find(part) != std::string::npos; };
  if (is("QueueDoesNotExist") || is("NonExistentQueue")) return Error::not_found;
  if (is("QueueNameExists") || is("QueueAlreadyExists")) return Error::conflict;
  if (is("MessageNotInflight") || is("ReceiptHandleIsInvalid")) return Error::not_held;
  if (is("PurgeQueueInProgress")) return Error::refused;
  if (!is("InvalidParameter") && !is("InvalidAttribute") && !is("InvalidMessageContents") &&
      !(is("Missing") && is("Parameter")))
    return Error::adapter;
  // An expired handle is an invalid parameter too.
  return op == Op::ack || op == Op::requeue || op == Op::extend ? Error::refused : Error::invalid;
}

}  // namespace

bool SqsClient::can_send(const Command& command) const {
  if (const auto* declare = std::get_if<Declare>(&command)) {
    // A redrive needs a limit and a queue that exists. Whether counts carry over into a second one is not
    // documented.
    const auto target = queues_.find(declare->dead_letter.value_or(""));
    const bool can_redrive = target != queues_.end() && !target->second.has_redrive &&
                             target->first != declare->queue && declare->delivery_limit > 0 &&
                             declare->delivery_limit <= 1000;
    return (can_redrive || (!declare->dead_letter && !declare->delivery_limit)) &&
           is_in_seconds(declare->lease_ms) && declare->lease_ms != 0 && is_in_seconds(declare->delay_ms);
  }
  if (const auto* publish = std::get_if<Publish>(&command)) {
    return is_in_seconds(publish->delay_ms) && is_sayable(publish->id) &&
           is_sayable(publish->body.value_or("-")) && is_sayable(publish->session.value_or("-")) &&
           is_sayable(publish->dedup.value_or("-"));
  }
  if (const auto* get = std::get_if<Get>(&command)) return is_in_seconds(get->lease_ms) && get->lease_ms != 0;
  if (const auto* settle = std::get_if<Settle>(&command))
    return handle_for(settle->queue, settle->id, settle->delivery) != nullptr;
  if (const auto* extend = std::get_if<Extend>(&command)) {
    // The limit of twelve hours counts from the receive.
    constexpr Number longest_ms = second_ms * 12 * 3600;
    const bool is_borderline =
        extend->lease_ms > longest_ms - (3600 * second_ms) && extend->lease_ms <= longest_ms;
    return is_in_seconds(extend->lease_ms) && !is_borderline &&
           handle_for(extend->queue, extend->id, extend->delivery) != nullptr;
  }
  const auto* purge = std::get_if<Purge>(&command);
  return purge == nullptr || !queues_.contains(purge->queue) || !queues_.at(purge->queue).was_purged;
}

Observation SqsClient::apply(const Command& command) {
  Observation seen;
  try {
    std::visit([&](const auto& kind) { this->run(kind, seen); }, command);
  } catch (const Refusal& refusal) {
    seen = {.error = error_for(refusal, op_of(command)), .detail = refusal.type + ": " + refusal.message};
  }
  return seen;
}

const std::string* SqsClient::handle_for(const Name& queue, const Name& id,
                                         std::optional<Number> delivery) const {
  if (!queues_.contains(queue) || !queues_.at(queue).handles.contains(id)) return nullptr;
  const std::vector<std::string>& handles = queues_.at(queue).handles.at(id);
  const Number which = delivery.value_or(std::ssize(handles));
  return which >= 1 && which <= std::ssize(handles) ? &handles[static_cast<std::size_t>(which - 1)] : nullptr;
}

/// The queue's URL goes in the request alone, since it may name another host.
simdjson::dom::element SqsClient::call_on(const Name& queue, std::string_view action, JsonWriter request) {
  if (!queues_.contains(queue)) {
    const std::string url =
        text_in(service_.call("GetQueueUrl", JsonWriter().add("QueueName", full_name(queue)))["QueueUrl"]);
    queues_[queue].url = url;
  }
  request.add("QueueUrl", queues_.at(queue).url);
  try {
    return service_.call(action, request);
  } catch (const Refusal& refusal) {
    const Clock::time_point usable_at = queues_.at(queue).made_at + Milliseconds(second_ms);
    if (error_for(refusal, Op::get) != Error::not_found || Clock::now() > usable_at) throw;
    std::this_thread::sleep_until(usable_at);
    return service_.call(action, request);
  }
}

std::string SqsClient::attribute_of(const Name& queue, std::string_view attribute) {
  return text_in(call_on(queue, "GetQueueAttributes",
                         JsonWriter().add("AttributeNames", std::array{attribute}))["Attributes"][attribute]);
}

void SqsClient::run(const Declare& command, Observation& /*seen*/) {
  JsonWriter attributes;
  if (fifo_) attributes.add("FifoQueue", "true");
  if (command.lease_ms) attributes.add("VisibilityTimeout", std::to_string(*command.lease_ms / second_ms));
  if (command.delay_ms) attributes.add("DelaySeconds", std::to_string(*command.delay_ms / second_ms));
  if (command.dead_letter) {
    attributes.add("RedrivePolicy",
                   JsonWriter()
                       .add("deadLetterTargetArn", attribute_of(*command.dead_letter, "QueueArn"))
                       .add("maxReceiveCount", command.delivery_limit)
                       .text());
  }
  asked_for_.insert(command.queue);
  const auto answer = service_.call(
      "CreateQueue", JsonWriter().add("QueueName", full_name(command.queue)).add("Attributes", attributes));
  queues_.try_emplace(command.queue,
                      Queue{text_in(answer["QueueUrl"]), Clock::now(), command.dead_letter.has_value()});
}

void SqsClient::run(const Publish& command, Observation& /*seen*/) {
  JsonWriter request;
  request.add("MessageBody", command.body.value_or(command.id))
      .add("MessageAttributes",
           JsonWriter().add("id", text_attribute(command.id)).add("queue", text_attribute(command.queue)))
      .add("DelaySeconds", in_seconds(command.delay_ms))
      .add("MessageGroupId", command.session);
  // A FIFO queue wants a dedup id of every message.
  if (fifo_)
    request.add("MessageDeduplicationId",
                command.dedup.value_or("id!" + std::to_string(std::hash<Name>()(command.id))));
  call_on(command.queue, "SendMessage", request);
}

Delivery SqsClient::delivery_in(const Name& queue, simdjson::dom::element message) {
  const auto ours = [&](std::string_view name) {
    return text_in(message["MessageAttributes"][name]["StringValue"]);
  };
  Delivery delivery{.id = ours("id"), .body = text_in(message["Body"])};
  Queue& known = queues_.at(queue);
  known.handles[delivery.id].push_back(text_in(message["ReceiptHandle"]));
  if (ours("queue") != queue) return delivery;  // What a dead letter shows of its past is not documented.
  delivery.delivery_count = whole_number(text_in(message["Attributes"]["ApproximateReceiveCount"]));

  if (fifo_) delivery.sequence = known.sequences.shortened(text_in(message["Attributes"]["SequenceNumber"]));
  return delivery;
}

void SqsClient::run(const Get& command, Observation& seen) {
  const std::array all{"All"};
  const auto answer = call_on(command.queue, "ReceiveMessage",
                              JsonWriter()
                                  .add("MaxNumberOfMessages", command.max)
                                  .add("VisibilityTimeout", in_seconds(command.lease_ms))
                                  .add("WaitTimeSeconds", std::exchange(polls_long_, false) ? 1 : 0)
                                  .add("AttributeNames", all)
                                  .add("MessageAttributeNames", all));
  simdjson::dom::array messages;
  if (answer["Messages"].get(messages) != simdjson::SUCCESS) return;
  for (const simdjson::dom::element message : messages)
    seen.batch.push_back(delivery_in(command.queue, message));
  if (!command.max && seen.batch.size() == 1) seen.got = std::exchange(seen.batch, {}).front();
}

void SqsClient::run(const Settle& command, Observation& seen) {
  if (command.how == Settlement::requeue) {
    run(Extend{command.queue, command.id, command.delivery, 0}, seen);
  } else {
    call_on(command.queue, "DeleteMessage",
            JsonWriter().add("ReceiptHandle", *handle_for(command.queue, command.id, command.delivery)));
  }
}

void SqsClient::run(const Extend& command, Observation& /*seen*/) {
  call_on(command.queue, "ChangeMessageVisibility",
          JsonWriter()
              .add("ReceiptHandle", *handle_for(command.queue, command.id, command.delivery))
              .add("VisibilityTimeout", command.lease_ms / second_ms));
}

void SqsClient::run(const Count& command, Observation& seen) {
  seen.count = whole_number(attribute_of(command.queue, "ApproximateNumberOfMessages"));
  if (!seen.count) seen = {.error = Error::adapter, .detail = "the answer lacks ApproximateNumberOfMessages"};
}

void SqsClient::run(const Purge& command, Observation& /*seen*/) {
  call_on(command.queue, "PurgeQueue", {});
  queues_.at(command.queue).was_purged = true;
}

void SqsClient::delete_queues() {
  for (; !asked_for_.empty(); asked_for_.erase(asked_for_.begin())) {
    try {
      call_on(*asked_for_.begin(), "DeleteQueue", {});
    } catch (const Refusal& refusal) {
      if (error_for(refusal, Op::get) != Error::not_found)
        throw TargetTrouble(TargetTrouble::Kind::undriveable,
                            "DeleteQueue was answered with " + printable(refusal.type));
    }
  }
  queues_.clear();
}

}  // namespace mqspec::oracle
