#include "oracle/history/changed_contents.hpp"

#include <fmt/format.h>

#include "oracle/format/trace/case_guard.hpp"
#include "oracle/io/escape.hpp"

namespace mqspec::oracle {
namespace {

/// Holds each sighting against the first with its key. Gives the entry of that one if they differ.
template <class Key, class Value>
std::optional<Index> differs_from_first(std::map<Key, std::pair<Value, Index>>& firsts, const Key& key,
                                        const Value& value, Index entry) {
  const auto& [first, first_entry] = firsts.try_emplace(key, value, entry).first->second;
  return first != value ? std::optional(first_entry) : std::nullopt;
}

}  // namespace

std::optional<Conflict> find_changed_contents(const History& history, const Profile& profile,
                                              const Entries& entries) {
  Features used = history.used;
  for (const auto& [name, queue] : history.queues) used.add(queue.used);
  // Otherwise one id may stand for several copies, or be numbered anew.
  const bool has_one_sequence = history.shows_sequences &&
                                profile.sequence_rises != SequenceRises::unspecified &&
                                scope::keeps_its_sequence().includes(used);
  if (!used.has(Op::publish, "body") && !has_one_sequence) return std::nullopt;

  std::map<Name, std::pair<std::string, Index>> bodies;
  Index index = 0;
  entries([&](const Entry& entry) {
    const auto* publish = entry.op == Op::publish ? std::get_if<Publish>(&entry.step.command) : nullptr;
    if (publish != nullptr && publish->body && CaseGuard::uses_up_id(entry.step))
      bodies.try_emplace(publish->id, *publish->body, index);
    return ++index > 0;
  });
  std::map<Name, std::pair<std::uint64_t, Index>> sequences;
  std::optional<Conflict> conflict;
  index = 0;
  entries([&](const Entry& entry) {
    for_each_delivery(entry.step.observation, [&](const Delivery& seen) {
      if (const auto first = seen.body && bodies.contains(seen.id)
                                 ? differs_from_first(bodies, seen.id, *seen.body, index)
                                 : std::nullopt)
        conflict = {Rule::body_unchanged,
                    quote(seen.id) + " came with another body",
                    "the body as published",
                    {index, *first}};
      if (const auto first = seen.sequence && has_one_sequence
                                 ? differs_from_first(sequences, seen.id, *seen.sequence, index)
                                 : std::nullopt)
        conflict = {Rule::sequence_stays,
                    fmt::format("{} had sequence {}", quote(seen.id), *seen.sequence),
                    fmt::format("{}, as elsewhere", sequences.at(seen.id).first),
                    {index, *first}};
    });
    ++index;
    return !conflict;
  });
  return conflict;
}

}  // namespace mqspec::oracle
