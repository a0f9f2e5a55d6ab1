// Reads a long run of entries on several cores.
#pragma once

#include "oracle/format/trace/entry_stream.hpp"

namespace mqspec::oracle {

struct RelayCourse {
  const Input& input;
  Records& records;
  Reading reading;
  std::size_t end;
  Warnings* warnings;
};

/// Each core parses a batch, waits for its turn, and visits the batch itself, since moving entries between
/// caches costs as much as parsing them. Gives the start of the entry that `visit` declined, if any.
std::optional<Bookmark> read_in_relay(const RelayCourse& course,
                                      const std::function<bool(const Entry&)>& visit);

}  // namespace mqspec::oracle
