// The CPU backend.
#pragma once

#include <atomic>

#include "krylith/base/backend.hpp"

namespace krylith::host {

/// The threads that a loop gets here and now if it asks for these, or with zero for OpenMP's own number.
/// Inside a caller's parallel region that is one, unless the caller allows nesting.
int team_size(int threads);

class HostBackend final : public Backend {
 public:
  /// Zero threads follows OpenMP's settings.
  explicit HostBackend(int threads) : threads_(threads) {}
  void set_threads(int threads) { threads_ = threads; }

  [[nodiscard]] BackendInfo info() const override;
  [[nodiscard]] bool is_host() const override { return true; }
  void* allocate(std::size_t bytes) override;
  void release(void* block, std::size_t bytes) noexcept override;
  void copy(void* to, const void* from, std::size_t bytes, Transfer transfer) override;
  void synchronize() override {}
  void fetch(void* to, std::size_t /*bytes*/, const std::function<void(void*)>& produce) override {
    produce(to);
  }
  void launch(const std::type_info& type, const void* kernel, Count n) override;
  void scan(const Index* counts, Count n, const kernels::Offsets& offsets) override;
  void sort_segments(std::uint64_t* keys, Count key_count, const kernels::Offsets& offsets,
                     Count segments) override;
  void run_dense(const DenseCall& call) override;

 private:
  [[nodiscard]] int threads() const;

  std::atomic<int> threads_;
};

}  // namespace krylith::host
