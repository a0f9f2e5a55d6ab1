// A broker that speaks AMQP 0-9-1, as a target.
#pragma once

#include "oracle/drivers/network/amqp_address.hpp"
#include "oracle/run/play/remote_target.hpp"

namespace mqspec::oracle {

/// It touches only names under a fresh prefix, and deletes them after each case and when it is destroyed.
std::unique_ptr<RemoteTarget> make_amqp_target(Address address, bool quorum, RestartCommands restarts);

}  // namespace mqspec::oracle
