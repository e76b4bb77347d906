#include "c_api.hpp"

#include <thread>

#include "files/scratch.hpp"

namespace krylith::testing {
namespace {

template <class T, class I>
void check_host_arrays(int base) {
  CallersSystem<T, I> s(base);
  Owned<krylith_matrix> a, triplets;
  succeeds(s.make(&a.handle));
  succeeds(krylith_matrix_move_to_accelerator(a));
  krylith_result result;
  succeeds(krylith_solve(a, nullptr, described(s.b), described(s.x), &result));
  CHECK(s.is_solved());
  CHECK(result.outcome == KRYLITH_CONVERGED);
  CHECK(result.iterations > 0);
  CHECK(result.relative_residual <= 1e-5);

  succeeds(krylith_matrix_from_coo(s.n, s.n, described(s.rows), described(s.columns), described(s.values),
                                   base, &triplets.handle));
  succeeds(krylith_matrix_move_to_accelerator(triplets));
  for (T& value : s.values) value *= 2;
  succeeds(krylith_matrix_values_changed(triplets));
  succeeds(krylith_matrix_apply(triplets, described(s.exact), described(s.x)));
  CHECK(distance(s.x, s.b, 2) < 100 * epsilon<T>);
}

}  // namespace

SCALAR_TEST_CASE("C takes indices of either width and base", "[c-api]") {
  for (const int base : {0, 1}) {
    check_host_arrays<TestType, Index>(base);
    check_host_arrays<TestType, Count>(base);
  }
}

TEST_CASE("C uses device pointers in place", "[c-api]") {
  CallersSystem<double> s(GENERATE(0, 1));
  const auto offsets = array_of(s.offsets), columns = array_of(s.columns);
  const auto b = array_of(s.b), x = array_of(s.x);
  LocalVector<double> values(array_of(s.values));
  Owned<krylith_matrix> a;
  succeeds(krylith_matrix_from_csr(s.n, s.n, described(offsets), described(columns),
                                   described(values.array()), s.base, &a.handle));
  values *= 4;
  succeeds(krylith_matrix_values_changed(a));
  succeeds(krylith_solve(a, nullptr, described(b), described(x), nullptr));
  s.x = x.to_vector();
  CHECK(s.is_solved(0.25));
}

TEST_CASE("A C solver keeps its set-up, and outlives the matrix's handle", "[c-api]") {
  CallersSystem<double> s(1, 30), small(0, 5);
  Owned<krylith_matrix> a, other, single;
  Owned<krylith_options> options;
  Owned<krylith_solver> solver;
  succeeds(s.make(&a.handle));
  succeeds(krylith_matrix_move_to_accelerator(a));
  succeeds(krylith_options_create(R"({"preconditioner": "amg"})", &options.handle));
  succeeds(krylith_solver_create(a, options, &solver.handle));
  krylith_result result;
  succeeds(krylith_solver_solve(solver, described(s.b), described(s.x), &result));
  CHECK(result.set_up == KRYLITH_SET_UP_FRESH);
  CHECK(std::string(result.summary).starts_with("cg + amg: converged"));

  for (double& value : s.values) value *= 1.01;
  succeeds(krylith_matrix_values_changed(a));
  succeeds(krylith_destroy(a));
  succeeds(krylith_solver_solve(solver, described(s.b), described(s.x), &result));
  CHECK(result.set_up == KRYLITH_SET_UP_KEPT);
  CHECK(s.is_solved(1 / 1.01));
  const char* text = nullptr;
  succeeds(krylith_solver_configuration(solver, &text));
  CHECK(parse_options(text).preconditioner == Preconditioner::amg);

  succeeds(small.make(&other.handle));
  succeeds(krylith_solver_update(solver, other));
  succeeds(krylith_solver_solve(solver, described(small.b), described(small.x), nullptr));
  CHECK(small.is_solved());
  const CallersSystem<float> narrow;
  succeeds(narrow.make(&single.handle));
  fails(krylith_solver_update(solver, single), "the type of the matrix is float");
}

TEST_CASE("C solves for several right-hand sides", "[c-api]") {
  CallersSystem<double> s;
  std::vector<double> b = s.b, x(2 * s.b.size());
  for (const double value : s.b) b.push_back(3 * value);
  Owned<krylith_matrix> a;
  succeeds(s.make(&a.handle));
  succeeds(krylith_matrix_move_to_accelerator(a));
  const auto block = [&](const auto& v) { return krylith_columns(krylith_doubles(v.data(), s.n), 2); };
  fails(krylith_solve(a, nullptr, block(b), described(s.x), nullptr), "x has 1 columns, but b has 2");
  succeeds(krylith_solve(a, nullptr, block(b), block(x), nullptr));
  s.x.assign(x.begin() + s.n, x.end());
  CHECK(s.is_solved(3));
}

TEST_CASE("Coordinates reach multigrid from C, in either order", "[c-api]") {
  const CallersSystem<double> s(0, 20);
  const int nodes = s.n / 2;
  std::vector<double> interleaved, by_column(s.n);
  for (int k = 0; k < s.n; ++k) by_column[k % 2 * nodes + k / 2] = interleaved.emplace_back(std::cos(k * k));
  const auto cycle = [&](const std::vector<double>* coordinates) {
    Owned<krylith_matrix> a;
    Owned<krylith_preconditioner> m;
    std::vector<double> z(s.n);
    succeeds(s.make(&a.handle));
    if (coordinates)
      succeeds(krylith_matrix_set_coordinates(a, described(*coordinates), 2, coordinates == &interleaved));
    succeeds(krylith_matrix_move_to_accelerator(a));
    succeeds(krylith_preconditioner_create(a, nullptr, &m.handle));
    succeeds(krylith_preconditioner_apply(m, described(s.b), described(z)));
    CHECK(distance(z, s.exact) < 0.5);
    return z;
  };
  CHECK(cycle(&interleaved) == cycle(&by_column));
  CHECK(cycle(&interleaved) != cycle(nullptr));
}

TEST_CASE("A C monitor cancels, and cannot break the solver that calls it", "[c-api]") {
  CallersSystem<double> s;
  Owned<krylith_matrix> a;
  Owned<krylith_options> options;
  Owned<krylith_solver> solver;
  succeeds(s.make(&a.handle));
  succeeds(krylith_options_create(nullptr, &options.handle));
  std::function<int(int)> watch = [](int iteration) { return iteration >= 4; };
  const krylith_monitor call = [](int iteration, double, void* context) {
    return (*static_cast<decltype(watch)*>(context))(iteration);
  };
  fails(krylith_options_set_monitor(options, call, &watch, 0), "at least 1");
  succeeds(krylith_options_set_monitor(options, call, &watch, 2));
  succeeds(krylith_solver_create(a, options, &solver.handle));
  krylith_result result;
  const auto solve = [&] { return krylith_solver_solve(solver, described(s.b), described(s.x), &result); };
  fails(solve(), "cancelled after 4 iterations", KRYLITH_NOT_CONVERGED);
  CHECK(result.outcome == KRYLITH_CANCELLED);
  CHECK(s.x != std::vector<double>(s.n));

  watch = [](int) -> int { throw 7; };
  fails(solve(), "a callback threw", KRYLITH_OTHER_ERROR);

  bool is_first = true;
  watch = [&](int) {
    if (!std::exchange(is_first, false)) return 0;
    fails(solve(), "while another call is using it");
    succeeds(krylith_destroy(solver));
    return 0;
  };
  succeeds(solve());
  CHECK(!is_first);
  CHECK(s.is_solved());
}

TEST_CASE("C reads and writes matrices and options", "[c-api]") {
  const files::testing::Scratch scratch;
  const std::string path = scratch / "a.mtx";
  CallersSystem<double> s;
  Owned<krylith_matrix> a, read;
  succeeds(s.make(&a.handle));
  succeeds(krylith_matrix_write(a, path.c_str()));
  fails(krylith_matrix_read(path.c_str(), KRYLITH_INT32, &read.handle), "must be real or complex");
  succeeds(krylith_matrix_read(path.c_str(), KRYLITH_DOUBLE, &read.handle));
  std::int64_t rows = 0, nonzeros = 0;
  succeeds(krylith_matrix_shape(read, &rows, nullptr, &nonzeros));
  CHECK(rows == s.n);
  CHECK(nonzeros == std::ssize(s.values));

  Owned<krylith_options> options;
  fails(krylith_options_read(path.c_str(), &options.handle), "a.mtx", KRYLITH_FILE_ERROR);
  fails(krylith_options_create("{\"solver\": 3}", &options.handle), "solver must be one of");
  succeeds(krylith_options_create(nullptr, &options.handle));
  fails(krylith_options_set(options, "iteration.max_iterations", "-1"), "whole number");
  succeeds(krylith_options_set(options, "iteration.max_iterations", "2"));
  const char* json = nullptr;
  succeeds(krylith_options_to_json(options, &json));
  CHECK(parse_options(json).iteration.max_iterations == 2);
  fails(krylith_solve(read, options, described(s.b), described(s.x), nullptr), "iteration_limit",
        KRYLITH_NOT_CONVERGED);
}

TEST_CASE("C reports null, destroyed, foreign and wrong handles", "[c-api]") {
  CallersSystem<double> s;
  Owned<krylith_matrix> a, later;
  succeeds(s.make(&a.handle));
  const auto solve = [&](void* matrix, void* options = nullptr) {
    return krylith_solve(static_cast<krylith_matrix>(matrix), static_cast<krylith_options>(options),
                         described(s.b), described(s.x), nullptr);
  };
  fails(solve(nullptr), "krylith_solve: a matrix is needed, but the handle is null", KRYLITH_INVALID_HANDLE);
  fails(solve(&s), "never made by Krylith", KRYLITH_INVALID_HANDLE);
  fails(solve(a.handle, a.handle), "the handle is that of a matrix", KRYLITH_INVALID_HANDLE);
  succeeds(krylith_destroy(a));
  succeeds(s.make(&later.handle));
  fails(solve(a.handle), "was destroyed", KRYLITH_INVALID_HANDLE);
  fails(krylith_destroy(a), "was destroyed", KRYLITH_INVALID_HANDLE);
  succeeds(krylith_destroy(nullptr));
  fails(s.make(nullptr), "null pointer");
  fails(krylith_set_backend(nullptr, 0, nullptr), "'name' is a null pointer");
  fails(krylith_backend_description(nullptr), "null pointer");

  std::thread([] { krylith_set_backend("abacus", 0, nullptr); }).join();
  CHECK(std::string(krylith_last_error()).starts_with("krylith_backend_description"));
}

TEST_CASE("C reports wrong types, shapes and indices, and leaves x alone", "[c-api]") {
  CallersSystem<double, Count> s(GENERATE(0, 1));
  Owned<krylith_matrix> a;
  const auto make_with = [&](const std::function<void(decltype(s)&)>& change) {
    auto changed = s;
    change(changed);
    return changed.make(&a.handle);
  };
  fails(make_with([](auto& t) { t.columns[5] = t.n + t.base; }), "of columns");
  fails(make_with([](auto& t) { t.columns[5] += Count{1} << 32; }), "of columns");
  fails(make_with([](auto& t) { t.columns[5] = std::numeric_limits<Count>::min(); }), "of columns");
  fails(make_with([](auto& t) { t.base = 1 - t.base; }), "of row_offsets");
  fails(make_with([](auto& t) { t.base = 2; }), "must be 0 or 1");
  fails(make_with([](auto& t) { std::swap(t.offsets[3], t.offsets[4]); }), "row_offsets must rise");
  fails(make_with([](auto& t) { t.offsets.pop_back(); }), "row_offsets");
  fails(make_with([](auto& t) { t.columns.pop_back(); }), "entries");
  fails(make_with([](auto& t) { t.n = -1; }), "cannot have -1 rows");
  CHECK(a.handle == nullptr);

  succeeds(s.make(&a.handle));
  succeeds(krylith_matrix_move_to_accelerator(a));
  const auto solve = [&](krylith_array b) { return krylith_solve(a, nullptr, b, described(s.x), nullptr); };
  fails(solve(described(std::vector<float>(s.n))), "the type of b is float, but must be double");
  fails(solve(krylith_doubles(s.b.data(), s.n - 1)), "b has 143 rows, but the matrix needs 144");
  fails(solve(krylith_doubles(nullptr, s.n)), "'b' is a null pointer");
  fails(solve(krylith_columns(described(s.b), 0)), "0 columns");
  fails(solve(krylith_array{}), "known type");
  s.b[3] = not_a_number;
  fails(solve(described(s.b)), "not finite");
  CHECK(s.x == std::vector<double>(s.n));
}

}  // namespace krylith::testing
