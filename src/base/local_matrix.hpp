// A matrix in one of eight formats, on one backend.
#pragma once

#include <iosfwd>

#include "krylith/base/analysis.hpp"
#include "krylith/base/formats.hpp"
#include "krylith/base/operator.hpp"

namespace krylith {

template <class T>
class MatrixState;
template <class T>
struct CheckedCsr;
template <class T>
class Survey;

enum class Transpose { none, plain, conjugate };

/// Solvers and preconditioners that were built on a matrix follow its edits, conversions and moves. They
/// keep the old matrix if this object is assigned to or destroyed.
template <class T>
class LocalMatrix : public Operator<T>, public Movable<LocalMatrix<T>> {
 public:
  /// With no entries.
  explicit LocalMatrix(Index rows = 0, Index cols = 0, const BackendPtr& backend = host_backend());
  /// Checks the arrays, and uses them in place, on their backend. Views are written to only by calls that
  /// change the values, such as scale(). Other CSR and COO arrays are replaced by sorted ones, with repeats
  /// summed, if they need it.
  explicit LocalMatrix(MatrixArrays<T> arrays);
  template <template <class> class Arrays>
  requires std::is_convertible_v<Arrays<T>, MatrixArrays<T>>
  explicit LocalMatrix(Arrays<T> arrays) : LocalMatrix(MatrixArrays<T>(std::move(arrays))) {}

  LocalMatrix(LocalMatrix&&) noexcept = default;
  LocalMatrix& operator=(LocalMatrix&&) noexcept = default;

  [[nodiscard]] Index rows() const override;
  [[nodiscard]] Index cols() const override;
  [[nodiscard]] BackendPtr backend() const override;
  [[nodiscard]] Format format() const { return static_cast<Format>(arrays().index()); }
  /// The entries of to_csr(). Explicit zeros count, except where they are padding: in DENSE, DIA, BCSR and
  /// the diagonal of MCSR.
  [[nodiscard]] Count nonzeros() const;

  /// The matrix's own arrays. After writing to their values, call values_changed().
  [[nodiscard]] const MatrixArrays<T>& arrays() const;
  /// The same, as in arrays<Csr>(). It is an error if the matrix is in another format.
  template <template <class> class Arrays>
  [[nodiscard]] const Arrays<T>& arrays() const {
    const MatrixArrays<T>& any = arrays();
    if (!std::holds_alternative<Arrays<T>>(any))
      require_format(static_cast<Format>(MatrixArrays<T>(Arrays<T>{}).index()));
    return std::get<Arrays<T>>(any);
  }
  /// Hands the arrays over, as in release<Csr>(), and leaves a 0 x 0 matrix.
  template <template <class> class Arrays>
  [[nodiscard]] Arrays<T> release() {
    Arrays<T> released = arrays<Arrays>();
    *this = LocalMatrix(0, 0, backend());
    return released;
  }
  /// With sorted rows and no repeats, on the matrix's backend. It may share the matrix's arrays.
  [[nodiscard]] Csr<T> to_csr() const;
  void wait() const;

  /// A copy in precision U, here or on another backend.
  template <class U = T>
  [[nodiscard]] LocalMatrix<U> clone(const BackendPtr& target = nullptr) const {
    LocalMatrix<U> copy(0, 0, target ? target : backend());
    copy.copy_from(*this);
    return copy;
  }
  /// Takes the other's shape, format and values, in new arrays on its own backend.
  /// Real converts to complex, but not back. A value too large for T is an error.
  template <class U>
  requires(is_complex<T> || !is_complex<U>) void copy_from(const LocalMatrix<U>& other);

  /// Products and solvers then use exactly this format. Throws ConversionRefused, before allocating, if the
  /// result would be mostly padding.
  void convert_to(Format format, const ConvertOptions& options = {});
  /// Whether convert_to() has settled what products run on.
  [[nodiscard]] bool is_format_fixed() const;
  /// Adds the private layout that multiplies fastest, if that is not the format itself. format() and
  /// arrays() stay as they are. Solvers do this by themselves, unless convert_to() was called.
  void optimize();
  /// What products run on: a format's name, or a private layout's.
  [[nodiscard]] std::string layout() const;
  /// The bytes of matrix data that one product reads.
  [[nodiscard]] Count product_bytes() const;

  void scale(T factor);
  /// Becomes the other matrix, which is on the same backend, but keeps this format. Unlike after an
  /// assignment, solvers follow.
  void replace_entries(LocalMatrix&& other);
  /// Says that values in the arrays were overwritten, so that everything derived from them is made anew.
  void values_changed();

  using Operator<T>::apply;
  using Operator<T>::apply_add;
  /// y = op(A) x. The first transposed product of a sparse matrix builds its transpose, and keeps it.
  void apply(const LocalVector<T>& x, LocalVector<T>& y, Transpose op) const;
  /// y += alpha op(A) x
  void apply_add(T alpha, const LocalVector<T>& x, LocalVector<T>& y, Transpose op) const;

  [[nodiscard]] LocalVector<T> diagonal() const;
  [[nodiscard]] double frobenius_norm() const;
  /// Whether A equals its conjugate transpose, up to rounding.
  [[nodiscard]] bool is_hermitian() const { return analysis().symmetry >= Symmetry::rounding; }
  /// Made where the matrix lives, and kept until it is edited.
  [[nodiscard]] Analysis analysis() const;

  [[nodiscard]] std::string name() const override { return "matrix"; }
  [[nodiscard]] std::shared_ptr<const Operator<T>> share() const override { return share_matrix(); }
  [[nodiscard]] std::shared_ptr<const LocalMatrix> share_matrix() const;
  [[nodiscard]] std::uint64_t version() const;
  /// to_csr(), as the library's own algorithms take it.
  [[nodiscard]] CheckedCsr<T> checked_csr() const;
  /// Throws InvalidArgument, naming the entry, if one is not finite.
  [[nodiscard]] std::shared_ptr<const Survey<T>> survey() const;
  Prepared<T> prepare(Count products) const override;
  void multiply(const T* x, const kernels::Epilogue<T>& out) const override;
  void multiply_exactly(const T* x, const kernels::Epilogue<T>& out) const override;
  [[nodiscard]] Array<Real<T>> row_weights() const override;

 private:
  friend Movable<LocalMatrix>;
  template <class U>
  friend class LocalMatrix;
  explicit LocalMatrix(std::shared_ptr<MatrixState<T>> state) : state_(std::move(state)) {}

  MatrixState<T>& state() const;
  void relocate(const BackendPtr& target, bool async);
  void require_format(Format wanted) const;
  void multiply_block(T alpha, const LocalVector<T>& x, bool add, LocalVector<T>& y) const override;
  void apply_transposed(T alpha, const LocalVector<T>& x, bool add, LocalVector<T>& y, Transpose op) const;

  mutable std::shared_ptr<MatrixState<T>> state_;  ///< Null once moved from, which reads as 0 x 0
};

/// The shape, and then a DENSE matrix's rows or another's entries, with every digit that a value needs.
template <class T>
std::ostream& operator<<(std::ostream& out, const LocalMatrix<T>& a);

}  // namespace krylith
