// What all Krylov methods share: set-up, restarts, and the verdict on a freshly computed residual.
#pragma once

#include "krylith/solvers/krylov/iteration.hpp"

namespace krylith {

template <class T>
class KrylovDriver {
 public:
  KrylovDriver(Method method, std::shared_ptr<const Operator<T>> a, std::shared_ptr<const Operator<T>> m,
               IterationOptions options);

  /// Solves for one column, counting on from an earlier attempt. If x is known to be zero, that saves a
  /// product.
  SolveResult solve(const Array<T>& b, const Array<T>& x, bool x_is_zero, SolveResult earlier = {});
  [[nodiscard]] std::string name() const;

  const Method method;
  const std::shared_ptr<const Operator<T>> a, m;
  IterationOptions options;
  Patience
      patience;  ///< With an allowance, a failure is left to the caller, and m is not asked to strengthen
  std::function<void(const T* b, T* x)> improve_guess;

 private:
  /// What a workspace was built for.
  struct Key {
    Backend* backend;
    Index n;
    std::uint64_t a_version, m_version;
    int restart;
    bool scales_rows;
    bool operator==(const Key&) const = default;
  };
  struct Workspace {
    Key key;
    Array<T> current, residual, row_scales, factors;
    MethodPtr<T> method;
    std::optional<Iteration> iteration;
  };
  class Solve;

  void set_up();
  static void scale_rows(const Array<Real<T>>& weights, KrylovSystem<T>& system, Workspace& work);

  Array<Real<T>> weights_;
  std::unique_ptr<Workspace> work_;
};

template <class T>
double relative_tolerance(const IterationOptions& options) {
  return options.relative_tolerance.value_or(sizeof(Real<T>) == sizeof(float) ? 1e-5 : 1e-8);
}

}  // namespace krylith
