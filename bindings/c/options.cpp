#include "krylith/solvers/configuration/configuration.hpp"
#include "objects.hpp"

using namespace krylith;
using namespace krylith::c;

krylith_status krylith_options_create(const char* json, krylith_options* options) {
  return guarded([&] {
    create<OptionsObject>(options, [&](OptionsObject& object) {
      if (json != nullptr) object.options = parse_options(json);
    });
  });
}

krylith_status krylith_options_read(const char* path, krylith_options* options) {
  return guarded([&] {
    create<OptionsObject>(
        options, [&](OptionsObject& object) { object.options = read_options(non_null(path, "path")); });
  });
}

krylith_status krylith_options_set(krylith_options options, const char* name, const char* value) {
  return guarded([&] {
    set_option(find<OptionsObject>(options)->options, non_null(name, "name"), non_null(value, "value"));
  });
}

krylith_status krylith_options_to_json(krylith_options options, const char** json) {
  return guarded([&] { hand_out(to_json(options_or_defaults(options)), json); });
}

krylith_status krylith_options_set_monitor(krylith_options options, krylith_monitor monitor, void* context,
                                           int interval) {
  return guarded([&] {
    const auto object = find<OptionsObject>(options);
    if (interval < 1) fail("the monitor's interval is {}, but must be at least 1", interval);
    const Monitor call = [=](int iteration, double residual) {
      return monitor(iteration, residual, context) == 0;
    };
    object->options.iteration.monitor = monitor != nullptr ? call : nullptr;
    object->options.iteration.monitor_interval = interval;
  });
}
