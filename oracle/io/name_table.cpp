#include "oracle/io/name_table.hpp"

#include <algorithm>
#include <functional>

#include "oracle/io/spelling.hpp"

namespace mqspec::oracle {
namespace {

// Ids usually count upwards. Names that differ only in their last two characters get neighbouring slots,
// which saves most cache misses once the table has outgrown the cache.
std::uint32_t hash_of(std::string_view name) {
  const std::string_view stem = name.substr(0, name.size() - std::min<std::size_t>(name.size(), 2));
  std::size_t ending = 0;
  for (const char letter : name.substr(stem.size()))
    ending = (10 * ending) + static_cast<unsigned char>(letter);
  return static_cast<std::uint32_t>(std::hash<std::string_view>()(stem) + ending);
}

// Such neighbours come in runs of a hundred, which a probe steps over.
constexpr std::size_t probe_stride = 101;

}  // namespace

[[gnu::flatten]] std::pair<std::uint32_t, bool> NameTable::add(std::string_view name) {
  if (8 * (size() + 1) > 5 * slots_.size()) grow();
  const std::uint32_t hash = hash_of(name);
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t index = hash & mask;; index = (index + probe_stride) & mask) {
    Slot& slot = slots_[index];
    if (slot.number_plus_one == 0) {
      text_.insert(text_.end(), name.begin(), name.end());
      append(ends_, text_.size());
      slot = {hash, static_cast<std::uint32_t>(size())};
      return {slot.number_plus_one - 1, true};
    }
    if (slot.hash == hash && is_spelt_exactly(this->name(slot.number_plus_one - 1), name))
      return {slot.number_plus_one - 1, false};
  }
}

std::string_view NameTable::name(std::uint32_t number) const {
  const std::size_t begin = number == 0 ? 0 : ends_[number - 1];
  return {text_.data() + begin, ends_[number] - begin};
}

[[gnu::noinline]] void NameTable::grow() {
  const BigVector<Slot> old =
      std::exchange(slots_, BigVector<Slot>(std::max<std::size_t>(64, 2 * slots_.size())));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.number_plus_one == 0) continue;
    std::size_t index = slot.hash & mask;
    while (slots_[index].number_plus_one != 0) index = (index + probe_stride) & mask;
    slots_[index] = slot;
  }
}

}  // namespace mqspec::oracle
