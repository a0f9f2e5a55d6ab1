// Sorting what comes nearly in order, as most of a history does.
#pragma once

#include <algorithm>

namespace mqspec::oracle {

/// By insertion, for as long as that is quick.
template <class Iterator, class Key>
void sort_nearly_sorted(Iterator first, Iterator last, const Key& key_of) {
  auto moves_left = 8 * (last - first);
  for (Iterator next = first; next != last && moves_left > 0; ++next) {
    const auto key = key_of(*next);
    const auto item = *next;
    Iterator place = next;
    for (; place != first && key < key_of(*(place - 1)); --place, --moves_left) *place = *(place - 1);
    *place = item;
  }
  if (moves_left <= 0) std::ranges::sort(first, last, {}, key_of);
}

}  // namespace mqspec::oracle
