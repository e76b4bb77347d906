// From JSON or text to options.
#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>
#include <set>

#include "krylith/solvers/configuration/configuration.hpp"
#include "krylith/solvers/configuration/description.hpp"
#include "krylith/solvers/configuration/names.hpp"
#include "krylith/utils/fail.hpp"
#include "krylith/utils/files/text_file.hpp"

namespace krylith {
namespace {

using Json = nlohmann::ordered_json;

void require_shallow(std::ptrdiff_t depth) {
  if (depth > max_configuration_depth) fail("the options nest more than {} deep", max_configuration_depth);
}

std::string dotted(std::string_view path, std::string_view key) {
  return fmt::format("{}{}{}", path, path.empty() ? "" : ".", key);
}

/// The keys that an unknown one may have meant: those of its object, then those of the objects inside.
struct KnownKeys {
  std::vector<std::string_view> names;
  std::vector<std::string> paths;

  template <class Options>
  void add_own(const Options& options, const std::string& path) {
    for_each_option(options, [&](const auto& option, const auto& /*value*/) {
      if (option.rule.in_files) names.push_back(option.name), paths.push_back(dotted(path, option.name));
    });
  }
  template <class Options>
  void add_inner(const Options& options, const std::string& path) {
    for_each_option(options, [&]<class Value>(const auto& option, const Value& value) {
      if constexpr (OptionGroup<Value>) {
        add_own(value, dotted(path, option.name));
        add_inner(value, dotted(path, option.name));
      }
    });
  }
};

template <class Options>
[[noreturn]] void refuse_key(const Options& options, const std::string& path, const std::string& key) {
  KnownKeys known;
  known.add_own(options, path);
  const std::string own = fmt::format("{}", fmt::join(known.names, ", "));
  known.add_inner(options, path);
  fail(R"(unknown key "{}"; did you mean "{}"? The keys here are {})", dotted(path, key),
       known.paths[nearest_name(key, known.names)], own);
}

struct Reader {
  std::optional<std::string_view> text = {};  ///< The value as it was typed, unless it is from a file
  std::string_view label = {};

  [[nodiscard]] std::string_view subject(const std::string& path) const {
    return !label.empty() ? label : path.empty() ? "the configuration" : std::string_view(path);
  }

  [[noreturn]] void refuse(const Json& json, const std::string& path, std::string_view expected) const {
    fail("{} must be {}, not {}", subject(path), expected,
         json.is_structured()     ? fmt::format("an {}", json.type_name())
         : json.is_number_float() ? fmt::format("{}", json.get<double>())
                                  : json.dump(-1, ' ', false, Json::error_handler_t::replace));
  }

  template <OptionGroup Options>
  void read_group(const Json& json, const std::string& path, Options& options) const {
    if (!json.is_object()) refuse(json, path, "an object");
    for (const auto& item : json.items()) {
      bool known = false;
      for_each_option(options, [&](const auto& option, auto& value) {
        if (option.name != item.key()) return;
        known = true;
        const std::string name = dotted(path, option.name);
        if (!option.rule.in_files && !text)
          fail("{} cannot be set in a configuration, only by its user", name);
        read(item.value(), name, option.rule, value);
      });
      if (!known) refuse_key(options, path, item.key());
    }
  }

  template <class Value>
  void read(const Json& json, const std::string& path, const Rule& rule, Value& value) const {
    if constexpr (OptionGroup<Value>) {
      read_group(json, path, value);
    } else if constexpr (std::is_same_v<Value, Nested>) {
      SolveOptions options = value.get() ? *value.get() : SolveOptions();
      if (!json.is_null()) read_group(json, path, options);
      value = json.is_null() ? Nested() : Nested(options);
    } else if constexpr (is_optional<Value>) {
      value.reset();
      if (!json.is_null()) read(json, path, rule, value.emplace());
    } else if constexpr (std::is_enum_v<Value>) {
      if (!json.is_string()) refuse(json, path, fmt::format("one of {}", fmt::join(rule.choices, ", ")));
      value = static_cast<Value>(find_name(subject(path), json.get<std::string>(), rule.choices));
    } else if constexpr (std::is_same_v<Value, std::string>) {
      if (!text || json.is_object()) refuse(json, path, "a path");
      value = *text;
    } else if constexpr (std::is_same_v<Value, bool>) {
      if (!json.is_boolean()) refuse(json, path, "true or false");
      value = json.get<bool>();
    } else {
      constexpr bool whole = std::is_integral_v<Value>;
      if (!json.is_number() || !rule.allows(json.get<double>(), whole))
        refuse(json, path, rule.numbers(whole));
      value = static_cast<Value>(json.get<double>());
    }
  }
};

Json parse(std::string_view text) try {
  // The parser would take it for the end, and pass over the rest.
  if (text.find('\0') != std::string_view::npos)
    fail("a configuration is UTF-8 text, but this has a zero byte");
  using Event = Json::parse_event_t;
  std::vector<std::set<std::string>> open_objects;
  const auto watch = [&](int depth, Event event, const Json& parsed) {
    if (event == Event::object_start || event == Event::array_start) require_shallow(depth + 1);
    if (event == Event::object_start) open_objects.emplace_back();
    if (event == Event::object_end) open_objects.pop_back();
    if (event == Event::key && !open_objects.back().insert(parsed.get<std::string>()).second)
      fail("the key {} is given twice in one object", parsed.dump());
    return true;
  };
  return Json::parse(text, watch, /*allow_exceptions=*/true, /*ignore_comments=*/true);
} catch (const Json::exception& error) {
  const std::string_view message = error.what();  // It starts with a code in brackets.
  fail("{}", message.substr(message.find(' ') + 1));
}

/// As JSON would read it, but a name needs no quotes, and a number may be written as ".5".
Json value_of(std::string_view text) {
  if (text == "null") return nullptr;
  if (text == "true" || text == "false") return text == "true";
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end ? Json(number) : Json(text);
}

}  // namespace

SolveOptions parse_options(std::string_view json) {
  SolveOptions options;
  Reader().read_group(parse(json), "", options);
  return options;
}

SolveOptions read_options(const std::filesystem::path& path) {
  const files::TextFile file = files::read_text(path);
  try {
    return parse_options(file.text);
  } catch (const InvalidArgument& error) {
    fail<FileError>("{}: {}", file.name, error.what());
  }
}

void set_option(SolveOptions& options, std::string_view name, std::string_view value,
                std::string_view label) {
  require_shallow(std::count(name.begin(), name.end(), '.') + 1);
  Json document;
  Json* place = &document;
  for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = name.find('.', start);
    place = &(*place)[std::string(name.substr(start, end - start))];
  }
  *place = value_of(value);
  SolveOptions changed = options;
  Reader{value, label}.read_group(document, "", changed);
  options = std::move(changed);
}

}  // namespace krylith
