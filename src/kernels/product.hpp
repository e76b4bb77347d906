// The products of each layout with a vector, in their plain form: one row at a time.
#pragma once

#include "krylith/kernels/epilogue.hpp"
#include "krylith/kernels/stencil.hpp"
#include "krylith/kernels/sweep.hpp"
#include "krylith/kernels/tiles.hpp"

namespace krylith::kernels {

template <class Layout, class T = typename Layout::Scalar>
KRYLITH_INLINE Native<T> row_product(const Layout& a, Count i, In<T> x) {
  Native<T> product{};
  a.for_each(i, [&](Index column, Native<T> value) { product += value * x[column]; });
  return product;
}

/// Launched over the rows. A backend may replace the traversal of a layout by a twin of its own.
template <class Layout>
struct Product {
  using T = typename Layout::Scalar;
  using Sum = typename Epilogue<T>::Sum;
  Layout a;
  In<T> x;
  Epilogue<T> out;

  KRYLITH_INLINE void operator()(Count i, Sum& sum) const { out(Element{i}, row_product(a, i, x), sum); }
};

/// Compressed rows, plus an ELL part that is empty except in HYB.
template <class T>
struct CsrProduct {
  using Sum = typename Epilogue<T>::Sum;
  SegmentedRows rows;
  In<Index> columns;
  In<T> values;
  EllLayout<T> head;
  In<T> x;
  Epilogue<T> out;

  KRYLITH_INLINE Native<T> term(Count k) const { return load_once(values + k) * x[load_once(columns + k)]; }
  KRYLITH_INLINE void operator()(Count i, Native<T> total, Sum& sum) const {
    out(Element{i}, head.width > 0 ? total + row_product(head, i, x) : total, sum);
  }
};

/// The product with a diagonal matrix; with no factors, just the epilogue on a finished product.
template <class T>
struct DiagonalProduct {
  using Lane = T;
  using Sum = typename Epilogue<T>::Sum;
  In<T> factors, x;
  Epilogue<T> out;

  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    out(at, factors ? at(factors) * at(x) : at(x), sum);
  }
};

template <class T, int Size>
using TileProduct = Product<TileLayout<T, Size>>;

template <class T>
using ProductKernelsOf = List<CsrProduct<T>, DiagonalProduct<T>, SweepProduct<T>, Product<DenseLayout<T>>,
                              Product<EllLayout<T>>, Product<DiaLayout<T>>, Product<BcsrLayout<T>>,
                              Product<StencilLayout<T>>, ForEachTileSize<T, TileProduct>>;

struct ProductKernels : ForEachScalar<ProductKernelsOf> {};

}  // namespace krylith::kernels
