// The messages that round robin places, as cards to be dealt.
#pragma once

#include "oracle/history/repair/timeline.hpp"

namespace mqspec::oracle {

struct Card {
  Index message;
  Interval arrives;
  Interval leaves;
  Index level;  ///< Numbered from 0.
  std::optional<Number> partition;

  /// Of two such that can both be published, the one that is due sooner may as well go first.
  [[nodiscard]] bool is_like(const Card& other) const {
    return leaves.call == other.leaves.call && leaves.returned == other.leaves.returned &&
           level == other.level && partition == other.partition;
  }
};

/// In order of the publishes' calls. Cards are put back in the reverse of the order in which they were taken.
class Deck {
 public:
  explicit Deck(const Timeline& timeline);

  [[nodiscard]] const Card& operator[](Index card) const { return cards_[card]; }
  /// With those taken. It also stands for no card.
  [[nodiscard]] Index size() const { return static_cast<Index>(cards_.size()); }
  [[nodiscard]] std::size_t levels() const { return levels_; }

  // Of the cards that are left.
  [[nodiscard]] Index first() const { return links_.back().next; }
  [[nodiscard]] Index after(Index card) const { return links_[card].next; }
  [[nodiscard]] Index first_to_leave() const { return by_leaving_[first_left_.back()]; }
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }

  void take(Index card);
  void put_back(Index card);

 private:
  struct Links {
    Index previous;
    Index next;
  };

  std::vector<Card> cards_;
  std::size_t levels_ = 0;
  std::vector<Links> links_;  // A ring of the cards that are left, through `size()`.
  std::vector<bool> is_taken_;
  std::vector<Index> by_leaving_;
  std::vector<Index> first_left_{0};  // In `by_leaving_`, after each card taken.
  std::uint64_t fingerprint_ = 0;
};

}  // namespace mqspec::oracle
