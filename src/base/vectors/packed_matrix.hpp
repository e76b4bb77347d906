// A square matrix of which only the lower triangle is stored, row after row.
#pragma once

#include "krylith/base/local_matrix.hpp"

namespace krylith {

/// An upper triangular matrix is the transpose of a lower one. A Hermitian matrix's diagonal should be real.
enum class Packing { symmetric, hermitian, lower_triangular };

/// Entry (i, j), for j <= i, is values()[i * (i + 1) / 2 + j]. In BLAS's terms, that is the transpose in
/// upper packed storage. An output may not overlap an input; an empty one is made, and counts as zero.
template <class T>
class PackedMatrix : public Movable<PackedMatrix<T>> {
 public:
  /// All zeros.
  PackedMatrix(Packing packing, Index rows, const BackendPtr& backend = host_backend());
  /// Uses the array in place.
  PackedMatrix(Packing packing, Index rows, Array<T> values);

  PackedMatrix(PackedMatrix&& other) noexcept { *this = std::move(other); }
  PackedMatrix& operator=(PackedMatrix&& other) noexcept {
    packing_ = other.packing_, rows_ = std::exchange(other.rows_, 0),
    values_ = std::exchange(other.values_, {});
    return *this;
  }
  [[nodiscard]] PackedMatrix clone(const BackendPtr& target = nullptr) const {
    return {packing_, rows_, values_.clone(target ? target : backend())};
  }

  [[nodiscard]] Packing packing() const { return packing_; }
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] const BackendPtr& backend() const { return values_.backend(); }
  [[nodiscard]] const Array<T>& values() const { return values_; }
  void wait() const { static_cast<void>(values_.data()); }

  /// Whole lines, with the mirrored entries or the zeros.
  [[nodiscard]] LocalVector<T> row(Index i) const;
  [[nodiscard]] LocalVector<T> column(Index j) const;
  [[nodiscard]] LocalVector<T> diagonal() const;
  /// A triangular matrix ignores the values that fall above its diagonal.
  void set_row(Index i, const LocalVector<T>& x);
  void set_column(Index j, const LocalVector<T>& x);
  void set_diagonal(const LocalVector<T>& x);

 private:
  friend Movable<PackedMatrix>;
  void relocate(const BackendPtr& target, bool async) {
    values_ = async ? values_.on_async(target) : values_.on(target);
  }

  Packing packing_;
  Index rows_;
  Array<T> values_;
};

/// y = a op(M) x + b y. Where b is zero, y is not read.
template <class T>
void multiply_add(std::type_identity_t<T> a, const PackedMatrix<T>& m, Transpose op, const LocalVector<T>& x,
                  std::type_identity_t<T> b, LocalVector<T>& y);

template <class T>
LocalVector<T> operator*(const PackedMatrix<T>& m, const std::type_identity_t<LocalVector<T>>& x) {
  LocalVector<T> y;
  multiply_add(T{1}, m, Transpose::none, x, T{}, y);
  return y;
}

/// Solves op(L) x = b, where x may be b. A zero on the diagonal is an error that names its row.
template <class T>
void solve_triangular(const PackedMatrix<T>& l, Transpose op, const LocalVector<T>& b, LocalVector<T>& x);

}  // namespace krylith
