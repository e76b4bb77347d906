// The host's twins of the products: each finds the products of a range of rows, in SIMD packs.
#if defined(KRYLITH_HOST_PRODUCTS) == defined(HWY_TARGET_TOGGLE)
#ifdef KRYLITH_HOST_PRODUCTS
#undef KRYLITH_HOST_PRODUCTS
#else
#define KRYLITH_HOST_PRODUCTS
#endif

#include "krylith/host/packs-inl.hpp"
#include "krylith/kernels/product.hpp"

HWY_BEFORE_NAMESPACE();
namespace krylith::host::HWY_NAMESPACE {

using namespace kernels;

/// The rows of one task, which is also the most that a twin is given at once.
template <class Layout>
Count task_rows(const Layout&) {
  return 2048;
}
template <class T>
Count task_rows(const DenseLayout<T>& a) {
  return std::clamp<Count>(8192 / (a.cols + Count{1}) * 4, 4, 2048);
}
template <class T>
Count task_rows(const BcsrLayout<T>& a) {
  return 768 / a.size * a.size;
}
template <class T, int Size>
Count task_rows(const TileLayout<T, Size>& a) {
  return a.tile_rows * Size;
}

template <std::floating_point T>
HWY_INLINE void row_products(const StencilLayout<T>& a, const T* x, Count begin, Count end, T* products) {
  using Bits = hwy::MakeUnsigned<T>;
  constexpr int packs = 4, strip = packs * width<T>;
  Count i = begin;
  for (; i + strip <= end; i += strip) {
    Pack<T> sums[packs] = {};
    Pack<Bits> present[packs] = {};
    for (int d = 0; d < a.count; ++d) {
      if (d % 8 == 0) {
        const std::uint8_t* bytes = a.present + d / 8 * Count{a.rows} + i;
        for (int p = 0; p < packs; ++p) present[p] = spread_bytes<Bits>(bytes + p * width<T>);
      }
      const auto& diagonal = a.diagonals[d];
      const Count column = i + diagonal.offset;
      const Bits bit = 1 << d % 8;
      const auto add = [&](auto value, auto x_at) __attribute__((always_inline)) {
        for (int p = 0; p < packs; ++p) {
          sums[p] = (present[p] & bit) != 0 ? sums[p] + value(p * width<T>) * x_at(p * width<T>) : sums[p];
        }
      };
      const T* values = diagonal.values;
      if (column >= 0 && column + strip <= a.cols) {
        const auto x_at = [&](int k) __attribute__((always_inline)) { return load(x + column + k); };
        if (values == nullptr) {
          add([&](int) { return diagonal.constant; }, x_at);
        } else {
          add(
              [&](int k) __attribute__((always_inline)) { return load(values + i + diagonal.shift + k); },
              x_at);
        }
      } else if (column + strip > 0 && column < a.cols) {
        T edge_values[strip] = {}, edge_x[strip] = {};
        for (Count k = std::max<Count>(0, -column); k < std::min<Count>(strip, a.cols - column); ++k) {
          edge_values[k] = values == nullptr ? diagonal.constant : values[i + diagonal.shift + k];
          edge_x[k] = x[column + k];
        }
        add(
            [&](int k) __attribute__((always_inline)) { return load(edge_values + k); },
            [&](int k) __attribute__((always_inline)) { return load(edge_x + k); });
      }
    }
    for (int p = 0; p < packs; ++p) store(products + (i - begin) + p * width<T>, sums[p]);
  }
  for (; i < end; ++i) products[i - begin] = row_product(a, i, In<T>(x));
}

template <std::floating_point T, int Size>
HWY_INLINE void row_products(const TileLayout<T, Size>& a, const T* x, Count begin, Count end, T* products) {
  using Layout = TileLayout<T, Size>;
  constexpr int packs = Layout::slice_rows / width<T>;
  const Count tile = begin / Size / Layout::tile_rows;
  T near[Layout::max_columns * Size], by_slot[Size][Layout::tile_rows];
  const Index* columns = a.columns + tile * Layout::max_columns;
  std::fill_n(near, Size, T{});
  for (int name = 1, count = a.column_counts[tile]; name < count; ++name) {
    for (int c = 0; c < Size; ++c) near[name * Size + c] = x[columns[name] * Size + c];
  }
  for (int s = 0; s < Layout::slices; ++s) {
    Pack<T> sums[Size][packs] = {};
    const Count slice = tile * Layout::slices + s;
    for (Count step = a.slice_offsets[slice], last = a.slice_offsets[slice + 1]; step < last; ++step) {
#pragma GCC unroll 16
      for (int p = 0; p < packs; ++p) {
        const std::uint16_t* names = a.names + step * Layout::slice_rows + p * width<T>;
#pragma GCC unroll 3
        for (int c = 0; c < Size; ++c) {
          const Pack<T> x_pack = pack_of<T>([&](int lane) { return near[names[lane] * Size + c]; });
          for (int r = 0; r < Size; ++r)
            sums[r][p] += load<T>(a.values + a.value_index(step, r, c, p * width<T>)) * x_pack;
        }
      }
    }
    for (int r = 0; r < Size; ++r) {
      for (int p = 0; p < packs; ++p) store(&by_slot[r][s * Layout::slice_rows + p * width<T>], sums[r][p]);
    }
  }
  for (Count i = 0; i < (end - begin) / Size; ++i) {
    for (int r = 0; r < Size; ++r) products[i * Size + r] = by_slot[r][a.slots[begin / Size + i]];
  }
}

template <class T>
HWY_INLINE void row_products(const DiaLayout<T>& a, const Native<T>* x, Count begin, Count end,
                             Native<T>* __restrict products) {
  std::fill_n(products, end - begin, Native<T>{});
  for (Count d = 0; d < a.diagonals; ++d) {
    const Count offset = a.offsets[d], last = std::min(end, a.cols - offset);
    for (Count i = std::max(begin, -offset); i < last; ++i)
      products[i - begin] += a.values[d * a.rows + i] * x[i + offset];
  }
}

template <class T>
HWY_INLINE void row_products(const EllLayout<T>& a, const Native<T>* x, Count begin, Count end,
                             Native<T>* __restrict products) {
  std::fill_n(products, end - begin, Native<T>{});
  for (Count slot = 0; slot < a.width; ++slot) {
    const Index* columns = a.columns + slot * a.rows;
    const Native<T>* values = a.values + slot * a.rows;
    for (Count i = begin; i < end; ++i) {
      if (columns[i] >= 0) products[i - begin] += values[i] * x[columns[i]];
    }
  }
}

template <std::floating_point T>
HWY_INLINE void row_products(const DenseLayout<T>& a, const T* x, Count begin, Count end, T* products) {
  constexpr int together = 4;
  for (Count i = begin; i < end; i += together) {
    const T* rows[together];
    for (int r = 0; r < together; ++r) rows[r] = a.values + std::min(i + r, end - 1) * a.cols;
    Pack<T> sums[together] = {};
    Count j = 0;
    for (; j + width<T> <= a.cols; j += width<T>) {
      for (int r = 0; r < together; ++r) sums[r] += load(rows[r] + j) * load(x + j);
    }
    for (int r = 0; r < together && i + r < end; ++r) {
      T total = add_lanes<T>(sums[r]);
      for (Count k = j; k < a.cols; ++k) total += rows[r][k] * x[k];
      products[i + r - begin] = total;
    }
  }
}

template <int Size, class T>
HWY_INLINE void block_row_products(const BcsrLayout<T>& a, const T* x, Count first, Count last, T* products) {
  for (Count block_row = first; block_row < last; ++block_row, products += Size) {
    T sums[Size] = {};
    for (Count k = a.offsets[block_row], end = a.offsets[block_row + 1]; k < end; ++k) {
      const T *block = a.values + k * Size * Size, *near = x + a.columns[k] * Size;
      for (int r = 0; r < Size; ++r) {
        T total = block[r * Size] * near[0];
        for (int c = 1; c < Size; ++c) total += block[r * Size + c] * near[c];
        sums[r] += total;
      }
    }
    std::copy_n(sums, Size, products);
  }
}

template <std::floating_point T>
HWY_INLINE void row_products(const BcsrLayout<T>& a, const T* x, Count begin, Count end, T* products) {
  const Count first = begin / a.size, last = end / a.size;
  Count done = last * a.size;
  switch (a.cols % a.size == 0 ? a.size : 0) {
    case 2: block_row_products<2>(a, x, first, last, products); break;
    case 3: block_row_products<3>(a, x, first, last, products); break;
    case 4: block_row_products<4>(a, x, first, last, products); break;
    default: done = begin;
  }
  for (Count i = done; i < end; ++i) products[i - begin] = row_product(a, i, In<T>(x));
}

}  // namespace krylith::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
