#include "oracle/drivers/amqp10/link_client.hpp"

#include <algorithm>

#include "oracle/drivers/network/url.hpp"
#include "oracle/io/escape.hpp"

namespace mqspec::oracle::amqp10 {
namespace {

/// The delivery that a settle names, among those of one receiver.
auto find_held(auto& receiver, const Settle& settle) {
  const auto [first, last] = receiver.held.equal_range(settle.id);
  const auto found = std::find_if(first, last, [&](const auto& entry) {
    return settle.origin.value_or(entry.second.origin) == entry.second.origin;
  });
  return receiver.queue == settle.queue && found != last ? found : receiver.held.end();
}

}  // namespace

Client::Client(const Address& address, Milliseconds timeout, Settings settings)
    : settings_(std::move(settings)), session_(address, timeout) {
  if (session_.server_property("product") == "RabbitMQ" &&
      !session_.server_property("version").starts_with("3."))
    management_.emplace(session_);
}

bool Client::can_send(const Command& command) const {
  const auto fits = [](std::optional<Number> value, Number least, Number most) {
    return !value || (least <= *value && *value <= most);
  };
  if (const auto* publish = std::get_if<Publish>(&command))
    return fits(publish->priority, 0, UINT8_MAX) && fits(publish->ttl_ms, 0, UINT32_MAX);
  if (const auto* declare = std::get_if<Declare>(&command))
    return fits(declare->delivery_limit, 1, largest_number);
  if (const auto* settle = std::get_if<Settle>(&command)) {
    // A return and the credit for it are two frames, and a quorum queue would apply its length limit between
    // them.
    const bool needs_one_frame =
        settings_.quorum && settle->how == Settlement::requeue && limited_queues_.contains(settle->queue);
    const auto holder = std::ranges::find_if(receivers_, [&](const Receiver& receiver) {
      return find_held(receiver, *settle) != receiver.held.end();
    });
    return holder != receivers_.end() && !(needs_one_frame && holder->use == Receiver::Use::subscribed);
  }
  // Each link is detached by a frame of its own, but a close returns all at once.
  if (const auto* close = std::get_if<Close>(&command))
    return std::ranges::count_if(receivers_, [&](const Receiver& receiver) {
             return receiver.consumer == close->consumer && !receiver.held.empty();
           }) <= 1;
  const auto* consume = std::get_if<Consume>(&command);
  return consume == nullptr ||
         (fits(consume->prefetch, 0, INT32_MAX) &&
          std::ranges::none_of(receivers_, [&](const Receiver& receiver) {
            return receiver.consumer == consume->consumer && receiver.use == Receiver::Use::subscribed;
          }));
}

Observation Client::apply(const Command& command) {
  Observation seen;
  try {
    seen = std::visit([&](const auto& kind) { return this->run(kind); }, command);
  } catch (const LinkError& error) {
    seen = {.error = error.condition == "amqp:not-found" ? Error::not_found : Error::adapter,
            .detail = error.condition + " " + error.text};
  }
  seen.pushed = poll();
  return seen;
}

std::string Client::address_of(const Name& queue) const {
  return management_ ? queue_path(real_name(queue)) : real_name(queue);
}

Delivery Client::receive(Receiver& receiver, const Transfer& transfer) {
  std::optional<Delivery> delivery = delivery_in(transfer.bytes, settings_.mark, management_.has_value());
  if (!delivery) {
    session_.settle(transfer.delivery, PN_RELEASED);
    throw TargetTrouble(
        TargetTrouble::Kind::undriveable,
        "the queue " + quote(real_name(receiver.queue)) +
            " is not empty: it has a message that this run did not publish, which was left there");
  }
  if (settings_.existing_queue) delivery->origin.reset();
  receiver.held.emplace(delivery->id,
                        Unsettled{delivery->origin.value_or(receiver.queue), transfer.delivery});
  return *delivery;
}

std::vector<Push> Client::poll() {
  for (const Transfer& transfer : session_.take_transfers()) {
    const auto receiver = std::ranges::find(receivers_, transfer.link, &Receiver::link);
    if (receiver != receivers_.end()) pushes_.push_back({receiver->consumer, receive(*receiver, transfer)});
  }
  return std::exchange(pushes_, {});
}

void Client::detach_if(const std::function<bool(const Receiver&)>& is_meant) {
  pushes_ = poll();
  std::erase_if(receivers_, [&](const Receiver& receiver) {
    if (is_meant(receiver)) session_.detach(receiver.link);
    return is_meant(receiver);
  });
}

void Client::detach_all() {
  for (const Receiver& receiver : std::exchange(receivers_, {})) session_.detach(receiver.link);
  if (sender_ != nullptr) session_.detach(std::exchange(sender_, nullptr));
  pushes_.clear();
  limited_queues_.clear();
}

/// Credit and dispositions have no reply.
void Client::let_the_broker_catch_up(const Name& queue) {
  if (management_) management_->count(real_name(queue));
}

Observation Client::run(const Declare& command) {
  if (command.max_length) limited_queues_.insert(command.queue);
  return settings_.existing_queue ? Observation() : management_.value().declare(command, settings_.quorum);
}

Observation Client::run(const Publish& command) {
  const std::string address =
      command.exchange ? exchange_path(*command.exchange) + "/" + percent_encoded(command.routing_key)
                       : address_of(command.queue);
  if (sender_ != nullptr && address != sender_address_) session_.detach(std::exchange(sender_, nullptr));
  if (sender_ == nullptr) sender_ = session_.attach_sender(address);
  const std::string bytes = message_for(command, settings_.mark);
  sender_address_.clear();  // In case the broker ends the link.
  const std::uint64_t outcome = session_.send(sender_, bytes);
  sender_address_ = address;
  // Released is for a message that no queue was bound to take.
  if (outcome == PN_ACCEPTED || (outcome == PN_RELEASED && command.exchange)) return {};
  return {.error = outcome == PN_REJECTED && management_ ? Error::full : Error::refused};
}

Observation Client::run(const Get& command) {
  const auto is_for_it = [&](const Receiver& receiver) {
    return receiver.use == Receiver::Use::gets && receiver.consumer == command.consumer &&
           receiver.queue == command.queue;
  };
  // A broker allows only so many links.
  detach_if([&](const Receiver& receiver) {
    return receiver.use != Receiver::Use::subscribed && receiver.held.empty() && !is_for_it(receiver);
  });
  auto receiver = std::ranges::find_if(receivers_, is_for_it);
  if (receiver == receivers_.end())
    receiver = receivers_.insert(receiver, {session_.attach_receiver(address_of(command.queue)),
                                            command.consumer, command.queue, Receiver::Use::gets});
  const std::optional<Transfer> transfer = session_.take_one(receiver->link);
  if (!transfer) return {};
  return {.got = receive(*receiver, *transfer)};
}

Observation Client::run(const Consume& command) {
  constexpr Number unlimited = Number{1} << 30;
  Link link = session_.attach_receiver(address_of(command.queue));
  receivers_.push_back({link, command.consumer, command.queue, Receiver::Use::subscribed});
  session_.add_credit(link, static_cast<int>(command.prefetch > 0 ? *command.prefetch : unlimited));
  let_the_broker_catch_up(command.queue);
  return {};
}

Observation Client::run(const Settle& command) {
  constexpr std::array<std::uint64_t, 3> outcomes{PN_ACCEPTED, PN_REJECTED, PN_MODIFIED};
  for (Receiver& receiver : receivers_) {
    const auto held = find_held(receiver, command);
    if (held == receiver.held.end()) continue;
    session_.settle(receiver.held.extract(held).mapped().delivery,
                    outcomes[static_cast<std::size_t>(command.how)]);
    // Settling gives no credit back by itself. It goes second, so that a returned message is there to be
    // pushed.
    let_the_broker_catch_up(command.queue);
    if (receiver.use != Receiver::Use::subscribed) return {};
    session_.add_credit(receiver.link, 1);
    let_the_broker_catch_up(command.queue);
    return {};
  }
  return {.error = Error::adapter, .detail = "there is no such delivery"};
}

/// A detach would return what the subscription holds, and a change of credit has no reply, but a drain has.
Observation Client::run(const Cancel& command) {
  pushes_ = poll();
  for (Receiver& receiver : receivers_) {
    if (receiver.consumer != command.consumer || receiver.use != Receiver::Use::subscribed) continue;
    receiver.use = Receiver::Use::cancelled;
    session_.drain(receiver.link);
  }
  return {};
}

Observation Client::run(const Close& command) {
  run(Cancel{command.consumer});
  detach_if([&](const Receiver& receiver) { return receiver.consumer == command.consumer; });
  return {};
}

}  // namespace mqspec::oracle::amqp10
