// The fields of one JSON object, read as people and loggers really write them.
#pragma once

#include <simdjson.h>

#include "oracle/format/trace/entry.hpp"
#include "oracle/format/trace/stray_fields.hpp"
#include "oracle/io/spelling.hpp"

namespace mqspec::oracle {

using Json = simdjson::dom::element;

// Each throws BadRecord unless the meaning is beyond doubt.
void convert(Field field, Json json, Name& into);
void convert(Field field, Json json, Number& into);
void convert(Field field, Json json, std::uint64_t& into);
void convert(Field field, Json json, bool& into);
void convert(Field field, Json json, Time& into);
void convert(Field field, Json json, std::vector<std::string>& into);
std::size_t convert_word(Field field, Json json, Words words);
[[noreturn]] void mistyped(Field field, Json json, std::string_view expected);

template <class Enum>
  requires std::is_enum_v<Enum>
void convert(Field field, Json json, Enum& into) {
  into = static_cast<Enum>(convert_word(field, json, names_of(into)));
}

template <class Value>
void convert(Field field, Json json, std::optional<Value>& into) {
  convert(field, json, into.emplace());
}

class JsonObject {
 public:
  void load(simdjson::dom::object object);

  /// `null` counts as absent here, but not for `take_raw`.
  [[nodiscard]] bool has(Field field) const { return present_[field.index()] && !null_[field.index()]; }

  const Json* take_raw(Field field) {
    taken_[field.index()] = true;
    return present_[field.index()] ? &values_[field.index()] : nullptr;
  }

  template <class Value>
  bool take(Field field, Value& into) {
    taken_[field.index()] = true;
    if (!has(field)) return false;
    convert(field, values_[field.index()], into);
    return true;
  }

  template <class Value>
  void read(Field field, Value& into, Need need, std::string_view owner) {
    if (!take(field, into) && need == Need::required) missing(field, owner);
  }

  template <class Value>
  void require(Field field, Value& into, std::string_view owner) {
    read(field, into, Need::required, owner);
  }

  /// Looks at the fields that nobody took. Says why they leave the record unclear, unless that has been said.
  void finish(StrayFields& strays, std::string_view owner, std::string& unclear) const;
  /// For an adapter, which may echo fields and add its own. Throws if one looks like a slip.
  void refuse_slips(std::string_view owner, Words fields) const;
  /// Refuses a broker's `x-` argument that has no field here, since ignoring it would change the verdict.
  void refuse_broker_arguments() const;

 private:
  [[noreturn]] void missing(Field field, std::string_view owner) const;

  std::array<Json, field_names.size()> values_;
  FieldSet present_;
  FieldSet null_;
  FieldSet taken_;
  std::vector<std::string_view> unknown_keys_;
};

}  // namespace mqspec::oracle
