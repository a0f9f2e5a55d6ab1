#include "oracle/generate/features.hpp"

#include <map>

#include "oracle/format/entry.hpp"
#include "oracle/text/spelling.hpp"

namespace mqspec::oracle {
namespace {

// Going through an exchange needs no field of its own, only the op that makes one.
bool is_optional_feature(Field field, Need need) {
  return need == Need::optional && field != Field::exchange;
}

/// Each optional field, as "op.field" and as a bare name for every op.
const std::map<std::string, Features>& fields_by_folded_name() {
  static const std::map<std::string, Features> fields = [] {
    std::map<std::string, Features> all;
    for (const Feature feature : Features::everything().list()) {
      if (feature.field == Field::op) continue;
      all[folded(feature.name())].add(feature);
      all[folded(name_of(feature.field))].add(feature);
    }
    return all;
  }();
  return fields;
}

}  // namespace

std::string Feature::name() const {
  return std::string(name_of(op)) + (field == Field::op ? "" : "." + std::string(name_of(field)));
}

const Features& Features::everything() {
  static const Features all = list_everything();
  return all;
}

Features Features::list_everything() {
  Features all;
  for (std::size_t index = 0; index < command_ops; ++index) {
    const auto op = static_cast<Op>(index);
    const Command blank = blank_command(op);
    all.add({op});
    visit_fields(blank, [&](Field field, const auto&, Need need) {
      if (is_optional_feature(field, need)) all.add({op, field});
    });
  }
  all.add({Op::publish, Field::routing_key});
  return all;
}

Features Features::of(const Command& command) {
  Features used;
  const Op op = op_of(command);
  used.add({op});
  visit_fields(command, [&](Field field, const auto& value, Need need) {
    if (need == Need::optional && is_given(field, value, need))
      used.add(field == Field::exchange ? Feature{Op::exchange} : Feature{op, field});
  });
  return used;
}

Features Features::of(const Capabilities& capabilities, std::vector<std::string>& notes) {
  const Words commands = Words(op_names).first(command_ops);
  Features offered;
  for (const std::string& name : capabilities.ops) {
    const std::optional<std::size_t> index = find_word(op_names, name);
    if (!index) notes.push_back("the target lists an " + unknown_word("op", commands, name));
    if (index && *index < command_ops) offered.add({static_cast<Op>(*index)});
  }
  for (const std::string& name : capabilities.fields) {
    const auto meant = fields_by_folded_name().find(folded(name));
    const std::string_view field_name = std::string_view(name).substr(name.find('.') + 1);
    if (meant != fields_by_folded_name().end()) {
      offered.add(meant->second);
    } else if (!find_word(field_names, field_name)) {
      notes.push_back("the target lists an " + unknown_word("field", field_names, field_name));
    }
  }
  if (!offered.has(Op::declare) || !offered.has(Op::publish) ||
      !(offered.has(Op::get) || offered.has(Op::consume))) {
    throw BadRecord("the target must support declare, publish, and one of get and consume");
  }
  return offered;
}

bool Features::allows(const Command& command) const {
  const Features used = of(command);
  for (std::size_t op = 0; op < command_ops; ++op) {
    if ((used.masks_[op] & ~masks_[op]) != 0) return false;
  }
  return true;
}

std::vector<Feature> Features::list() const {
  std::vector<Feature> features;
  for (std::size_t op = 0; op < command_ops; ++op) {
    for (std::size_t field = 0; (masks_[op] >> field) != 0; ++field) {
      if (((masks_[op] >> field) & 1U) != 0)
        features.push_back({static_cast<Op>(op), static_cast<Field>(field)});
    }
  }
  return features;
}

void Features::add(const Features& others) {
  for (std::size_t op = 0; op < command_ops; ++op) masks_[op] |= others.masks_[op];
}

Capabilities full_capabilities(std::string name) {
  static const Capabilities nameless = [] {
    Capabilities all;
    for (const Feature feature : Features::everything().list())
      (feature.field == Field::op ? all.ops : all.fields).push_back(feature.name());
    return all;
  }();
  return {std::move(name), nameless.ops, nameless.fields};
}

}  // namespace mqspec::oracle
