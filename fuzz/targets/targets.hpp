// The fuzz targets, as plain functions, so that the ordinary tests can replay their corpora.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>

#include "oracle/generate/dice.hpp"
#include "oracle/text/output.hpp"

namespace mqspec::fuzz {

using Bytes = std::span<const std::uint8_t>;

/// Command sequences: the engine against the model.
void operations(Bytes bytes);
/// The containers by themselves, with tiny chunks and a payload that owns memory.
void containers(Bytes bytes);
/// The readers of traces, Jepsen histories and Violin logs, and writing then reading.
void traces(Bytes bytes);
/// The readers of profiles, known failures, adapter requests and adapter replies.
void settings(Bytes bytes);
/// Small concurrent histories: every fast path against trying every order.
void histories(Bytes bytes);

// Each gives what went wrong, or nothing. RapidCheck drives these too.
std::string compare_containers(oracle::Dice& dice, std::size_t steps);
std::string compare_with_every_order(oracle::Dice& dice);

inline void expect_nothing(const std::string& complaint) {
  if (complaint.empty()) return;
  oracle::complain(complaint + "\n");
  std::abort();
}

}  // namespace mqspec::fuzz
