#include <algorithm>

#include "krylith/base/vectors/support.hpp"
#include "krylith/kernels/vectors/updates.hpp"

namespace krylith::detail {
namespace {

using kernels::max_terms;

template <class Wide>
void with_vector(const VectorTerm<Wide>& term, const auto& use) {
  term.wide != nullptr ? use(*term.wide) : use(*term.single);
}

/// Null if the term's vector is of the other precision.
template <class T>
const T* data_as(const VectorTerm<InDouble<T>>& term) {
  if constexpr (std::is_same_v<T, InDouble<T>>) {
    return term.wide != nullptr ? term.wide->data() : nullptr;
  } else {
    return term.single != nullptr ? term.single->data() : nullptr;
  }
}

template <class T>
bool suits_precision(const VectorTerm<InDouble<T>>& term) {
  if constexpr (!std::is_same_v<T, InDouble<T>>) {
    const double size = std::abs(term.factor);
    if (size < std::numeric_limits<float>::min() || size > std::numeric_limits<float>::max()) return false;
  }
  return data_as<T>(term) != nullptr;
}

template <int Terms, class T>
void add_plain(const VectorTerm<InDouble<T>>* const* terms, LocalVector<T>& result) {
  kernels::AddTerms<T, Terms> add{result};
  for (int k = 0; k < Terms; ++k)
    add.factors[k] = static_cast<T>(terms[k]->factor), add.x[k] = data_as<T>(*terms[k]);
  write_elements(result, std::ranges::count(add.x, add.y.pointer, &kernels::In<T>::pointer) > 0, add);
}

template <class T>
void add_mixed(const VectorTerm<InDouble<T>>* const* terms, int count, LocalVector<T>& result) {
  kernels::AddMixedTerms<T> add{result};
  for (int k = 0; k < count; ++k) {
    add.factors[k] = terms[k]->factor;
    add.singles[k] = data_as<InSingle<T>>(*terms[k]), add.doubles[k] = data_as<InDouble<T>>(*terms[k]);
  }
  const auto is_result = [&](const auto* term) { return data_as<T>(*term) == result.data(); };
  write_elements(result, std::any_of(terms, terms + count, is_result), add);
}

/// A term whose factor is zero is not read, so that a NaN in it does no harm.
template <class T>
void add_in_one_pass(const VectorTerm<InDouble<T>>* terms, int count, LocalVector<T>& result) {
  const VectorTerm<InDouble<T>>* kept[max_terms];
  int size = 0;
  bool plain = true;
  Count bytes = result.array().bytes();
  for (const auto* term = terms; term != terms + count; ++term) {
    if (term->factor == 0.0) continue;
    kept[size++] = term;
    plain = plain && suits_precision<T>(*term);
    with_vector(*term, [&](const auto& x) { bytes += x.array().bytes(); });
  }
  if (size == 0) return result.fill(T{});
  static constexpr std::string_view names[] = {"scale", "sum of 2 vectors", "sum of 3 vectors",
                                               "sum of 4 vectors"};
  const ProfileScope scope(names[size - 1], *result.backend(), bytes);
  switch (plain ? size : 0) {
    case 1: return add_plain<1>(kept, result);
    case 2: return add_plain<2>(kept, result);
    case 3: return add_plain<3>(kept, result);
    case 4: return add_plain<4>(kept, result);
    default: return add_mixed(kept, size, result);
  }
}

/// The running sum is a temporary, because a later term may be the result itself.
template <class T>
void add_in_passes(const VectorTerm<InDouble<T>>* terms, int count, LocalVector<T>& result) {
  LocalVector<InDouble<T>> running;
  make_if_empty(result, running);
  add_in_one_pass(terms, max_terms, running);
  for (int first = max_terms; first < count; first += max_terms - 1) {
    VectorTerm<InDouble<T>> next[max_terms] = {{.factor = 1, .wide = &running}};
    const int size = std::min(max_terms - 1, count - first);
    std::copy_n(terms + first, size, next + 1);
    first + size == count ? add_in_one_pass(next, size + 1, result)
                          : add_in_one_pass(next, size + 1, running);
  }
}

}  // namespace

template <class T>
void assign_terms(const VectorTerm<InDouble<T>>* terms, int count, LocalVector<T>& result) {
  const auto add = [&](LocalVector<T>& sum) {
    count <= max_terms ? add_in_one_pass(terms, count, sum) : add_in_passes(terms, count, sum);
  };
  if (result.size() > 0) {
    for (int k = 0; k < count; ++k) with_vector(terms[k], [&](const auto& x) { check_output(x, result); });
    return add(result);
  }
  LocalVector<T> made;
  with_vector(terms[0], [&](const auto& x) { make_if_empty(x, made); });
  for (int k = 1; k < count; ++k) with_vector(terms[k], [&](const auto& x) { require_alike(made, x); });
  add(made);
  result = std::move(made);
}

template <class Wide>
Wide divided_factor(Wide factor, Wide divisor) {
  const Wide quotient = factor / divisor;
  if (std::isinf(std::abs(quotient)) && std::isfinite(std::abs(factor)))
    fail("a divisor of size {} is too small to have a reciprocal; use /=, which divides", std::abs(divisor));
  return quotient;
}

#define INSTANTIATE(T) template void assign_terms(const VectorTerm<InDouble<T>>*, int, LocalVector<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)
template double divided_factor(double, double);
template std::complex<double> divided_factor(std::complex<double>, std::complex<double>);

}  // namespace krylith::detail
