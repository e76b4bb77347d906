// The BLAS and LAPACK routines that a backend provides. Each does what its namesake does. Pointers are to
// backend memory unless they say otherwise, and no size is zero.
#pragma once

#include <string_view>
#include <variant>

#include "krylith/utils/types.hpp"

namespace krylith {
namespace blas {

/// Stored by columns, `stride` apart.
struct Matrix {
  void* values;
  Index rows, cols, stride;
};

/// C = alpha op(A) op(B) + beta C, where each op is N, T or C. Where beta is zero, C is not read.
struct Gemm {
  char op_a, op_b;
  const void *alpha, *beta;  ///< On the host
  Matrix a, b, c;

  [[nodiscard]] Index terms() const { return op_a == 'N' ? a.cols : a.rows; }
  /// Whether gemv can do it, with the elements of B this far apart.
  [[nodiscard]] bool is_gemv() const { return c.cols == 1 && op_b != 'C'; }
  [[nodiscard]] Index vector_step() const { return op_b == 'N' ? 1 : b.stride; }
};

/// B = op(A)^-1 B, for the triangle L or U of A, whose diagonal is its own (N) or ones (U).
struct Trsm {
  char triangle, op, diagonal;
  Matrix a, b;
};

/// A = L L^H, in A's lower triangle. `info` gets zero, or the first pivot that is not positive, from 1.
struct Potrf {
  Matrix a;
  Index* info;
};

/// P A = L U, in a square A. Row k was swapped with swaps[k], counted from 1. A zero pivot is no error.
struct Getrf {
  Matrix a;
  Count* swaps;
};

/// A = Q R, in A, which is not wide. Q is left as reflectors, with one scalar in `tau` for each column.
struct Geqrf {
  Matrix a;
  void* tau;
};

/// B = Q^H B. It may change the reflectors for a while.
struct Unmqr {
  Geqrf q;
  Matrix b;
};

/// Replaces the reflectors with as many columns of Q.
struct Ungqr {
  Geqrf q;
};

}  // namespace blas

struct DenseCall {
  char type;  ///< BLAS's letter for the scalar type: s, d, c or z
  std::variant<blas::Gemm, blas::Trsm, blas::Potrf, blas::Getrf, blas::Geqrf, blas::Unmqr, blas::Ungqr>
      routine;

  [[nodiscard]] std::string_view name() const {
    constexpr std::string_view names[] = {"gemm", "trsm", "potrf", "getrf", "geqrf", "unmqr", "ungqr"};
    static_assert(std::size(names) == std::variant_size_v<decltype(routine)>);
    return names[routine.index()];
  }

  /// Calls visitor(routine, T{}) with the scalar type T.
  template <class Visitor>
  auto visit(Visitor visitor) const {
    return std::visit(
        [&](const auto& arguments) {
          if (type == 's') return visitor(arguments, float{});
          if (type == 'd') return visitor(arguments, double{});
          if (type == 'c') return visitor(arguments, std::complex<float>{});
          return visitor(arguments, std::complex<double>{});
        },
        routine);
  }
};

template <class T>
inline constexpr char blas_letter = is_complex<T> ? (sizeof(T) == 8 ? 'c' : 'z')
                                                  : (sizeof(T) == 4 ? 's' : 'd');

}  // namespace krylith
