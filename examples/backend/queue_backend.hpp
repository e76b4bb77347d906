// A backend with memory of its own and a queue, as a device has. The calling thread works the queue off when
// a result is needed. To drive real hardware, replace one function at a time: see docs/backends.md.
#pragma once

#include <algorithm>
#include <cstring>
#include <krylith/base/backends.hpp>
#include <krylith/kernels/memory.hpp>
#include <krylith/plugin/plain.hpp>
#include <utility>

class QueueBackend final : public krylith::Backend {
  using Count = krylith::Count;
  using Offsets = krylith::kernels::Offsets;

 public:
  ~QueueBackend() override { synchronize(); }

  [[nodiscard]] Count launches() const { return launches_; }

  [[nodiscard]] krylith::BackendInfo info() const override {
    return {.name = "queue", .description = "One CPU thread behind a queue", .memory_bytes = capacity};
  }

  void* allocate(std::size_t bytes) override {
    if (held_ + bytes > capacity) synchronize();  // Releases may be waiting.
    void* block = held_ + bytes > capacity ? nullptr : operator new(bytes, alignment, std::nothrow);
    if (block == nullptr) throw krylith::OutOfMemory("the queue backend is out of memory");
    held_ += bytes;
    return block;
  }
  // Queued work may still use the block, so it goes in its turn.
  void release(void* block, std::size_t bytes) noexcept override {
    queue_.emplace_back([=, this] { operator delete(block, alignment), held_ -= bytes; });
  }

  void copy(void* to, const void* from, std::size_t bytes, krylith::Transfer transfer) override {
    queue_.emplace_back([=] { std::memcpy(to, from, bytes); });
    if (transfer != krylith::Transfer::within) synchronize();
  }
  void synchronize() override {
    for (const auto& work : std::exchange(queue_, {})) work();
  }
  // A device that cannot write to the host's memory would pass a buffer of its own, and copy from that.
  void fetch(void* to, std::size_t /*bytes*/, const std::function<void(void*)>& produce) override {
    produce(to);
    synchronize();
  }

  void launch(const std::type_info& type, const void* kernel, Count n) override {
    const krylith::plugin::PlainLauncher& plain = krylith::plugin::plain_launcher(type);
    const auto* bytes = static_cast<const std::byte*>(kernel);
    queue_.emplace_back([run = plain.run, saved = std::vector(bytes, bytes + plain.kernel_bytes), n] {
      run(saved.data(), n);
    });
    ++launches_;
  }

  void scan(const krylith::Index* counts, Count n, const Offsets& offsets) override {
    queue_.emplace_back([=] {
      offsets.set(0, 0);
      for (Count i = 0; i < n; ++i) offsets.set(i + 1, offsets[i] + counts[i]);
    });
  }
  void sort_segments(std::uint64_t* keys, Count /*key_count*/, const Offsets& offsets,
                     Count segments) override {
    queue_.emplace_back([=] {
      for (Count s = 0; s < segments; ++s) std::sort(keys + offsets[s], keys + offsets[s + 1]);
    });
  }
  // The host's BLAS can reach this memory. A device would call its vendor's.
  void run_dense(const krylith::DenseCall& call) override {
    synchronize();
    krylith::host_backend()->run_dense(call);
  }

 private:
  static constexpr std::size_t capacity = std::size_t{1} << 30;
  static constexpr std::align_val_t alignment{64};

  std::vector<std::function<void()>> queue_;
  std::size_t held_ = 0;
  Count launches_ = 0;
};
