// CSR, and COO, which gets row offsets so that its product needs neither atomics nor its row indices.
#include "krylith/base/storage/layout_storage.hpp"

namespace krylith {
namespace {

template <class T>
class CompressedStorage final : public FormatStorage<T> {
 public:
  CompressedStorage(Format format, const CheckedCsr<T>& csr, const Array<T>& given)
      : FormatStorage<T>(format, csr.bytes()),
        csr_(csr),
        segments_(csr),
        copied_(csr.values.data() != given.data()) {}

  void multiply(const T* x, const kernels::Epilogue<T>& out) const override {
    this->run_product(*csr_.backend(), csr_.rows,
                      kernels::CsrProduct<T>{segments_.view(), csr_.columns, csr_.values, {}, x, out});
  }
  [[nodiscard]] StoragePtr<T> for_bundles(bool may_copy) const override {
    // A device gives a row one warp at most, and would wait for the hubs of a graph.
    const bool has_hubs = csr_.longest_row > std::max<Count>(2500, csr_.entries() / 4000);
    return has_hubs && !may_copy && !csr_.backend()->is_host() ? nullptr : make_csr_for_bundles(csr_);
  }
  [[nodiscard]] CheckedCsr<T> to_csr() const override { return csr_.canonical(); }
  [[nodiscard]] bool copies_values() const override { return copied_; }

 private:
  CheckedCsr<T> csr_;
  Segments segments_;
  bool copied_;
};

}  // namespace

template <class T>
StoragePtr<T> make_csr_storage(const CheckedCsr<T>& a) {
  return std::make_shared<CompressedStorage<T>>(Format::csr, a, a.values);
}

template <class T>
StoragePtr<T> make_csr_for_bundles(const CheckedCsr<T>& a) {
  return private_storage("csr, bundled", a.bytes(), a.backend(), a.rows,
                         kernels::CsrBundleProduct<T>{{{}, a.layout()}, a.entries()}, a);
}

template <class T>
FormatPtr<T> FormatOf<Csr<T>>::open(const Csr<T>& a) {
  return std::make_shared<CompressedStorage<T>>(Format::csr, CheckedCsr<T>(a), a.values);
}

template <class T>
Csr<T> FormatOf<Csr<T>>::from_csr(const CheckedCsr<T>& a, const ConvertOptions&) {
  return a.arrays();
}

template <class T>
FormatPtr<T> FormatOf<Coo<T>>::open(const Coo<T>& a) {
  return std::make_shared<CompressedStorage<T>>(Format::coo, CheckedCsr<T>(a), a.values);
}

template <class T>
Coo<T> FormatOf<Coo<T>>::from_csr(const CheckedCsr<T>& a, const ConvertOptions&) {
  return {a.rows, a.cols, a.row_of_each_entry(), a.columns, a.values};
}

#define INSTANTIATE(T)                                               \
  template StoragePtr<T> make_csr_storage(const CheckedCsr<T>&);     \
  template StoragePtr<T> make_csr_for_bundles(const CheckedCsr<T>&); \
  template struct FormatOf<Csr<T>>;                                  \
  template struct FormatOf<Coo<T>>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
