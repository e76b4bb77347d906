// Compares the library's results with the reference.
#include "krylith/kernels/epilogue.hpp"
#include "support.hpp"

namespace krylith::testing {
namespace {

void check_close(const char* what, const Numbers& actual, const Expected& expected, double epsilon) {
  const std::string fault = mismatch(actual, expected, epsilon);
  INFO(what << ": " << fault);
  CHECK(fault.empty());
}

void check_residuals(const SolveResult& result, Residuals actual, double tolerance, double epsilon) {
  INFO(result);
  const double rounding = 8 * epsilon;
  CHECK(result.status == Status::converged);
  CHECK(actual.plain <= tolerance + rounding);
  CHECK(actual.weighted <= tolerance + rounding);
  CHECK(std::abs(result.relative_residual - actual.plain) <= 0.01 * actual.plain + rounding);
}

}  // namespace

template <class T>
void check_entries(const LocalMatrix<T>& a, const Triplets& reference) {
  REQUIRE((a.rows() == reference.rows && a.cols() == reference.cols));
  Expected expected{dense(reference), std::vector<double>(Count{a.rows()} * a.cols())};
  for (Number& value : expected.values) {
    value = scalar<T>(value);
  }
  check_close("entries", dense(triplets_of(a)), expected, 0);
}

template <class T>
void check_product(const LocalMatrix<T>& a, const Triplets& reference, Index vectors, Transpose op) {
  INFO(a.rows() << " x " << a.cols() << " " << a.layout() << ", " << vectors << " vectors, op "
                << "NTC"[static_cast<int>(op)]);
  const Triplets flipped =
      op == Transpose::none ? Triplets{} : transposed(reference, op == Transpose::conjugate);
  const Triplets& applied = op == Transpose::none ? reference : flipped;
  Random random(is_complex<T>, 2);
  const Numbers x = random.numbers(Count{applied.cols} * vectors);
  const Numbers start = random.numbers(Count{applied.rows} * vectors);
  const Number alpha = random.number();
  const Expected product = multiply(applied, x, vectors);

  const auto input = vector_of<T>(x, vectors, a.backend());
  auto y = vector_of<T>(Numbers(start.size(), not_a_number), vectors, a.backend());
  op == Transpose::none ? a.apply(input, y) : a.apply(input, y, op);
  check_close("apply", numbers_of(y), product, epsilon<T>);

  y = vector_of<T>(start, vectors, a.backend());
  const T factor = scalar<T>(alpha);
  op == Transpose::none ? a.apply_add(factor, input, y) : a.apply_add(factor, input, y, op);
  check_close("apply_add", numbers_of(y), combine(alpha, product, start), epsilon<T>);
}

template <class T>
void check_all_products(const LocalMatrix<T>& a, const Triplets& reference) {
  for (const Transpose op : {Transpose::none, Transpose::plain, Transpose::conjugate}) {
    for (const Index vectors : {1, 3}) check_product(a, reference, vectors, op);
  }
}

template <class T>
void check_fused_product(const LocalMatrix<T>& a, const Triplets& reference) {
  INFO(a.rows() << " x " << a.cols() << " " << a.layout());
  Random random(is_complex<T>, 3);
  const Numbers x = random.numbers(a.cols()), b = random.numbers(a.rows());
  const Number alpha = random.number(), beta = random.number();
  const Expected expected = combine(alpha, multiply(reference, x), scaled(b, beta));

  const auto input = vector_of<T>(x, 1, a.backend()), added = vector_of<T>(b, 1, a.backend());
  LocalVector<T> y(a.rows(), T(not_a_number), a.backend()), dots(2, T(not_a_number), a.backend());
  const Prepared<T> prepared = a.prepare(1);
  a.multiply(input.data(), {.y = y.data(),
                            .alpha = scalar<T>(alpha),
                            .b = added.data(),
                            .beta = scalar<T>(beta),
                            .dot_with = added.data(),
                            .dots = dots.data()});
  const Numbers result = numbers_of(y), sums = numbers_of(dots);
  check_close("fused product", result, expected, epsilon<T>);
  check_close("fused dot", {sums[0]}, dot(b, result), 8 * epsilon<T>);
  check_close("fused norm", {sums[1]}, dot(result, result), 8 * epsilon<T>);

  // A smoother adds a second vector, which may be y itself.
  const Numbers c = random.numbers(a.rows());
  const Number gamma = random.number();
  y = vector_of<T>(c, 1, a.backend());
  a.multiply(input.data(), {.y = y.data(),
                            .alpha = scalar<T>(alpha),
                            .b = added.data(),
                            .beta = scalar<T>(beta),
                            .c = y.data(),
                            .gamma = scalar<T>(gamma)});
  check_close("fused product with c", numbers_of(y), combine(1, expected, scaled(c, gamma)), epsilon<T>);
}

template <class T>
void check_containment(const LocalMatrix<T>& a, const Triplets& reference) {
  INFO(a.layout());
  Numbers x = Random(is_complex<T>, 4).numbers(a.cols());
  // Padding tends to name the first or the last column, and a stencil's gaps lie all along x.
  for (Index j = 0; j < a.cols(); j += 97) x[j] = j % 2 ? infinity : not_a_number;
  x.back() = -infinity;
  LocalVector<T> y;
  a.apply(vector_of<T>(x, 1, a.backend()), y);
  check_close("x with NaN", numbers_of(y), multiply(reference, x), epsilon<T>);
}

template <class T>
void check_solved(const SolveResult& result, const Triplets& a, const Numbers& b, const LocalVector<T>& x,
                  double tolerance) {
  check_residuals(result, residuals(a, b, numbers_of(x)), tolerance, epsilon<T>);
}

#define INSTANTIATE(T)                                                                                   \
  template void check_entries(const LocalMatrix<T>&, const Triplets&);                                   \
  template void check_product(const LocalMatrix<T>&, const Triplets&, Index, Transpose);                 \
  template void check_all_products(const LocalMatrix<T>&, const Triplets&);                              \
  template void check_fused_product(const LocalMatrix<T>&, const Triplets&);                             \
  template void check_containment(const LocalMatrix<T>&, const Triplets&);                               \
  template void check_solved(const SolveResult&, const Triplets&, const Numbers&, const LocalVector<T>&, \
                             double);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith::testing
