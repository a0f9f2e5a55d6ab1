#include "oracle/format/trace/entry_batch.hpp"

namespace mqspec::oracle {
namespace {

constexpr std::size_t most_records = 256;

void prefetch(const Entry& entry) {
  for (std::size_t offset = 0; offset < sizeof(Entry); offset += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(&entry) + offset);
}

}  // namespace

EntryBatch::EntryBatch(const RelayCourse& course) : course_(course), parser_(new_parser()) {
  starts_.reserve(most_records);
  records_.reserve(most_records);
}

bool EntryBatch::cut() {
  constexpr std::size_t most_bytes = std::size_t{1} << 16U;
  Records& source = course_.records;
  text_.clear();
  starts_.clear();
  records_.clear();
  try {
    while (records_.size() < most_records && text_.size() < most_bytes) {
      const Bookmark start = source.bookmark();
      const std::optional<std::string_view> text = start.offset < course_.end ? source.next() : std::nullopt;
      if (!text) return false;
      text_.reserve(text_.size() + text->size() + 1 + Records::padding);
      starts_.push_back(text_.size());
      (text_ += *text) += '\n';
      records_.push_back({start, text->size(), source.line(), source.was_unterminated()});
    }
  } catch (...) {
    error_ = std::current_exception();
  }
  return !error_;
}

void EntryBatch::parse() {
  start_afresh();
  try {
    const std::size_t bytes = text_.size();
    text_.append(Records::padding, ' ');
    if (entries_.size() < records_.size()) entries_.resize(records_.size());
    if (!parser_.parse_all({text_.data(), bytes}, starts_, course_.reading,
                           [this]() -> Entry& { return next_entry(); }))
      parse_one_by_one();
  } catch (...) {
    error_ = std::current_exception();
    parsed_ -= std::min<std::size_t>(parsed_, 1);
  }
}

std::optional<Bookmark> EntryBatch::hand_to(const std::function<bool(const Entry&)>& visit) const {
  auto warning = warnings_.begin();
  for (std::size_t index = 0; index < parsed_; ++index) {
    for (; course_.warnings != nullptr && warning != warnings_.end() && warning->first == index; ++warning)
      course_.warnings->add(records_[index].line, warning->second);
    if (index + 1 < parsed_) prefetch(entries_[index + 1]);
    if (!visit(entries_[index])) return records_[index].start;
  }
  if (error_) std::rethrow_exception(error_);
  return std::nullopt;
}

void EntryBatch::start_afresh() {
  warnings_.clear();
  parsed_ = 0;
}

Entry& EntryBatch::next_entry() {
  if (parsed_ + 1 < entries_.size()) prefetch(entries_[parsed_ + 1]);
  entries_[parsed_].step.line = records_[parsed_].line;
  return entries_[parsed_++];
}

void EntryBatch::parse_one_by_one() {
  start_afresh();
  parser_ = new_parser();  // The other has given its warnings already.
  for (const Record& record : records_) {
    const std::string_view text(text_.data() + starts_[parsed_], record.bytes);
    parse_entry(course_.input, text, record.line, record.is_unterminated, course_.reading, parser_,
                next_entry());
  }
}

EntryParser EntryBatch::new_parser() {
  return EntryParser(
      [this](std::string warning) { warnings_.emplace_back(parsed_ - 1, std::move(warning)); });
}

}  // namespace mqspec::oracle
