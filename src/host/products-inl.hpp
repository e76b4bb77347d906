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

inline constexpr Count max_twin_rows = 2048;

/// The rows of one task.
template <class Layout>
Count task_rows(const Layout&) {
  return max_twin_rows;
}
template <class T>
Count task_rows(const DenseLayout<T>& a) {
  if (a.column_stride != 1) return 512;
  return std::clamp<Count>(8192 / (a.cols + Count{1}) * 4, 4, max_twin_rows);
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
              [&](int k) __attribute__((always_inline)) {
                // Several streams at once are more than the hardware follows.
                __builtin_prefetch(values + i + diagonal.shift + k + 1024 / sizeof(T));
                return load(values + i + diagonal.shift + k);
              },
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
  const Index* columns = a.columns + tile * a.widest;
  std::fill_n(near, Size, T{});
  for (int name = 1, count = a.column_counts[tile]; name < count; ++name) {
    __builtin_prefetch(x + columns[std::min(name + 256, count - 1)] * Size);
    std::copy_n(x + columns[name] * Size, Size, near + name * Size);
  }
  const char* next_columns = reinterpret_cast<const char*>(columns + a.widest);
  const char* const next_columns_end = next_columns + a.widest * sizeof(Index);
  for (int s = 0; s < Layout::slices; ++s) {
    Pack<T> sums[Size][packs] = {};
    const Count slice = tile * Layout::slices + s;
    for (Count step = a.slice_offsets[slice], last = a.slice_offsets[slice + 1]; step < last; ++step) {
      prefetch_ahead(a.names + step * Layout::slice_rows, Layout::slice_rows);
      if (next_columns < next_columns_end) __builtin_prefetch(next_columns += 64, 0, 2);
#pragma GCC unroll 16
      for (int p = 0; p < packs; ++p) {
        const std::uint16_t* names = a.names + step * Layout::slice_rows + p * width<T>;
#pragma GCC unroll 3
        for (int c = 0; c < Size; ++c) {
          const Pack<T> x_pack = pack_of<T>([&](int lane) { return near[names[lane] * Size + c]; });
          for (int r = 0; r < Size; ++r) {
            const T* values = a.values + a.value_index(step, r, c, p * width<T>);
            if (p * pack_bytes % 64 == 0) prefetch_ahead(values, 1);
            sums[r][p] += load(values) * x_pack;
          }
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

/// How far on a task reads next, in values stored slot by slot. The hardware would not look there.
HWY_INLINE Count next_stretch(Count slot, Count slots, Count rows, Count task_rows) {
  return slot + 1 < slots ? rows : task_rows - slot * rows;
}

template <class T>
HWY_INLINE void row_products(const DiaLayout<T>& a, const Native<T>* x, Count begin, Count end,
                             Native<T>* __restrict products) {
  std::fill_n(products, end - begin, Native<T>{});
  for (Count d = 0; d < a.diagonals; ++d) {
    const Count offset = a.offsets[d], last = std::min(end, a.cols - offset);
    const Native<T>* values = a.values + d * a.rows;
    Count i = std::max(begin, -offset);
    if constexpr (std::floating_point<T>) {
      for (; i + width<T> <= last; i += width<T>) {
        __builtin_prefetch(values + i + next_stretch(d, a.diagonals, a.rows, end - begin), 0, 2);
        store(products + (i - begin), load(products + (i - begin)) + load(values + i) * load(x + i + offset));
      }
    }
    for (; i < last; ++i) products[i - begin] += values[i] * x[i + offset];
  }
}

template <class T>
HWY_INLINE void add_row_products(const EllLayout<T>& a, const Native<T>* x, Count begin, Count end,
                                 Native<T>* __restrict products) {
  for (Count slot = 0; slot < a.width; ++slot) {
    const Index* columns = a.columns + slot * a.rows;
    const Native<T>* values = a.values + slot * a.rows;
    Count i = begin;
    if constexpr (std::floating_point<T>) {
      using Indices = PackOf<Index, width<T> * sizeof(Index)>;
      for (; i + width<T> <= end; i += width<T>) {
        const Count next = next_stretch(slot, a.width, a.rows, end - begin);
        __builtin_prefetch(values + i + next, 0, 2);
        __builtin_prefetch(columns + i + next, 0, 2);
        const auto given = *reinterpret_cast<const typename Indices::Unaligned*>(columns + i);
        const typename Indices::Type safe = given < 0 ? 0 : given;
        alignas(pack_bytes) Index at[width<T>];
        __builtin_memcpy(at, &safe, sizeof at);
        // Through memory: taking lanes out of a register one by one is slower.
        asm("" : "+m"(at));
        const auto used = __builtin_convertvector(given, Pack<hwy::MakeSigned<T>>) >= 0;
        const Pack<T> terms = used ? load(values + i) * pack_of<T>([&](int lane) { return x[at[lane]]; }) : 0;
        store(products + (i - begin), load(products + (i - begin)) + terms);
      }
    }
    for (; i < end; ++i) {
      if (columns[i] >= 0) products[i - begin] += values[i] * x[columns[i]];
    }
  }
}

template <class T>
HWY_INLINE void row_products(const EllLayout<T>& a, const Native<T>* x, Count begin, Count end,
                             Native<T>* products) {
  std::fill_n(products, end - begin, Native<T>{});
  // Without columns there is no x for an unused slot to read.
  if (x != nullptr) add_row_products(a, x, begin, end, products);
}

/// A row is taken a pack at a time. Its last pack reaches into the next row, and masks what it finds there.
template <class T, class Offset>
HWY_INLINE void row_products(const CsrProduct<T>& a, const Offset* offsets, Count begin, Count end,
                             Native<T>* __restrict products) {
  const Index* columns = a.columns;
  const Native<T>*values = a.values, *x = a.x;
  Count i = begin;
  if constexpr (std::floating_point<T>) {
    using Lane = hwy::MakeSigned<T>;
    const Pack<Lane> lanes = pack_of<Lane>([](int lane) { return lane; });

    const bool long_rows = offsets[end] - offsets[begin] >= (end - begin) * 8;
    const Count last_whole = a.rows.segments[a.rows.count].entry - width<T>;
    for (; long_rows && i < end && offsets[i + 1] <= last_whole; ++i) {
      Pack<T> sum{};
      for (Count k = offsets[i], stop = offsets[i + 1]; k < stop; k += width<T>) {
        prefetch_ahead(values + k, 1), prefetch_ahead(columns + k, 1);
        const Pack<T> terms = load(values + k) * pack_of<T>([&](int lane) { return x[columns[k + lane]]; });
        sum = lanes < static_cast<Lane>(stop - k) ? sum + terms : sum;
      }
      products[i - begin] = add_lanes<T>(sum);
    }
  }
  for (Count k = offsets[i]; i < end; ++i) {
    prefetch_ahead(values + k, 1), prefetch_ahead(columns + k, 1);
    Native<T> even{}, odd{};
    const Count stop = offsets[i + 1];
    for (; k + 1 < stop; k += 2) even += values[k] * x[columns[k]], odd += values[k + 1] * x[columns[k + 1]];
    if (k < stop) even += values[k] * x[columns[k]], ++k;
    products[i - begin] = even + odd;
  }
  if (x != nullptr) add_row_products(a.head, x, begin, end, products);
}

/// For a matrix stored by columns: adds up the columns, several in each pass over the products.
template <class T>
HWY_INLINE void add_columns(const DenseLayout<T>& a, const T* x, Count begin, Count end,
                            T* __restrict products) {
  constexpr int together = 8;
  std::fill_n(products, end - begin, T{});
  Count j = 0;
  for (; j + together <= a.cols; j += together) {
    const T* columns = a.values + j * a.column_stride + begin;
    for (Count i = 0; i < end - begin; ++i) {
      for (int c = 0; c < together; ++c) products[i] += columns[c * a.column_stride + i] * x[j + c];
    }
  }
  for (; j < a.cols; ++j) {
    for (Count i = begin; i < end; ++i) products[i - begin] += a.values[j * a.column_stride + i] * x[j];
  }
}

template <std::floating_point T>
HWY_INLINE void row_products(const DenseLayout<T>& a, const T* x, Count begin, Count end, T* products) {
  if (a.column_stride != 1) return add_columns(a, x, begin, end, products);
  constexpr int together = 4;
  for (Count i = begin; i < end; i += together) {
    const T* rows[together];
    for (int r = 0; r < together; ++r) rows[r] = a.values + std::min(i + r, end - 1) * a.row_stride;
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

/// Each row of a block is read as a pack of Lanes values, of which those past the block are ignored.
/// The block size is Size, or given at run time if Size is 0.
template <int Lanes, int Size, class T>
HWY_INLINE void block_row_products(const BcsrLayout<T>& a, const T* x, Count begin, Count end, T* products) {
  using Row = PackOf<T, Lanes * sizeof(T)>;
  const int size = Size > 0 ? Size : a.size;
  const Count last_safe_block = a.offsets[divide_up(end, size)] - divide_up(Lanes, size * size) - 1;
  for (Count i = begin; i < end; i += size) {
    typename Row::Type sums[Lanes] = {};
    T near_edge[Lanes] = {};
    for (Count k = a.offsets[i / size], stop = a.offsets[i / size + 1]; k < stop; ++k) {
      const T* block = a.values + k * size * size;
      const Index first = a.columns[k] * size;
      prefetch_ahead(block, size * size);
      if (HWY_LIKELY(k <= last_safe_block && first <= a.cols - Lanes)) {
        const typename Row::Type near = *reinterpret_cast<const typename Row::Unaligned*>(x + first);
        for (int r = 0; r < size; ++r)
          sums[r] += *reinterpret_cast<const typename Row::Unaligned*>(block + r * size) * near;
        continue;
      }
      for (int r = 0; r < size; ++r) {
        for (int c = 0; c < std::min(size, a.cols - first); ++c)
          near_edge[r] += block[r * size + c] * x[first + c];
      }
    }
    for (int r = 0; r < size && i + r < end; ++r) {
      T total = near_edge[r];
      for (int c = 0; c < size; ++c) total += sums[r][c];
      products[i + r - begin] = total;
    }
  }
}

template <std::floating_point T>
HWY_INLINE void row_products(const BcsrLayout<T>& a, const T* x, Count begin, Count end, T* products) {
  if (a.size == 2) return block_row_products<2, 2>(a, x, begin, end, products);
  if (a.size == 3) return block_row_products<4, 3>(a, x, begin, end, products);
  if (a.size == 4) return block_row_products<4, 4>(a, x, begin, end, products);
  if (a.size > 4 && a.size <= 8) return block_row_products<8, 0>(a, x, begin, end, products);
  for (Count i = begin; i < end; ++i) products[i - begin] = row_product(a, i, In<T>(x));
}

}  // namespace krylith::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
