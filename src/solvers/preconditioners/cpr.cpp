// Wallis, Kendall and Little, "Constrained residual acceleration of conjugate residual methods", SPE 13536
// (1985), with the quasi-IMPES weights of Lacroix, Vassilevski and Wheeler, Numer. Linear Algebra Appl. 8
// (2001).
#include "krylith/solvers/preconditioners/cpr.hpp"

#include "krylith/base/algebra/arithmetic.hpp"
#include "krylith/base/algebra/extract.hpp"
#include "krylith/base/sparse_product.hpp"
#include "krylith/kernels/product.hpp"
#include "krylith/solvers/configuration/description.hpp"
#include "krylith/solvers/multigrid/amg.hpp"
#include "krylith/solvers/preconditioners/ilu.hpp"
#include "krylith/solvers/preconditioners/jacobi.hpp"
#include "krylith/solvers/preconditioners/parts.hpp"

namespace krylith {
namespace {

template <class T>
Prepared<T> set_up(const LocalMatrix<T>& a, const CellLayout& layout, const InverseFactory<T>& for_pressure,
                   const InverseFactory<T>& for_whole) {
  const BackendPtr backend = a.backend();
  const Index n = a.rows(), size = layout.block_size > 0 ? layout.block_size : a.analysis().block_size;
  if (n % size != 0) fail("{} rows are not cells of {} unknowns", n, size);
  if (layout.pressure >= size)
    fail("the pressure is unknown {} (counted from 0), but a cell has {}", layout.pressure, size);
  const Index cells = n / size;
  const Array<Index> all = progression(n, backend),
                     pressures = progression(cells, backend, layout.pressure, size);

  // The pressure's row of each block's inverse combines a cell's equations so that its other unknowns drop
  // out.
  const LocalMatrix<T> decoupler(block_jacobi_factors(a, size).to_csr());
  LocalMatrix<T> weights = submatrix(decoupler, pressures, all);
  scale_rows(LocalVector<Real<T>>(weights.row_weights()).template clone<T>(), weights);
  const LocalMatrix<T> pressure_columns = submatrix(a, all, pressures);
  const PartInverse<T> first(weights * pressure_columns, for_pressure), second(decoupler * a, for_whole);

  const StoragePtr<T> combine = fast_product(weights), couple = fast_product(pressure_columns),
                      decouple = fast_product(decoupler),
                      spread = fast_product(transpose(picker<T>(pressures, n)));
  const Array<T> pressure_residual(cells, backend), pressure(cells, backend), r(n, backend), y(n, backend);
  const auto apply = [=](const T* x, const kernels::Epilogue<T>& out) {
    combine->multiply(x, {.y = pressure_residual});
    first.apply(pressure_residual.data(), {.y = pressure});
    couple->multiply(pressure.data(), {.y = y, .alpha = Real<T>{-1}, .b = x});
    decouple->multiply(y.data(), {.y = r});
    second.apply(r.data(), {.y = y});
    spread->multiply(pressure.data(), {.y = y, .b = y});
    backend->run(n, kernels::DiagonalProduct<T>{{}, y, out});
  };
  return made_of<T>(apply, first, second);
}

}  // namespace

template <class T>
Cpr<T>::Cpr(const LocalMatrix<T>& a, const CellLayout& cells, InverseFactory<T> pressure,
            InverseFactory<T> whole)
    : MatrixPreconditioner<T>("cpr", a, [=](const LocalMatrix<T>& matrix) {
        return set_up(matrix, cells, or_default<Amg<T>>(pressure), or_default<Ilu<T>>(whole));
      }) {
  check_ranges(cells);
}

#define INSTANTIATE(T) template struct Cpr<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
