// A matrix that is ready for products: one layout, on one backend.
#pragma once

#include "krylith/base/profiler.hpp"
#include "krylith/base/storage/checked_csr.hpp"

namespace krylith {

template <class T>
class Storage {
 public:
  Storage(std::string name, Count bytes) : name_(std::move(name)), bytes_(bytes) {}
  virtual ~Storage() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  /// What one product reads of the matrix.
  [[nodiscard]] Count bytes() const { return bytes_; }
  virtual void multiply(const T* x, const kernels::Epilogue<T>& out) const = 0;
  /// The same matrix, for products in which every vector is a bundle (kernels/columns/bundle.hpp). Null for a
  /// layout that has no such product, or that would need a copy of its entries and may not make one.
  [[nodiscard]] virtual std::shared_ptr<const Storage> for_bundles(bool /*may_copy*/) const {
    return nullptr;
  }

 protected:
  /// Launches a product under the layout's name, for the profiler.
  template <class Kernel>
  void run_product(Backend& backend, Count n, const Kernel& kernel) const {
    const ProfileScope scope(is_profiling() ? "product, " + name_ : std::string(), backend, bytes_);
    backend.run(n, kernel);
  }

 private:
  std::string name_;
  Count bytes_;
};

/// A public format, whose arrays have been checked.
template <class T>
class FormatStorage : public Storage<T> {
 public:
  FormatStorage(Format format, Count bytes) : Storage<T>(std::string(to_string(format)), bytes) {}

  /// Sorted, and without repeats.
  [[nodiscard]] virtual CheckedCsr<T> to_csr() const = 0;
  /// Whether products read a rearranged copy of the values that it was given.
  [[nodiscard]] virtual bool copies_values() const { return false; }
};

template <class T>
using StoragePtr = std::shared_ptr<const Storage<T>>;
template <class T>
using FormatPtr = std::shared_ptr<const FormatStorage<T>>;

/// Each format's way in from a caller's arrays, and from sorted CSR.
template <class Arrays>
struct FormatOf;

#define KRYLITH_DECLARE_FORMAT(Arrays)                                                \
  template <class T>                                                                  \
  struct FormatOf<Arrays<T>> {                                                        \
    static FormatPtr<T> open(const Arrays<T>& a);                                     \
    static Arrays<T> from_csr(const CheckedCsr<T>& a, const ConvertOptions& options); \
  };
KRYLITH_DECLARE_FORMAT(Dense)
KRYLITH_DECLARE_FORMAT(Csr)
KRYLITH_DECLARE_FORMAT(Coo)
KRYLITH_DECLARE_FORMAT(Ell)
KRYLITH_DECLARE_FORMAT(Hyb)
KRYLITH_DECLARE_FORMAT(Dia)
KRYLITH_DECLARE_FORMAT(Bcsr)
KRYLITH_DECLARE_FORMAT(Mcsr)
#undef KRYLITH_DECLARE_FORMAT

template <class T>
StoragePtr<T> make_csr_storage(const CheckedCsr<T>& a);
template <class T>
StoragePtr<T> make_csr_for_bundles(const CheckedCsr<T>& a);

/// The private layouts of sorted CSR. Each gives null for a matrix that does not suit it.
template <class T>
StoragePtr<T> make_stencil(const CheckedCsr<T>& a);
template <class T>
StoragePtr<T> make_tiles(const CheckedCsr<T>& a);
template <class T>
StoragePtr<T> make_sweep(const CheckedCsr<T>& a);

/// The best of the layouts that are quick to build.
template <class T>
StoragePtr<T> make_fast_layout(const CheckedCsr<T>& a, bool try_tiles = true) {
  StoragePtr<T> layout = make_stencil(a);
  if (!layout && try_tiles) layout = make_tiles(a);
  return layout && layout->bytes() < a.bytes() ? layout : make_csr_storage(a);
}

}  // namespace krylith
