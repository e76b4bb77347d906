// A vector, or a block of vectors stored one after another, on one backend.
#pragma once

#include <utility>

#include "krylith/base/array.hpp"
#include "krylith/base/movable.hpp"

namespace krylith {

/// Operands of one call must be on the same backend, except in copy_from.
template <class T>
class LocalVector : public Movable<LocalVector<T>> {
 public:
  LocalVector() = default;
  explicit LocalVector(Index rows, T value = {}, const BackendPtr& backend = host_backend());
  /// Uses the array in place, as `columns` vectors of equal length.
  explicit LocalVector(Array<T> values, Index columns = 1);
  explicit LocalVector(std::vector<T> values, Index columns = 1)
      : LocalVector(Array<T>(std::move(values)), columns) {}
  static LocalVector zeros(Index rows, Index columns, const BackendPtr& backend = host_backend());

  LocalVector(LocalVector&& other) noexcept { *this = std::move(other); }
  LocalVector& operator=(LocalVector&& other) noexcept {
    values_ = std::exchange(other.values_, {});
    columns_ = std::exchange(other.columns_, 1);
    return *this;
  }

  [[nodiscard]] Index rows() const { return static_cast<Index>(size() / columns_); }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] Count size() const { return values_.size(); }
  [[nodiscard]] const BackendPtr& backend() const { return values_.backend(); }

  /// An address on the backend.
  [[nodiscard]] T* data() { return values_.data(); }
  [[nodiscard]] const T* data() const { return values_.data(); }
  [[nodiscard]] const Array<T>& array() const { return values_; }
  [[nodiscard]] std::vector<T> to_vector() const { return values_.to_vector(); }
  /// Hands the array over, and leaves this vector empty.
  [[nodiscard]] Array<T> release() { return LocalVector(std::move(*this)).values_; }
  /// Shares this block's memory.
  [[nodiscard]] LocalVector column(Index j) const;
  void wait() const { static_cast<void>(data()); }

  /// A copy in precision U, here or on another backend.
  template <class U = T>
  [[nodiscard]] LocalVector<U> clone(const BackendPtr& target = nullptr) const {
    LocalVector<U> copy(0, U{}, target ? target : backend());
    copy.copy_from(*this);
    return copy;
  }
  /// Takes the other's shape and values, and stays on its own backend; in place, if the sizes agree.
  /// Real converts to complex, but not back. A value too large for T is an error.
  template <class U>
  requires(is_complex<T> || !is_complex<U>) void copy_from(const LocalVector<U>& other);

  void fill(T value);
  void scale(T factor);
  /// this += factor * x
  void add_scaled(T factor, const LocalVector& x);
  /// The sum of conj(this) * x.
  [[nodiscard]] T dot(const LocalVector& x) const;
  /// The 2-norm of all values, safe from overflow and underflow.
  [[nodiscard]] double norm() const;

 private:
  friend Movable<LocalVector>;
  void relocate(const BackendPtr& target, bool async) {
    values_ = async ? values_.on_async(target) : values_.on(target);
  }

  Array<T> values_;
  Index columns_ = 1;
};

}  // namespace krylith
