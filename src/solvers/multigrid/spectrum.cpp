#include "krylith/solvers/multigrid/spectrum.hpp"

#include "krylith/kernels/multigrid/smoothing.hpp"
#include "krylith/solvers/eigen/lanczos.hpp"

namespace krylith {

template <class T, class P>
double spectral_radius(const Level<T>& level, const Storage<P>& a, bool hermitian) {
  // An eigenvector on a few rows starts with a weight of 1 / n. Each step multiplies that by about six, if
  // its eigenvalue is far enough above the rest to upset a smoother.
  const int steps = std::max(8, 3 * std::ilogb(level.unknowns()) / 5 + 1);
  if (!(level.radius > 0)) return 1;
  if (!hermitian && level.radius <= 2.01) return level.radius;
  const Array<P> start(level.unknowns(), level.a.backend());
  start.backend()->run(start.size(),
                       kernels::RandomStart<T, P>{level.radii, static_cast<Real<T>>(level.radius), start});
  Lanczos<P> lanczos(
      start, [&](const P* x, const auto& out) { a.multiply(x, out); }, nullptr, hermitian);
  lanczos.advance(hermitian ? steps : steps - 1);
  if (lanczos.has_failed()) return level.radius;

  // The power method is slow to reach the edge of a disc of eigenvalues, which for a dominant diagonal is
  // at 2.
  const Tridiagonal& found = lanczos.tridiagonal();
  const double estimate =
      hermitian ? 1.1 * found.largest().value : std::max(2.0, 1.2 * std::sqrt(found.squares.back()));
  return std::fmin(level.radius, std::fmax(estimate, 1));
}

#define INSTANTIATE(T) template double spectral_radius(const Level<T>&, const Storage<T>&, bool);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)
template double spectral_radius(const Level<double>&, const Storage<float>&, bool);
template double spectral_radius(const Level<std::complex<double>>&, const Storage<std::complex<float>>&,
                                bool);

}  // namespace krylith
