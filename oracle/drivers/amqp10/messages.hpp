// Publishes and deliveries as AMQP 1.0 messages.
#pragma once

#include <proton/message.h>

#include "oracle/drivers/amqp10/session.hpp"

namespace mqspec::oracle::amqp10 {

using Message = std::unique_ptr<pn_message_t, decltype(&pn_message_free)>;

Message new_message();
std::string encoded(const Message& message);
/// Throws TargetTrouble.
Message decoded(std::string_view bytes);

/// `mark` tells this run's messages from any others.
std::string message_for(const Publish& publish, const std::string& mark);
/// Empty if it lacks the mark.
std::optional<Delivery> delivery_in(std::string_view bytes, const std::string& mark, bool is_rabbitmq);

}  // namespace mqspec::oracle::amqp10
