// The kernels of the preconditioners that work on parts of a matrix, or approximate its inverse.
#pragma once

#include "krylith/kernels/approximate_inverse.hpp"
#include "krylith/kernels/conversion.hpp"
#include "krylith/kernels/product.hpp"

namespace krylith::kernels {

/// The square blocks along the diagonal, by rows. A row that is empty there, or past the end, gets a one.
template <class T>
struct CopyDiagonalBlocks {
  CsrLayout<T> a;
  Index size;
  Out<T> blocks;

  KRYLITH_INLINE void operator()(Count i) const {
    const Count first = i - static_cast<std::uint32_t>(i) % size;
    Native<T>* row = blocks + i * size;
    for (Index c = 0; c < size; ++c) row[c] = Native<T>{};
    bool is_empty = true;
    for (Count e = i < a.rows ? a.offsets[i] : 0, end = i < a.rows ? a.offsets[i + 1] : 0; e < end; ++e) {
      const Count c = a.columns[e] - first;
      if (c >= size) break;
      if (c >= 0) row[c] = a.values[e], is_empty &= a.values[e] == Native<T>{};
    }
    if (is_empty) row[i - first] = Real<T>{1};
  }
};

/// Such blocks, as a matrix.
template <class T>
struct BlockDiagonalLayout {
  using Scalar = T;
  Index rows, size;
  In<T> blocks;

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    const Index first = i - static_cast<std::uint32_t>(i) % size;
    for (Index c = 0; c < smaller(size, rows - first); ++c) visit(first + c, blocks[i * size + c]);
  }
};

/// y[i] = first + step * i
struct Progression {
  Index first, step;
  Out<Index> y;

  KRYLITH_INLINE void operator()(Count i) const { y[i] = first + step * i; }
};

/// The field of each row: its number modulo `fields` or, given a split, whether it has reached that.
struct NumberFields {
  Index fields, split;
  Out<Index> labels;

  KRYLITH_INLINE void operator()(Count i) const { labels[i] = split > 0 ? i >= split : i % fields; }
};

/// Clears the flags of the listed rows, unless their diagonal is too small to divide by.
template <class T>
struct UnflagPivots {
  CsrLayout<T> a;
  In<Index> rows;
  In<Real<T>> weights;
  Out<Index> flags;

  KRYLITH_INLINE void operator()(Count k) const {
    const Index i = rows[k];
    const Count e = a.find(i, i);
    if (e >= 0 && magnitude(a.values[e]) * weights[i] > 1e-4) flags[i] = 0;
  }
};

/// Overlapping sets of rows, one after another. Each owns a range, which lies unbroken among its members.
struct Subdomains {
  CsrPattern members;
  In<Index> owned;  ///< Where each one's range starts, and the end

  KRYLITH_INLINE Count first_place(Index s) const { return members.find(s, owned[s]); }
};

/// Where each row is among the members of the subdomain that owns it.
struct PlaceOwnedRows {
  Subdomains subdomains;
  Out<Index> places;

  KRYLITH_INLINE void operator()(Count i) const {
    const Index s =
        first_not(0, subdomains.members.rows, [&](Count t) { return subdomains.owned[t + 1] <= i; });
    places[i] = subdomains.first_place(s) + i - subdomains.owned[s];
  }
};

/// The block-diagonal matrix that has each subdomain's rows and columns as a block.
template <class T>
struct SubdomainBlocks {
  using Scalar = T;
  static constexpr bool padded_with_zeros = false;
  CsrLayout<T> a;
  Subdomains subdomains;
  In<Index> subdomain_of, places;

  KRYLITH_INLINE void for_each(Count k, auto visit) const {
    const Index s = subdomain_of[k], first = subdomains.owned[s], end = subdomains.owned[s + 1];
    a.for_each(subdomains.members.columns[k], [&](Index j, Native<T> value) {
      const Count place = j >= first && j < end ? places[j] : subdomains.members.find(s, j);
      if (place >= 0) visit(place, value);
    });
  }
};

/// y = scale x, in single precision
template <class T>
struct Narrow {
  In<T> x;
  Real<T> scale;
  Out<InSingle<T>> y;

  KRYLITH_INLINE void operator()(Count i) const { y[i] = static_cast<Native<InSingle<T>>>(x[i] * scale); }
};

/// Hands scale x to the epilogue, from single precision.
template <class T>
struct Widen {
  using Sum = typename Epilogue<T>::Sum;
  In<InSingle<T>> x;
  Real<T> scale;
  Epilogue<T> out;

  KRYLITH_INLINE void operator()(Count i, Sum& sum) const {
    out(Element{i}, static_cast<Native<T>>(x[i]) * scale, sum);
  }
};

template <class T>
using RelaxationKernelsOf =
    List<CopyDiagonalBlocks<T>, Product<BlockDiagonalLayout<T>>, UnflagPivots<T>, ToCsr<SubdomainBlocks<T>>,
         ToCsr<Strongest<T>>, SolveOnRows<T>, Narrow<T>, Widen<T>>;

struct RelaxationKernels
    : List<Progression, NumberFields, PlaceOwnedRows, ForEachScalar<RelaxationKernelsOf>> {};

}  // namespace krylith::kernels
