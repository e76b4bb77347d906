// What every test of the library includes: the way between the reference and the library's objects.
// It is compiled once for each scalar type, which keeps the tests themselves quick to build.
#pragma once

#include "catch.hpp"
#include "environment.hpp"
#include "krylith/krylith.hpp"
#include "problems.hpp"

namespace krylith::testing {

using ComplexFloat = std::complex<float>;
using ComplexDouble = std::complex<double>;

/// A test that runs for each of the four scalar types, as TestType.
#define SCALAR_TEST_CASE(name, tags) \
  TEMPLATE_TEST_CASE(name, tags, float, double, ComplexFloat, ComplexDouble)

inline constexpr std::array all_formats = {Format::dense, Format::csr, Format::coo,  Format::ell,
                                           Format::hyb,   Format::dia, Format::bcsr, Format::mcsr};
inline constexpr std::array all_methods = {Method::cg, Method::bicgstab, Method::gmres, Method::fgmres};
inline constexpr std::array all_coarsenings = {Coarsening::smoothed_aggregation, Coarsening::aggregation,
                                               Coarsening::pairwise, Coarsening::classical};
inline constexpr std::array all_cycles = {Cycle::v, Cycle::w, Cycle::f, Cycle::k};
inline constexpr std::array all_smoothers = {Smoother::chebyshev, Smoother::jacobi, Smoother::l1_jacobi,
                                             Smoother::gauss_seidel};
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

template <class T>
inline constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();

template <class T>
T scalar(Number z) {
  if constexpr (is_complex<T>) {
    return T(z);
  } else {
    return static_cast<T>(z.real());
  }
}

template <class T>
Array<T> array_of(std::vector<T> values, const BackendPtr& backend = tested()) {
  return Array<T>(std::move(values)).on(backend);
}

/// Keeps the order of the entries in each row, and their repeats.
template <class T>
Csr<T> csr_of(const Triplets& a, const BackendPtr& backend = tested());
template <class T>
Coo<T> coo_of(const Triplets& a, const BackendPtr& backend = tested());
template <class T>
LocalMatrix<T> matrix_of(const Triplets& a, const BackendPtr& backend = tested());
/// Converted from CSR, however much padding that takes.
template <class T>
LocalMatrix<T> matrix_of(const Triplets& a, Format format, const BackendPtr& backend = tested());
template <class T>
LocalVector<T> vector_of(const Numbers& values, Index columns = 1, const BackendPtr& backend = tested());

template <class T>
Numbers numbers_of(const LocalVector<T>& x);
/// Reads the matrix's arrays as the documentation of its format describes them.
template <class T>
Triplets triplets_of(const LocalMatrix<T>& a);

/// Checks the shape and every value, which must be the reference's rounded to T.
template <class T>
void check_entries(const LocalMatrix<T>& a, const Triplets& reference);
/// Checks y = op(A) x on a y full of NaN, and y += alpha op(A) x.
template <class T>
void check_product(const LocalMatrix<T>& a, const Triplets& reference, Index vectors = 1,
                   Transpose op = Transpose::none);
/// The same for every op, on a vector and on a block.
template <class T>
void check_all_products(const LocalMatrix<T>& a, const Triplets& reference);
/// Checks the product that solvers use, which also adds two vectors and yields two dots.
template <class T>
void check_fused_product(const LocalMatrix<T>& a, const Triplets& reference);
/// Checks that a NaN or an infinity in x reaches just the rows that have its column.
template <class T>
void check_containment(const LocalMatrix<T>& a, const Triplets& reference);

/// Checks that the solve converged, and that x bears that out.
template <class T>
void check_solved(const SolveResult& result, const Triplets& a, const Numbers& b, const LocalVector<T>& x,
                  double tolerance = sizeof(Real<T>) == 4 ? 1e-5 : 1e-8);

/// The message of the error of this type that the call throws.
template <class Error = InvalidArgument>
std::string error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace krylith::testing

namespace Catch {

template <>
struct StringMaker<krylith::Status> {
  static std::string convert(krylith::Status status) { return std::string(to_string(status)); }
};

template <>
struct StringMaker<krylith::Method> {
  static std::string convert(krylith::Method method) { return std::string(to_string(method)); }
};

template <>
struct StringMaker<krylith::Format> {
  static std::string convert(krylith::Format format) { return std::string(to_string(format)); }
};

template <>
struct StringMaker<krylith::Coarsening> {
  static std::string convert(krylith::Coarsening choice) {
    return std::string(krylith::coarsening_names.at(static_cast<int>(choice)));
  }
};

template <>
struct StringMaker<krylith::Cycle> {
  static std::string convert(krylith::Cycle choice) {
    return std::string(krylith::cycle_names.at(static_cast<int>(choice)));
  }
};

template <>
struct StringMaker<krylith::Smoother> {
  static std::string convert(krylith::Smoother choice) {
    return std::string(krylith::smoother_names.at(static_cast<int>(choice)));
  }
};

}  // namespace Catch
