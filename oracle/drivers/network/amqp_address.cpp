#include "oracle/drivers/network/amqp_address.hpp"

#include <array>
#include <cstdlib>

#include "oracle/drivers/network/url.hpp"
#include "oracle/io/spelling.hpp"

namespace mqspec::oracle {

Address parse_address(const std::string& text, const std::string& option) {
  constexpr std::string_view form = "amqp[s]://[USER[:PASSWORD]@]HOST[:PORT][/VHOST]";
  const Url url = parse_url(text, option, form);
  if (url.scheme != "amqp" && url.scheme != "amqps") reject_url(option, form, "the URL has another scheme");
  const bool uses_tls = url.scheme == "amqps";
  const char* password = std::getenv("MQSPEC_AMQP_PASSWORD");
  Address address{url.host,
                  url.port.value_or(uses_tls ? 5671 : 5672),
                  url.user.value_or("guest"),
                  url.password.value_or(password != nullptr ? password : "guest"),
                  url.path.empty() ? "/" : url.path,
                  uses_tls,
                  {},
                  {},
                  {}};
  static constexpr auto keys = std::to_array<std::string_view>(
      {"cacertfile", "certfile", "keyfile", "heartbeat", "connection_timeout", "channel_max", "frame_max"});
  const std::array files{&address.ca_file, &address.certificate_file, &address.key_file};
  for (const auto& [name, value] : url.query) {
    const std::optional<std::size_t> key = find_word(keys, name);
    if (!key) reject_url(option, form, "the URL has a parameter other than cacertfile, certfile and keyfile");
    if (*key < files.size()) *files[*key] = value;
  }
  return address;
}

}  // namespace mqspec::oracle
