// The dense suite: each operation on a matrix, and on a batch, of about 1e3 and 1e7 entries.
#include <fmt/core.h>

#include <sstream>

#include "bench/peers/dense.hpp"
#include "bench/rows.hpp"
#include "bench/suites.hpp"
#include "bench/targets.hpp"
#include "krylith/krylith.hpp"

namespace krylith::bench {
namespace {

using Matrix = LocalMatrix<double>;
using Values = Array<double>;

struct Operation {
  std::string name;
  int passes;  ///< Over the matrix, for one that streams
  /// Returns the values that the peer must also give, if there are any.
  std::function<Values()> run;
};

/// Random matrices. With a heavy diagonal they are well conditioned, and with it in reverse they need
/// pivoting.
Values matrices(Index n, Index count, bool definite) {
  std::vector<double> values = random_vector(n * n * count, definite ? 1 : 2).to_vector();
  for (Count first = 0; first < std::ssize(values); first += n * n) {
    for (Index j = 0; j < n; ++j) {
      values[first + j * n + (definite ? j : n - 1 - j)] += 2 * n;
      for (Index i = 0; definite && i < j; ++i) values[first + j * n + i] = values[first + i * n + j];
    }
  }
  return Values(std::move(values)).on(accelerator());
}

class DenseRun {
 public:
  DenseRun(const Bench& bench, const RowChoice& rows, Report& report, std::string system, Index n,
           Index count)
      : bench_(bench), rows_(rows), report_(report), system_(std::move(system)), n_(n), count_(count) {}

  void time_matrix() {
    const auto matrix = [&](const Values& values) {
      return Matrix(Dense<double>{n_, n_, values, Order::column_major});
    };
    const auto values = [](const Matrix& m) { return m.arrays<Dense>().values; };
    const Matrix a = matrix(general_), b = matrix(definite_);
    Matrix c = a.clone();
    time({{"A * B", 0, [&] { return multiply(a, b, c), values(c); }},
          {"A^T * B", 0, [&] { return multiply(a, b, c, {.a = Transpose::plain}), values(c); }},
          {"transpose", 2, [&] { return transpose(a, c), values(c); }},
          {"A + B", 3, [&] { return add(1, a, 1, b, c), values(c); }},
          {"A - B", 3, [&] { return add(1, a, -1, b, c), values(c); }},
          {"2 * A", 2, [&] { return add(2, a, 0, a, c), values(c); }},
          {"new A + B", 3, [&] { return values(a + b); }},
          {"A += B", 3, unchecked([&] { c += b; })},
          {"A *= -1", 2, unchecked([&] { c *= -1; })},
          {"frobenius norm", 1, unchecked([&] { return a.frobenius_norm(); })},
          {"1-norm", 1, unchecked([&] { return one_norm(a); })},
          {"infinity norm", 1, unchecked([&] { return infinity_norm(a); })},
          {"max norm", 1, unchecked([&] { return max_norm(a); })},
          {"extract row", 0, [&] { return extract_row(a, 0, y_), y_.array(); }},
          {"extract column", 0, [&] { return extract_column(a, 0, y_), y_.array(); }},
          {"replace row", 0, unchecked([&] { replace_row(c, 0, x_); })},
          {"replace column", 0, unchecked([&] { replace_column(c, 0, x_); })}});
    if (!is_large()) time({{"print", 0, unchecked([&] { std::ostringstream() << a; })}});
    time_factors<DenseCholesky<double>, DenseLu<double>, DenseQr<double>>(a, b);
    const DenseLu lu(a);
    const DenseQr qr(a);
    time({{"form q", 0, unchecked([&] { return qr.q(); })},
          {"lu inverse", 0, [&] { return values(lu.inverse()); }}});
  }

  void time_batch() {
    const Batch<double> a{count_, n_, n_, general_, Order::column_major},
        b{count_, n_, n_, definite_, a.order};
    time_factors<BatchedCholesky<double>, BatchedLu<double>, BatchedQr<double>>(a, b);
    const BatchedLu lu(a);
    time({{"lu inverse", 0, [&] { return lu.inverse().values; }}});
  }

