// What a LocalMatrix and the solvers built on it share: its arrays, and all that is derived from them.
#pragma once

#include <mutex>

#include "krylith/base/operator.hpp"
#include "krylith/base/storage/storage.hpp"
#include "krylith/base/storage/survey.hpp"

namespace krylith {

/// Who decides what products run on.
enum class LayoutChoice {
  solver,   ///< The format, until a solver wants something faster for itself
  format,   ///< Always the format
  fastest,  ///< Always the fastest layout
};

/// Derived data is made on first use, under a lock, so that threads can share a matrix that none edits.
template <class T>
class MatrixState {
 public:
  /// Checks the arrays. Those that are ours are put in order.
  explicit MatrixState(MatrixArrays<T> arrays);

  /// Takes arrays that are known to be valid, and forgets what was derived from the old ones.
  void replace(MatrixArrays<T> arrays, LayoutChoice choice);
  /// Forgets what was derived from the arrays.
  void values_changed();
  void convert(Format format, const ConvertOptions& options);
  void optimize();

  [[nodiscard]] const MatrixArrays<T>& arrays() const { return arrays_; }
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] const BackendPtr& backend() const { return backend_; }
  [[nodiscard]] LayoutChoice choice() const { return choice_; }
  [[nodiscard]] std::uint64_t version() const { return version_; }

  /// The format itself.
  FormatPtr<T> storage();
  /// The format, reading the caller's values as they are now.
  FormatPtr<T> current_storage();
  /// What products run on.
  StoragePtr<T> active();
  /// The layout that is worth building for this many products. Made anew if nobody holds it any more.
  StoragePtr<T> fastest(Count products);
  /// Products with several columns. Null if the layout reads too few bytes for that to beat one at a time.
  MultiplyColumns<T> together(const StoragePtr<T>& layout);
  /// y = alpha A x, or y += alpha A x, on operands that have been checked.
  void multiply_block(T alpha, const LocalVector<T>& x, bool add, LocalVector<T>& y);
  std::shared_ptr<MatrixState> transposed(bool conjugate);
  /// Throws InvalidArgument if an entry is not finite. `current` reads a view's values again.
  std::shared_ptr<const Survey<T>> survey(bool current);
  Analysis analysis();

 private:
  /// Also tries the sweep, whose sort takes hundreds of products to repay.
  StoragePtr<T> fastest_at_any_cost();

  struct Derived {
    FormatPtr<T> storage;
    StoragePtr<T> optimized;
    std::array<std::shared_ptr<MatrixState>, 2> transposed;  ///< Plain and conjugate
    std::weak_ptr<const Storage<T>> fastest;
    bool tried_tiles;
    std::shared_ptr<Survey<T>> survey;
    std::optional<Analysis> analysis;
  };

  MatrixArrays<T> arrays_;
  Index rows_ = 0, cols_ = 0;
  BackendPtr backend_;
  bool is_view_ = false;
  LayoutChoice choice_ = LayoutChoice::solver;
  std::uint64_t version_ = 0;
  std::recursive_mutex mutex_;
  Derived derived_{};
};

/// The same matrix with `change` applied to each of its arrays.
template <class U, class T, class Change>
MatrixArrays<U> map_arrays(const MatrixArrays<T>& arrays, Change change) {
  return std::visit([&](const auto& format) -> MatrixArrays<U> { return format.template map<U>(change); },
                    arrays);
}

template <class T, class Visit>
void for_each_array(const MatrixArrays<T>& arrays, Visit visit) {
  map_arrays<T>(arrays, [&](const auto& array) { return visit(array), array; });
}

}  // namespace krylith
