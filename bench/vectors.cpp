// The vectors suite.
#include <algorithm>
#include <random>

#include "bench/peers/vector_blas.hpp"
#include "bench/rows.hpp"
#include "krylith/krylith.hpp"

namespace krylith::bench {
namespace {

constexpr Index small_size = 1000, large_size = 10000000;
constexpr double peer_target = 0.95, fused_target = 2, gpu_share = 0.85, host_share = 0.8;

/// What sets an operation's speed. Only the first two have a target for their share of the bandwidth.
enum Kind { streams, fused, computes, scattered };

struct Case {
  std::string name;
  Kind kind;
  double values;  ///< Read and written for each element, at the least
  Work ours, peer = nullptr;
};

template <class T>
LocalVector<T> random_vector(Index size, int seed, T low = 0.5, T high = 1) {
  LocalVector<T> x(size, 0, accelerator());
  fill_uniform(x, seed, low, high);
  return x;
}

IndexMap map_of(Index size, Index range, bool shuffled) {
  std::vector<Index> targets(size);
  for (Count i = 0; i < size; ++i) targets[i] = i * range / size;
  if (shuffled) std::shuffle(targets.begin(), targets.end(), std::mt19937(1));
  return {Array<Index>(std::move(targets)).on(accelerator()), range};
}

/// Repeating an operation must keep the values in range, so inputs are never outputs.
template <class T>
struct VectorCases {
  using Other = std::conditional_t<std::is_same_v<T, float>, double, float>;
  static constexpr double other = static_cast<double>(sizeof(Other)) / sizeof(T), index = 4.0 / sizeof(T);

  const VectorBlas<T>& blas;
  Index n;
  LocalVector<T> x = random_vector<T>(n, 1), y = random_vector<T>(n, 2), w = random_vector<T>(n, 3);
  LocalVector<T> z = random_vector<T>(n, 4), coarse = random_vector<T>(n / 4, 5);
  LocalVector<Other> u = random_vector<Other>(n, 6);
  IndexMap in_order = map_of(n, n, false), shuffled = map_of(n, n, true), by_fours = map_of(n, n / 4, false);
  T bound = 0;  ///< It moves, so that a clamp changes every value.

