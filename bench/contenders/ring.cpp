// A bare ring buffer.
#include <bit>
#include <memory>

#include "bench/loops.hpp"

namespace mqspec::bench {
namespace {

/// No levels, no growth and no checks: the limit.
template <class T>
class Ring {
 public:
  explicit Ring(std::size_t capacity)
      : mask_(std::bit_ceil(capacity + 1) - 1), slots_(std::make_unique_for_overwrite<T[]>(mask_ + 1)) {}
  void push(std::size_t /*level*/, T item) { slots_[tail_++ & mask_] = std::move(item); }
  T pop() { return std::move(slots_[head_++ & mask_]); }

 private:
  std::size_t mask_;
  std::unique_ptr<T[]> slots_;
  std::size_t head_ = 0;
  std::size_t tail_ = 0;
};

}  // namespace

Lap time_ring(Workload work) { return time_container<Ring>(work, work.depth); }

}  // namespace mqspec::bench
