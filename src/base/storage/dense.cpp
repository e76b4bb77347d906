#include "krylith/base/dense/arrays.hpp"
#include "krylith/base/storage/layout_storage.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith {

template <class T>
FormatPtr<T> FormatOf<Dense<T>>::open(const Dense<T>& a) {
  if (a.order != Order::row_major && a.order != Order::column_major)
    fail("{} is not an order of storage", static_cast<int>(a.order));
  if (a.leading_dimension == 0) {
    require_size("values", a.values.size(), a.entries());
  } else if (a.leading_dimension < a.line_length()) {
    fail("the leading dimension is {}, but each {} has {} entries", a.leading_dimension,
         a.by_rows() ? "row" : "column", a.line_length());
  } else if (a.values.size() < a.span()) {
    fail("the array 'values' has {} elements, but should have at least {}", a.values.size(), a.span());
  }
  const Count gap_bytes = a.values.bytes() - a.entries() * Count{sizeof(T)};  // Products do not read these.
  return make_format(Format::dense, -gap_bytes, a, layout_of(a));
}

template <class T>
Dense<T> FormatOf<Dense<T>>::from_csr(const CheckedCsr<T>& a, const ConvertOptions& options) {
  const Count size = Count{a.rows} * a.cols;
  a.check_fill(Format::dense, options, size, "it is large and sparse");
  Dense<T> dense{a.rows, a.cols, {size, a.backend()}};
  a.backend()->run(a.rows, kernels::ScatterToDense<T>{a.layout(), a.cols, dense.values});
  return dense;
}

#define INSTANTIATE(T) template struct FormatOf<Dense<T>>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
