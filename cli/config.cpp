#include "config.hpp"

#include "krylith/solvers/configuration/configuration.hpp"
#include "krylith/solvers/configuration/names.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith::cli {

Config make_config(const SystemArguments& arguments) {
  Config config;
  if (!arguments.config.empty()) config.options = read_options(arguments.config);
  for (const std::string_view setting : arguments.settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos) fail(R"(--set takes KEY=VALUE, not "{}")", setting);
    set_option(config.options, setting.substr(0, equals), setting.substr(equals + 1));
  }
  for (const auto& [flag, option, value] : arguments.flags) set_option(config.options, option, value, flag);
  if (!arguments.format.empty())
    config.format = static_cast<Format>(find_name("--format", arguments.format, format_names));
  return config;
}

}  // namespace krylith::cli
