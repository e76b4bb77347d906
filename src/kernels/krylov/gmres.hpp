// The Arnoldi step of GMRES. The step number j is read from backend memory, so one recording serves all
// steps. The basis vectors u_i are stored as computed, beside their norms, which saves a pass to scale them.
// They may be stored in less precision than the arithmetic has.
#pragma once

#include "krylith/kernels/krylov/basis.hpp"
#include "krylith/kernels/krylov/progress.hpp"

namespace krylith::kernels {

template <class T>
struct Arnoldi {
  Progress* progress;
  int size;      ///< The restart length + 1, and the leading dimension of the small matrices
  Count stride;  ///< Between basis vectors
  Out<Real<T>> norms;
  Out<T> projections;   ///< V^H w
  Out<T> gram;          ///< V^H V off its diagonal: the rounding errors of orthogonality
  Out<T> hessenberg;    ///< Above its subdiagonal, which is in `norms`
  Out<T> coefficients;  ///< Of the stored vectors, in the next combination
  Out<T> null_vector;   ///< y with y^T H = 0 and y_0 = 1. The least-squares residual is |r_0| / |y|.
};

/// Stores r as the first basis vector. `next` gets it too, times any factors.
template <class T, class Stored>
struct GmresStart {
  using Lane = T;
  In<T> r, factors;
  Out<Stored> basis;
  Out<T> next;

  KRYLITH_INLINE void operator()(auto at) const {
    const auto u = store_rounded(at, basis.pointer, at(r));
    at.store(next, factors ? at(factors) * u : u);
  }
};

/// V^H w and, from the same pass over the basis, V^H v_j. Each group takes a few basis vectors.
template <class T, class Stored>
struct GmresProject {
  static constexpr int width = 4;
  using Lane = T;
  using Sum = Sums<Native<T>, 2 * width>;
  Arnoldi<T> arnoldi;
  In<Stored> basis;
  In<T> w;
  int groups = divide_up(arnoldi.size - 1, width);
  int first = 0, j = 0;

  KRYLITH_INLINE bool prepare(int group) {
    first = group * width, j = arnoldi.progress->step;
    return first <= j;
  }
  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    using V = decltype(at(w));
    const V product = at(w), latest = load_as<V>(at, basis + j * arnoldi.stride);
    for (int k = 0; k < width; ++k) {
      prefetch_if_narrow<V>(at, basis + smaller(first + width + k, j) * arnoldi.stride);
      const auto u = conjugate(load_as<V>(at, basis + smaller(first + k, j) * arnoldi.stride));
      sum[k] += u * product;
      sum[width + k] += u * latest;
    }
  }
  KRYLITH_INLINE void finish(const Sum& sum) const {
    for (int k = 0; k < width; ++k) {
      const int i = first + k;
      if (i > j) break;
      const Real<T> scale = 1 / (arnoldi.norms[i] * arnoldi.norms[j]);
      const Native<T> overlap = i < j ? sum[width + k] * scale : Native<T>{};
      arnoldi.projections[i] = sum[k] * scale;
      arnoldi.gram[j * arnoldi.size + i] = overlap;
      arnoldi.gram[i * arnoldi.size + j] = conjugate(overlap);
    }
  }
};

/// h = (2 I - V^H V) V^H w: what a second Gram-Schmidt sweep would remove, without its two passes.
template <class T>
struct GmresCorrect {
  Arnoldi<T> arnoldi;

  KRYLITH_INLINE void operator()(Count i) const {
    const int j = arnoldi.progress->step;
    if (i > j) return;
    const Native<T> h = subtract_combination(Element{i}, arnoldi.projections[i], arnoldi.gram.pointer,
                                             arnoldi.size, arnoldi.projections.pointer, j + 1);
    arnoldi.hessenberg[j * arnoldi.size + i] = h;
    arnoldi.coefficients[i] = h / arnoldi.norms[i];
  }
};

/// u_{j+1} = w - V h, with its norm and the new residual. `next` gets it too, times any factors.
template <class T, class Stored>
struct GmresExtend {
  static constexpr double negligible = epsilon<T>;
  using Lane = T;
  using Sum = Sums<Native<T>, 1>;
  Arnoldi<T> arnoldi;
  Out<Stored> basis;
  In<T> w, factors;
  Out<T> next;
  In<T> z;            ///< M u_j
  Out<T> directions;  ///< Where flexible GMRES keeps each z; else null
  int j = 0;
  Real<T> w_scale = 0;

  KRYLITH_INLINE bool prepare(int) {
    j = arnoldi.progress->step, w_scale = 1 / arnoldi.norms[j];
    return true;
  }
  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    const auto exact = subtract_combination(at, at(w) * w_scale, basis.pointer, arnoldi.stride,
                                            arnoldi.coefficients.pointer, j + 1);
    const auto u = store_rounded(at, basis + (j + 1) * arnoldi.stride, exact);
    sum[0] += squared_magnitude(u);
    at.store(next, factors ? at(factors) * u : u);
    if (directions) at.store(directions + j * arnoldi.stride, at(z));
  }
  KRYLITH_INLINE void finish(const Sum& sum) const {
    const Real<T> norm = std::sqrt(real_part(sum[0]));
    Native<T> y_h{};
    double y_y = 0, h_h = 0;
    KRYLITH_UNROLL(8)
    for (int i = 0; i <= j; ++i) {
      const Native<T> y = arnoldi.null_vector[i], h = arnoldi.hessenberg[j * arnoldi.size + i];
      y_h += y * h, y_y += squared_magnitude(y), h_h += squared_magnitude(h);
    }
    // Once the Krylov space is exhausted, what is left of u is rounding error.
    const bool exhausted = norm <= negligible * std::sqrt(h_h);
    const Real<T> divisor = exhausted ? negligible * std::sqrt(h_h) : norm;
    const Native<T> y = divisor == 0 ? Native<T>{} : -y_h / divisor;
    arnoldi.norms[j + 1] = norm;
    arnoldi.null_vector[j + 1] = y;
    arnoldi.progress->advance(arnoldi.norms[0] / std::sqrt(y_y + squared_magnitude<double>(magnitude(y))),
                              exhausted);
  }
};

}  // namespace krylith::kernels
