// Forwards everything to another backend, and counts the bytes that are allocated through it.
#pragma once

#include <algorithm>
#include <mutex>
#include <utility>

#include "krylith/base/backend.hpp"

namespace krylith::bench {

class CountingBackend : public Backend {
 public:
  explicit CountingBackend(BackendPtr real) : real_(std::move(real)) {}

  /// The most bytes that were held at once since the last call.
  std::size_t take_peak() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(peak_, held_);
  }

  void* allocate(std::size_t bytes) override {
    void* block = real_->allocate(bytes);
    const std::scoped_lock lock(mutex_);
    held_ += bytes;
    peak_ = std::max(peak_, held_);
    return block;
  }
  void release(void* block, std::size_t bytes) noexcept override {
    real_->release(block, bytes);
    const std::scoped_lock lock(mutex_);
    held_ -= bytes;
  }

  [[nodiscard]] BackendInfo info() const override { return real_->info(); }
  [[nodiscard]] bool is_host() const override { return real_->is_host(); }
  void copy(void* to, const void* from, std::size_t bytes, Transfer transfer) override {
    real_->copy(to, from, bytes, transfer);
  }
  std::function<void()> deferred_copy(void* to, const void* from, std::size_t bytes,
                                      Transfer transfer) override {
    return real_->deferred_copy(to, from, bytes, transfer);
  }
  void synchronize() override { real_->synchronize(); }
  void fetch(void* to, std::size_t bytes, const std::function<void(void*)>& produce) override {
    real_->fetch(to, bytes, produce);
  }
  void launch(const std::type_info& type, const void* kernel, Count n) override {
    real_->launch(type, kernel, n);
  }
  void scan(const Index* counts, Count n, const kernels::Offsets& offsets) override {
    real_->scan(counts, n, offsets);
  }
  void sort_segments(std::uint64_t* keys, Count key_count, const kernels::Offsets& offsets,
                     Count segments) override {
    real_->sort_segments(keys, key_count, offsets, segments);
  }
  void run_dense(const DenseCall& call) override { real_->run_dense(call); }
  Replay record(const std::function<void()>& body, const void* gate) override {
    return real_->record(body, gate);
  }

 private:
  BackendPtr real_;
  std::mutex mutex_;
  std::size_t held_ = 0, peak_ = 0;
};

}  // namespace krylith::bench
