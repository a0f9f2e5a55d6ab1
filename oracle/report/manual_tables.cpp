#include "oracle/report/manual_tables.hpp"

#include <fmt/ranges.h>

#include "model/schema/products.hpp"

namespace mqspec::oracle {
namespace {

template <class Tuple>
std::string cell_of(const Tuple& descriptors) {
  std::vector<std::string> fields;
  for_each_in(descriptors, [&]<class About>(const About& about) {
    std::string note(about.note);
    if constexpr (std::is_enum_v<typename About::Type>)
      note = fmt::format("`{}`", fmt::join(names_of(typename About::Type()), "` or `"));
    fields.push_back(fmt::format("`{}{}`{}", about.name, about.need == Need::optional ? "?" : "",
                                 note.empty() ? "" : " (" + note + ")"));
  });
  return fmt::format("{}", fmt::join(fields, ", "));
}

/// For example: "back" (O)
std::string cell_of(const Product& product, const Knob& knob) {
  static constexpr std::array marks{" (D)", " (O)", " (A)", ""};
  std::string value = to_toml(knob.type.get(product.profile));
  std::erase(value, '"');
  if (value == std::to_string(largest_number)) value = "no limit";
  const bool is_stated = std::ranges::count(product.settings, knob.name, &Setting::knob) > 0;
  if (!is_stated && product.profile != Profile()) return "=";
  return value + marks.at(index_of(product.basis_of(knob)));
}

/// A row for each product that has something to say on the topic, shared by those that say the same.
std::string comparison_on(std::vector<const Knob*> knobs) {
  std::erase_if(knobs, [](const Knob* knob) {
    return std::ranges::none_of(all_products(), [&](const Product& product) {
      return product.for_the_rest != Basis::chosen && cell_of(product, *knob) != "=";
    });
  });
  std::vector<std::pair<std::string, std::string>> rows;
  for (const Product& product : all_products()) {
    std::string cells;
    for (const Knob* knob : knobs) cells += " " + cell_of(product, *knob) + " |";
    if (cells.find_first_not_of(" =|") == std::string::npos) continue;
    const auto same = std::ranges::find(rows, cells, &std::pair<std::string, std::string>::second);
    std::string& names = (same != rows.end() ? *same : rows.emplace_back("", cells)).first;
    names += fmt::format("{}`{}`", names.empty() ? "" : ", ", product.profile.name);
  }
  std::string head = "| |";
  std::string rule = "|---|";
  for (const Knob* knob : knobs) {
    head += fmt::format(" `{}` |", knob->name);
    rule += "---|";
  }
  std::string text = rows.empty() ? "" : head + "\n" + rule + "\n";
  for (const auto& [names, cells] : rows) text += fmt::format("| {} |{}\n", names, cells);
  return rows.empty() ? text : text + "\n";
}

}  // namespace

std::string basis_in_words(const RuleText& rule) {
  std::vector<std::string_view> words;
  for (const char letter : rule.basis) {
    if (letter == 'A') words.emplace_back(rule.basis.size() > 1 ? "partly assumed" : "assumed");
    if (letter != 'A') words.emplace_back(letter == 'D' ? "documented" : "observed");
  }
  return fmt::format("{}", fmt::join(words, ", "));
}

std::string differences_from_reference(const Profile& profile) {
  std::vector<std::string> settings;
  for (const Knob& knob : all_knobs()) {
    if (knob.differs(profile, Profile())) settings.push_back(knob.setting_in(profile));
  }
  return fmt::format("{}", fmt::join(settings, "\n    "));
}

std::string table_of_rules(std::span<const RuleText> rules) {
  std::string text = "| rule | says | basis |\n|---|---|---|\n";
  for (const RuleText& rule : rules)
    text += fmt::format("| `{}` | {} | {} |\n", rule.id, rule.sentence, basis_in_words(rule));
  return text;
}

std::string table_of_ops() {
  std::string text = "| op | fields (`?` is optional) | observed |\n|---|---|---|\n";
  for_each_descriptor([&](auto descriptor) {
    std::vector<std::string_view> names(descriptor.ops.size());
    std::ranges::transform(descriptor.ops, names.begin(), &OpText::name);
    text += fmt::format("| `{}` | {} | {} |\n", fmt::join(names, "`, `"), cell_of(descriptor.fields),
                        cell_of(descriptor.shows));
  });
  return text + fmt::format("| a delivery | | {} |\n", cell_of(Descriptor<Delivery>::fields));
}

std::string tables_of_profiles_and_knobs() {
  static constexpr std::array bases{"documented", "observed", "assumed", ""};
  std::string text = "| profile | describes | where it has `=`, that is |\n|---|---|---|\n";
  for (const Product& product : all_products())
    text += fmt::format("| `{}` | {} | {} |\n", product.profile.name, product.what,
                        bases.at(index_of(product.for_the_rest)));
  for (auto next = all_knobs().begin(); next != all_knobs().end();) {
    std::vector<const Knob*> knobs;
    for (const std::string_view topic = next->topic; next != all_knobs().end() && next->topic == topic;
         ++next)
      knobs.push_back(&*next);
    text += fmt::format("\n## {}\n\n{}", knobs.front()->topic, comparison_on(knobs));
    text += "| knob | takes | in `reference` | meaning |\n|---|---|---|---|\n";
    for (const Knob* knob : knobs)
      text += fmt::format("| `{}` | {} | `{}` | {} |\n", knob->name, knob->type.expects,
                          to_toml(knob->type.get(Profile())), knob->meaning);
  }
  return text;
}

}  // namespace mqspec::oracle
