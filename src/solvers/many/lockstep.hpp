// Runs copies of one Krylov method in step, so that their products share each pass over a matrix.
#pragma once

#include "krylith/base/columns.hpp"
#include "krylith/solvers/krylov/method.hpp"
#include "krylith/solvers/many/muted_backend.hpp"

namespace krylith {

/// A method's iterate() always makes the same calls. So it is called once for each stretch between two of its
/// products, with everything outside that stretch dropped, and the product that ends the stretch is
/// collected.
template <class T>
class Lockstep {
 public:
  Lockstep(const KrylovSystem<T>& system, MultiplyColumns<T> a, MultiplyColumns<T> m)
      : system_(system), a_(std::move(a)), m_(std::move(m)) {}
  Lockstep(const Lockstep&) = delete;

  /// The system to make one of the methods from. Outside iterate(), it behaves as the original does.
  KrylovSystem<T> system_for(kernels::Progress* progress) {
    KrylovSystem<T> system = system_;
    system.backend = backend_, system.progress = progress;
    system.a = intercept(system_.a, a_);
    if (system_.m) system.m = intercept(system_.m, m_);
    return system;
  }

  /// One iteration of each.
  void iterate(const std::vector<KrylovMethod<T>*>& methods) {
    for (int stretch = 0;; ++stretch) {
      collected_.clear();
      for (KrylovMethod<T>* method : methods) {
        products_before_stretch_ = stretch, backend_->muted = stretch > 0;
        method->iterate();
      }
      products_before_stretch_.reset(), backend_->muted = false;
      if (collected_.empty()) return;
      (*multiply_)(collected_);
    }
  }

 private:
  Multiply<T> intercept(const Multiply<T>& alone, const MultiplyColumns<T>& together) {
    return [this, &alone, &together](const T* x, const kernels::Epilogue<T>& out) {
      if (!products_before_stretch_) return alone(x, out);
      if (*products_before_stretch_ == 0) collected_.push_back({x, out}), multiply_ = &together;
      backend_->muted = --*products_before_stretch_ != 0;
    };
  }

  KrylovSystem<T> system_;
  MultiplyColumns<T> a_, m_;
  std::shared_ptr<MutedBackend> backend_ = std::make_shared<MutedBackend>(system_.backend);
  std::optional<int> products_before_stretch_;
  Columns<T> collected_;
  const MultiplyColumns<T>* multiply_ = nullptr;
};

}  // namespace krylith
