// Cuts a file into records without parsing them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "oracle/io/input.hpp"

namespace mqspec::oracle {

enum class Layout : std::uint8_t {
  text,     ///< A record a line.
  lines,    ///< A JSON object a line. Here and below, # starts a comment.
  objects,  ///< Pretty-printed JSON objects, alone or in one array.
};

/// The first few kilobytes after any blank lines and comments.
std::string start_of_content(const Input& input);
Layout json_layout_of(const Input& input);

/// The line without a comment that follows its JSON.
std::string_view without_comment(std::string_view line);

struct Bookmark {
  std::size_t offset = 0;
  std::size_t line = 1;
  bool in_array = false;
};

class Records {
 public:
  /// At least this many readable bytes follow each record, as simdjson needs.
  static constexpr std::size_t padding = 64;

  Records(const Input& input, Layout layout, Bookmark start = {});

  /// Skips blank lines. The text is valid until the next call.
  std::optional<std::string_view> next();

  /// The line on which the last record starts.
  [[nodiscard]] std::size_t line() const { return record_line_; }
  /// Whether the last record ended with the file rather than with a line break.
  [[nodiscard]] bool was_unterminated() const { return unterminated_; }
  [[nodiscard]] Bookmark bookmark() const { return {offset_ + begin_, line_, in_array_}; }

 private:
  std::optional<std::string_view> next_line();
  std::optional<std::string_view> next_object();
  bool skip_to_object();
  bool refill();
  void blank_out_comment(std::size_t at);
  [[noreturn]] void refuse_long_line(std::size_t line) const;

  const Input* input_;
  Layout layout_;
  std::vector<char> buffer_;
  std::size_t offset_;  // Of the buffer in the file.
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t line_;
  std::size_t record_line_ = 0;
  bool in_array_;
  bool unterminated_ = false;
};

}  // namespace mqspec::oracle
