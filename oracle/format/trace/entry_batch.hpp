// Some entries in a row, few enough for a core's own cache.
#pragma once

#include "oracle/format/trace/relay.hpp"

namespace mqspec::oracle {

/// It keeps an error until the entries before it have been handed over.
class EntryBatch {
 public:
  explicit EntryBatch(const RelayCourse& course);
  EntryBatch(const EntryBatch&) = delete;
  EntryBatch& operator=(const EntryBatch&) = delete;
  ~EntryBatch() = default;

  /// Takes the course's next records. False if no batch follows.
  bool cut();
  void parse();
  /// Gives the start of the entry that `visit` declined, if any.
  std::optional<Bookmark> hand_to(const std::function<bool(const Entry&)>& visit) const;

  std::uint32_t turn = 0;

 private:
  struct Record {
    Bookmark start;
    std::size_t bytes = 0;
    std::size_t line = 0;
    bool is_unterminated = false;
  };

  void start_afresh();
  Entry& next_entry();
  void parse_one_by_one();
  EntryParser new_parser();

  const RelayCourse& course_;
  std::string text_;
  std::vector<std::size_t> starts_;
  std::vector<Record> records_;
  std::vector<Entry> entries_;
  std::size_t parsed_ = 0;
  std::vector<std::pair<std::size_t, std::string>> warnings_;  // By record.
  std::exception_ptr error_;                                   // What follows the parsed records.
  EntryParser parser_;
};

}  // namespace mqspec::oracle
