// Modified CSR. It multiplies as HYB does, with the diagonal as an ELL part of one slot.
#include "krylith/base/storage/layout_storage.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
class McsrStorage final : public FormatStorage<T> {
 public:
  McsrStorage(const Array<T>& diagonal, const CheckedCsr<T>& others)
      : FormatStorage<T>(Format::mcsr, diagonal.bytes() + others.rows * sizeof(Index) + others.bytes()),
        diagonal_(diagonal),
        columns_(others.rows, others.backend()),
        others_(others),
        segments_(others, 2) {
    others.backend()->run(others.rows, CountUp{columns_, others.cols});
  }

  void multiply(const T* x, const Epilogue<T>& out) const override {
    const EllLayout<T> head{others_.rows, 1, columns_, diagonal_};
    this->run_product(*others_.backend(), others_.rows,
                      CsrProduct<T>{segments_.view(), others_.columns, others_.values, head, x, out});
  }
  [[nodiscard]] CheckedCsr<T> to_csr() const override {
    const McsrLayout<T> layout{others_.cols, diagonal_, others_.layout()};
    const Count bound = others_.entries() + others_.rows;
    return CheckedCsr<T>(extract_csr(layout, others_.rows, others_.cols, bound, others_.backend()))
        .canonical();
  }

 private:
  Array<T> diagonal_;
  Array<Index> columns_;
  CheckedCsr<T> others_;
  Segments segments_;
};

}  // namespace

template <class T>
FormatPtr<T> FormatOf<Mcsr<T>>::open(const Mcsr<T>& a) {
  require_size("diagonal", a.diagonal.size(), a.rows);
  return std::make_shared<McsrStorage<T>>(a.diagonal, CheckedCsr<T>(a.off_diagonal()));
}

template <class T>
Mcsr<T> FormatOf<Mcsr<T>>::from_csr(const CheckedCsr<T>& a, const ConvertOptions&) {
  const Array<T> diagonal(a.rows, a.backend());
  a.backend()->run(a.rows, ExtractDiagonal<T>{a.layout(), diagonal});
  const Csr<T> others =
      extract_csr(OffDiagonalLayout<T>{a.layout()}, a.rows, a.cols, a.entries(), a.backend());
  return {a.rows, a.cols, diagonal, others.row_offsets, others.columns, others.values};
}

#define INSTANTIATE(T) template struct FormatOf<Mcsr<T>>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
