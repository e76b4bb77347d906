// Another backend, with a switch that drops launches and copies.
#pragma once

#include <utility>

#include "krylith/base/backend.hpp"

namespace krylith {

class MutedBackend final : public Backend {
 public:
  explicit MutedBackend(BackendPtr real) : real_(std::move(real)) {}

  bool muted = false;

  void launch(const std::type_info& type, const void* kernel, Count n) override {
    if (!muted) real_->launch(type, kernel, n);
  }
  void copy(void* to, const void* from, std::size_t bytes, Transfer transfer) override {
    if (!muted) real_->copy(to, from, bytes, transfer);
  }

  [[nodiscard]] BackendInfo info() const override { return real_->info(); }
  [[nodiscard]] bool is_host() const override { return real_->is_host(); }
  void* allocate(std::size_t bytes) override { return real_->allocate(bytes); }
  void release(void* block, std::size_t bytes) noexcept override { real_->release(block, bytes); }
  void synchronize() override { real_->synchronize(); }
  void fetch(void* to, std::size_t bytes, const std::function<void(void*)>& produce) override {
    real_->fetch(to, bytes, produce);
  }
  void scan(const Index* counts, Count n, const kernels::Offsets& offsets) override {
    real_->scan(counts, n, offsets);
  }
  void sort_segments(std::uint64_t* keys, Count key_count, const kernels::Offsets& offsets,
                     Count segments) override {
    real_->sort_segments(keys, key_count, offsets, segments);
  }
  void run_dense(const DenseCall& call) override { real_->run_dense(call); }

 private:
  BackendPtr real_;
};

}  // namespace krylith
