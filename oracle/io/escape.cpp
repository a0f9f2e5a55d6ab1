#include "oracle/io/escape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>
#include <cstdint>

namespace mqspec::oracle {
namespace {

constexpr char32_t replacement = 0xFFFD;

struct Character {
  char32_t code;
  std::string_view bytes;
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return {lead, text.substr(0, 1)};
  const Character invalid{replacement, text.substr(0, 1)};
  if (length == 1 || length > 4 || length > text.size()) return invalid;
  char32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80) return invalid;
    code = (code << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  const bool overlong = code < 0x80 || (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  if (overlong || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return invalid;
  return {code, text.substr(0, length)};
}

bool is_unsafe(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || (code >= replacement && code <= 0xFFFF);
}

/// `special` gives the spelling of a character that the format reserves, or nothing.
template <class Special>
void append_escaped(std::string& out, std::string_view text, const Special& special) {
  const auto is_plain = [&](char byte) {
    return ' ' <= byte && byte <= '~' && std::string_view(special(static_cast<char32_t>(byte))).empty();
  };
  while (true) {
    const auto plain = static_cast<std::size_t>(std::ranges::find_if_not(text, is_plain) - text.begin());
    out += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) return;
    const Character character = first_character(text);
    text.remove_prefix(character.bytes.size());
    if (const std::string_view spelling = special(character.code); !spelling.empty()) {
      out += spelling;
    } else if (is_unsafe(character.code)) {
      out += fmt::format("\\u{:04x}", static_cast<unsigned>(character.code));
    } else {
      out += character.bytes;
    }
  }
}

}  // namespace

std::string printable(std::string_view text, std::size_t most_bytes) {
  std::size_t kept = 0;
  while (kept < text.size() && kept < most_bytes) kept += first_character(text.substr(kept)).bytes.size();
  std::string out;
  append_escaped(out, text.substr(0, kept), [](char32_t) { return ""; });
  return kept < text.size() ? out + "..." : out;
}

std::string quote(std::string_view name) { return "'" + printable(name, 80) + "'"; }

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  append_escaped(out, text, [](char32_t code) -> std::string_view {
    if (code == '"') return R"(\")";
    return code == '\\' ? R"(\\)" : "";
  });
  out += '"';
}

std::string json_string(std::string_view text) {
  std::string out;
  append_json_string(out, text);
  return out;
}

void append_json_number(std::string& out, long double number) {
  if (std::trunc(number) != number || number < -0x1p63L || number >= 0x1p64L) {
    out += fmt::to_string(static_cast<double>(number));
  } else {
    out += number < 0 ? fmt::to_string(static_cast<std::int64_t>(number))
                      : fmt::to_string(static_cast<std::uint64_t>(number));
  }
}

std::string markup_text(std::string_view text) {
  std::string out;
  append_escaped(out, text, [](char32_t code) -> std::string_view {
    switch (code) {
      case '&':
        return "&amp;";
      case '<':
        return "&lt;";
      case '>':
        return "&gt;";
      case '"':
        return "&quot;";
      case '\'':
        return "&#39;";
      case '\n':
        return "&#10;";
      default:
        return "";
    }
  });
  return out;
}

std::string shell_word(std::string_view word) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("@%+=:,./-_").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string out = "'";
  append_escaped(out, word, [](char32_t code) { return code == '\'' ? R"('\'')" : ""; });
  return out + "'";
}

}  // namespace mqspec::oracle
