#include "krylith/base/sparse_product.hpp"

#include "krylith/base/dense/algebra.hpp"
#include "krylith/base/operands.hpp"
#include "krylith/base/storage/galerkin.hpp"

namespace krylith {
namespace {

template <class T>
void check_factors(const LocalMatrix<T>& a, const LocalMatrix<T>& b) {
  if (a.cols() != b.rows())
    fail("a {} x {} matrix cannot multiply a {} x {} one", a.rows(), a.cols(), b.rows(), b.cols());
  require_same_place("one matrix", *a.backend(), "the other", *b.backend());
}

void require_transposition(Transpose op) {
  if (op == Transpose::none) fail("a transposition is plain or conjugate, not none");
}

template <class T>
Blocks<T> on_pattern(const LocalMatrix<T>& matrix, const Pattern& pattern) {
  const CheckedCsr<T> csr = matrix.checked_csr();
  if (!same_pattern(csr, pattern))
    fail("a matrix has another pattern, or backend, than the one that this product was prepared for");
  return Blocks<T>(csr);
}

template <class T>
LocalMatrix<T> matrix_of(const Blocks<T>& blocks) {
  return LocalMatrix<T>(blocks.to_csr().arrays());
}

}  // namespace

template <class T>
struct SparseProduct<T>::Patterns {
  Pattern a, b, product = product_pattern(a, b);
};

template <class T>
SparseProduct<T>::SparseProduct(const LocalMatrix<T>& a, const LocalMatrix<T>& b) {
  check_factors(a, b);
  patterns_ = std::make_shared<Patterns>(Patterns{a.checked_csr().owned(), b.checked_csr().owned()});
}

template <class T>
LocalMatrix<T> SparseProduct<T>::operator()(const LocalMatrix<T>& a, const LocalMatrix<T>& b) const {
  return matrix_of(on_pattern(a, patterns_->a).times(on_pattern(b, patterns_->b), patterns_->product));
}

template <class T>
struct Transposition<T>::Patterns {
  Pattern a;
  TransposedPattern transpose{a};
};

template <class T>
Transposition<T>::Transposition(const LocalMatrix<T>& a)
    : patterns_(std::make_shared<Patterns>(Patterns{a.checked_csr().owned()})) {}

template <class T>
LocalMatrix<T> Transposition<T>::operator()(const LocalMatrix<T>& a, Transpose op) const {
  require_transposition(op);
  return matrix_of(on_pattern(a, patterns_->a).transposed(patterns_->transpose, op == Transpose::conjugate));
}

template <class T>
struct GalerkinProduct<T>::Patterns {
  Pattern a, p;
  GalerkinPatterns galerkin{p, a, p};
};

template <class T>
GalerkinProduct<T>::GalerkinProduct(const LocalMatrix<T>& a, const LocalMatrix<T>& p) {
  require_square("a Galerkin product", a);
  check_factors(a, p);
  patterns_ = std::make_shared<Patterns>(Patterns{a.checked_csr().owned(), p.checked_csr().owned()});
}

template <class T>
LocalMatrix<T> GalerkinProduct<T>::operator()(const LocalMatrix<T>& a, const LocalMatrix<T>& p) const {
  const Blocks<T> fine = on_pattern(a, patterns_->a), prolongator = on_pattern(p, patterns_->p);
  return matrix_of(
      patterns_->galerkin.product(patterns_->galerkin.restriction(prolongator), fine, prolongator));
}

template <class T>
LocalMatrix<T> multiply(const LocalMatrix<T>& a, const LocalMatrix<T>& b) {
  if (a.format() != Format::dense || b.format() != Format::dense) return SparseProduct<T>(a, b)(a, b);
  LocalMatrix<T> product;
  multiply(a, b, product);
  return product;
}

template <class T>
LocalMatrix<T> transpose(const LocalMatrix<T>& a, Transpose op) {
  if (a.format() != Format::dense) return Transposition<T>(a)(a, op);
  require_transposition(op);
  LocalMatrix<T> result;
  transpose(a, result, op);
  return result;
}

#define INSTANTIATE(T)                                                            \
  template LocalMatrix<T> multiply(const LocalMatrix<T>&, const LocalMatrix<T>&); \
  template LocalMatrix<T> transpose(const LocalMatrix<T>&, Transpose);            \
  template class SparseProduct<T>;                                                \
  template class Transposition<T>;                                                \
  template class GalerkinProduct<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
