#include "oracle/format/trace/entry_stream.hpp"

#include <fmt/format.h>

#include "oracle/format/trace/relay.hpp"

namespace mqspec::oracle {

void Warnings::add(std::size_t line, const std::string& text) {
  constexpr std::size_t most = 50;
  if (all_.size() < most && std::ranges::none_of(all_, [&](const auto& told) { return told.second == text; }))
    all_.emplace_back(line, text);
}

void Warnings::add(const Warnings& later) {
  for (const auto& [line, text] : later.all_) add(line, text);
}

void Warnings::append_to(std::vector<std::string>& lines, const std::string& file) const {
  for (const auto& [line, text] : all_) lines.emplace_back(InputError(file, line, text).what());
}

void parse_entry(const Input& input, std::string_view text, std::size_t line, bool is_unterminated,
                 Reading reading, EntryParser& parser, Entry& entry) {
  try {
    parser.parse(text, reading, entry, true);
  } catch (const BrokenJson& error) {
    const bool cut_off =
        is_unterminated && text.starts_with('{') && text.find('\r') == std::string_view::npos;
    throw InputError(input.name(), line,
                     fmt::format("{}{}", cut_off ? "the last line looks cut off: " : "", error.what()));
  } catch (const BadRecord& error) {
    throw InputError(input.name(), line, error.what());
  }
  entry.step.line = line;
}

EntryStream::EntryStream(const Input& input, Layout layout, Reading reading, Bookmark start, std::size_t end,
                         Warnings* warnings)
    : input_(input),
      layout_(layout),
      reading_(reading),
      end_(end),
      warnings_(warnings),
      records_(input, layout, start),
      parser_([this](const std::string& warning) {
        if (warnings_ != nullptr) warnings_->add(records_.line(), warning);
      }) {}

const Entry* EntryStream::next() {
  if (std::exchange(is_put_back_, false)) return &entry_;
  start_ = records_.bookmark();
  const std::optional<std::string_view> text = start_.offset < end_ ? records_.next() : std::nullopt;
  if (!text) return nullptr;
  parse_entry(input_, *text, records_.line(), records_.was_unterminated(), reading_, parser_, entry_);
  return &entry_;
}

void EntryStream::read_while(const std::function<bool(const Entry&)>& visit) {
  // A relay reads too far, which only a long case makes up for.
  for (std::size_t left = 2000; left > 0; --left) {
    const Entry* entry = next();
    if (entry == nullptr) return;
    if (!visit(*entry)) return put_back();
  }
  if (const auto declined = read_in_relay({input_, records_, reading_, end_, warnings_}, visit))
    records_ = Records(input_, layout_, *declined);
}

}  // namespace mqspec::oracle
