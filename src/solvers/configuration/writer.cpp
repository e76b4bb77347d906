// From options to JSON.
#include <nlohmann/json.hpp>

#include "krylith/solvers/configuration/configuration.hpp"
#include "krylith/solvers/configuration/description.hpp"

namespace krylith {
namespace {

using Json = nlohmann::ordered_json;

template <class Value>
Json write(const Value& value, const Rule& rule, Keys keys) {
  if constexpr (OptionGroup<Value>) {
    const Value defaults;
    Json object = Json::object();
    for_each_option(value, [&](const auto& option, const auto& member) {
      if (!option.rule.in_files) return;
      const Json json = write(member, option.rule, keys);
      if (keys == Keys::all || option.rule.always_written ||
          json != write(defaults.*option.member, option.rule, keys))
        object[std::string(option.name)] = json;
    });
    return object;
  } else if constexpr (std::is_same_v<Value, Nested>) {
    return value.get() ? write(*value.get(), rule, keys) : Json();
  } else if constexpr (is_optional<Value>) {
    return value ? write(*value, rule, keys) : Json();
  } else if constexpr (std::is_enum_v<Value>) {
    return rule.choices[static_cast<std::size_t>(value)];
  } else {
    return value;
  }
}

}  // namespace

std::string to_json(const SolveOptions& options, Keys keys) {
  check_ranges(options);
  return write(options, {}, keys).dump(2);
}

}  // namespace krylith
