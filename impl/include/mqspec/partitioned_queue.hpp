// Work queues side by side, filled and served in turn, any of which may be out.
#pragma once

#include "mqspec/detail/bitmap.hpp"
#include "mqspec/work_queue.hpp"

namespace mqspec {

/// Order holds within a partition only. No available partition is starved, and no operation costs more
/// for partitions that it does not touch. A partition argument must be below `partitions()`.
/// If a call throws, the queue holds what it held. Not thread-safe: see ConcurrentQueue.
template <class T, std::size_t ChunkItems = default_chunk_items<T>>
class PartitionedQueue {
 public:
  static constexpr std::size_t max_partitions = detail::Bitmap::capacity;

  /// Throws std::invalid_argument unless there are 1 to 1,024 partitions and 1 to 256 levels.
  explicit PartitionedQueue(std::size_t partitions = 16, std::size_t levels = 1) {
    if (partitions < 1 || partitions > max_partitions)
      throw std::invalid_argument("a queue has 1 to 1024 partitions");
    partitions_.reserve(partitions);
    for (std::size_t partition = 0; partition < partitions; ++partition) {
      partitions_.emplace_back(levels);
      available_.insert(partition);
    }
  }

  [[nodiscard]] std::size_t partitions() const { return partitions_.size(); }
  /// Ready items, also those in unavailable partitions.
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t outages() const { return outages_; }
  [[nodiscard]] bool is_available(std::size_t partition) const { return available_.contains(partition); }
  /// Whether an available partition has a ready item, as `take`, `pop` and `next_ready` require.
  [[nodiscard]] bool can_deliver() const { return !deliverable_.empty(); }

  void fail(std::size_t partition) {
    if (is_available(partition)) ++outages_;
    available_.erase(partition);
    deliverable_.erase(partition);
  }

  void recover(std::size_t partition) {
    if (!is_available(partition)) --outages_;
    available_.insert(partition);
    if (!partitions_[partition].empty()) deliverable_.insert(partition);
  }

  /// Passes the turn to the next available partition that `accepts`, and names it.
  template <class Accepts>
  std::optional<std::size_t> claim_turn(const Accepts& accepts) {
    std::size_t start = push_turn_;
    for (std::size_t left = partitions() - outages_; left > 0; --left) {
      const std::size_t partition = available_.next_from(start);
      start = partition + 1;
      if (accepts(partition)) {
        push_turn_ = start;
        return partition;
      }
    }
    return std::nullopt;
  }

  void restart_turn() { push_turn_ = 0; }

  /// Round robin. Names the partition, or leaves `item` alone if none is available.
  std::optional<std::size_t> push(std::size_t level, T&& item) {
    if (available_.empty()) return std::nullopt;
    const std::size_t partition = available_.next_from(push_turn_);
    store(partition, level, std::move(item));
    push_turn_ = partition + 1;
    return partition;
  }

  /// Leaves the turn alone. False, and leaves `item` alone, if the partition is unavailable.
  bool push_to(std::size_t partition, std::size_t level, T&& item) {
    if (!is_available(partition)) return false;
    store(partition, level, std::move(item));
    return true;
  }

  /// The first partition from `start` on that can deliver, going round at the end.
  [[nodiscard]] std::size_t next_ready(std::size_t start) const { return deliverable_.next_from(start); }
  /// For `front` and `take_from`, the partition must be able to deliver.
  [[nodiscard]] const T& front(std::size_t partition) const { return partitions_[partition].front(); }

  Receipt take_from(std::size_t partition) {
    Receipt receipt = partitions_[partition].take();
    receipt.partition = static_cast<std::uint32_t>(partition);
    count_taken(partition);
    return receipt;
  }

  Receipt take() { return take_from(serve_next()); }

  T pop() {
    const std::size_t partition = serve_next();
    return detail::make_then([&] { return partitions_[partition].pop(); }, [&] { count_taken(partition); });
  }

  /// As in WorkQueue. These three work during an outage too.
  [[nodiscard]] T* find(Receipt receipt) {
    return receipt.partition < partitions() ? partitions_[receipt.partition].find(receipt) : nullptr;
  }

  std::optional<T> settle(Receipt receipt) {
    return receipt.partition < partitions() ? partitions_[receipt.partition].settle(receipt) : std::nullopt;
  }

  bool requeue(Receipt receipt) {
    if (receipt.partition >= partitions() || !partitions_[receipt.partition].requeue(receipt)) return false;
    ++size_;
    if (is_available(receipt.partition)) deliverable_.insert(receipt.partition);
    return true;
  }

 private:
  void store(std::size_t partition, std::size_t level, T&& item) {
    partitions_[partition].push(level, std::move(item));
    deliverable_.insert(partition);
    ++size_;
  }

  std::size_t serve_next() {
    const std::size_t partition = deliverable_.next_from(take_turn_);
    take_turn_ = partition + 1;
    return partition;
  }

  void count_taken(std::size_t partition) {
    --size_;
    if (partitions_[partition].empty()) deliverable_.erase(partition);
  }

  std::vector<WorkQueue<T, ChunkItems>> partitions_;
  std::size_t size_ = 0;
  std::size_t outages_ = 0;
  std::size_t push_turn_ = 0;
  std::size_t take_turn_ = 0;
  detail::Bitmap available_;
  detail::Bitmap deliverable_;
};

}  // namespace mqspec
