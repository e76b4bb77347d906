#include "krylith/base/dense/algebra.hpp"

#include "krylith/base/dense/checks.hpp"

namespace krylith {
namespace {

/// Has write(arrays) fill C, which must be of this shape beside A, or else 0 x 0.
template <class T, class Write>
void write_result(Index rows, Index cols, const Dense<T>& a, LocalMatrix<T>& c, Write write) {
  if (c.rows() == 0 && c.cols() == 0 && (rows > 0 || cols > 0 || c.format() != Format::dense)) {
    Dense<T> made = make_dense<T>(rows, cols, a.order, a.values.backend());
    write(made, true);
    c = LocalMatrix<T>(std::move(made));
    return;
  }
  if (c.rows() != rows || c.cols() != cols)
    fail("C is {} x {}, but the result is {} x {}", c.rows(), c.cols(), rows, cols);
  const Dense<T>& z = c.template arrays<Dense>();
  require_same_place("C", *z.values.backend(), "A", *a.values.backend());
  write(z, false);
  c.values_changed();
}

template <class T>
bool are_the_same(const Dense<T>& a, const Dense<T>& b) {
  return a.values.data() == b.values.data() && a.row_stride() == b.row_stride() &&
         a.column_stride() == b.column_stride();
}

}  // namespace

template <class T>
void multiply(const LocalMatrix<T>& a, const LocalMatrix<T>& b, LocalMatrix<T>& c,
              const ProductOptions<T>& options) {
  DenseOperand<T> left(a.template arrays<Dense>(), options.a), right(b.template arrays<Dense>(), options.b);
  const Dense<T>&x = left.entries, &y = right.entries;
  if (x.cols != y.rows)
    fail("a {} x {} matrix cannot multiply a {} x {} one", x.rows, x.cols, y.rows, y.cols);
  require_same_place("one matrix", *x.values.backend(), "the other", *y.values.backend());
  write_result(x.rows, y.cols, a.template arrays<Dense>(), c, [&](const Dense<T>& z, bool is_new) {
    require_apart("C", z, "A", x);
    require_apart("C", z, "B", y);
    multiply_add(options.alpha, std::move(left), std::move(right), is_new ? T{} : options.beta, z);
  });
}

template <class T>
void add(std::type_identity_t<T> alpha, const LocalMatrix<T>& a, std::type_identity_t<T> beta,
         const LocalMatrix<T>& b, LocalMatrix<T>& c) {
  const Dense<T>&x = a.template arrays<Dense>(), &y = b.template arrays<Dense>();
  if (x.rows != y.rows || x.cols != y.cols)
    fail("a {} x {} matrix cannot be added to a {} x {} one", x.rows, x.cols, y.rows, y.cols);
  require_same_place("one matrix", *x.values.backend(), "the other", *y.values.backend());
  write_result(x.rows, x.cols, x, c, [&](const Dense<T>& z, bool /*is_new*/) {
    if (!are_the_same(z, x)) require_apart("the sum", z, "one of its terms", x);
    if (!are_the_same(z, y)) require_apart("the sum", z, "one of its terms", y);
    combine(alpha, x, beta, y, z);
  });
}

template <class T>
void transpose(const LocalMatrix<T>& a, LocalMatrix<T>& c, Transpose op) {
  const DenseOperand<T> x(a.template arrays<Dense>(), op);
  write_result(x.entries.rows, x.entries.cols, a.template arrays<Dense>(), c,
               [&](const Dense<T>& z, bool /*is_new*/) {
                 require_apart("C", z, "A", x.entries);
                 assign(x, z);
               });
}

template <class T>
LocalMatrix<T> reordered(const LocalMatrix<T>& a, Order order) {
  return LocalMatrix<T>(copy_of<T>(a.template arrays<Dense>(), order));
}

template <class T>
LocalMatrix<T> operator*(std::type_identity_t<T> factor, const LocalMatrix<T>& a) {
  LocalMatrix<T> multiple;
  if (a.format() == Format::dense) {
    add(factor, a, 0, a, multiple);
  } else {
    multiple = a.clone();
    multiple.scale(factor);
  }
  return multiple;
}

#define INSTANTIATE(T)                                                                       \
  template void multiply(const LocalMatrix<T>&, const LocalMatrix<T>&, LocalMatrix<T>&,      \
                         const ProductOptions<T>&);                                          \
  template void add<T>(T, const LocalMatrix<T>&, T, const LocalMatrix<T>&, LocalMatrix<T>&); \
  template void transpose(const LocalMatrix<T>&, LocalMatrix<T>&, Transpose);                \
  template LocalMatrix<T> reordered(const LocalMatrix<T>&, Order);                           \
  template LocalMatrix<T> operator*<T>(T, const LocalMatrix<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
