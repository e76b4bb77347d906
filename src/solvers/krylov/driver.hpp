// What all Krylov methods share: set-up, restarts, and the verdict on a freshly computed residual.
#pragma once

#include "krylith/solvers/krylov/iteration.hpp"
#include "krylith/solvers/krylov/methods.hpp"

namespace krylith {

template <class T>
class KrylovDriver;

/// May improve x once the driver is set up. It then adds its iterations to the result, and returns true.
template <class T>
using HeadStart = std::function<bool(const KrylovDriver<T>&, SolveResult&)>;

template <class T>
class KrylovDriver {
 public:
  KrylovDriver(Method method, std::shared_ptr<const Operator<T>> a, std::shared_ptr<const Operator<T>> m,
               IterationOptions options, MethodInputs<T> inputs = {});

  /// Solves for one column, counting on from an earlier attempt. If x is known to be zero, that saves a
  /// product.
  SolveResult solve(const Array<T>& b, const Array<T>& x, bool x_is_zero,
                    const HeadStart<T>& head_start = nullptr, SolveResult earlier = {});
  [[nodiscard]] std::string name() const;

  // These three are for a HeadStart.
  [[nodiscard]] const KrylovSystem<T>& system() const { return work_->system; }
  [[nodiscard]] MethodPtr<T> make_method(const KrylovSystem<T>& system) const {
    return work_->set_up.make(system);
  }
  [[nodiscard]] bool scales_rows() const { return work_->key.scales_rows; }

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
    std::uint64_t a_version, m_version, adjoint_version;
    decltype(built_in_options<T>({}, {})) options;
    bool scales_rows;
    bool operator==(const Key&) const = default;
  };
  struct Workspace {
    Key key;
    Array<T> current, residual, spare, row_scales, factors;
    KrylovSystem<T> system;
    MethodSetUp<T> set_up;
    MethodPtr<T> method;
    std::optional<Iteration> iteration;
  };
  class Solve;

  void set_up();
  static void scale_rows(const Array<Real<T>>& weights, Workspace& work);

  MethodInputs<T> inputs_;
  Array<Real<T>> weights_;
  std::unique_ptr<Workspace> work_;
};

}  // namespace krylith
