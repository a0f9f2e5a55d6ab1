// Signed requests to one SQS endpoint.
#pragma once

#include <curl/curl.h>
#include <simdjson.h>

#include "oracle/format/trace/json_writer.hpp"
#include "oracle/run/play/remote_target.hpp"

namespace mqspec::oracle {

struct Endpoint {
  std::string url;
  std::string region;
  std::string key;
  std::string secret;
  std::string token;
};

/// The keys and the region come from the environment. Throws InputError.
Endpoint endpoint_at(const std::string& url, const std::string& option);

/// The service refused a request.
struct Refusal {
  std::string type;  ///< Such as QueueDoesNotExist.
  std::string message;
};

class Service {
 public:
  Service(Endpoint endpoint, Milliseconds timeout);

  /// The answer lasts until the next call. A throttled request is sent again. Throws Refusal and
  /// TargetTrouble.
  simdjson::dom::element call(std::string_view action, const JsonWriter& request);

  void set_timeout(Milliseconds timeout) { timeout_ = timeout; }
  [[nodiscard]] std::size_t times_throttled() const { return times_throttled_; }

 private:
  long post(std::string_view action, const std::string& request);
  Refusal refusal_in_the_answer(long status);

  Endpoint endpoint_;
  Milliseconds timeout_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{curl_easy_init(), curl_easy_cleanup};
  std::string answer_;
  simdjson::dom::parser parser_;
  std::size_t times_throttled_ = 0;
};

/// Empty if it is missing or is no text.
std::string text_in(simdjson::simdjson_result<simdjson::dom::element> json);

}  // namespace mqspec::oracle
