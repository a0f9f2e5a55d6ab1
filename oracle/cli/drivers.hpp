// The protocols that need no adapter.
#pragma once

#include <span>

#include "oracle/drivers/driver.hpp"

namespace mqspec::cli {

struct Driver {
  std::string_view flag;
  std::string_view purpose;
  std::array<std::string_view, 2> queue_types;
  bool can_restart = false;
  bool takes_an_existing_queue = false;
  /// Null if the driver was left out of this build.
  std::unique_ptr<oracle::RemoteTarget> (*make)(const oracle::DriverSettings&) = nullptr;
  std::string_view build_option;
};

std::span<const Driver> all_drivers();

}  // namespace mqspec::cli
