#include "krylith/base/storage/layout_storage.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith {

template <class T>
FormatPtr<T> FormatOf<Dia<T>>::open(const Dia<T>& a) {
  const auto count = static_cast<Index>(a.offsets.size());
  require_size("values", a.values.size(), a.offsets.size() * a.rows);
  return make_format(Format::dia, a.offsets.bytes(), a,
                     kernels::DiaLayout<T>{a.rows, a.cols, count, a.offsets, a.values});
}

template <class T>
Dia<T> FormatOf<Dia<T>>::from_csr(const CheckedCsr<T>& a, const ConvertOptions& options) {
  const Count most = std::min<double>(a.fill_limit(Format::dia, options) / std::max(a.rows, 1), max_index);
  const auto found = a.diagonals(most);
  if (!found) {
    a.check_fill(Format::dia, options, (most + 1.0) * a.rows,
                 fmt::format("it has more than {} diagonals", most));
  }
  std::vector<Index> offsets;
  for (const auto& diagonal : found.value()) offsets.push_back(diagonal.offset);
  const auto count = static_cast<Index>(offsets.size());
  Dia<T> dia{
      a.rows, a.cols, Array<Index>(std::move(offsets)).on(a.backend()), {Count{count} * a.rows, a.backend()}};
  a.backend()->run(a.rows, kernels::FillDia<T>{a.layout(), count, dia.offsets, dia.values});
  return dia;
}

#define INSTANTIATE(T) template struct FormatOf<Dia<T>>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
