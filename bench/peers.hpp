// What a competent user would write instead, each with BucketQueue's push and pop.
#pragma once

#include <tbb/concurrent_priority_queue.h>

#include <array>
#include <bit>
#include <boost/heap/d_ary_heap.hpp>
#include <deque>
#include <queue>

namespace mqspec::bench {

template <class T>
struct Ranked {
  std::uint64_t rank = 0;  ///< The level above an inverted sequence number, so that one comparison does.
  mutable T item{};        ///< A heap shows only a const top, and moving the item leaves the rank alone.
  bool operator<(const Ranked& other) const { return rank < other.rank; }
};

inline std::uint64_t rank_of(std::size_t level, std::uint64_t sequence) {
  return (std::uint64_t{level} << 56U) | (~sequence << 8U >> 8U);
}

template <class T>
class StdHeap {
 public:
  explicit StdHeap(std::size_t /*levels*/) {}
  void push(std::size_t level, T item) { heap_.push({rank_of(level, pushed_++), std::move(item)}); }
  T pop() {
    T item = std::move(heap_.top().item);
    heap_.pop();
    return item;
  }

 private:
  std::priority_queue<Ranked<T>> heap_;
  std::uint64_t pushed_ = 0;
};

template <class T>
class BoostHeap {
 public:
  explicit BoostHeap(std::size_t /*levels*/) {}
  void push(std::size_t level, T item) { heap_.emplace(Ranked<T>{level, std::move(item)}); }
  T pop() {
    T item = std::move(heap_.top().item);
    heap_.pop();
    return item;
  }

 private:
  boost::heap::d_ary_heap<Ranked<T>, boost::heap::arity<4>, boost::heap::stable<true>> heap_;
};

template <class T>
class TbbHeap {
 public:
  explicit TbbHeap(std::size_t /*levels*/) {}
  void push(std::size_t level, T item) { heap_.push({rank_of(level, pushed_++), std::move(item)}); }
  T pop() {
    Ranked<T> top;
    heap_.try_pop(top);
    return std::move(top.item);
  }

 private:
  tbb::concurrent_priority_queue<Ranked<T>> heap_;
  std::uint64_t pushed_ = 0;
};

/// Scans down from the highest level that may have items.
template <class T>
class DequesByScan {
 public:
  explicit DequesByScan(std::size_t levels) : deques_(levels) {}
  void push(std::size_t level, T item) {
    deques_[level].push_back(std::move(item));
    top_ = std::max(top_, level);
  }
  T pop() {
    while (deques_[top_].empty()) --top_;
    T item = std::move(deques_[top_].front());
    deques_[top_].pop_front();
    return item;
  }

 private:
  std::vector<std::deque<T>> deques_;
  std::size_t top_ = 0;
};

template <class T>
class DequesByBitmap {
 public:
  explicit DequesByBitmap(std::size_t levels) : deques_(levels) {}
  void push(std::size_t level, T item) {
    deques_[level].push_back(std::move(item));
    bits_[level / 64] |= std::uint64_t{1} << (level % 64);
  }
  T pop() {
    std::size_t word = (deques_.size() - 1) / 64;
    while (bits_[word] == 0) --word;
    const std::size_t bit = 63 - static_cast<std::size_t>(std::countl_zero(bits_[word]));
    std::deque<T>& deque = deques_[(word * 64) + bit];
    T item = std::move(deque.front());
    deque.pop_front();
    if (deque.empty()) bits_[word] &= ~(std::uint64_t{1} << bit);
    return item;
  }

 private:
  std::vector<std::deque<T>> deques_;
  std::array<std::uint64_t, 4> bits_{};
};

/// No levels, no growth and no checks: the limit.
template <class T>
class Ring {
 public:
  explicit Ring(std::size_t capacity) : slots_(std::bit_ceil(capacity + 1)), mask_(slots_.size() - 1) {}
  void push(std::size_t /*level*/, T item) { slots_[tail_++ & mask_] = std::move(item); }
  T pop() { return std::move(slots_[head_++ & mask_]); }

 private:
  std::vector<T> slots_;
  std::size_t mask_;
  std::size_t head_ = 0;
  std::size_t tail_ = 0;
};

}  // namespace mqspec::bench
