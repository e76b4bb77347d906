// What follows from a layout's for_each alone: its product, and its conversion to CSR.
#pragma once

#include "krylith/base/storage/storage.hpp"
#include "krylith/kernels/columns/bundle.hpp"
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

template <class Kernel, class T>
class PrivateStorage final : public Storage<T> {
 public:
  PrivateStorage(std::string name, Count bytes, BackendPtr backend, Count n, const Kernel& kernel,
                 std::shared_ptr<const void> arrays)
      : Storage<T>(std::move(name), bytes),
        backend_(std::move(backend)),
        n_(n),
        kernel_(kernel),
        arrays_(std::move(arrays)) {}

  void multiply(const T* x, const kernels::Epilogue<T>& out) const override {
    Kernel kernel = kernel_;
    kernel.x = x, kernel.out = out;
    this->run_product(*backend_, n_, kernel);
  }
  [[nodiscard]] StoragePtr<T> for_bundles(bool may_copy) const override {
    using Stencil = kernels::StencilLayout<T>;
    if constexpr (std::is_same_v<Kernel, kernels::Product<Stencil>>) {
      return std::make_shared<PrivateStorage<kernels::BundleProduct<Stencil>, T>>(
          "stencil, bundled", this->bytes(), backend_, n_, kernels::BundleProduct<Stencil>{{}, kernel_.a},
          arrays_);
    } else if constexpr (requires { kernel_.a.tile_rows; }) {
      if (!may_copy) return nullptr;
      const Csr<T> csr = extract_csr(kernels::TileEntries<decltype(kernel_.a)>{kernel_.a}, n_, max_index,
                                     this->bytes() / sizeof(T), backend_);
      return make_csr_for_bundles<T>(
          {Pattern::trusted(csr.rows, csr.cols, csr.row_offsets, csr.columns), csr.values});
    } else {
      return nullptr;
    }
  }

 private:
  BackendPtr backend_;
  Count n_;
  Kernel kernel_;
  std::shared_ptr<const void> arrays_;
};

/// A private layout: its product, to be launched over n indices, and the arrays that this points into.
template <class Kernel, class... Arrays>
auto private_storage(std::string name, Count bytes, const BackendPtr& backend, Count n, const Kernel& kernel,
                     const Arrays&... arrays) {
  return std::make_shared<PrivateStorage<Kernel, typename decltype(kernel.out)::Scalar>>(
      std::move(name), bytes, backend, n, kernel, std::make_shared<std::tuple<Arrays...>>(arrays...));
}

template <class Arrays, class Layout, class T = typename Layout::Scalar>
class LayoutStorage final : public FormatStorage<T> {
 public:
  LayoutStorage(Format format, Count index_bytes, const Arrays& arrays, const Layout& layout)
      : FormatStorage<T>(format, index_bytes + arrays.values.bytes()), arrays_(arrays), layout_(layout) {}

  void multiply(const T* x, const kernels::Epilogue<T>& out) const override {
    this->run_product(*arrays_.values.backend(), arrays_.rows, kernels::Product<Layout>{layout_, x, out});
  }
  [[nodiscard]] StoragePtr<T> for_bundles(bool /*may_copy*/) const override {
    if constexpr (std::is_same_v<Layout, kernels::DenseLayout<T>>) {
      return nullptr;
    } else {
      return private_storage(this->name() + ", bundled", this->bytes(), arrays_.values.backend(),
                             arrays_.rows, kernels::BundleProduct<Layout>{{}, layout_}, arrays_);
    }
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

}  // namespace krylith
