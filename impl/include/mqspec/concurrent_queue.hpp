// A partitioned queue for many threads, with a lock for each partition.
#pragma once

#include <atomic>
#include <mutex>

#include "mqspec/work_queue.hpp"

namespace mqspec {

/// Every function may be called from any thread. It promises:
///  - Each operation takes effect at one instant between its call and its return.
///  - Within a partition, order is that of a WorkQueue. No order holds across partitions.
///  - `pop` and `take` are empty only if, at one instant, every partition was.
///  - Work on different partitions takes different locks. Only an empty result holds them all.
///  - Unkeyed items go round the partitions, but threads do not take strict turns. No partition is starved.
template <class T, std::size_t ChunkItems = default_chunk_items<T>>
class ConcurrentQueue {
 public:
  struct Popped {
    T item;
    std::size_t partition;
  };

  /// Throws std::invalid_argument unless there are 1 to 1,024 partitions and 1 to 256 levels.
  explicit ConcurrentQueue(std::size_t partitions = 16, std::size_t levels = 1) : partitions_(partitions) {
    if (partitions < 1 || partitions > 1024) throw std::invalid_argument("a queue has 1 to 1024 partitions");
    for (Partition& partition : partitions_) partition.queue = Queue(levels);
  }

  [[nodiscard]] std::size_t partitions() const { return partitions_.size(); }

  /// Names the partition that took the item.
  std::size_t push(std::size_t level, T item) {
    const std::size_t partition = next_turn(&Turns::push);
    push_to(partition, level, std::move(item));
    return partition;
  }

  /// `partition` must be below `partitions()`.
  void push_to(std::size_t partition, std::size_t level, T item) {
    change(partition, [&](Queue& queue) { queue.push(level, std::move(item)); });
  }

  std::optional<Popped> pop() {
    std::optional<Popped> popped;
    serve([&](Queue& queue, std::size_t partition) { popped.emplace(Popped{queue.pop(), partition}); });
    return popped;
  }

  /// Holds the next item, and shows it to `look` under its partition's lock.
  template <class Look>
  std::optional<Receipt> take(const Look& look) {
    std::optional<Receipt> receipt;
    serve([&](Queue& queue, std::size_t partition) {
      receipt = queue.take();
      receipt->partition = static_cast<std::uint32_t>(partition);
      look(*queue.find(*receipt));
    });
    return receipt;
  }

  /// As in WorkQueue: a stale receipt is refused.
  std::optional<T> settle(Receipt receipt) {
    if (receipt.partition >= partitions()) return std::nullopt;
    const std::scoped_lock lock(partitions_[receipt.partition].mutex);
    return partitions_[receipt.partition].queue.settle(receipt);
  }

  bool requeue(Receipt receipt) {
    bool is_requeued = false;
    if (receipt.partition < partitions())
      change(receipt.partition, [&](Queue& queue) { is_requeued = queue.requeue(receipt); });
    return is_requeued;
  }

 private:
  using Queue = WorkQueue<T, ChunkItems>;
  static constexpr std::size_t cache_line = 64;

  struct alignas(cache_line) Partition {
    std::mutex mutex;
    std::atomic<bool> may_have_items = false;  // A hint, read without the lock.
    Queue queue;
  };

  /// One shared counter would be the very bottleneck that partitions remove, so threads are spread over
  /// several.
  struct alignas(cache_line) Turns {
    std::atomic<std::size_t> push = 0;
    std::atomic<std::size_t> take = 0;
  };

  std::atomic<std::size_t>& turn_of_this_thread(std::atomic<std::size_t> Turns::* which) {
    static std::atomic<std::size_t> threads = 0;
    thread_local const std::size_t thread = threads++;
    return turns_[thread % turns_.size()].*which;
  }

  std::size_t next_turn(std::atomic<std::size_t> Turns::* which) {
    std::atomic<std::size_t>& turn = turn_of_this_thread(which);
    const std::size_t partition = turn.load(std::memory_order_relaxed);
    turn.store(after(partition), std::memory_order_relaxed);
    return partition;
  }

  [[nodiscard]] std::size_t after(std::size_t partition) const {
    return partition + 1 == partitions() ? 0 : partition + 1;
  }

  template <class Change>
  void change(std::size_t index, const Change& action) {
    Partition& partition = partitions_[index];
    const std::scoped_lock lock(partition.mutex);
    action(partition.queue);
    partition.may_have_items.store(!partition.queue.empty(), std::memory_order_relaxed);
  }

  /// For a partition that is locked.
  template <class Serve>
  bool serve_from(std::size_t index, const Serve& action) {
    Partition& partition = partitions_[index];
    if (partition.queue.empty()) return false;
    action(partition.queue, index);
    partition.may_have_items.store(!partition.queue.empty(), std::memory_order_relaxed);
    turn_of_this_thread(&Turns::take).store(after(index), std::memory_order_relaxed);
    return true;
  }

  template <class Serve>
  void serve(const Serve& action) {
    std::size_t index = turn_of_this_thread(&Turns::take).load(std::memory_order_relaxed);
    for (std::size_t tried = 0; tried < partitions(); ++tried, index = after(index)) {
      if (!partitions_[index].may_have_items.load(std::memory_order_relaxed)) continue;
      const std::scoped_lock lock(partitions_[index].mutex);
      if (serve_from(index, action)) return;
    }
    serve_holding_all_locks(0, action);
  }

  /// An item may have slipped behind the scan. Locks are taken in one order, so this cannot deadlock.
  template <class Serve>
  void serve_holding_all_locks(std::size_t index, const Serve& action) {
    if (index == partitions()) return;
    const std::scoped_lock lock(partitions_[index].mutex);
    if (!serve_from(index, action)) serve_holding_all_locks(index + 1, action);
  }

  std::vector<Partition> partitions_;
  std::array<Turns, 8> turns_;
};

}  // namespace mqspec
