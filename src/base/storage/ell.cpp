// ELL, and HYB, which is ELL with the ends of the long rows in COO.
#include <algorithm>

#include "krylith/base/storage/layout_storage.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
EllLayout<T> checked_layout(const Ell<T>& a) {
  if (a.width < 0) fail("the width of ELL cannot be {}", a.width);
  require_size("columns", a.columns.size(), Count{a.rows} * a.width);
  require_size("values", a.values.size(), a.columns.size());
  check_indices("columns", a.columns, a.cols, -1);
  return {a.rows, a.width, a.columns, a.values};
}

template <class T>
Ell<T> first_entries(const CheckedCsr<T>& a, Index width) {
  const Count slots = Count{a.rows} * width;
  Ell<T> ell{a.rows, a.cols, width, {slots, a.backend()}, {slots, a.backend()}};
  a.backend()->run(a.rows, FillEll<T>{a.layout(), width, ell.columns, ell.values});
  return ell;
}

/// A slot is worth keeping in ELL if a third of the rows use it (Bell and Garland, SC 2009).
Index typical_width(const Pattern& a) {
  if (a.rows == 0) return 0;
  const Array<Index> sample(std::min(a.rows, 1024), a.backend());
  a.backend()->run(sample.size(), SampleRowLengths{a.view(), sample.size(), sample});
  std::vector<Index> lengths = sample.to_vector();
  const auto quantile = lengths.begin() + sample.size() * 2 / 3;
  std::nth_element(lengths.begin(), quantile, lengths.end());
  return std::min<Count>(*quantile, 3 * a.entries() / a.rows);
}

template <class T>
class HybStorage final : public FormatStorage<T> {
 public:
  HybStorage(const Hyb<T>& a, const CheckedCsr<T>& tail)
      : FormatStorage<T>(Format::hyb, a.ell.columns.bytes() + a.ell.values.bytes() + tail.bytes()),
        ell_(a.ell),
        head_(checked_layout(a.ell)),
        tail_(tail),
        // Capped, so that a segment keeps enough rows to read ELL's slots side by side.
        segments_(tail, std::min(a.ell.width, 6) + 1),
        copied_(tail.values.data() != a.coo.values.data()) {}

  void multiply(const T* x, const Epilogue<T>& out) const override {
    this->run_product(*tail_.backend(), tail_.rows,
                      CsrProduct<T>{segments_.view(), tail_.columns, tail_.values, head_, x, out});
  }
  [[nodiscard]] CheckedCsr<T> to_csr() const override {
    const Count bound = ell_.values.size() + tail_.entries();
    return CheckedCsr<T>(
               extract_csr(HybLayout<T>{head_, tail_.layout()}, ell_.rows, ell_.cols, bound, tail_.backend()))
        .canonical();
  }
  [[nodiscard]] bool copies_values() const override { return copied_; }

 private:
  Ell<T> ell_;
  EllLayout<T> head_;
  CheckedCsr<T> tail_;
  Segments segments_;
  bool copied_;
};

}  // namespace

template <class T>
FormatPtr<T> FormatOf<Ell<T>>::open(const Ell<T>& a) {
  return make_format(Format::ell, a.columns.bytes(), a, checked_layout(a));
}

template <class T>
Ell<T> FormatOf<Ell<T>>::from_csr(const CheckedCsr<T>& a, const ConvertOptions& options) {
  a.check_fill(Format::ell, options, static_cast<double>(a.rows) * a.longest_row,
               fmt::format("its longest row has {} entries", a.longest_row));
  return first_entries(a, a.longest_row);
}

template <class T>
FormatPtr<T> FormatOf<Hyb<T>>::open(const Hyb<T>& a) {
  if (a.ell.rows != a.coo.rows || a.ell.cols != a.coo.cols) {
    fail("the parts of HYB differ in shape: {} x {} and {} x {}", a.ell.rows, a.ell.cols, a.coo.rows,
         a.coo.cols);
  }
  return std::make_shared<HybStorage<T>>(a, CheckedCsr<T>(a.coo));
}

template <class T>
Hyb<T> FormatOf<Hyb<T>>::from_csr(const CheckedCsr<T>& a, const ConvertOptions&) {
  const BackendPtr& backend = a.backend();
  const Index width = typical_width(a);
  const auto [offsets, entries] = scan(a.row_lengths(width), a.entries());
  const Coo<T> tail{a.rows, a.cols, {entries, backend}, {entries, backend}, {entries, backend}};
  backend->run(a.rows, RowOfEachEntry{a.lanes(), view(offsets), tail.row_indices});
  backend->run(entries, FillTail<T>{a.layout(), view(offsets), tail.row_indices, tail.columns, tail.values});
  return {first_entries(a, width), tail};
}

#define INSTANTIATE(T)              \
  template struct FormatOf<Ell<T>>; \
  template struct FormatOf<Hyb<T>>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
