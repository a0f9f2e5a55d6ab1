// The entries of a trace in order.
#pragma once

#include "oracle/format/trace/entry.hpp"
#include "oracle/io/records.hpp"

namespace mqspec::oracle {

/// Each text once, with the line on which it first came up.
class Warnings {
 public:
  void add(std::size_t line, const std::string& text);
  void add(const Warnings& later);
  void append_to(std::vector<std::string>& lines, const std::string& file) const;

 private:
  std::vector<std::pair<std::size_t, std::string>> all_;
};

/// Throws InputError. `text` must be padded, as those of Records are.
void parse_entry(const Input& input, std::string_view text, std::size_t line, bool is_unterminated,
                 Reading reading, EntryParser& parser, Entry& entry);

/// Every function throws InputError on reaching a record that is bad.
class EntryStream {
 public:
  /// Reads the records that start from `start` and before the offset `end`.
  EntryStream(const Input& input, Layout layout, Reading reading, Bookmark start, std::size_t end,
              Warnings* warnings = nullptr);
  EntryStream(const EntryStream&) = delete;
  EntryStream& operator=(const EntryStream&) = delete;
  ~EntryStream() = default;

  /// Null at the end. Valid until the next call.
  const Entry* next();
  /// Makes `next` give its last entry once more.
  void put_back() { is_put_back_ = true; }
  /// Of the last entry that `next` gave.
  [[nodiscard]] Bookmark start() const { return start_; }

  /// Stops before the entry that `visit` declines. Calls it in order, but in a long file from several
  /// threads.
  void read_while(const std::function<bool(const Entry&)>& visit);

 private:
  const Input& input_;
  Layout layout_;
  Reading reading_;
  std::size_t end_;
  Warnings* warnings_;
  Records records_;
  EntryParser parser_;
  Entry entry_;
  Bookmark start_;
  bool is_put_back_ = false;
};

}  // namespace mqspec::oracle
