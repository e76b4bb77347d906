#include "krylith/solvers/multigrid/smoothers.hpp"

#include <numbers>

#include "krylith/base/algebra/ordering.hpp"
#include "krylith/kernels/multigrid/smoothing.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// Steps of x += w (b - A x), each one pass over the matrix.
template <class P>
class Polynomial final : public Relaxation<P> {
 public:
  Polynomial(StoragePtr<P> a, std::vector<Real<P>> weights)
      : a_(std::move(a)), weights_(std::move(weights)) {}

  Iterate<P> before(const P* b, P* x, P* spare) const override {
    if (weights_.size() == 1) return {b, weights_[0]};
    a_->multiply(b, {.y = x, .alpha = -weights_[0] * weights_[1], .b = b, .beta = weights_[0] + weights_[1]});
    return {steps(2, b, x, spare)};
  }
  P* after(const P* b, P* x, P* spare) const override { return steps(0, b, x, spare); }

 private:
  P* steps(std::size_t first, const P* b, P* x, P* spare) const {
    for (std::size_t k = first; k < weights_.size(); ++k, std::swap(x, spare)) {
      a_->multiply(x, {.y = spare, .alpha = -weights_[k], .b = b, .beta = weights_[k], .c = x});
    }
    return x;
  }

  StoragePtr<P> a_;
  std::vector<Real<P>> weights_;
};

/// Rows of one colour do not depend on each other, so the result is the same on any number of threads.
template <class P>
class GaussSeidel final : public Relaxation<P> {
 public:
  GaussSeidel(const CheckedCsr<P>& a, int sweeps)
      : a_(a), sweeps_(sweeps), colouring_(colour(LocalMatrix<P>(a.arrays()))) {}

  Iterate<P> before(const P* b, P* x, P* /*spare*/) const override {
    a_.backend()->run(a_.rows, Fill<P>{x, {}});
    return {sweep(b, x, true)};
  }
  P* after(const P* b, P* x, P* /*spare*/) const override { return sweep(b, x, false); }

 private:
  P* sweep(const P* b, P* x, bool forwards) const {
    const Count colours = colouring_.colours();
    const std::vector<Index>& starts = colouring_.starts;
    for (Count step = 0; step < sweeps_ * colours; ++step) {
      const Count colour = forwards ? step % colours : colours - 1 - step % colours;
      a_.backend()->run(starts[colour + 1] - starts[colour],
                        Relax<P>{a_.layout(), colouring_.order.data() + starts[colour], b, x});
    }
    return x;
  }

  CheckedCsr<P> a_;
  int sweeps_;
  Colouring colouring_;
};

template <class P>
class Correction final : public Relaxation<P> {
 public:
  Correction(StoragePtr<P> a, std::shared_ptr<const Operator<P>> m, int sweeps)
      : a_(std::move(a)), m_(std::move(m)), traits_(m_->prepare(100)), sweeps_(sweeps) {}

  Iterate<P> before(const P* b, P* x, P* spare) const override {
    apply(b, {.y = x});
    return {steps(1, b, x, spare)};
  }
  P* after(const P* b, P* x, P* spare) const override { return steps(0, b, x, spare); }
  // Nothing says that the operator is its own adjoint, so the outer method had better be flexible.
  [[nodiscard]] Prepared<P> traits() const override {
    return {.recordable = traits_.recordable, .varies = true};
  }

 private:
  void apply(const P* r, const Epilogue<P>& out) const {
    traits_.faster ? traits_.faster(r, out) : m_->multiply(r, out);
  }

  P* steps(int first, const P* b, P* x, P* spare) const {
    for (int sweep = first; sweep < sweeps_; ++sweep) {
      a_->multiply(x, {.y = spare, .alpha = Real<P>{-1}, .b = b});
      apply(spare, {.y = x, .b = x});
    }
    return x;
  }

  StoragePtr<P> a_;
  std::shared_ptr<const Operator<P>> m_;
  Prepared<P> traits_;
  int sweeps_;
};

}  // namespace

template <class P>
RelaxationPtr<P> make_polynomial(StoragePtr<P> a, const SmootherOptions& options, double radius, bool alone) {
  // Chebyshev's polynomial is smallest on the part of the spectrum that the coarse level does not cover.
  const int degree = options.sweeps;
  const double lowest = radius / (2 + (alone ? 4 : 2) * degree * degree);
  std::vector<Real<P>> weights;
  for (int k = 0; k < degree; ++k) {
    // Roots from the two ends in turn, so that no partial product grows large.
    const int root = k % 2 == 0 ? k / 2 : degree - 1 - k / 2;
    const double chebyshev =
        2 / (radius + lowest + (radius - lowest) * std::cos(std::numbers::pi * (root + 0.5) / degree));
    weights.push_back(options.kind == Smoother::chebyshev ? chebyshev
                      : options.kind == Smoother::jacobi  ? (alone ? 1.9 : 1.5) / radius
                                                          : 1);
  }
  return std::make_unique<Polynomial<P>>(std::move(a), std::move(weights));
}

template <class P>
RelaxationPtr<P> make_gauss_seidel(const CheckedCsr<P>& a, int sweeps) {
  return std::make_unique<GaussSeidel<P>>(a, sweeps);
}

template <class P>
RelaxationPtr<P> make_correction(StoragePtr<P> a, std::shared_ptr<const Operator<P>> m, int sweeps) {
  return std::make_unique<Correction<P>>(std::move(a), std::move(m), sweeps);
}

#define INSTANTIATE(P)                                                                            \
  template RelaxationPtr<P> make_polynomial(StoragePtr<P>, const SmootherOptions&, double, bool); \
  template RelaxationPtr<P> make_gauss_seidel(const CheckedCsr<P>&, int);                         \
  template RelaxationPtr<P> make_correction(StoragePtr<P>, std::shared_ptr<const Operator<P>>, int);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