 private:
  static std::function<Values()> unchecked(auto work) {
    return [work] { return static_cast<void>(work()), Values(); };
  }
  [[nodiscard]] bool is_large() const { return general_.bytes() >= judged_bytes; }

  template <class Cholesky, class Lu, class Qr>
  void time_factors(const auto& general, const auto& definite) {
    const Cholesky cholesky(definite);
    const Lu lu(general);
    const Qr qr(general);
    time({{"cholesky", 0, unchecked([&] { return Cholesky(definite); })},
          {"lu", 0, unchecked([&] { return Lu(general); })},
          {"qr", 0, unchecked([&] { return Qr(general); })},
          {"cholesky solve", 0, [&] { return cholesky.solve(x_, y_), y_.array(); }},
          {"lu solve", 0, [&] { return lu.solve(x_, y_), y_.array(); }},
          {"qr solve", 0, [&] { return qr.solve(x_, y_), y_.array(); }}});
  }

  Sampler start_peer(const Routine& routine, const Values& ours) {
    const Work work = routine.set_up();
    bench_.wait()();
    seconds(work, bench_.peers().wait);
    LocalVector<double> theirs(out_.slice(0, ours.size()));
    if (!ours.empty()) theirs.add_scaled(-1, LocalVector<double>(ours));
    if (!ours.empty() && !(theirs.norm() <= 1e-10 * LocalVector<double>(ours).norm()))
      throw Error("its result differs");
    const Sampler peer = repeated(work, bench_.peers().wait);
    // OpenBLAS's threads and ours spin for a while after a call, and would slow each other down.
    const bool has_threads =
        accelerator()->is_host() && backend_info().processors > 1 && is_large() && count_ == 1;
    return has_threads ? between_pauses(peer) : peer;
  }

  Row measure(const Operation& operation, const DenseRoutines& routines) try {
    std::vector<Rival> rivals;
    if (const auto found = routines.find(operation.name); found != routines.end())
      rivals.push_back(
          {found->second.name, [&, found] { return start_peer(found->second, operation.run()); }});
    Row row = compare_beside_copy(bench_, repeated(operation.run, bench_.wait()),
                                  is_large() ? operation.passes * general_.bytes() : 0, rivals);
    row.method = operation.name;
    if (row.ratio) row.goal = {*row.ratio, dense_ratio};
    // A row shows the target that it misses, if there is one.
    if (row.bandwidth_share && (!row.goal || row.goal->met()))
      row.goal = {*row.bandwidth_share, accelerator()->is_host() ? dense_host_share : dense_gpu_share};
    return row;
  } catch (const Error& error) {
    return {.method = operation.name, .notes = {fmt::format("FAILED: {}", error.what())}, .failed = true};
  }

  void time(const std::vector<Operation>& operations) {
    const auto& peer = bench_.peers().dense;
    const DenseRoutines routines =
        peer ? peer({n_, count_, general_.data(), definite_.data(), x_.data(), out_.data()})
             : DenseRoutines();
    const std::string size = is_large() ? "1e7" : "1e3";
    for (const Operation& operation : operations) {
      if (rows_.includes(system_, size, operation.name))
        report_.add("dense", system_, size, measure(operation, routines));
    }
  }

  const Bench& bench_;
  const RowChoice& rows_;
  Report& report_;
  std::string system_;
  Index n_, count_;
  Values general_ = matrices(n_, count_, false), definite_ = matrices(n_, count_, true);
  Values out_ = general_.clone(accelerator());
  LocalVector<double> x_ = random_vector(n_ * count_, 3).clone(accelerator()), y_;
};

}  // namespace

void dense_suite(const Bench& bench, const RowChoice& rows, Report& report) {
  for (const Index n : {32, 3162})
    DenseRun(bench, rows, report, fmt::format("{0} x {0}", n), n, 1).time_matrix();
  for (const auto& [n, count] : {std::pair{8, 16}, {8, 156250}, {16, 39063}, {32, 9766}, {64, 2441}})
    DenseRun(bench, rows, report, fmt::format("{} of {}", count, n), n, count).time_batch();
}

}  // namespace krylith::bench
