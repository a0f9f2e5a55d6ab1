// A priority queue of your own, as an mqspec target.
#pragma once

#include <map>
#include <mqspec/profile.hpp>
#include <mqspec/target.hpp>
#include <queue>

template <bool NumbersItsMessages>
class HeapQueue : public mqspec::Target {
 public:
  mqspec::Capabilities capabilities() override {
    return {"heap", {"declare", "publish", "get"}, {"priority"}};
  }
  void reset() override { heaps_.clear(); }

  mqspec::Observation apply(const mqspec::Command& command) override {
    if (const auto* declare = std::get_if<mqspec::Declare>(&command)) {
      heaps_.try_emplace(declare->queue);
      return {};
    }
    const auto* publish = std::get_if<mqspec::Publish>(&command);
    const auto heap = heaps_.find(publish != nullptr ? publish->queue : std::get<mqspec::Get>(command).queue);
    if (heap == heaps_.end()) return {.error = mqspec::Error::not_found};
    if (publish != nullptr) {
      heap->second.push({publish->priority.value_or(0), NumbersItsMessages ? ++published_ : 0, publish->id});
      return {};
    }
    if (heap->second.empty()) return {};
    const mqspec::Delivery delivery{heap->second.top().id};
    heap->second.pop();
    return {.got = delivery};
  }

 private:
  struct Message {
    mqspec::Number priority, number;
    std::string id;
    bool operator<(const Message& other) const {
      return std::pair(priority, other.number) < std::pair(other.priority, number);
    }
  };
  std::map<std::string, std::priority_queue<Message>> heaps_;
  mqspec::Number published_ = 0;
};

using BareHeap = HeapQueue<false>;  // std::priority_queue does not keep the order of ties.
using StableHeap = HeapQueue<true>;
inline const mqspec::Profile heap_profile{.name = "heap",
                                          .priority_applies = mqspec::PriorityApplies::always,
                                          .priority_out_of_range = mqspec::Strictness::ignored};
