#include "krylith/solvers/krylov/spectrum.hpp"

#include "krylith/kernels/krylov/basis.hpp"
#include "krylith/solvers/eigen/lanczos.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// Scales the operator so that (z, op z) = 1, which also makes a definite one positive. Returns the divisor.
template <class T>
double normalise(Multiply<T>& op, const Array<T>& z) {
  const Array<T> dots(2, z.backend()), product(z.size(), z.backend());
  op(z.data(), {.y = product, .dot_with = z, .dots = dots});
  const Real<T> found = std::real(dots.get(0)), divisor = std::isnormal(found) ? found : 1;
  op = [op, divisor](const T* x, Epilogue<T> out) { out.alpha = out.alpha / divisor, op(x, out); };
  return divisor;
}

}  // namespace

template <class T>
Interval spectrum_bounds(const KrylovSystem<T>& system, const IterationOptions& options) {
  const auto &smallest = options.smallest_eigenvalue, &largest = options.largest_eigenvalue;
  if (smallest && largest) return {*smallest, *largest};
  if (system.n == 0) return {1, 1};

  const Array<T> start = system.vector();
  system.run(Scramble<T>{0, start});
  system.run(Axpby<T>{static_cast<Real<T>>(1 / norm(start)), start, T{}, start});
  Multiply<T> a = system.a, m;
  if (system.preconditioned()) m = [&](const T* r, const Epilogue<T>& out) { system.precondition(r, out); };
  const double scale = normalise(a, start) * (m ? normalise(m, start) : 1);

  // The top of a spectrum shows after a few steps, but its bottom takes about half as many as a solve by CG.
  Lanczos<T> lanczos(start, a, m);
  const Tridiagonal& t = lanczos.tridiagonal();
  for (int steps = 20; lanczos.advance(steps) && !smallest; steps = std::max<int>(t.diagonal.size() / 8, 8)) {
    const auto [value, error] = t.smallest();
    if (error < 0.05 * value || value < epsilon<T> || std::ssize(t.diagonal) >= options.max_iterations) break;
  }
  if (t.diagonal.empty() || !(t.largest().value > 0)) return {scale, scale};
  // An eigenvalue above the interval diverges, where one below only slows the iteration down.
  const double far = largest ? *largest / std::abs(scale) : 1.05 * t.largest().value;
  const double near = smallest ? *smallest / std::abs(scale) : 0.98 * t.smallest().value;
  return {std::max(std::min(near, far), 0.0) * scale, far * scale};
}

#define INSTANTIATE(T) template Interval spectrum_bounds(const KrylovSystem<T>&, const IterationOptions&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
