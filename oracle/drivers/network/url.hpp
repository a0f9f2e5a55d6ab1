// A URL from the command line, taken apart and decoded.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace mqspec::oracle {

struct Url {
  std::string scheme;
  std::optional<std::string> user{};
  std::optional<std::string> password{};
  std::string host{};  ///< An IPv6 address is without its brackets.
  std::optional<int> port{};
  std::string path{};  ///< Without its first slash.
  std::map<std::string, std::string> query{};
};

std::string percent_encoded(const std::string& text);

/// Throws InputError, which names `option` and gives `form`, but never quotes the URL.
Url parse_url(const std::string& text, const std::string& option, std::string_view form);
[[noreturn]] void reject_url(const std::string& option, std::string_view form, std::string_view cause);

}  // namespace mqspec::oracle
