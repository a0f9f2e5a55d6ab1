// A priority queue with a FIFO bucket for each level.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

namespace mqspec {

// With its link and malloc's header a chunk is 33 cache lines, so that the levels' ends do not share cache
// sets.
template <class T>
inline constexpr std::size_t default_chunk_items = std::max<std::size_t>(8, 2096 / sizeof(T));

/// Higher levels leave first, and equal levels in push order. `push` and `pop` are O(1).
/// Nothing is allocated at steady depth, and the memory of a deep backlog is given back as it drains.
/// T needs only a move constructor. Not thread-safe. A moved-from queue is empty and usable.
template <class T, std::size_t ChunkItems = default_chunk_items<T>>
class BucketQueue {
 public:
  static constexpr std::size_t max_levels = 256;

  /// Throws std::invalid_argument unless there are 1 to 256 levels.
  explicit BucketQueue(std::size_t levels = 1) : levels_(levels) {
    if (levels < 1 || levels > max_levels) throw std::invalid_argument("a queue has 1 to 256 levels");
  }
  BucketQueue(BucketQueue&& other) noexcept : levels_(other.levels_) { swap(other); }
  BucketQueue& operator=(BucketQueue&& other) noexcept {
    BucketQueue(std::move(other)).swap(*this);
    return *this;
  }
  BucketQueue(const BucketQueue&) = delete;
  BucketQueue& operator=(const BucketQueue&) = delete;
  ~BucketQueue() { clear(); }

  [[nodiscard]] std::size_t levels() const { return levels_; }
  [[nodiscard]] std::size_t size() const { return size_ + (express_ ? 1 : 0); }
  [[nodiscard]] bool empty() const { return !express_ && size_ == 0; }

  /// The level of, and the item that, `pop` would return. The queue must not be empty.
  [[nodiscard]] std::size_t top_level() const { return express_ ? express_level_ : top_; }
  [[nodiscard]] const T& front() const { return express_ ? *express_ : *buckets_[top_].head; }

  /// A level above the highest counts as the highest. If this throws, the queue holds what it held.
  void push(std::size_t level, T item) {
    if (level >= bucket_count_ || express_) [[unlikely]]
      level = prepare_push(level);
    if (level > top_ && std::is_nothrow_move_constructible_v<T>) {
      express_.emplace(std::move(item));
      express_level_ = static_cast<unsigned>(level);
    } else {
      push_to_bucket(level, std::move(item));
    }
  }

  /// The queue must not be empty.
  T pop() {
    assert(!empty());
    if (express_) {
      T item = std::move(*express_);
      express_.reset();
      return item;
    }
    Bucket& bucket = buckets_[top_];
    T item = std::move(*bucket.head);
    std::destroy_at(bucket.head);
    --size_;
    if (++bucket.head == bucket.tail) {
      leave_level(bucket);
    } else if (bucket.head == bucket.head_end) [[unlikely]] {
      leave_chunk(bucket);
    }
    return item;
  }

  /// Destroys every item and frees all memory.
  [[gnu::noinline]] void clear() noexcept {
    for (Bucket& bucket : buckets_) {
      while (bucket.head != bucket.tail) {
        std::destroy_at(bucket.head++);
        if (bucket.head == bucket.head_end && bucket.head != bucket.tail) leave_chunk(bucket);
      }
      if (bucket.head != nullptr) delete Chunk::ending_at(bucket.head_end);
    }
    while (spares_ != nullptr) delete std::exchange(spares_, spares_->next);
    buckets_ = std::vector<Bucket>();
    occupied_ = {};
    size_ = spare_count_ = bucket_count_ = top_ = 0;
    express_.reset();
    was_deep_ = false;
  }

  void swap(BucketQueue& other) noexcept {
    buckets_.swap(other.buckets_);
    std::swap(levels_, other.levels_);
    std::swap(size_, other.size_);
    std::swap(bucket_count_, other.bucket_count_);
    std::swap(top_, other.top_);
    std::swap(express_level_, other.express_level_);
    std::optional<T> mine;
    hand_over(express_, mine);
    hand_over(other.express_, express_);
    hand_over(mine, other.express_);
    std::swap(occupied_, other.occupied_);
    std::swap(spares_, other.spares_);
    std::swap(spare_count_, other.spare_count_);
    std::swap(was_deep_, other.was_deep_);
  }

 private:
  // Not std::uint64_t, so that the compiler knows that storing such a payload leaves these alone.
  using Word = unsigned long long;
  // By reference, a small item would have to be in memory on the fast path too.
  using Argument = std::conditional_t<std::is_trivially_copyable_v<T>, T, T&&>;

