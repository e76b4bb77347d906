// A bundle is a few vectors stored row by row, so that an entry of a matrix finds its factors for all of them
// in one read of 32 or 64 bytes.
#pragma once

#include "krylith/kernels/epilogue.hpp"
#include "krylith/kernels/tiles.hpp"

namespace krylith::kernels {

template <class T>
inline constexpr int bundle_width = is_complex<T> ? 4 : 8;

/// One of several products with the same operator. Either all of them ask for dots, or none.
template <class T>
struct Column {
  const T* x;
  Epilogue<T> out;
};

/// N neighbouring values in a row of a bundle.
template <class T, int N>
struct alignas(16) Across {
  Native<T> values[N];

  KRYLITH_INLINE void operator+=(const Across& other) {
    for (int c = 0; c < N; ++c) values[c] += other.values[c];
  }
  KRYLITH_INLINE friend Across operator*(Across a, const Across& b) {
    for (int c = 0; c < N; ++c) a.values[c] = a.values[c] * b.values[c];
    return a;
  }
  KRYLITH_INLINE friend Across operator*(Native<T> factor, Across a) {
    for (int c = 0; c < N; ++c) a.values[c] = factor * a.values[c];
    return a;
  }
};

/// As Element is, for one part of a row of each bundle.
template <class T, int N>
struct RowPart {
  using Value = Across<T, N>;
  static constexpr int width = N, parts = bundle_width<T> / N;
  Count row;
  int part;

  KRYLITH_INLINE Value operator()(const Native<T>* bundle) const {
    return reinterpret_cast<const Value*>(bundle)[row * parts + part];
  }
  KRYLITH_INLINE void store(Native<T>* bundle, const Value& value) const {
    reinterpret_cast<Value*>(bundle)[row * parts + part] = value;
  }
};

template <class T>
using WholeRow = RowPart<T, bundle_width<T>>;
/// The most that a GPU's lane loads at once.
template <class T>
using LanePart = RowPart<T, 16 / sizeof(T)>;
template <class T, class Team>
using PartFor = std::conditional_t<std::is_same_v<Team, SerialTeam<NoScratch>>, WholeRow<T>, LanePart<T>>;

/// A team for each row of a bundle.
template <class T>
struct BundleKernel {
  static constexpr int lanes = LanePart<T>::parts, grain = 1024;
  static constexpr bool vectorizes = true;
  static constexpr bool is_uneven() { return false; }
};

/// The product with all the vectors of a bundle. Those of the epilogue are bundles too, and it has no dots.
template <class Layout, class T = typename Layout::Scalar>
struct BundleProduct : BundleKernel<T> {
  Layout a;
  In<T> x;
  Epilogue<T> out;
  /// Unless this is zero, the epilogue's vectors are instead blocks of this many columns of `rows` values.
  Index columns = 0, rows = 0;

  template <int N>
  KRYLITH_INLINE void write(RowPart<T, N> at, const Across<T, N>& product) const {
    Sums<Across<T, N>, 2> no_dots{};
    if (columns == 0) return out(at, product, no_dots);
    typename Epilogue<T>::Sum none{};
    for (int c = 0; c < N; ++c) {
      const Count column = at.part * N + c;
      if (column < columns) out(Element{column * rows + at.row}, product.values[c], none);
    }
  }

  KRYLITH_INLINE void operator()(auto team, Count i) const {
    using Part = PartFor<T, decltype(team)>;
    for (int part = team.lane; part < Part::parts; part += team.size) {
      typename Part::Value product{};
      a.for_each(i, [&](Index column, Native<T> value) { product += value * Part{column, part}(x); });
      write(Part{i, part}, product);
    }
  }
};

template <class T>
struct CsrBundleProduct : BundleProduct<CsrLayout<T>> {
  Count entries;
};

/// Tiles on their way back to CSR. They have no product with a bundle, since a tile's part of one would not
/// fit in fast memory, and their rows are not in an order that shares it in the cache.
template <class Tiles>
struct TileEntries : Tiles {
  static constexpr bool padded_with_zeros = false;
};

/// Makes a bundle of factor * scales * x in precision P. Null scales are ones, and a null x is zero.
template <class T, class P>
struct EnterBundle : BundleKernel<P> {
  In<T> scales;
  Real<T> factor;
  Out<P> bundle;
  In<T> x[bundle_width<T>] = {};

  KRYLITH_INLINE void operator()(auto team, Count i) const {
    using Part = PartFor<P, decltype(team)>;
    const Native<T> scale = scales ? scales[i] * factor : Native<T>(factor);
    for (int part = team.lane; part < Part::parts; part += team.size) {
      typename Part::Value row;
      for (int c = 0; c < Part::width; ++c) {
        const In<T> column = x[part * Part::width + c];
        row.values[c] = static_cast<Native<P>>(column ? column[i] * scale : Native<T>{});
      }
      Part{i, part}.store(bundle, row);
    }
  }
};

/// Hands factor * scales * (vector c of the bundle) to epilogue c, for each c below `groups`.
template <class T, class P>
struct LeaveBundle {
  using Sum = typename Epilogue<T>::Sum;
  In<P> bundle;
  In<T> scales;
  Real<T> factor;
  int groups;
  Epilogue<T> out;  ///< The current group's, and at first the first's
  Epilogue<T> outs[bundle_width<T>] = {};

  KRYLITH_INLINE bool prepare(int column) {
    bundle.pointer += column, out = outs[column];
    return true;
  }
  KRYLITH_INLINE Native<T> scale(Count i) const { return scales ? scales[i] * factor : Native<T>(factor); }
  KRYLITH_INLINE void operator()(Count i, Sum& sum) const {
    out(Element{i}, static_cast<Native<T>>(bundle[i * bundle_width<T>]) * scale(i), sum);
  }
};

}  // namespace krylith::kernels
