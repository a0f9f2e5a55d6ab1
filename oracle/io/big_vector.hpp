// For arrays with an element for each step of a case.
#pragma once

#include <cstddef>
#include <vector>

namespace mqspec::oracle {

/// Large blocks come straight from the system, in huge pages where it has them, and go back when freed.
/// With malloc, page faults took a quarter of the time for a long history, and outgrown blocks stayed
/// resident.
void* allocate_block(std::size_t bytes);
void free_block(void* block, std::size_t bytes) noexcept;

template <class T>
struct BlockAllocator {
  using value_type = T;

  BlockAllocator() = default;
  template <class Other>
  explicit BlockAllocator(const BlockAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_block(count * item_bytes)); }
  void deallocate(T* block, std::size_t count) noexcept {
    free_block(static_cast<void*>(block), count * item_bytes);
  }
  bool operator==(const BlockAllocator&) const = default;

 private:
  static constexpr std::size_t item_bytes =
      sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer.
};

template <class T>
using BigVector = std::vector<T, BlockAllocator<T>>;

/// Grows faster than `push_back` would, since room that is never touched costs nothing, and a copy does.
template <class T>
[[gnu::noinline]] void make_room(BigVector<T>& items) {
  constexpr std::size_t few = 1024;
  constexpr std::size_t many = std::size_t{1} << 22U;
  if (few <= items.size() && items.size() < many) items.reserve(4 * items.size());
}

template <class T>
[[gnu::always_inline]] inline void append(BigVector<T>& items, const std::type_identity_t<T>& item) {
  if (items.size() == items.capacity()) make_room(items);
  items.push_back(item);
}

}  // namespace mqspec::oracle