  struct Chunk {
    alignas(T) std::array<std::byte, ChunkItems * sizeof(T)> storage;
    Chunk* next;

    T* begin() { return reinterpret_cast<T*>(storage.data()); }
    static Chunk* ending_at(T* end) { return reinterpret_cast<Chunk*>(end - ChunkItems); }
  };

  /// A list of chunks. An emptied bucket keeps one, since a level that emptied is likely to fill again.
  struct Bucket {
    T* head = nullptr;
    T* tail = nullptr;
    T* head_end = nullptr;
    T* tail_end = nullptr;
  };

  /// Makes the buckets, vacates the express slot, and clamps the level.
  [[gnu::noinline]] std::size_t prepare_push(std::size_t level) {
    buckets_.resize(levels_);
    bucket_count_ = static_cast<unsigned>(levels_);
    if (express_) {
      push_to_bucket(express_level_, std::move(*express_));
      express_.reset();
    }
    return std::min(level, levels_ - 1);
  }

  void push_to_bucket(std::size_t level, T&& item) {
    Bucket& bucket = buckets_[level];
    T* const place = bucket.tail;
    if (place == bucket.tail_end) [[unlikely]] {
      push_to_new_chunk(bucket, std::move(item));
    } else {
      std::construct_at(place, std::move(item));
      bucket.tail = place + 1;
    }
    occupied_[level / 64] |= Word{1} << (level % 64);
    if (level > top_) top_ = static_cast<unsigned>(level);
    ++size_;
  }

  /// T need not be assignable, so optionals cannot simply be swapped.
  static void hand_over(std::optional<T>& from, std::optional<T>& to) noexcept {
    if constexpr (std::is_nothrow_move_constructible_v<T>) {
      if (from) to.emplace(std::move(*from));
      from.reset();
    }
  }

  [[gnu::noinline]] void push_to_new_chunk(Bucket& bucket, Argument item) {
    if (spares_ == nullptr) keep_spare(new Chunk);
    Chunk* chunk = spares_;
    std::construct_at(chunk->begin(), std::move(item));
    spares_ = chunk->next;
    --spare_count_;
    if (bucket.head == nullptr) {
      bucket.head = chunk->begin();
      bucket.head_end = chunk->begin() + ChunkItems;
    } else {
      Chunk::ending_at(bucket.tail_end)->next = chunk;
    }
    bucket.tail = chunk->begin() + 1;
    bucket.tail_end = chunk->begin() + ChunkItems;
  }

  [[gnu::noinline]] void leave_chunk(Bucket& bucket) noexcept {
    Chunk* spent = Chunk::ending_at(bucket.head_end);
    bucket.head = spent->next->begin();
    bucket.head_end = bucket.head + ChunkItems;
    if (bucket.head_end != bucket.tail_end) prefetch(spent->next->next);
    // At steady depth the need for chunks varies by at most two a level. The rest is for short bursts.
    if (spare_count_ < (2 * levels_) + 32) {
      keep_spare(spent);
    } else {
      delete spent;
      was_deep_ = true;
    }
  }

  /// Chunks lie apart, so the processor cannot guess the next.
  static void prefetch([[maybe_unused]] const Chunk* chunk) {
#ifdef __GNUC__
    for (std::size_t offset = 0; offset < std::min<std::size_t>(chunk->storage.size(), 4096); offset += 64)
      __builtin_prefetch(&chunk->storage[offset]);
#endif
  }

  void keep_spare(Chunk* chunk) noexcept {
    chunk->next = std::exchange(spares_, chunk);
    ++spare_count_;
  }

  void leave_level(Bucket& bucket) noexcept {
    bucket.head = bucket.tail = bucket.head_end - ChunkItems;
    unsigned word = top_ / 64;
    occupied_[word] &= ~(Word{1} << (top_ % 64));
    while (word > 0 && occupied_[word] == 0) --word;
    top_ = (word * 64) + 63 - static_cast<unsigned>(std::countl_zero(occupied_[word] | 1));
    if (was_deep_ && empty()) [[unlikely]]
      clear();
  }

  std::vector<Bucket> buckets_;  // Made by the first push, so that an unused queue is small.
  std::size_t levels_;
  Word size_ = 0;  // In the buckets.
  unsigned bucket_count_ = 0;
  unsigned top_ = 0;
  // An item more urgent than the whole backlog usually leaves next. It waits here, until any other push.
  std::optional<T> express_;
  unsigned express_level_ = 0;
  std::array<Word, max_levels / 64> occupied_{};
  Chunk* spares_ = nullptr;
  std::size_t spare_count_ = 0;
  bool was_deep_ = false;
};

}  // namespace mqspec
