#include "oracle/format/trace/relay.hpp"

#include <list>
#include <mutex>

#include "oracle/format/trace/entry_batch.hpp"
#include "oracle/io/parallel.hpp"

namespace mqspec::oracle {
namespace {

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
      constexpr std::size_t batches = 8;
      while (spare.size() < batches) spare.emplace_back(course);
    }
    std::list<EntryBatch> spare;
    std::list<EntryBatch> parsed;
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

  bool cut(EntryBatch& batch) {
    const std::lock_guard lock(cutting_);
    if (is_all_cut_ || has_stopped_) return false;
    batch.turn = turns_given_++;
    is_all_cut_ = !batch.cut();
    return true;
  }

  void take_turn(const EntryBatch& batch) {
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
