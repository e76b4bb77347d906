#include "handles.hpp"

#include <mutex>
#include <unordered_map>

namespace krylith::c {
namespace {

struct Table {
  struct Entry {
    std::shared_ptr<Object> object;
    std::string_view kind;
  };
  /// Far from the small integers that a variable holds by accident.
  static constexpr std::uintptr_t first = std::uintptr_t{0x4B} << (8 * sizeof(void*) - 8);

  std::mutex mutex;
  std::unordered_map<std::uintptr_t, Entry> entries;
  std::uintptr_t next = first;

  auto locate(const void* handle, std::string_view wanted) {
    const auto number = reinterpret_cast<std::uintptr_t>(handle);
    const auto found = entries.find(number);
    if (found != entries.end()) return found;
    fail<InvalidHandle>("{} is needed, but the handle {}", wanted,
                        handle == nullptr                  ? "is null"
                        : number >= first && number < next ? "was destroyed"
                                                           : "was never made by Krylith");
  }
};

// Never destroyed: a caller may free its handles at exit, or never.
Table& table() {
  static auto* const instance = new Table;
  return *instance;
}

/// Hands the object back, so that it is freed outside the lock.
std::shared_ptr<Object> remove_object(const void* handle) {
  const std::scoped_lock lock(table().mutex);
  return table().entries.extract(table().locate(handle, "a live object")).mapped().object;
}

}  // namespace

void* add_object(std::shared_ptr<Object> object, std::string_view kind) {
  const std::scoped_lock lock(table().mutex);
  table().entries[table().next] = {std::move(object), kind};
  return reinterpret_cast<void*>(table().next++);  // NOLINT(performance-no-int-to-ptr): never followed
}

std::shared_ptr<Object> find_object(const void* handle, std::string_view kind) {
  const std::scoped_lock lock(table().mutex);
  const Table::Entry& entry = table().locate(handle, kind)->second;
  if (entry.kind != kind) fail<InvalidHandle>("{} is needed, but the handle is that of {}", kind, entry.kind);
  return entry.object;
}

}  // namespace krylith::c

krylith_status krylith_destroy(void* handle) {
  return krylith::c::guarded([&] {
    if (handle != nullptr) krylith::c::remove_object(handle);
  });
}
