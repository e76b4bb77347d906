#include "krylith/base/storage/layout_storage.hpp"

namespace krylith {

template <class T>
FormatPtr<T> FormatOf<Dense<T>>::open(const Dense<T>& a) {
  require_size("values", a.values.size(), Count{a.rows} * a.cols);
  return make_format(Format::dense, 0, a, kernels::DenseLayout<T>{a.cols, a.values});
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
