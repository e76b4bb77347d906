// krylith backends, and the options that choose one.
#include "krylith/base/backends.hpp"

#include <cstdlib>
#include <iostream>

#include "commands.hpp"
#include "json.hpp"

namespace krylith::cli {

void select_backend(const BackendArguments& arguments) {
  if (!arguments.name.empty()) {
    set_backend(arguments.name, {.threads = arguments.threads});
  } else if (arguments.threads > 0) {
    const char* name = std::getenv("KRYLITH_BACKEND");
    set_backend(name && *name ? name : "auto", {.threads = arguments.threads});
  }
  accelerator();
}

void run_backends(bool json) {
  const BackendInfo chosen = backend_info();
  Json list = Json::array();
  for (const BackendInfo& backend : available_backends()) {
    const bool is_default = backend.name == chosen.name && backend.device == chosen.device;
    if (json)
      list.push_back({{"name", backend.name},
                      {"device", backend.device},
                      {"description", backend.description},
                      {"processors", backend.processors},
                      {"memory_bytes", backend.memory_bytes},
                      {"default", is_default}});
    else
      std::cout << backend << (is_default ? " (default)\n" : "\n");
  }
  if (json) print_json({{"backends", list}});
}

}  // namespace krylith::cli
