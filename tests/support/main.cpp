#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "emulated_device.hpp"
#include "environment.hpp"
#include "krylith/utils/error.hpp"

int run_catch(int argc, char** argv);

namespace krylith::testing {
namespace {

constexpr int skip_status = 77;  // SKIP_RETURN_CODE in CMakeLists.txt
bool lacked_files = false;

bool lacks_requested_gpu() {
  const char* name = std::getenv("KRYLITH_BACKEND");
  return name && std::string_view(name).starts_with("gpu") &&
         std::ranges::none_of(available_backends(), [](const auto& info) { return info.name == "gpu"; });
}

int run(int argc, char** argv) {
  register_backend("emulated", [](const BackendOptions& options) {
    if (options.device < 0 || options.device > 1) throw BackendError("there are only two emulated devices");
    return std::make_shared<EmulatedDevice>(options.device);
  });
  if (lacks_requested_gpu()) {
    std::cout << "Skipped: there is no GPU.\n";
    return skip_status;
  }
  std::cout << "Testing on " << tested()->info() << '\n';
  if (run_catch(argc, argv) != 0) return EXIT_FAILURE;
  return lacked_files ? skip_status : EXIT_SUCCESS;
}

}  // namespace

const BackendPtr& tested() {
  static const BackendPtr backend = accelerator();
  return backend;
}

std::optional<std::filesystem::path> shared_folder(const std::string& name) {
  const char* chosen = std::getenv("KRYLITH_SHARED_DIR");
  const auto folder = std::filesystem::path(chosen ? chosen : KRYLITH_SHARED_DIR) / name;
  if (exists(folder)) return folder;
  std::cout << "Skipped a test: there is no " << folder << ".\n";
  lacked_files = true;
  return std::nullopt;
}

}  // namespace krylith::testing

int main(int argc, char** argv) {
  try {
    return krylith::testing::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
