// Which built-in profile describes a broker, going by what it says of itself.
#pragma once

#include "oracle/run/play/remote_target.hpp"

namespace mqspec::oracle {

Advice advise_on_broker(std::string_view product, std::string_view version, bool quorum);
/// From 4.3, RabbitMQ closes the connection on a queue that is not durable, unless it is set up to allow one.
bool refuses_transient_queues(std::string_view product, std::string_view version);

}  // namespace mqspec::oracle
