#include "krylith/solvers/preconditioners/jacobi.hpp"

#include "krylith/base/dense/batched.hpp"
#include "krylith/base/storage/survey.hpp"
#include "krylith/kernels/preconditioner.hpp"
#include "krylith/kernels/product.hpp"
#include "krylith/kernels/relaxation.hpp"
#include "krylith/solvers/configuration/description.hpp"
#include "krylith/solvers/preconditioners/parts.hpp"

namespace krylith {

template <class T>
Array<T> jacobi_factors(const LocalMatrix<T>& a) {
  Array<T> factors(a.rows(), a.backend());
  a.backend()->run(a.rows(),
                   kernels::InvertDiagonal<T>{a.checked_csr().layout(), a.survey()->weights, factors});
  return factors;
}

template <class T>
LocalMatrix<T> block_jacobi_factors(const LocalMatrix<T>& a, Index block_size) try {
  const BackendPtr backend = a.backend();
  const auto count = static_cast<Index>(kernels::divide_up(a.rows(), block_size));
  const Batch<T> blocks{count, block_size, block_size, {Count{count} * block_size * block_size, backend}};
  backend->run(Count{count} * block_size,
               kernels::CopyDiagonalBlocks<T>{a.checked_csr().layout(), block_size, blocks.values});
  const Array<Index> numbers = progression(count + 1, backend);
  return LocalMatrix<T>(
      Bcsr<T>{a.rows(), a.rows(), block_size, numbers, numbers.slice(0, count), inverse(blocks).values});
} catch (const SingularMatrix& error) {
  const Index first = error.matrix * block_size;
  throw SingularMatrix(fmt::format("the diagonal block of rows {} to {} (counted from 0) is singular", first,
                                   std::min(first + block_size, a.rows()) - 1),
                       first + error.pivot, error.matrix);
}

template <class T>
Jacobi<T>::Jacobi(const LocalMatrix<T>& a)
    : MatrixPreconditioner<T>("jacobi", a, [](const LocalMatrix<T>& matrix) -> Prepared<T> {
        const Array<T> factors = jacobi_factors(matrix);
        return {
            .recordable = true, .diagonal = factors.data(), .faster = [factors](const T* x, const auto& out) {
              factors.backend()->run(factors.size(), kernels::DiagonalProduct<T>{factors, x, out});
            }};
      }) {}

template <class T>
BlockJacobi<T>::BlockJacobi(const LocalMatrix<T>& a, const BlockJacobiOptions& options)
    : MatrixPreconditioner<T>("block-jacobi", a, [options](const LocalMatrix<T>& matrix) -> Prepared<T> {
        int size = options.block_size;
        if (size == 0) size = matrix.analysis().block_size > 1 ? matrix.analysis().block_size : 4;
        const Array<T> blocks = block_jacobi_factors(matrix, size).template arrays<Bcsr>().values;
        return {.recordable = true, .faster = [blocks, size, n = matrix.rows()](const T* x, const auto& out) {
                  blocks.backend()->run(
                      n, kernels::Product<kernels::BlockDiagonalLayout<T>>{{n, size, blocks}, x, out});
                }};
      }) {
  check_ranges(options);
}

#define INSTANTIATE(T)                                     \
  template struct Jacobi<T>;                               \
  template struct BlockJacobi<T>;                          \
  template Array<T> jacobi_factors(const LocalMatrix<T>&); \
  template LocalMatrix<T> block_jacobi_factors(const LocalMatrix<T>&, Index);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
