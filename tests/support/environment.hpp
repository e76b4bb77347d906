// What a run of the suite is given from outside.
#pragma once

#include <filesystem>
#include <optional>

#include "krylith/base/backends.hpp"

namespace krylith::testing {

/// The backend under test: the accelerator that KRYLITH_BACKEND chose at the start of the run.
const BackendPtr& tested();

/// A collection of public test files under KRYLITH_SHARED_DIR. If it is absent, the run counts as skipped.
std::optional<std::filesystem::path> shared_folder(const std::string& name);

/// Undoes a test's calls of set_backend.
struct RestoreBackend {
  ~RestoreBackend() { set_backend(tested()->info().name, {.device = tested()->info().device}); }
};

}  // namespace krylith::testing
