// What follows from a layout's for_each alone: its product, and its conversion to CSR.
#pragma once

#include "krylith/base/storage/storage.hpp"
#include "krylith/kernels/conversion.hpp"
#include "krylith/kernels/product.hpp"

namespace krylith {

/// The entries of a layout that holds at most `bound` of them, row by row, in its own order.
template <class Layout, class T = typename Layout::Scalar>
Csr<T> extract_csr(const Layout& layout, Index rows, Index cols, Count bound, const BackendPtr& backend) {
  const Array<Index> lengths(rows, backend);
  backend->run(rows, kernels::CountEntries<Layout>{layout, lengths});
  const auto [offsets, entries] = scan(lengths, bound);
  Csr<T> csr{rows, cols, offsets, {entries, backend}, {entries, backend}};
  backend->run(rows, kernels::CopyEntries<Layout>{layout, view(offsets), csr.columns, csr.values});
  return csr;
}

template <class Arrays, class Layout, class T = typename Layout::Scalar>
class LayoutStorage final : public FormatStorage<T> {
 public:
  LayoutStorage(Format format, Count index_bytes, const Arrays& arrays, const Layout& layout)
      : FormatStorage<T>(format, index_bytes + arrays.values.bytes()), arrays_(arrays), layout_(layout) {}

  void multiply(const T* x, const kernels::Epilogue<T>& out) const override {
    arrays_.values.backend()->run(arrays_.rows, kernels::Product<Layout>{layout_, x, out});
  }
  [[nodiscard]] CheckedCsr<T> to_csr() const override {
    const Array<T>& values = arrays_.values;
    return CheckedCsr<T>(extract_csr(layout_, arrays_.rows, arrays_.cols, values.size(), values.backend()))
        .canonical();
  }

 private:
  Arrays arrays_;
  Layout layout_;
};

template <class Arrays, class Layout>
auto make_format(Format format, Count index_bytes, const Arrays& arrays, const Layout& layout) {
  return std::make_shared<LayoutStorage<Arrays, Layout>>(format, index_bytes, arrays, layout);
}

/// A private layout, with the arrays that it points into.
template <class Layout, class T = typename Layout::Scalar>
class PrivateStorage final : public Storage<T> {
 public:
  PrivateStorage(std::string name, Count bytes, const Pattern& pattern, const Layout& layout, auto... arrays)
      : Storage<T>(std::move(name), bytes),
        backend_(pattern.backend()),
        rows_(pattern.rows),
        layout_(layout),
        arrays_(std::make_shared<std::tuple<decltype(arrays)...>>(std::move(arrays)...)) {}

  void multiply(const T* x, const kernels::Epilogue<T>& out) const override {
    backend_->run(rows_, kernels::Product<Layout>{layout_, x, out});
  }

 private:
  BackendPtr backend_;
  Index rows_;
  Layout layout_;
  std::shared_ptr<const void> arrays_;
};

}  // namespace krylith
