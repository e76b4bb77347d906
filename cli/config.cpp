#include "config.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <map>
#include <memory>
#include <span>

#include "json.hpp"
#include "krylith/utils/fail.hpp"
#include "paths.hpp"

namespace krylith::cli {
namespace {

/// A value from the file or from a flag, and the name by which an error refers to it.
struct Setting {
  Json value;
  std::string name;

  void require(bool holds, std::string_view expected) const {
    if (!holds)
      fail("{} must be {}, not {}", name, expected,
           value.is_structured()     ? fmt::format("an {}", value.type_name())
           : value.is_number_float() ? fmt::format("{}", value.get<double>())
                                     : value.dump(-1, ' ', false, Json::error_handler_t::replace));
  }
  template <class Enum>
  [[nodiscard]] Enum choice(std::span<const std::string_view> names) const {
    const auto found =
        std::find(names.begin(), names.end(), value.is_string() ? value.get<std::string>() : "");
    require(found != names.end(), fmt::format("one of {}", fmt::join(names, ", ")));
    return static_cast<Enum>(found - names.begin());
  }
  [[nodiscard]] double tolerance() const {
    const double number = value.is_number() ? value.get<double>() : -1;
    require(number >= 0 && std::isfinite(number), "a finite number, 0 or more");
    return number;
  }
  [[nodiscard]] double share() const {
    const double number = value.is_number() ? value.get<double>() : -1;
    require(number >= 0 && number <= 1, "a number from 0 to 1");
    return number;
  }
  [[nodiscard]] int count(int least, int most = max_index) const {
    const double number = value.is_number() ? value.get<double>() : -1;
    require(number >= least && number <= most && number == std::floor(number),
            fmt::format("a whole number from {} to {}", least, most));
    return static_cast<int>(number);
  }
  [[nodiscard]] bool boolean() const {
    require(value.is_boolean(), "true or false");
    return value.get<bool>();
  }
};

using Keys = std::map<std::string, std::function<void(const Setting&)>>;

void read_object(const Setting& object, const std::string& prefix, const Keys& keys) {
  object.require(object.value.is_object(), "an object");
  for (const auto& item : object.value.items()) {
    if (!keys.contains(item.key())) {
      std::vector<std::string> known;
      for (const auto& key : keys) known.push_back(prefix + key.first);
      fail("unknown key \"{}{}\"; the keys are {}", prefix, item.key(), fmt::join(known, ", "));
    }
    keys.at(item.key())({item.value(), prefix + item.key()});
  }
}

void read_amg(const Setting& object, AmgOptions& amg) {
  const Keys smoother_keys = {
      {"kind", [&](const Setting& s) { amg.smoother.kind = s.choice<Smoother>(smoother_names); }},
      {"sweeps", [&](const Setting& s) { amg.smoother.sweeps = s.count(1, 16); }}};
  const Keys keys = {
      {"coarsening", [&](const Setting& s) { amg.coarsening = s.choice<Coarsening>(coarsening_names); }},
      {"cycle", [&](const Setting& s) { amg.cycle = s.choice<Cycle>(cycle_names); }},
      {"smoother", [&](const Setting& s) { read_object(s, "amg.smoother.", smoother_keys); }},
      {"strength_threshold",
       [&](const Setting& s) {
         if (!s.value.is_null()) amg.strength_threshold = s.share();
       }},
      {"aggressive_levels",
       [&](const Setting& s) {
         if (!s.value.is_null()) amg.aggressive_levels = s.count(0, 100);
       }},
      {"max_interpolation", [&](const Setting& s) { amg.max_interpolation = s.count(0, 100); }},
      {"block_size", [&](const Setting& s) { amg.block_size = s.count(0, 32); }},
      {"coarsest_rows", [&](const Setting& s) { amg.coarsest_rows = s.count(0, 4096); }},
      {"max_levels", [&](const Setting& s) { amg.max_levels = s.count(1, 100); }},
      {"reduced_precision", [&](const Setting& s) { amg.reduced_precision = s.boolean(); }}};
  read_object(object, "amg.", keys);
}

void read_options(const Json& document, SolveOptions& options) {
  IterationOptions& iteration = options.iteration;
  const Keys iteration_keys = {
      {"relative_tolerance", [&](const Setting& s) { iteration.relative_tolerance = s.tolerance(); }},
      {"absolute_tolerance", [&](const Setting& s) { iteration.absolute_tolerance = s.tolerance(); }},
      {"max_iterations", [&](const Setting& s) { iteration.max_iterations = s.count(0); }},
      {"restart", [&](const Setting& s) { iteration.restart = s.count(1); }},
      {"weighted_test", [&](const Setting& s) { iteration.weighted_test = s.boolean(); }}};
  const Keys keys = {
      {"solver", [&](const Setting& s) { options.solver = s.choice<Method>(method_names); }},
      {"preconditioner",
       [&](const Setting& s) { options.preconditioner = s.choice<Preconditioner>(preconditioner_names); }},
      {"iteration", [&](const Setting& s) { read_object(s, "iteration.", iteration_keys); }},
      {"amg", [&](const Setting& s) { read_amg(s, options.amg); }}};
  read_object({document, "the configuration"}, "", keys);
}

void read_file(const std::string& path, SolveOptions& options) try {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
      std::fopen(path == "-" ? "/dev/stdin" : path.c_str(), "r"), std::fclose);
  if (!file) fail("cannot open: {}", std::strerror(errno));
  read_options(Json::parse(file.get(), nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true),
               options);
} catch (const InvalidArgument& error) {
  fail<FileError>("{}: {}", input_name(path), error.what());
} catch (const Json::exception& error) {
  const std::string_view message = error.what();  // It starts with a code in brackets.
  fail<FileError>("{}: {}", input_name(path), message.substr(message.find(' ') + 1));
}

}  // namespace

Json to_json(const AmgOptions& amg) {
  const auto name = [](const auto& names, auto choice) { return names.at(static_cast<int>(choice)); };
  return {{"coarsening", name(coarsening_names, amg.coarsening)},
          {"cycle", name(cycle_names, amg.cycle)},
          {"smoother", {{"kind", name(smoother_names, amg.smoother.kind)}, {"sweeps", amg.smoother.sweeps}}},
          {"strength_threshold", amg.strength_threshold ? Json(*amg.strength_threshold) : Json()},
          {"aggressive_levels", amg.aggressive_levels ? Json(*amg.aggressive_levels) : Json()},
          {"max_interpolation", amg.max_interpolation},
          {"block_size", amg.block_size},
          {"coarsest_rows", amg.coarsest_rows},
          {"max_levels", amg.max_levels},
          {"reduced_precision", amg.reduced_precision}};
}

Config make_config(const SolveArguments& arguments) {
  Config config;
  SolveOptions& options = config.options;
  if (!arguments.config.empty()) read_file(arguments.config, options);

  if (!arguments.format.empty())
    config.format = Setting{arguments.format, "--format"}.choice<Format>(format_names);
  if (!arguments.solver.empty())
    options.solver = Setting{arguments.solver, "--solver"}.choice<Method>(method_names);
  if (!arguments.preconditioner.empty())
    options.preconditioner =
        Setting{arguments.preconditioner, "--preconditioner"}.choice<Preconditioner>(preconditioner_names);
  if (arguments.relative_tolerance)
    options.iteration.relative_tolerance = Setting{*arguments.relative_tolerance, "--rtol"}.tolerance();
  if (arguments.max_iterations) options.iteration.max_iterations = *arguments.max_iterations;
  if (arguments.restart) options.iteration.restart = *arguments.restart;
  return config;
}

}  // namespace krylith::cli
