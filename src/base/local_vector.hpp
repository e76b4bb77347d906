// A vector, or a block of vectors stored one after another, on one backend.
#pragma once

#include <concepts>
#include <iosfwd>
#include <utility>

#include "krylith/base/array.hpp"
#include "krylith/base/movable.hpp"
#include "krylith/base/vectors/expression.hpp"

namespace krylith {

/// What a vector holds after resize(). With `kept`, any new rows are zero.
enum class Resize { zeroed, uninitialised, kept };

/// Operands of one call must be on the same backend, except in copy_from. More operations are in vectors/.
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
  LocalVector& operator=(LocalVector&& other) & noexcept {
    values_ = std::exchange(other.values_, {});
    columns_ = std::exchange(other.columns_, 1);
    return *this;
  }
  void swap(LocalVector& other) noexcept { std::swap(*this, other); }

  template <class U, int Terms>
  requires(is_complex<T> == is_complex<U>) LocalVector(const VectorExpression<U, Terms>& expression) {
    *this = expression;
  }
  /// Writes in place, and may be one of the terms. An empty vector takes their shape and backend.
  template <class U, int Terms>
  requires(is_complex<T> == is_complex<U>) LocalVector& operator=(
      const VectorExpression<U, Terms>& expression) {
    detail::assign_terms<T>(expression.terms.data(), Terms, *this);
    return *this;
  }
  template <VectorOperand X>
  LocalVector& operator+=(X&& x) {
    return *this = *this + std::forward<X>(x);
  }
  template <VectorOperand X>
  LocalVector& operator-=(X&& x) {
    return *this = *this - std::forward<X>(x);
  }
  LocalVector& operator*=(InDouble<T> factor) { return *this = factor * *this; }
  LocalVector& operator/=(T divisor);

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
  /// Shares the memory of `count` values, from position `first` on.
  [[nodiscard]] LocalVector segment(Count first, Index count) const;
  /// One value. On a GPU each call is a transfer.
  [[nodiscard]] T get(Count i) const;
  void set(Count i, T value);
  /// Keeps the columns and the backend. Another number of rows means new memory, which views do not follow.
  void resize(Index rows, Resize contents = Resize::zeroed);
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
  void scale(T factor) { *this *= factor; }
  /// this += factor * x
  void add_scaled(T factor, const LocalVector& x) { *this += factor * x; }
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

template <class T, int Terms>
LocalVector(VectorExpression<T, Terms>) -> LocalVector<T>;

/// As [1, 2.5], or a block as a list of its columns, with the fewest digits that read back exactly.
template <class T>
std::ostream& operator<<(std::ostream& out, const LocalVector<T>& x);

}  // namespace krylith
