// What matrices, preconditioners, solvers and matrix-free functions have in common, so that any nests in any.
#pragma once

#include "krylith/base/local_vector.hpp"

namespace krylith {

namespace kernels {
template <class T>
struct Epilogue;
template <class T>
struct Column;
}  // namespace kernels

template <class T>
using Multiply = std::function<void(const T* x, const kernels::Epilogue<T>& out)>;
/// Several products with one operator, each with its own x and epilogue. See base/columns.hpp.
template <class T>
using MultiplyColumns = std::function<void(const std::vector<kernels::Column<T>>& columns)>;

/// What a solver must know about an operator that is ready for use.
template <class T>
struct Prepared {
  std::uint64_t version = 0;     ///< Changes when recorded launches or derived data go out of date
  bool recordable = false;       ///< A product only launches kernels, and always the same ones
  bool varies = false;           ///< Not one fixed linear map, as an inner solve is not
  Count iterations = max_index;  ///< About how many a solve takes with this as its preconditioner
  const T* diagonal = nullptr;   ///< The entries of a diagonal operator, which a solver may apply itself
  Multiply<T> faster = nullptr;  ///< To be used in place of multiply(), if it is there
  /// Does what `faster` does for several columns in one pass, if that saves time. It cannot be recorded.
  MultiplyColumns<T> together = nullptr;
};

template <class T>
class Operator {
 public:
  virtual ~Operator() = default;

  [[nodiscard]] virtual Index rows() const = 0;
  [[nodiscard]] virtual Index cols() const = 0;
  [[nodiscard]] virtual BackendPtr backend() const = 0;

  /// y = A x, for each column of x. An empty y is given the right shape and backend.
  void apply(const LocalVector<T>& x, LocalVector<T>& y) const { apply_scaled(T{1}, x, false, y); }
  /// y += alpha A x
  void apply_add(T alpha, const LocalVector<T>& x, LocalVector<T>& y) const {
    apply_scaled(alpha, x, true, y);
  }

  // The rest is for solvers, and for writers of new operators. Pointers are to backend memory.

  [[nodiscard]] virtual std::string name() const = 0;
  /// A handle to this same operator that stays valid when this object is moved or destroyed.
  [[nodiscard]] virtual std::shared_ptr<const Operator> share() const = 0;
  /// Catches up with edits and moves, before a run of about this many calls of multiply().
  virtual Prepared<T> prepare(Count products) const = 0;
  /// Hands each entry of A x to the epilogue.
  virtual void multiply(const T* x, const kernels::Epilogue<T>& out) const = 0;
  /// The same, from the caller's current values and not from any private copy of them.
  virtual void multiply_exactly(const T* x, const kernels::Epilogue<T>& out) const { multiply(x, out); }
  /// Asked when a solve fails with this as its preconditioner. True if it will now do better.
  virtual bool strengthen() const { return false; }
  /// One over the largest entry of each row; empty if that is not known.
  [[nodiscard]] virtual Array<Real<T>> row_weights() const { return {}; }

 protected:
  /// y = alpha A x, or y += alpha A x, on operands that have been checked.
  virtual void multiply_block(T alpha, const LocalVector<T>& x, bool add, LocalVector<T>& y) const;

 private:
  void apply_scaled(T alpha, const LocalVector<T>& x, bool add, LocalVector<T>& y) const;
};

}  // namespace krylith
