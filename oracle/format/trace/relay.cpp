#include "oracle/format/trace/relay.hpp"

#include <list>
#include <mutex>

#include "oracle/io/parallel.hpp"

namespace mqspec::oracle {
namespace {

void prefetch(const Entry& entry) {
  for (std::size_t offset = 0; offset < sizeof(Entry); offset += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(&entry) + offset);
}

/// Small enough for a core's own cache.
class Batch {
 public:
  explicit Batch(const RelayCourse& course) : course_(course) {}

  std::uint32_t turn = 0;

  /// False if no batch follows.
  bool cut() {
    constexpr std::size_t most_bytes = std::size_t{1} << 16U;
    constexpr std::size_t most_records = 256;
    Records& source = course_.records;
    text_.clear();
    starts_.clear();
    records_.clear();
    try {
      while (records_.size() < most_records && text_.size() < most_bytes) {
        const Bookmark start = source.bookmark();
        const std::optional<std::string_view> text =
            start.offset < course_.end ? source.next() : std::nullopt;
        if (!text) return false;
        text_.reserve(text_.size() + text->size() + 1 + Records::padding);
        starts_.push_back(text_.size());
        (text_ += *text) += '\n';
        records_.push_back({start, text->size(), source.line(), source.was_unterminated()});
      }
    } catch (...) {
      error_ = std::current_exception();
    }
    return !error_;
  }

  void parse() {
    start_afresh();
    try {
      const std::size_t bytes = text_.size();
      text_.append(Records::padding, ' ');
      if (entries_.size() < records_.size()) entries_.resize(records_.size());
      if (!parser_.parse_all({text_.data(), bytes}, starts_, course_.reading,
                             [this]() -> Entry& { return next_entry(); }))
        parse_one_by_one();
    } catch (...) {
      error_ = std::current_exception();
      parsed_ -= std::min<std::size_t>(parsed_, 1);
    }
  }

  std::optional<Bookmark> hand_to(const std::function<bool(const Entry&)>& visit) const {
    auto warning = warnings_.begin();
    for (std::size_t index = 0; index < parsed_; ++index) {
      for (; course_.warnings != nullptr && warning != warnings_.end() && warning->first == index; ++warning)
        course_.warnings->add(records_[index].line, warning->second);
      if (index + 1 < parsed_) prefetch(entries_[index + 1]);
      if (!visit(entries_[index])) return records_[index].start;
    }
    if (error_) std::rethrow_exception(error_);
    return std::nullopt;
  }

 private:
  struct Record {
    Bookmark start;
    std::size_t bytes = 0;
    std::size_t line = 0;
    bool is_unterminated = false;
  };

  void start_afresh() {
    warnings_.clear();
    parsed_ = 0;
  }

  Entry& next_entry() {
    if (parsed_ + 1 < entries_.size()) prefetch(entries_[parsed_ + 1]);
    entries_[parsed_].step.line = records_[parsed_].line;
    return entries_[parsed_++];
  }

  void parse_one_by_one() {
    start_afresh();
    parser_ = new_parser();  // The other has given its warnings already.
    for (const Record& record : records_) {
      const std::string_view text(text_.data() + starts_[parsed_], record.bytes);
      parse_entry(course_.input, text, record.line, record.is_unterminated, course_.reading, parser_,
                  next_entry());
    }
  }

  EntryParser new_parser() {
    return EntryParser(
        [this](std::string warning) { warnings_.emplace_back(parsed_ - 1, std::move(warning)); });
  }

  const RelayCourse& course_;
  std::string text_;
  std::vector<std::size_t> starts_;
  std::vector<Record> records_;
  std::vector<Entry> entries_;
  std::size_t parsed_ = 0;
  std::vector<std::pair<std::size_t, std::string>> warnings_;  // By record.
  std::exception_ptr error_;                                   // What follows the parsed records.
  EntryParser parser_ = new_parser();
};

class Relay {
 public:
  Relay(const RelayCourse& course, const std::function<bool(const Entry&)>& visit)
      : course_(course), visit_(visit) {}

  std::optional<Bookmark> run() {
    constexpr std::size_t most_helpers = 3;
    Hand hand(course_);
    std::vector<std::jthread> helpers;
    helpers.reserve(most_helpers);
    while (run_a_leg(hand)) {
      if (helpers.size() == most_helpers || !has_a_spare_core()) continue;
      if (auto helper = on_a_spare_core([this](const std::stop_token&) { help(); }))
        helpers.push_back(std::move(*helper));
    }
    helpers.clear();
    if (error_) std::rethrow_exception(error_);
    return declined_;
  }

 private:
  /// The batches of one core. It has several, to stay busy while another core's turn drags on.
  struct Hand {
    explicit Hand(const RelayCourse& course) {
      for (int left = 8; left > 0; --left) spare.emplace_back(course);
    }
    std::list<Batch> spare;
    std::list<Batch> parsed;
  };

  void help() {
    try {
      for (Hand hand(course_); run_a_leg(hand);) {
      }
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it has taken no turn.
    }
  }

  bool run_a_leg(Hand& hand) {
    const bool is_due = !hand.parsed.empty() && hand.parsed.front().turn == turn_;
    if (!is_due && !hand.spare.empty() && cut(hand.spare.front())) {
      hand.spare.front().parse();
      hand.parsed.splice(hand.parsed.end(), hand.spare, hand.spare.begin());
      return true;
    }
    if (hand.parsed.empty()) return false;
    take_turn(hand.parsed.front());
    hand.spare.splice(hand.spare.begin(), hand.parsed, hand.parsed.begin());
    return true;
  }

  bool cut(Batch& batch) {
    const std::lock_guard lock(cutting_);
    if (is_all_cut_ || has_stopped_) return false;
    batch.turn = turns_given_++;
    is_all_cut_ = !batch.cut();
    return true;
  }

  void take_turn(const Batch& batch) {
    await(batch.turn);
    try {
      if (!has_stopped_) declined_ = batch.hand_to(visit_);
    } catch (...) {
      error_ = std::current_exception();
    }
    has_stopped_ = declined_ || error_;
    ++turn_;
    turn_.notify_all();
  }

  /// Waking from sleep takes as long as a quick batch, so it stays awake for a while.
  void await(std::uint32_t turn) const {
    const auto bedtime = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
    for (std::uint32_t now = turn_; now != turn; now = turn_)
      std::chrono::steady_clock::now() < bedtime ? std::this_thread::yield() : turn_.wait(now);
  }

  const RelayCourse& course_;
  const std::function<bool(const Entry&)>& visit_;

  std::mutex cutting_;
  std::uint32_t turns_given_ = 0;
  bool is_all_cut_ = false;

  std::atomic<std::uint32_t> turn_ = 0;  // Whoever has it may change all below.
  std::atomic<bool> has_stopped_ = false;
  std::optional<Bookmark> declined_;
  std::exception_ptr error_;
};

}  // namespace

std::optional<Bookmark> read_in_relay(const RelayCourse& course,
                                      const std::function<bool(const Entry&)>& visit) {
  return Relay(course, visit).run();
}

}  // namespace mqspec::oracle
