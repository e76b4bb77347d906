// The host's twins of the sparse product. A thread can afford a word for every column, so it need not search.
#if defined(KRYLITH_HOST_SPGEMM) == defined(HWY_TARGET_TOGGLE)
#ifdef KRYLITH_HOST_SPGEMM
#undef KRYLITH_HOST_SPGEMM
#else
#define KRYLITH_HOST_SPGEMM
#endif

#include "krylith/host/packs-inl.hpp"

#include "krylith/kernels/spgemm.hpp"

HWY_BEFORE_NAMESPACE();
namespace krylith::host::HWY_NAMESPACE {

using namespace kernels;

/// Sorts a few distinct columns by counting, for each, those below it: no branch depends on them.
HWY_INLINE void sort_into(Index* found, Index count, Index* to) {
  if (count > 256) return std::sort(to, std::copy_n(found, count, to));
  std::fill_n(found + count, width<Index>, max_index);
  for (Index first = 0; first < count; first += width<Index>) {
    const Pack<Index> columns = load(found + first);
    Pack<Index> ranks{};
    for (Index k = 0; k < count; ++k) ranks -= found[k] < columns;
    for (Index lane = 0; lane < std::min(width<Index>, count - first); ++lane)
      to[ranks[lane]] = found[first + lane];
  }
}

/// Kept by each thread between calls. It grows with zeros.
template <class V, class Purpose>
HWY_INLINE V* workspace(Count size) {
  static thread_local std::vector<V> memory;
  if (std::ssize(memory) < size) memory.resize(size);
  return memory.data();
}

HWY_INLINE void run_rows(const RowUnions& unions, Count begin, Count end) {
  bool* const __restrict seen = &workspace<std::array<bool, 1>, RowUnions>(unions.cols + Count{1})->front();
  for (Count task = begin; task < end; ++task) {
    const Index i = unions.rows ? unions.rows[task] : task;
    if (!unions.is_due(i, max_index)) continue;
    const Count most =
        std::min<Count>(unions.cols, (unions.a.offsets[i + 1] - unions.a.offsets[i]) * unions.longest_in_b);
    Index* const __restrict found = workspace<Index, RowUnions>(most + width<Index> + 1);
    Index count = 0;
    unions.for_each_term(i, 0, 1, [&](Index column) {
      found[count] = column;
      count += !seen[column];
      return seen[column] = true;
    });
    for (Index k = 0; k < count; ++k) seen[found[k]] = false;
    if (Index* to = unions.destination(i, count)) sort_into(found, count, to);
    if (!unions.columns) unions.lengths[i] = count;
  }
}

template <class T>
HWY_INLINE void multiply_scalars(const BlocksLayout<T>& a, const std::uint8_t* mask, const BlocksLayout<T>& b,
                                 const BlocksLayout<T>& c, Index cols, Count begin, Count end) {
  Native<T>* const __restrict sums = workspace<Native<T>, BlocksLayout<T>>(cols);
  for (Count i = begin; i < end; ++i) {
    for (Count k = a.offsets[i], stop = a.offsets[i + 1]; k < stop; ++k) {
      if (mask != nullptr && mask[k] == 0) continue;
      const Native<T> factor = a.values[k];
      for (Count m = b.offsets[a.columns[k]], last = b.offsets[a.columns[k] + 1]; m < last; ++m)
        sums[b.columns[m]] += factor * b.values[m];
    }
    for (Count k = c.offsets[i], stop = c.offsets[i + 1]; k < stop; ++k)
      c.values[k] = std::exchange(sums[c.columns[k]], {});
  }
}

/// Each row of a block of up to Lanes columns is one pack. Inner is the height of b's blocks, or 0 for any.
template <int Lanes, int Inner, class T>
HWY_INLINE void multiply_packed(const MultiplyBlocks<T, 32>& product, Count begin, Count end) {
  using Row = PackOf<T, Lanes * sizeof(T)>;
  const BlocksLayout<T>&a = product.a, &b = product.b;
  const int height = a.height, inner = Inner > 0 ? Inner : a.width, width = b.width;
  const T* const values_end = b.values + b.offsets[b.rows] * inner * width;
  Index* const places = workspace<Index, Row>(product.cols);
  for (Count i = begin; i < end; ++i) {
    const BlockRow<T> left = a.row(i), result = product.c.row(i);
    typename Row::Unaligned* const sums =
        reinterpret_cast<typename Row::Unaligned*>(workspace<T, Row>(Count{result.length} * height * Lanes));
    for (Index k = 0; k < result.length; ++k) places[result.columns[k]] = k * height;
    for (Index k = 0; k < left.length; ++k) {
      const BlockRow<T> right = b.row(left.columns[k]);
      for (Index j = 0; j < right.length; ++j) {
        typename Row::Type rows[Inner > 0 ? Inner : max_block_size];
        for (int m = 0; m < inner; ++m) {
          const T* from = &right(j, m, 0);
          if (HWY_LIKELY(from + Lanes <= values_end)) {
            rows[m] = *reinterpret_cast<const typename Row::Unaligned*>(from);
          } else {
            T padded[Lanes] = {};
            std::copy_n(from, width, padded);
            rows[m] = *reinterpret_cast<const typename Row::Unaligned*>(padded);
          }
        }
        for (int r = 0; r < height; ++r) {
          typename Row::Type sum = sums[places[right.columns[j]] + r];
          for (int m = 0; m < inner; ++m) sum += left(k, r, m) * rows[m];
          sums[places[right.columns[j]] + r] = sum;
        }
      }
    }
    for (Index k = 0; k < result.length; ++k) {
      for (int r = 0; r < height; ++r) {
        for (int c = 0; c < width; ++c) result(k, r, c) = sums[k * height + r][c];
        sums[k * height + r] = typename Row::Type{};
      }
    }
  }
}

template <class T, int Lanes>
HWY_INLINE void run_rows(const MultiplyBlocks<T, Lanes>& product, Count begin, Count end) {
  if constexpr (Lanes < 32) {
    multiply_scalars(product.a, product.mask, product.b, product.c, product.cols, begin, end);
  } else {
    if constexpr (!is_complex<T>) {
      if (!product.mask && product.b.width <= 8) {
        return product.a.width == 3 ? multiply_packed<8, 3>(product, begin, end)
                                    : multiply_packed<8, 0>(product, begin, end);
      }
    }
    typename MultiplyBlocks<T, Lanes>::Scratch scratch;
    for (Count i = begin; i < end; ++i) product(SerialTeam<decltype(scratch)>{scratch}, i);
  }
}

}  // namespace krylith::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
