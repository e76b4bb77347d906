// What all Krylov methods share: set-up, restarts, and the verdict on a freshly computed residual.
#pragma once

#include "krylith/solvers/krylov/iteration.hpp"

namespace krylith {

template <class T>
class KrylovDriver {
 public:
  KrylovDriver(Method method, std::shared_ptr<const Operator<T>> a, std::shared_ptr<const Operator<T>> m,
               IterationOptions options);

  /// Solves for one column. If x is known to be zero, that saves a product.
  SolveResult solve(const Array<T>& b, const Array<T>& x, bool x_is_zero);
  [[nodiscard]] std::string name() const;

  const Method method;
  const std::shared_ptr<const Operator<T>> a, m;
  IterationOptions options;

 private:
  /// What a workspace was built for.
  struct Key {
    Backend* backend;
    Index n;
    std::uint64_t a_version, m_version;
    int restart;
    bool operator==(const Key&) const = default;
  };
  struct Workspace {
    Key key;
    Array<T> scaling, current, residual;
    MethodPtr<T> method;
    std::optional<Iteration> iteration;
  };
  class Solve;

  void set_up();

  Array<Real<T>> weights_;
  std::unique_ptr<Workspace> work_;
};

}  // namespace krylith
