// Sums of scaled vectors. They are computed when assigned: up to four terms in one pass, with no temporary.
#pragma once

#include <array>
#include <memory>

#include "krylith/utils/types.hpp"

namespace krylith {

template <class T>
class LocalVector;

/// A factor, and a vector of either precision. Wide is double or its complex form.
template <class Wide>
struct VectorTerm {
  Wide factor;
  const LocalVector<InSingle<Wide>>* single = nullptr;
  const LocalVector<Wide>* wide = nullptr;
  std::shared_ptr<const void> owner = nullptr;  ///< Of a vector that was a temporary
};

/// Refers to the named vectors in it, which must outlive it. T is the widest of their scalar types.
template <class T, int Terms>
struct VectorExpression {
  using Scalar = T;
  std::array<VectorTerm<InDouble<T>>, Terms> terms;
};

namespace detail {

template <class T>
void assign_terms(const VectorTerm<InDouble<T>>* terms, int count, LocalVector<T>& result);

/// Throws InvalidArgument if the quotient overflows.
template <class Wide>
Wide divided_factor(Wide factor, Wide divisor);

template <class T>
VectorExpression<T, 1> as_expression(const LocalVector<T>& x) {
  if constexpr (std::is_same_v<T, InDouble<T>>) {
    return {{{{.factor = 1, .wide = &x}}}};
  } else {
    return {{{{.factor = 1, .single = &x}}}};
  }
}

template <class T>
VectorExpression<T, 1> as_expression(LocalVector<T>&& x) {
  const auto owner = std::make_shared<const LocalVector<T>>(std::move(x));
  VectorExpression<T, 1> expression = as_expression(*owner);
  expression.terms[0].owner = owner;
  return expression;
}

template <class T, int Terms>
VectorExpression<T, Terms> as_expression(VectorExpression<T, Terms> expression) {
  return expression;
}

template <class X>
using FactorOf = InDouble<typename decltype(as_expression(std::declval<X>()))::Scalar>;

template <class T, int M, class U, int N>
auto join(VectorExpression<T, M>&& a, VectorExpression<U, N>&& b) {
  VectorExpression<Wider<T, U>, M + N> sum;
  for (int k = 0; k < M; ++k) sum.terms[k] = std::move(a.terms[k]);
  for (int k = 0; k < N; ++k) sum.terms[M + k] = std::move(b.terms[k]);
  return sum;
}

}  // namespace detail

/// A vector or an expression.
template <class X>
concept VectorOperand = requires {
  typename detail::FactorOf<X>;
};

/// Precisions may mix, but real and complex vectors may not.
template <class X, class Y>
concept MatchingOperands = std::is_same_v<detail::FactorOf<X>, detail::FactorOf<Y>>;

template <VectorOperand X>
auto operator*(detail::FactorOf<X> factor, X&& x) {
  auto expression = detail::as_expression(std::forward<X>(x));
  for (auto& term : expression.terms) term.factor *= factor;
  return expression;
}

template <VectorOperand X>
auto operator*(X&& x, detail::FactorOf<X> factor) {
  return factor * std::forward<X>(x);
}

/// Multiplies by the reciprocal, unlike LocalVector's /=.
template <VectorOperand X>
auto operator/(X&& x, detail::FactorOf<X> divisor) {
  auto expression = detail::as_expression(std::forward<X>(x));
  for (auto& term : expression.terms) term.factor = detail::divided_factor(term.factor, divisor);
  return expression;
}

template <VectorOperand X>
auto operator-(X&& x) {
  return -1.0 * std::forward<X>(x);
}

template <class X, class Y>
requires MatchingOperands<X, Y>
auto operator+(X&& x, Y&& y) {
  return detail::join(detail::as_expression(std::forward<X>(x)), detail::as_expression(std::forward<Y>(y)));
}

template <class X, class Y>
requires MatchingOperands<X, Y>
auto operator-(X&& x, Y&& y) { return std::forward<X>(x) + -std::forward<Y>(y); }

}  // namespace krylith
