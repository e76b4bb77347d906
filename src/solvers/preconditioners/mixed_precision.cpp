// Göddeke, Strzodka and Turek, "Performance and accuracy of hardware-oriented native-, emulated- and
// mixed-precision solvers in FEM simulations", Int. J. Parallel Emergent Distrib. Syst. 22 (2007).
#include "krylith/solvers/preconditioners/mixed_precision.hpp"

#include "krylith/kernels/relaxation.hpp"
#include "krylith/solvers/preconditioners/parts.hpp"

namespace krylith {
namespace {

/// A power of two near 1 / size, so that scaling rounds nothing.
template <class T>
Real<T> inverse_power(double size) {
  constexpr int most = std::numeric_limits<Real<T>>::max_exponent - 2;
  return std::isnormal(size) ? std::ldexp(1.0, std::clamp(-std::ilogb(size), -most, most)) : 1;
}

template <class T>
Prepared<T> set_up(const LocalMatrix<T>& matrix, const InverseFactory<InSingle<T>>& factory) {
  using S = InSingle<T>;
  const BackendPtr backend = matrix.backend();
  const Analysis analysis = matrix.analysis();
  if (analysis.largest_row > 1e60 * analysis.smallest_row)
    fail("rows of sizes {:g} to {:g} do not fit single precision", analysis.smallest_row,
         analysis.largest_row);
  const Real<T> scale = inverse_power<T>(std::sqrt(analysis.smallest_row) * std::sqrt(analysis.largest_row));
  const CheckedCsr<T> a = matrix.checked_csr();
  const CheckedCsr<S> narrow(a.owned(), {a.entries(), backend});
  backend->run(a.entries(), kernels::Narrow<T>{a.values, scale, narrow.values});
  const PartInverse<S> inverse(LocalMatrix<S>(narrow.arrays()), factory);

  const Array<S> r(a.rows, backend), y(a.rows, backend);
  return {.varies = true, .iterations = 4, .faster = [=](const T* x, const kernels::Epilogue<T>& out) {
            const Real<T> to_unit =
                inverse_power<T>(reduce(backend, r.size(), kernels::Norms<T>{x})[0].root());
            backend->run(r.size(), kernels::Narrow<T>{x, to_unit, r});
            inverse.apply(r.data(), {.y = y});
            backend->run(r.size(), kernels::Widen<T>{y, scale / to_unit, out});
          }};
}

}  // namespace

template <class T>
MixedPrecision<T>::MixedPrecision(const LocalMatrix<T>& a, InverseFactory<InSingle<T>> inner)
    : MatrixPreconditioner<T>("mixed-precision", a,
                              [=](const LocalMatrix<T>& matrix) { return set_up(matrix, inner); }) {
  if (!inner) fail("mixed precision needs a function that makes its inner solver");
}

#define INSTANTIATE(T) template struct MixedPrecision<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
