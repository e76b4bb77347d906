#include "krylith/base/dense/factored.hpp"

#include "krylith/base/dense/arrays.hpp"
#include "krylith/base/operands.hpp"
#include "krylith/base/unfused.hpp"
#include "krylith/kernels/dense/factors.hpp"

namespace krylith {
namespace {

using kernels::Factorization;

std::string name_of_matrix(Index index) {
  return index < 0 ? "the matrix" : fmt::format("matrix {} of the batch", index);
}

}  // namespace

template <class T>
Factored<T>::Factored(Factorization kind, Index count, Index rows, Index cols, BackendPtr backend)
    : kind_(kind),
      equations_(Count{count} * rows),
      unknowns_(Count{count} * cols),
      backend_(std::move(backend)) {
  if (kind != Factorization::qr && rows != cols)
    fail("the matrix is {} x {}, but {} needs a square one", rows, cols, Factored::name());
  if (rows < cols) fail("the matrix is {} x {}, but qr needs at least as many rows as columns", rows, cols);
  if (Count{count} * rows > max_index)
    fail("{} matrices of {} rows have more rows than a vector can; split the batch", count, rows);
}

template <class T>
std::string Factored<T>::name() const {
  return kind_ == Factorization::cholesky ? "cholesky" : kind_ == Factorization::lu ? "lu" : "qr";
}

template <class T>
void Factored<T>::solve(const LocalVector<T>& b, LocalVector<T>& x) const {
  check_operands(rows(), cols(), backend_, "b", b, "x", x);
  multiply_block(1, b, false, x);
}

template <class T>
LocalVector<T> Factored<T>::solve(const LocalVector<T>& b) const {
  LocalVector<T> x;
  solve(b, x);
  return x;
}

template <class T>
void Factored<T>::multiply(const T* x, const kernels::Epilogue<T>& out) const {
  multiply_unfused(backend_, unknowns_, out, [&](T* y) {
    if (unknowns_ > 0) substitute(x, y, 1);
  });
}

template <class T>
void Factored<T>::multiply_block(T alpha, const LocalVector<T>& x, bool add, LocalVector<T>& y) const {
  if (add || alpha != T{1}) return Operator<T>::multiply_block(alpha, x, add, y);
  if (unknowns_ > 0) substitute(x.data(), y.data(), x.columns());
}

template <class T>
void Factored<T>::require_finite_entries(const Dense<T>& a, Index index) const {
  const Dense<T> read =
      kind_ == Factorization::cholesky ? part_of(a, kernels::DensePart::lower) : packed(a, a.order);
  const auto fault = reduce(backend_, read.entries(), kernels::FindNotFinite<T>{read.values});
  if (!fault) return;
  const Count line = fault.position() / read.line_length(), place = fault.position() % read.line_length();
  fail("entry ({}, {}) of {} (counted from 0) is not finite", read.by_rows() ? line : place,
       read.by_rows() ? place : line, name_of_matrix(index));
}

template <class T>
void Factored<T>::report(const Dense<T>& a, Index pivot, Index index) const {
  require_finite_entries(a, index);
  const std::string matrix = name_of_matrix(index);
  const auto message = [&](const char* is, const char* pivot_is) {
    return fmt::format("{} is {}: pivot {} (counted from 0) is {}, up to rounding", matrix, is, pivot,
                       pivot_is);
  };
  const Index place = std::max(index, 0);
  if (kind_ == Factorization::cholesky)
    throw NotPositiveDefinite(message("not positive definite", "negative or zero"), pivot, place);
  throw SingularMatrix(message(a.rows == a.cols ? "singular" : "not of full rank", "zero"), pivot, place);
}

#define INSTANTIATE(T) template class Factored<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
