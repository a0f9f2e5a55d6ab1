#include "oracle/drivers/network/url.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <memory>

#include "mqspec/trace.hpp"

namespace mqspec::oracle {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::optional<std::string> part_of(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, 0) != CURLUE_OK) return std::nullopt;
  return CurlText(text, curl_free).get();
}

std::string decoded(const std::string& text) {
  int bytes = 0;
  const CurlText plain(curl_easy_unescape(nullptr, text.c_str(), 0, &bytes), curl_free);
  return {plain.get(), static_cast<std::size_t>(bytes)};
}

}  // namespace

std::string percent_encoded(const std::string& text) {
  return CurlText(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free).get();
}

void reject_url(const std::string& option, std::string_view form, std::string_view cause) {
  throw InputError(option, 0,
                   fmt::format("{}. The form is {}, with special characters percent-encoded", cause, form));
}

Url parse_url(const std::string& text, const std::string& option, std::string_view form) {
  const std::size_t scheme_end = text.find("://");
  if (scheme_end == std::string::npos) reject_url(option, form, "the URL has no scheme");
  // Whatever follows a stray character of a password would be taken for a path, and shown.
  if (text.find('@', text.find_first_of("/?#", scheme_end + 3)) != std::string::npos)
    reject_url(option, form, "the URL has an @ after its host");
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  const CURLUcode code = text.compare(scheme_end, 4, ":///") == 0
                             ? CURLUE_NO_HOST
                             : curl_url_set(parsed.get(), CURLUPART_URL, text.c_str(),
                                            CURLU_NON_SUPPORT_SCHEME | CURLU_PATH_AS_IS | CURLU_ALLOW_SPACE);
  if (code == CURLUE_NO_HOST) reject_url(option, form, "the URL names no host, and there is no default");
  if (code != CURLUE_OK)
    reject_url(option, form, fmt::format("the URL cannot be read: {}", curl_url_strerror(code)));
  if (part_of(parsed.get(), CURLUPART_FRAGMENT)) reject_url(option, form, "the URL has a #");

  const auto part = [&](CURLUPart which) { return part_of(parsed.get(), which); };
  Url url{.scheme = part(CURLUPART_SCHEME).value_or(""), .host = part(CURLUPART_HOST).value_or("")};
  if (url.host.starts_with('[')) url.host = url.host.substr(1, url.host.size() - 2);
  if (const auto user = part(CURLUPART_USER)) url.user = decoded(*user);
  if (const auto port = part(CURLUPART_PORT)) url.port = std::stoi(*port);
  url.path = decoded(part(CURLUPART_PATH).value_or("/").substr(1));
  if (const auto password = part(CURLUPART_PASSWORD)) url.password = decoded(*password);
  for (std::string query = part(CURLUPART_QUERY).value_or(""); !query.empty();) {
    const std::string pair = query.substr(0, query.find('&'));
    query.erase(0, pair.size() + 1);
    const std::size_t equals = std::min(pair.find('='), pair.size());
    url.query[decoded(pair.substr(0, equals))] = decoded(pair.substr(std::min(equals + 1, pair.size())));
  }
  return url;
}

}  // namespace mqspec::oracle