  std::vector<Case> list() {
    const auto copy = [this] { blas.copy(n, x.data(), 1, z.data(), 1); };
    const auto scale = [this] { blas.scal(n, -1, z.data()); };
    const auto add = [this](T a, const LocalVector<T>& v) { blas.axpy(n, a, v.data(), z.data()); };
    const Work iamax = [this] { blas.iamax(n, x.data()); };
    return {
        {"fill", streams, 1, [this] { z.fill(2); }},
        {"copy", streams, 2, [this] { z.copy_from(x); }, copy},
        {"copy precision", streams, 1 + other, [this] { z.copy_from(u); }},
        {"resize kept", streams, 2, [this] { z.resize(z.rows() == n ? n - 1 : n, Resize::kept); }},
        {"fill_uniform", streams, 1, [this] { fill_uniform(z, 1); }},
        {"fill_normal", computes, 1, [this] { fill_normal(z, 1); }},
        {"z *= a", streams, 2, [this] { z *= -1; }, scale},
        {"z /= a", streams, 2, [this] { z /= -1; }},
        {"add_scalar", streams, 2, [this] { add_scalar(1, z); }},
        {"z += a x", streams, 3, [this] { z += 0.5 * x; }, [=, this] { add(0.5, x); }},
        {"z = a x + b z", streams, 3, [this] { z = 0.5 * x - z; }, [=, this] { scale(), add(0.5, x); }},
        {"z = x + y", streams, 3, [this] { z = x + y; }, [=, this] { copy(), add(1, y); }},
        {"z = a x + y - w", fused, 4, [this] { z = 0.5 * x + y - w; },
         [=, this] { blas.copy(n, y.data(), 1, z.data(), 1), add(0.5, x), add(-1, w); }},
        {"z = ax+by+cw+dz", fused, 5, [this] { z = 2 * x + 3 * y + 4 * w - z; },
         [=, this] { scale(), add(2, x), add(3, y), add(4, w); }},
        {"z += a u, mixed", streams, 2 + other, [this] { z += 0.5 * u; }},
        {"z = x y", streams, 3, [this] { multiply_elements(x, y, z); },
         [this] { blas.product(n, x.data(), y.data(), z.data()); }},
        {"z = a x y + b z", streams, 4, [this] { multiply_elements(2, x, y, -1, z); }},
        {"divide_elements", streams, 3, [this] { divide_elements(x, y, z); }},
        {"reciprocal", streams, 2, [this] { reciprocal(x, z); }},
        {"power 2", streams, 2, [this] { power(x, 2, z); }},
        {"power 1.7", computes, 2, [this] { power(x, 1.7, z); }},
        {"exponential", computes, 2, [this] { exponential(x, z); }},
        {"logarithm", computes, 2, [this] { logarithm(x, z); }},
        {"softmax", computes, 2, [this] { softmax(x, z); }},
        {"log_softmax", computes, 2, [this] { log_softmax(x, z); }},
        {"apply_floor", streams, 2, [this] { apply_floor(++bound, z); }},
        {"apply_ceiling", streams, 2, [this] { apply_ceiling(--bound, z); }},
        {"replace_value", streams, 2, [this] { replace_value(-7, 1, z); }},
        {"prefix_sums", streams, 2, [this] { prefix_sums(x, z); }},
        {"gather in order", streams, 2 + index, [this] { gather(x, in_order, z); }},
        {"scatter in order", streams, 2 + index, [this] { scatter(x, in_order, z); }},
        {"scatter", scattered, 2 + index, [this] { scatter(x, shuffled, z); }},
        {"permute", scattered, 2 + index, [this] { permute(x, shuffled, z); }},
        {"permute_back", scattered, 2 + index, [this] { permute_back(x, shuffled, z); }},
        {"restrict_by", streams, 1.25 * (1 + index), [this] { restrict_by(x, by_fours, coarse); }},
        {"prolong_by", streams, 1.25 + index, [this] { prolong_by(coarse, by_fours, z); }},
        {"dot", streams, 2, [this] { dot(x, y); }, [this] { blas.dot(n, x.data(), y.data()); }},
        {"dot, mixed", streams, 1 + other, [this] { dot(x, u); }},
        {"norm", streams, 1, [this] { (void)x.norm(); }, [this] { blas.nrm2(n, x.data()); }},
        {"one_norm", streams, 1, [this] { one_norm(x); }, [this] { blas.asum(n, x.data()); }},
        {"max_norm", streams, 1, [this] { max_norm(x); }, iamax},
        {"sum", streams, 1, [this] { sum(x); }},
        {"minimum", streams, 1, [this] { minimum(x); }, iamax},
        {"maximum", streams, 1, [this] { maximum(x); }, iamax},
        {"approx. equal", streams, 2, [this] { approximately_equal(x, y, 0.1); }},
    };
  }
  void reset() { z.resize(n), bound = 0; }
};

/// The matrices have about n entries.
template <class T>
struct MatrixCases {
  const VectorBlas<T>& blas;
  Index n;
  Index side = std::sqrt(n), rows = std::sqrt(2 * n) - 0.5;
  LocalMatrix<T> a = square(1), b = square(2);
  LocalVector<T> flat = random_vector<T>(side * side, 3), x = random_vector<T>(side, 4), y = x.clone();
  LocalVector<T> ones{side, 1, accelerator()}, p = random_vector<T>(rows, 5), q = p.clone();
  PackedMatrix<T> lower = dominant(), symmetric{Packing::symmetric, rows, lower.values()};
  IndexMap picks = map_of(side, side, true);

  [[nodiscard]] LocalMatrix<T> square(int seed) const {
    return LocalMatrix(Dense<T>{side, side, random_vector<T>(side * side, seed).release()});
  }
  [[nodiscard]] PackedMatrix<T> dominant() const {
    PackedMatrix m(Packing::lower_triangular, rows, random_vector<T>(rows * (rows + 1) / 2, 6).release());
    m.set_diagonal(LocalVector<T>(rows, rows, accelerator()));
    return m;
  }

