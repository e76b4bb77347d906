// The kernels that work on blocks of columns.
#pragma once

#include "krylith/kernels/columns/bundle.hpp"
#include "krylith/kernels/conversion.hpp"
#include "krylith/kernels/cycle.hpp"
#include "krylith/kernels/stencil.hpp"
#include "krylith/kernels/tiles.hpp"
#include "krylith/kernels/vector.hpp"

namespace krylith::kernels {

/// Runs one of the K-cycle's kernels on each vector of its bundles, with two weights for each.
template <class K>
struct EachInBundle {
  static constexpr int groups = bundle_width<typename K::Lane>;
  K kernel;
  int column = 0;

  KRYLITH_INLINE bool prepare(int group) {
    column = group, kernel.weights.pointer += 2 * group;
    if constexpr (Prepares<K>) kernel.prepare(0);
    return true;
  }
  KRYLITH_INLINE void operator()(Count i, auto&... sum) const {
    kernel(Element{i * groups + column}, sum...);
  }
};

template <class P>
struct WeighInBundle : EachInBundle<WeighCorrections<P>> {
  using Sum = typename WeighCorrections<P>::Sum;
  KRYLITH_INLINE void finish(const Sum& sum) const { this->kernel.finish(sum); }
};

/// r = A x - value B x for each of `groups` columns, with the norms of r and B x.
template <class T>
struct EigenResiduals {
  using Sum = Sums<Squares, 2>;
  int groups;
  Count rows;
  In<T> ax, bx;
  In<double> values;
  Out<T> r;
  Sum* result;
  Real<T> value = 0;

  KRYLITH_INLINE bool prepare(int column) {
    ax.pointer += column * rows, bx.pointer += column * rows, r.pointer += column * rows, result += column;
    value = values[column];
    return true;
  }
  KRYLITH_INLINE void operator()(Count i, Sum& sum) const {
    const Native<T> weighted = bx[i], residual = ax[i] - weighted * value;
    sum[0].add(residual), sum[1].add(weighted);
    r[i] = residual;
  }
};

/// y = x, with signs chosen by a hash of the index.
template <class T>
struct ScrambleSigns {
  In<T> x;
  Out<T> y;

  KRYLITH_INLINE void operator()(Count i) const { y[i] = hash(i) % 2 == 0 ? x[i] : -x[i]; }
};

template <class T, int Size>
using TilesToCsr = ToCsr<TileEntries<TileLayout<T, Size>>>;

template <class T, class P>
using BundleEnds = List<EnterBundle<T, P>, LeaveBundle<T, P>>;

template <class T>
using ColumnKernelsOf =
    List<CsrBundleProduct<T>, BundleProduct<EllLayout<T>>, BundleProduct<DiaLayout<T>>,
         BundleProduct<BcsrLayout<T>>, BundleProduct<StencilLayout<T>>, ForEachTileSize<T, TilesToCsr>,
         BundleEnds<T, T>, BundleEnds<T, Reduced<T>>, WeighInBundle<T>, EachInBundle<CombineCorrections<T>>,
         EigenResiduals<T>, ScrambleSigns<T>>;

struct ColumnKernels : ForEachScalar<ColumnKernelsOf> {};

}  // namespace krylith::kernels
