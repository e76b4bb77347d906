// The host's twin of the sums across lines.
#if defined(KRYLITH_HOST_INDEXED) == defined(HWY_TARGET_TOGGLE)
#ifdef KRYLITH_HOST_INDEXED
#undef KRYLITH_HOST_INDEXED
#else
#define KRYLITH_HOST_INDEXED
#endif

#include "krylith/host/elementwise-twins.hpp"
#include "krylith/kernels/vectors/line_sums.hpp"

HWY_BEFORE_NAMESPACE();
namespace krylith::host::HWY_NAMESPACE {

/// Adds line after line to a strip of sums, so that memory is read in order.
template <class T>
HWY_INLINE void run_rows(const kernels::SumAcross<T>& kernel, Count begin, Count end) {
  const kernels::Lines<T>& lines = kernel.lines;
  alignas(pack_bytes) kernels::Native<T> totals[kernels::SumAcross<T>::strip];
  while (begin < end) {
    const Count first = begin % lines.width, size = std::min(end - begin, lines.width - first);
    const Count first_line = begin / lines.width * kernel.piece;
    std::fill_n(totals, size, kernels::Native<T>{});
    const Count last_line = std::min(first_line + kernel.piece, lines.count);
    lines.with_steps([&](auto steps) {
      const auto length = [&](Count l) { return std::clamp<Count>(lines.length(l) - first, 0, size); };
      for (Count l = first_line, shared = 0; l < last_line; ++l) {
        // Four lines at a time keep more of the memory's requests in flight. Lines never get shorter.
        if ((l - first_line) % 4 == 0 && (shared = l + 4 <= last_line ? length(l) : 0) > 0) {
          const auto a = lines.terms(l, steps), b = lines.terms(l + 1, steps), c = lines.terms(l + 2, steps),
                     d = lines.terms(l + 3, steps);
          for (Count k = first; k < first + shared; ++k) totals[k - first] += (a(k) + b(k)) + (c(k) + d(k));
        }
        const auto term = lines.terms(l, steps);
        for (Count k = shared, end = length(l); k < end; ++k) totals[k] += term(first + k);
      }
    });
    for (Count k = 0; k < size; ++k) kernel.store(begin + k, totals[k]);
    begin += size;
  }
}

}  // namespace krylith::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