  std::vector<Case> list() {
    constexpr Transpose none = Transpose::none, plain = Transpose::plain;
    T *entries = a.template arrays<Dense>().values.data(), *packed = lower.values().data();
    const auto gemv = [=, this](bool transposed, const LocalVector<T>& v) -> Work {
      return [=, this, in = v.data()] { blas.gemv(transposed, side, 2, entries, in, -1, y.data()); };
    };
    const auto in_place = [=, this](const auto& routine, bool transposed) -> Work {
      return [=, this] {
        blas.copy(rows, p.data(), 1, q.data(), 1), routine(transposed, rows, packed, q.data());
      };
    };
    const auto read = [=, this](Index step) -> Work {
      return [=, this] { blas.copy(side, entries, step, y.data(), 1); };
    };
    return {
        {"y = a M x + b y", streams, 1, [this] { multiply_add(2, a, none, x, -1, y); }, gemv(false, x)},
        {"y = a M'x + b y", streams, 1, [this] { multiply_add(2, a, plain, x, -1, y); }, gemv(true, x)},
        {"x' M y", streams, 1, [this] { bilinear_form(x, a, ones); },
         [this, product = gemv(false, ones)] { product(), blas.dot(side, x.data(), y.data()); }},
        {"add_row_sums", streams, 1, [this] { add_row_sums(2, a, -1, y); }, gemv(false, ones)},
        {"add_column_sums", streams, 1, [this] { add_column_sums(2, a, -1, y); }, gemv(true, ones)},
        {"diag(M M')", streams, 1, [this] { add_gram_diagonal(2, a, none, -1, y); }},
        {"diag(M' N)", streams, 2, [this] { add_product_diagonal(2, a, plain, b, none, -1, y); }},
        {"diag(M N)", streams, 2, [this] { add_product_diagonal(2, a, none, b, none, -1, y); }},
        {"flatten", streams, 2, [this] { flatten(a, flat); },
         [=, this] { blas.copy(side * side, entries, 1, flat.data(), 1); }},
        {"unflatten", streams, 2, [this] { unflatten(flat, a); },
         [=, this] { blas.copy(side * side, flat.data(), 1, entries, 1); }},
        {"row to vector", scattered, 0, [this] { row_view(a, 0).copy_to(y); }, read(1)},
        {"column to vector", scattered, 0, [this] { column_view(a, 0).copy_to(y); }, read(side)},
        {"vector to column", scattered, 0, [this] { column_view(a, 0).copy_from(x); },
         [=, this] { blas.copy(side, x.data(), 1, entries, side); }},
        {"diagonal", scattered, 0, [this] { diagonal_view(a).copy_to(y); }, read(side + 1)},
        {"gather_from_rows", scattered, 0, [this] { gather_from_rows(a, picks, y); }},
        {"packed column", scattered, 0, [this] { (void)symmetric.column(1); }},
        {"packed S x", streams, 1, [this] { multiply_add(2, symmetric, none, p, -1, q); },
         [=, this] { blas.spmv(rows, 2, packed, p.data(), -1, q.data()); }},
        {"packed L x", streams, 1, [this] { multiply_add(1, lower, none, p, 0, q); },
         in_place(blas.tpmv, false)},
        {"packed L' x", streams, 1, [this] { multiply_add(1, lower, plain, p, 0, q); },
         in_place(blas.tpmv, true)},
        {"packed L \\ x", computes, 1, [this] { solve_triangular(lower, none, p, q); },
         in_place(blas.tpsv, false)},
        {"packed L' \\ x", computes, 1, [this] { solve_triangular(lower, plain, p, q); },
         in_place(blas.tpsv, true)},
    };
  }
  void reset() { y.copy_from(x); }
};

/// A row shows one target: the peer's, unless only the bandwidth's is missed.
void judge(Row& row, Kind kind, bool is_large) {
  if (row.ratio) row.goal = {*row.ratio, kind == fused && is_large ? fused_target : peer_target};
  if (!is_large || kind > fused) return;
  const Goal share{row.bandwidth_share.value(), accelerator()->is_host() ? host_share : gpu_share};
  if (!row.goal || (row.goal->met() && !share.met())) row.goal = share;
}

template <class T>
VectorBlas<T> find_peer() {
#ifdef KRYLITH_BENCH_CUDA
  if (backend_info().name == "gpu") return cublas_vectors<T>();
#endif
  return accelerator()->is_host() ? openblas_vectors<T>() : VectorBlas<T>{};
}

template <class T, template <class> class Cases>
void time_cases(const Bench& bench, bool with_peer, const RowChoice& rows, Index n, Report& report) {
  const VectorBlas<T> blas = with_peer ? find_peer<T>() : VectorBlas<T>{};
  const bool is_large = n == large_size;
  const std::string type = sizeof(T) == 4 ? "float" : "double", size = is_large ? "1e7" : "1e3";
  Cases<T> cases{blas, n};
  for (const Case& operation : cases.list()) {
    if (!rows.includes(type, size, operation.name)) continue;
    cases.reset();
    const auto start = [&] {
      bench.wait()();
      const Sampler peer = repeated(operation.peer, blas.wait);
      return accelerator()->is_host() && backend_info().processors > 1 && is_large ? between_pauses(peer)
                                                                                   : peer;
    };
    std::vector<Rival> rivals;
    if (operation.peer && blas.wait) rivals.push_back({blas.name, start});
    const Sampler ours = repeated(operation.ours, bench.wait());
    const Count bytes = operation.values * n * sizeof(T);
    Row row = is_large ? compare_beside_copy(bench, ours, bytes, rivals) : bench.compare(ours, bytes, rivals);
    row.method = operation.name;
    judge(row, operation.kind, is_large);
    report.add("vectors", type, size, row);
  }
}

}  // namespace

void vectors_suite(const Bench& bench, bool with_peer, const RowChoice& rows, Report& report) {
  for (const Index n : {large_size, small_size}) {
    time_cases<double, VectorCases>(bench, with_peer, rows, n, report);
    time_cases<double, MatrixCases>(bench, with_peer, rows, n, report);
    time_cases<float, VectorCases>(bench, with_peer, rows, n, report);
    time_cases<float, MatrixCases>(bench, with_peer, rows, n, report);
  }
}

}  // namespace krylith::bench
