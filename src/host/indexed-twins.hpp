// The host's twins of the sums over lines, the packed kernels and the prefix sums.
#if defined(KRYLITH_HOST_INDEXED) == defined(HWY_TARGET_TOGGLE)
#ifdef KRYLITH_HOST_INDEXED
#undef KRYLITH_HOST_INDEXED
#else
#define KRYLITH_HOST_INDEXED
#endif

#include "krylith/host/transpose-inl.hpp"
#include "krylith/kernels/indexed.hpp"

HWY_BEFORE_NAMESPACE();
namespace krylith::host::HWY_NAMESPACE {

/// The sum of entries[k] * factors[k * Step], for a Step of zero or one.
template <int Step, bool ReadsOn = true, class T>
HWY_INLINE T sum_products(const T* entries, const T* factors, Count count) {
  constexpr int n = width<T>;
  if (count < n) return kernels::sum_terms(0, count, [&](Count k) { return entries[k] * factors[k * Step]; });
  const auto terms = [&](Count k) HWY_ATTR {
    return load(entries + k) * (Step == 0 ? -Pack<T>{} + *factors : load(factors + k));
  };
  // The last pack overlaps the one before, which costs a short line less than a scalar loop would.
  const Count whole = (count - 1) / n * n;
  const Pack<T> lanes = ElementsAs<T>{0}.position();
  Pack<T> total = lanes >= static_cast<T>(whole + n - count) ? terms(count - n) : Pack<T>{};
  Count k = 0;
  for (; k + 4 * n <= whole; k += 4 * n) {
    if constexpr (ReadsOn) prefetch_ahead(entries + k, 4 * n);
    total += (terms(k) + terms(k + n)) + (terms(k + 2 * n) + terms(k + 3 * n));
  }
  for (; k < whole; k += n) total += terms(k);
  return add_lanes<T>(total);
}

/// The products of as many short lines as a pack has lanes with one vector. They share the adding of lanes.
template <int Step, class T>
HWY_INLINE Pack<T> sum_short_lines(const T* entries, Count stride, const T* factors, Count count) {
  constexpr int n = width<T>;
  const auto factors_at = [&](Count k)
                              HWY_ATTR { return Step == 0 ? -Pack<T>{} + *factors : load(factors + k); };
  const Count whole = (count - 1) / n * n;
  const auto is_new = ElementsAs<T>{0}.position() >= static_cast<T>(whole + n - count);
  Pack<T> totals[n];
  for (int l = 0; l < n; ++l)
    totals[l] = is_new ? load(entries + l * stride + count - n) * factors_at(count - n) : Pack<T>{};
  for (Count k = 0; k < whole; k += n) {
    for (int l = 0; l < n; ++l) totals[l] += load(entries + l * stride + k) * factors_at(k);
  }
#pragma GCC unroll 4
  for (int left = n / 2; left > 0; left /= 2) {
    for (int l = 0; l < left; ++l) {
      const Pack<T> a = totals[2 * l], b = totals[2 * l + 1];
      totals[l] = shuffle<T>(a, b, [](int lane) { return 2 * lane; }) +
                  shuffle<T>(a, b, [](int lane) { return 2 * lane + 1; });
    }
  }
  return totals[0];
}

/// For factors whose memory runs across the lines.
template <class T>
HWY_NOINLINE void sum_along_tiles(const kernels::SumAlong<T>& kernel, Count index, Count line, Count count,
                                  Count begin, Count end) {
  const kernels::Lines<T>& lines = kernel.lines;
  TransposedTile<T> tile;
  T totals[TransposedTile<T>::max_rows] = {};
  for (Count left = begin, ahead = 4; left < end; left += tile.max_cols) {
    const Count cols = std::min(tile.max_cols, end - left);
    tile.read(lines.b + line + left * lines.b_step, lines.b_step, count, cols);
    for (Count i = 0; i < count; ++i) {
      if (i + ahead < count) prefetch_run(lines.line(line + i + ahead) + left, cols);
      totals[i] += sum_products<1, false>(lines.line(line + i) + left, tile.values + i * tile.stride, cols);
    }
  }
  for (Count i = 0; i < count; ++i) kernel.store(index + i, totals[i]);
}

template <std::floating_point T>
HWY_INLINE void run_rows(const kernels::SumAlong<T>& kernel, Count index, Count last) {
  const kernels::Lines<T>& lines = kernel.lines;
  const T one = 1;
  while (index < last) {
    const Count p = index < lines.count ? 0 : index / lines.count, first = index - p * lines.count;
    const Count begin = p * kernel.piece, end = std::min(begin + kernel.piece, lines.width);
    const Count count = std::min({last - index, lines.count - first, TransposedTile<T>::max_rows});
    const auto sum_each = [&]<int Step>(const T* factors) HWY_ATTR {
      constexpr int n = width<T>;
      if (!lines.packed && lines.b_line_step == 0 && std::min(count, end - begin) >= n && end - begin <= 64) {
        T totals[TransposedTile<T>::max_rows];
        for (Count top = 0; top < count; top += n) {
          const Count i = std::min(top, count - n);
          store(totals + i,
                sum_short_lines<Step>(lines.line(first + i) + begin, lines.stride, factors, end - begin));
        }
        for (Count i = 0; i < count; ++i) kernel.store(index + i, totals[i]);
        return;
      }
      for (Count i = 0, l = first; i < count; ++i, ++l) {
        kernel.store(index + i, sum_products<Step>(lines.line(l) + begin, factors + l * lines.b_line_step,
                                                   std::min(end, lines.length(l)) - begin));
      }
    };
    if (lines.b_step == 0) {
      sum_each.template operator()<0>(lines.b ? lines.b.pointer : &one);
    } else if (lines.b_step == 1) {
      sum_each.template operator()<1>(lines.b + begin);
    } else if (lines.b_line_step == 1) {
      sum_along_tiles(kernel, index, first, count, begin, end);
    } else {
      for (Count i = 0; i < count; ++i) kernel(index + i);
    }
    index += count;
  }
}

/// Keeps each pack of sums in registers through all the lines, which suits a matrix that is cached.
template <class T>
HWY_INLINE void sum_across_small(const kernels::Lines<T>& lines, Count first_line, Count last_line,
                                 Count first, Count size, T* totals) {
  for (Count left = 0; left < size; left += 2 * width<T>) {
    const Count j = std::min(left, size - width<T>), k = std::min(left + width<T>, size - width<T>);
    Pack<T> near{}, far{};
    for (Count l = first_line; l < last_line; ++l) {
      const T *entries = lines.a + l * lines.stride + first, factor = lines.factor(l, 0);
      near += load(entries + j) * factor, far += load(entries + k) * factor;
    }
    store(totals + j, near), store(totals + k, far);
  }
}

/// Adds line after line to a strip of sums, so that memory is read in order.
template <class T>
HWY_INLINE void run_rows(const kernels::SumAcross<T>& kernel, Count begin, Count end) {
  const kernels::Lines<T>& lines = kernel.lines;
  alignas(pack_bytes) kernels::Native<T> totals[kernels::SumAcross<T>::strip];
  while (begin < end) {
    const Count first = begin % lines.width, size = std::min(end - begin, lines.width - first);
    const Count first_line = begin / lines.width * kernel.piece;
    const Count last_line = std::min(first_line + kernel.piece, lines.count);
    lines.with_steps([&](auto steps) HWY_ATTR {
      if constexpr (!is_complex<T>) {
        if (steps == 0 && !lines.packed && size >= width<T> && size * kernel.piece <= 4096)
          return sum_across_small(lines, first_line, last_line, first, size, totals);
      }
      std::fill_n(totals, size, kernels::Native<T>{});
      const auto length = [&](Count l) { return std::clamp<Count>(lines.length(l) - first, 0, size); };
      for (Count l = first_line, shared = 0; l < last_line; ++l) {
        // Several lines at a time keep more of the memory's requests in flight. Lines never get shorter.
        constexpr int together = is_complex<T> || !std::is_empty_v<decltype(steps)> ? 4 : 8;
        if ((l - first_line) % together == 0 && (shared = l + together <= last_line ? length(l) : 0) > 0) {
          const auto four_from = [&](Count top) HWY_ATTR {
            return [a = lines.terms(top, steps), b = lines.terms(top + 1, steps),
                    c = lines.terms(top + 2, steps), d = lines.terms(top + 3, steps)](Count k)
                       HWY_ATTR { return (a(k) + b(k)) + (c(k) + d(k)); };
          };
          const auto upper = four_from(l), lower = four_from(l + together - 4);
          for (Count k = first; k < first + shared; ++k)
            totals[k - first] += together == 4 ? upper(k) : upper(k) + lower(k);
        }
        const auto term = lines.terms(l, steps);
        for (Count k = shared, end = length(l); k < end; ++k) totals[k] += term(first + k);
      }
    });
    for (Count k = 0; k < size; ++k) kernel.store(begin + k, totals[k]);
    begin += size;
  }
}

/// Takes eight rows at a time, so that x and the band's part are loaded once for them all.
template <std::floating_point T>
HWY_INLINE void run_rows(const kernels::MirroredBands<T>& kernel, Count begin, Count end) {
  constexpr int together = 8;
  const T* x = kernel.x;
  for (Count band = begin; band < end; ++band) {
    T* part = kernel.parts + band * kernel.n;
    std::fill_n(part, kernel.n, T{});
    for (Count top = kernel.first_row(band), last = kernel.first_row(band + 1); top < last; top += together) {
      const Count shared = top + together <= last ? top / width<T> * width<T> : 0;
      Pack<T> totals[together] = {};
      for (Count j = 0; j < shared; j += width<T>) {
        Pack<T> mirrored = load(part + j);
        for (int r = 0; r < together; ++r) {
          const Pack<T> entries = load(kernel.a + kernels::triangle(top + r) + j);
          totals[r] += entries * load(x + j), mirrored += entries * x[top + r];
        }
        store(part + j, mirrored);
      }
      for (Count i = top; i < std::min(top + together, last); ++i) {
        const T *row = kernel.a + kernels::triangle(i), factor = x[i];
        T total = add_lanes<T>(totals[i - top]);
        for (Count j = shared; j < i; ++j) part[j] += row[j] * factor;
        part[i] = total + sum_products<1, false>(row + shared, x + shared, i + 1 - shared);
      }
    }
  }
}

/// Goes by rows, where they lie.
template <std::floating_point T>
HWY_INLINE void run_rows(const kernels::SubstitutePacked<T>& kernel, Count /*begin*/, Count /*end*/) {
  const auto row = [&](Count i) { return kernel.a + kernels::triangle(kernel.first + i) + kernel.first; };
  T* x = kernel.x + kernel.first;
  if (kernel.b != kernel.x) std::copy_n(kernel.b + kernel.first, kernel.size, x);
  for (Count i = kernel.size - 1; kernel.transposed && i >= 0; --i) {
    const T *entries = row(i), value = x[i] /= entries[i];
    for (Count j = 0; j < i; ++j) x[j] -= entries[j] * value;
  }
  if (kernel.transposed) return;
  // A pack would have to wait for the stores of the latest values, so several rows go side by side instead.
  Count top = 0;
  const auto solve_rows = [&]<int Rows>() HWY_ATTR {
    for (; top + Rows <= kernel.size; top += Rows) {
      T rests[Rows];
      for (int r = 0; r < Rows; ++r) rests[r] = x[top + r];
      for (Count j = 0; j < top; ++j) {
        for (int r = 0; r < Rows; ++r) rests[r] -= row(top + r)[j] * x[j];
      }
#pragma GCC unroll 4
      for (int r = 0; r < Rows; ++r) {
        x[top + r] = rests[r] /= row(top + r)[top + r];
        for (int below = r + 1; below < Rows; ++below) rests[below] -= row(top + below)[top + r] * rests[r];
      }
    }
  };
  solve_rows.template operator()<4>();
  solve_rows.template operator()<1>();
}

/// Asks for the members and the values of a later row, as the two loads of a term wait for each other.
template <std::floating_point T>
HWY_INLINE void fold_row(const kernels::SumMembers<T>& kernel, Count row, Count& sum) {
  const kernels::SegmentedRows& rows = kernel.rows;
  const Count later = rows.offsets[row] + 1024;
  if (later < rows.offsets[rows.segments[rows.count].row]) {
    __builtin_prefetch(kernel.x + kernel.members[later], 0, 2);
    prefetch_ahead(kernel.members + later, 1);
  }
  kernels::fold_row(kernel, row, sum);
}

/// The inclusive prefix sums of the lanes.
template <class T, int Distance = 1>
HWY_INLINE Pack<T> scan_lanes(Pack<T> pack) {
  if constexpr (Distance == width<T>) {
    return pack;
  } else {
    return scan_lanes<T, 2 * Distance>(
        pack + shuffle<T>(Pack<T>{}, pack, [](int lane) { return width<T> + lane - Distance; }));
  }
}

template <std::floating_point T>
HWY_INLINE void run_rows(const kernels::ScanTiles<T>& kernel, Count begin, Count end) {
  for (Count t = begin; t < end; ++t) {
    const Count last = std::min(kernel.size, (t + 1) * kernel.tile);
    Pack<T> running = Pack<T>{} + (t > 0 ? kernel.through_tile[t - 1] : 0);
    Count i = t * kernel.tile;
    for (; i + width<T> <= last; i += width<T>) {
      prefetch_ahead(kernel.x + i, width<T>);
      const Pack<T> through = running + scan_lanes<T>(load(kernel.x + i));
      const Pack<T> sums = kernel.exclusive
                               ? shuffle<T>(running, through, [](int lane) { return width<T> + lane - 1; })
                               : through;
      kernel.bypasses_caches ? store_past_caches<T>(sums, kernel.y + i) : store(kernel.y + i, sums);
      running = shuffle<T>(through, through, [](int /*lane*/) { return width<T> - 1; });
    }
    for (T total = running[0]; i < last; ++i) {
      const T before = std::exchange(total, total + kernel.x[i]);
      kernel.y[i] = kernel.exclusive ? before : total;
    }
  }
  if (kernel.bypasses_caches) hwy::FlushStream();
}

/// A gather from a vector needs no steps, and multiplying by them takes as long as the rest.
template <std::floating_point T, class Sum>
HWY_INLINE void run_elementwise(const kernels::Each<kernels::GatherValues<T>>& kernel, Count begin, Count end,
                                Sum& sum) {
  constexpr int together = 16;
  for (; kernel.row_step == 0 && kernel.step == 1 && begin + together <= end; begin += together) {
#pragma GCC unroll 16
    for (int k = 0; k < together; ++k) {
      const Index source = kernel.map[begin + k];
      kernel.y[begin + k] = source < 0 ? 0 : kernel.x[source];
    }
  }
  run_elements(kernel, begin, end, sum);
}

/// A plain copy gets a loop without choices.
template <std::floating_point T, class Sum>
HWY_INLINE void run_elementwise(const kernels::Each<kernels::AddStrided<T>>& kernel, Count begin, Count end,
                                Sum& sum) {
  if (!kernel.x || kernel.a != 1 || kernel.b != 0) return run_elements(kernel, begin, end, sum);
  if (kernel.x_step == 1 && kernel.y_step == 1)
    return static_cast<void>(std::copy(kernel.x + begin, kernel.x + end, kernel.y + begin));
#pragma GCC unroll 4
  for (Count i = begin; i < end; ++i) kernel.y[i * kernel.y_step] = kernel.x[i * kernel.x_step];
}

}  // namespace krylith::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
