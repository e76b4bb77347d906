#include "krylith/solvers/preconditioners/jacobi.hpp"

#include <mutex>

#include "krylith/base/operands.hpp"
#include "krylith/kernels/krylov.hpp"
#include "krylith/kernels/product.hpp"

namespace krylith {

template <class T>
struct Jacobi<T>::Inverse {
  std::mutex mutex;
  std::uint64_t version = 0;
  Array<T> factors;
  bool one_sign = false;
};

template <class T>
Jacobi<T>::Jacobi(const LocalMatrix<T>& a) : a_(a.share_matrix()), inverse_(std::make_shared<Inverse>()) {
  require_square("Jacobi", a);
}

template <class T>
Prepared<T> Jacobi<T>::prepare(Count /*products*/) const {
  const std::scoped_lock lock(inverse_->mutex);
  if (inverse_->version != a_->version()) {
    require_square("Jacobi", *a_);
    const Array<T> factors = a_->diagonal().release();
    const Array<Real<T>> weights = a_->row_weights();
    const auto signs = reduce(backend(), factors.size(), kernels::InvertDiagonal<T>{factors, weights});
    inverse_->factors = factors;
    inverse_->one_sign = signs[0] == rows() || signs[1] == rows();
    inverse_->version = a_->version();
  }
  return {.version = inverse_->version, .recordable = true, .diagonal = inverse_->factors.data()};
}

template <class T>
bool Jacobi<T>::has_one_sign() const {
  prepare(0);
  return inverse_->one_sign;
}

template <class T>
void Jacobi<T>::multiply(const T* x, const kernels::Epilogue<T>& out) const {
  backend()->run(rows(), kernels::DiagonalProduct<T>{prepare(1).diagonal, x, out});
}

#define INSTANTIATE(T) template class Jacobi<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
