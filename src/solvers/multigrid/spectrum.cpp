#include "krylith/solvers/multigrid/spectrum.hpp"

#include "krylith/kernels/cycle.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// Of a symmetric tridiagonal matrix, by bisection on the signs of its pivots. squares[j] is that of the
/// entry left of diagonal[j].
double largest_eigenvalue(const std::vector<double>& diagonal, const std::vector<double>& squares,
                          double bound) {
  double low = 0, high = bound;
  for (int round = 0; round < 30; ++round) {
    const double shift = (low + high) / 2;
    double pivot = 1;
    for (std::size_t j = 0; j < diagonal.size() && pivot > 0; ++j)
      pivot = shift - diagonal[j] - squares[j] / pivot;
    (pivot > 0 ? high : low) = shift;
  }
  return high;
}

}  // namespace

template <class T, class P>
double spectral_radius(const Level<T>& level, const Storage<P>& a, bool hermitian) {
  // An eigenvector on a few rows starts with a weight of 1 / n. Each step multiplies that by about six, if
  // its eigenvalue is far enough above the rest to upset a smoother.
  const int steps = std::max(8, 3 * std::ilogb(level.unknowns()) / 5 + 1);
  if (!(level.radius > 0)) return 1;
  if (!hermitian && level.radius <= 2.01) return level.radius;
  const BackendPtr& backend = level.a.backend();
  const Index n = level.unknowns();
  Array<P> v(n, backend), previous = zeros<P>(n, backend);
  const Array<P> product(n, backend);
  const Array<LanczosScalars<P>> scalars(steps + 1, backend);
  backend->run(n, RandomStart<T, P>{level.radii, static_cast<Real<T>>(level.radius), v});
  backend->run(n, Dot<P>{v, v, reinterpret_cast<typename Dot<P>::Sum*>(&scalars.data()->norm)});
  for (int j = 0; j < steps; ++j, std::swap(v, previous)) {
    a.multiply(v.data(), {.y = product, .dot_with = v, .dots = scalars.data()[j].dots});
    backend->run(n, LanczosStep<P>{scalars.data() + j, j == 0, hermitian, product, v, previous});
  }

  std::vector<double> diagonal, squares;
  for (const LanczosScalars<P>& step : scalars.slice(0, steps).to_vector()) {
    const double square = real_part(step.norm);
    if (!diagonal.empty() && !(square > 1e-8)) break;  // The Krylov space is exhausted.
    squares.push_back(diagonal.empty() ? 0 : square);
    diagonal.push_back(std::real(step.dots[0]) / square);
  }
  // The power method is slow to reach the edge of a disc of eigenvalues, which for a dominant diagonal is
  // at 2.
  const double estimate = hermitian ? 1.1 * largest_eigenvalue(diagonal, squares, level.radius)
                                    : std::max(2.0, 1.2 * std::sqrt(squares.back()));
  return std::fmin(level.radius, std::fmax(estimate, 1));
}

#define INSTANTIATE(T) template double spectral_radius(const Level<T>&, const Storage<T>&, bool);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)
template double spectral_radius(const Level<double>&, const Storage<float>&, bool);
template double spectral_radius(const Level<std::complex<double>>&, const Storage<std::complex<float>>&,
                                bool);

}  // namespace krylith
