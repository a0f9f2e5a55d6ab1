// Any program that speaks the adapter protocol, as a target.
#pragma once

#include "oracle/run/play/remote_target.hpp"

namespace mqspec::oracle {

class Transcript;

std::unique_ptr<RemoteTarget> make_adapter_target(std::vector<std::string> command, RestartCommands restarts,
                                                  Transcript* transcript = nullptr);

}  // namespace mqspec::oracle
