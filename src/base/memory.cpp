#include "krylith/base/memory.hpp"

#include <future>
#include <map>
#include <mutex>

#include "krylith/utils/fail.hpp"

namespace krylith {
namespace {

Transfer transfer_between(const Backend& source, const Backend& target) {
  if (same_place(source, target)) return Transfer::within;
  return source.is_host() ? Transfer::from_host : Transfer::to_host;
}

bool needs_staging(const Backend& source, const Backend& target) {
  return !same_place(source, target) && !source.is_host() && !target.is_host();
}

void check_array(Count count, const BackendPtr& backend) {
  if (!backend) fail("an array needs a backend, but was given a null pointer");
  if (count < 0) fail("an array cannot have {} elements", count);
}

/// The live blocks that devices have allocated. They are released in the order of their device's queue, so a
/// view into one, such as a solver hands to a function or an inner solver, can go without a wait.
class DeviceBlocks {
 public:
  /// Never destroyed, since arrays may outlive main.
  static DeviceBlocks& all() {
    static auto* const blocks = new DeviceBlocks;
    return *blocks;
  }

  void add(const Backend& owner, const void* block, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    bytes_[key(owner, block)] = bytes;
  }
  void remove(const Backend& owner, const void* block) {
    const std::scoped_lock lock(mutex_);
    bytes_.erase(key(owner, block));
  }
  bool holds(const Backend& owner, const void* address) {
    const std::scoped_lock lock(mutex_);
    const Key wanted = key(owner, address);
    const auto block = bytes_.lower_bound(wanted);
    return block != bytes_.end() && block->first.first == wanted.first &&
           wanted.second - block->first.second < block->second;
  }

 private:
  using Key = std::pair<std::uintptr_t, std::uintptr_t>;
  static Key key(const Backend& owner, const void* address) {
    return {reinterpret_cast<std::uintptr_t>(&owner), reinterpret_cast<std::uintptr_t>(address)};
  }

  std::mutex mutex_;
  std::map<Key, std::size_t, std::greater<>> bytes_;
};

}  // namespace

void copy_bytes(void* to, Backend& target, const void* from, Backend& source, std::size_t bytes) {
  if (bytes == 0 || (to == from && same_place(source, target))) return;
  if (needs_staging(source, target)) {
    const Memory staging(bytes, 1, host_backend());
    source.copy(staging.data(), from, bytes, Transfer::to_host);
    target.copy(to, staging.data(), bytes, Transfer::from_host);
  } else {
    (source.is_host() ? target : source).copy(to, from, bytes, transfer_between(source, target));
  }
}

struct Memory::Arrival {
  std::shared_ptr<const Memory> source;
  std::shared_future<void> done;
  std::once_flag source_dropped;
};

Memory::Memory(Count count, std::size_t item_bytes, BackendPtr backend) : backend_(std::move(backend)) {
  check_array(count, backend_);
  if (count > std::numeric_limits<Count>::max() / 2 / static_cast<Count>(item_bytes)) {
    fail<OutOfMemory>("no memory can hold {} elements of {} bytes", count, item_bytes);
  }
  allocated_bytes_ = count * item_bytes;
  if (count == 0) return;
  data_ = backend_->allocate(allocated_bytes_);
  if (!backend_->is_host()) DeviceBlocks::all().add(*backend_, data_, allocated_bytes_);
}

Memory::Memory(void* data, Count count, std::function<void()> release, BackendPtr backend)
    : backend_(std::move(backend)), data_(data), borrowed_(!release), release_(std::move(release)) {
  check_array(count, backend_);
  if (count > 0 && data == nullptr) fail("an array of {} elements was given a null pointer", count);
}

Memory::~Memory() {
  if (arrival_) arrival_->done.wait();
  const bool on_device = data_ != nullptr && !backend_->is_host();
  if (allocated_bytes_ > 0) {
    if (on_device) DeviceBlocks::all().remove(*backend_, data_);
    backend_->release(data_, allocated_bytes_);
  } else if (on_device && !(borrowed_ && DeviceBlocks::all().holds(*backend_, data_))) {
    // A caller may free its own memory next, so queued work must be done with it.
    try {
      backend_->synchronize();
    } catch (const Error&) {  // A failed device reports again on its next use.
    }
  }
  if (release_) release_();
}

void Memory::start_copy(std::shared_ptr<const Memory> source, std::size_t first_byte, std::size_t bytes) {
  Backend& origin = *source->backend();
  const void* from = static_cast<const char*>(source->data()) + first_byte;
  if (needs_staging(origin, *backend_)) return copy_bytes(data_, *backend_, from, origin, bytes);
  auto job = (origin.is_host() ? *backend_ : origin)
                 .deferred_copy(data_, from, bytes, transfer_between(origin, *backend_));
  auto arrival = std::make_unique<Arrival>();
  arrival->source = std::move(source);
  arrival->done = std::async(std::launch::async, std::move(job));
  arrival_ = std::move(arrival);
}

void Memory::wait() const {
  arrival_->done.get();
  std::call_once(arrival_->source_dropped, [&] { arrival_->source.reset(); });
}

}  // namespace krylith
