// Errors, texts and the choice of backend.
#include <cstdio>
#include <sstream>

#include "calls.hpp"
#include "krylith/base/backends.hpp"
#include "krylith/base/streams.hpp"

namespace krylith::c {
namespace {

/// Of a fixed size, so that reporting a lack of memory needs none.
thread_local char last_error[2048];

template <class... Kinds>
bool is_any_of(const std::exception& error) {
  return (... || (dynamic_cast<const Kinds*>(&error) != nullptr));
}

krylith_status status_of(const std::exception& error) {
  if (is_any_of<NotConverged>(error)) return KRYLITH_NOT_CONVERGED;
  if (is_any_of<InvalidArgument, ConversionRefused>(error)) return KRYLITH_INVALID_ARGUMENT;
  if (is_any_of<InvalidHandle>(error)) return KRYLITH_INVALID_HANDLE;
  if (is_any_of<FileError>(error)) return KRYLITH_FILE_ERROR;
  if (is_any_of<PivotError>(error)) return KRYLITH_PIVOT_ERROR;
  if (is_any_of<BackendError>(error)) return KRYLITH_BACKEND_ERROR;
  if (is_any_of<OutOfMemory, std::bad_alloc>(error)) return KRYLITH_OUT_OF_MEMORY;
  return KRYLITH_OTHER_ERROR;
}

}  // namespace

krylith_status report_exception(const char* function) noexcept {
  const auto keep = [&](const char* message) {
    std::snprintf(last_error, sizeof last_error, "%s: %s", function, message);
  };
  try {
    throw;
  } catch (const std::exception& error) {
    keep(error.what());
    return status_of(error);
  } catch (...) {
    keep("a callback threw an exception");
    return KRYLITH_OTHER_ERROR;
  }
}

void hand_out(std::string text, const char** place) {
  thread_local std::string kept;
  non_null(place, "text");
  kept = std::move(text);
  *place = kept.c_str();
}

}  // namespace krylith::c

using namespace krylith;
using namespace krylith::c;

const char* krylith_last_error() { return last_error; }

const char* krylith_version() { return KRYLITH_VERSION; }

krylith_status krylith_set_backend(const char* name, int threads, void* stream) {
  return guarded([&] { set_backend(non_null(name, "name"), {.threads = threads, .stream = stream}); });
}

krylith_status krylith_wait_for_stream(void* stream) {
  return guarded([&] { wait_for_stream(*accelerator(), stream); });
}

krylith_status krylith_backend_description(const char** text) {
  return guarded([&] { hand_out((std::ostringstream() << backend_info()).str(), text); });
}
