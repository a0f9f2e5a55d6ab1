// Forgiving comparison of keywords, and suggestions for near misses.
#pragma once

#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "mqspec/command.hpp"

namespace mqspec::oracle {

using Words = std::span<const std::string_view>;

std::string_view trimmed(std::string_view text);

/// Lower case, without spaces, hyphens and underscores: maxPriority and MAX-PRIORITY fold alike.
std::string folded(std::string_view word);

/// For words so short that a call of memcmp would cost more.
[[gnu::flatten]] inline bool is_spelt_exactly(std::string_view known, std::string_view word) {
  const std::size_t size = word.size();
  const auto has_the_same_ends = [&](std::size_t length) {
    return std::memcmp(known.data(), word.data(), length) == 0 &&
           std::memcmp(known.data() + size - length, word.data() + size - length, length) == 0;
  };
  if (known.size() != size) return false;
  if (size == 0 || size > 8) return known == word;
  if (size == 1) return has_the_same_ends(1);
  return size < 4 ? has_the_same_ends(2) : has_the_same_ends(4);
}

std::optional<std::size_t> find_folded_word(Words words, std::string_view word);

/// Inline, since every step of a trace has a word to look up.
inline std::optional<std::size_t> find_word(Words words, std::string_view word) {
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (is_spelt_exactly(words[index], word)) return index;
  }
  return find_folded_word(words, word);
}

/// Letters added, dropped, changed, or swapped with the next.
std::size_t edit_distance(std::string_view from, std::string_view to);

/// "; did you mean 'x'?", or nothing if no word is near.
std::string suggestion(Words words, std::string_view word);

/// "unknown op 'pubish'; did you mean 'publish'?", or else the list of words if it is short.
std::string unknown_word(std::string_view kind, Words words, std::string_view word);

/// A whole number written as 5 or 5.0, exactly.
std::optional<Number> whole_number(std::string_view text);
std::optional<Number> whole_number(double value);

}  // namespace mqspec::oracle
