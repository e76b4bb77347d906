// What defines the approximate inverses, and the preconditioners that work on parts of a matrix.
#include "square.hpp"

namespace krylith::testing {

SCALAR_TEST_CASE("Block Jacobi inverts the blocks along the diagonal", "[preconditioners]") {
  const Triplets entries = general<TestType>({7, 5});
  for (const int size : {1, 3, 8, 32}) {
    const Square blocks = Square(entries).where([&](Index i, Index j) { return i / size == j / size; });
    CHECK(distance(BlockJacobi(matrix_of<TestType>(entries), {size}), blocks.inverse()) < rounding<TestType>);
  }
  const auto singular = matrix_of<TestType>({4, 4, {{0, 1, 1}, {1, 0, 1}, {2, 2, 1}, {3, 2, 1}, {3, 0, 1}}});
  CHECK_THAT(error_of<SingularMatrix>([&] { BlockJacobi(singular, {2}).prepare(1); }),
             ContainsSubstring("rows 2 to 3"));
}

SCALAR_TEST_CASE("FSAI's rows solve the matrix on their patterns", "[preconditioners]") {
  for (const double sign : {1, -1}) {
    const Triplets entries = scaled(hermitian<TestType>({6, 5}), sign);
    const Square a = Square(entries) * sign,
                 sizes = a.map([](Index, Index, Number v) { return std::abs(v); });
    for (const int power : {1, 2}) {
      const Square pattern = power == 1 ? sizes : sizes * sizes;
      Square g(a.n);
      for (Index i = 0; i < a.n; ++i) {
        const auto has = [&](Index j) { return j <= i && pattern(i, j) != 0.0; };
        const Square local =
            a.where([&](Index j, Index k) { return j == k || (has(j) && has(k)); }).inverse();
        for (Index j = 0; j <= i; ++j) g(i, j) = local(i, j) / std::sqrt(local(i, i));
      }
      CHECK(distance(Fsai(matrix_of<TestType>(entries), {power}), g.adjoint() * g * sign) <
            rounding<TestType>);
    }
  }
}

SCALAR_TEST_CASE("SPAI's residual is orthogonal to all that its pattern could add", "[preconditioners]") {
  const Triplets entries = general<TestType>({6, 5});
  const Square a = entries, m = Spai(matrix_of<TestType>(entries));
  const auto in_pattern = [&](Index i, Index j) { return a(i, j) != 0.0; };
  CHECK(distance(m.where(in_pattern), m) == 0);
  CHECK(distance((m * a * a.adjoint()).where(in_pattern), a.adjoint().where(in_pattern)) <
        rounding<TestType>);
}

TEST_CASE("An approximate inverse takes the largest entries of a long row", "[preconditioners]") {
  Triplets entries = chain(60);
  for (Index j = 0; j < 58; ++j) entries.entries.push_back({59, j, j == 7 ? 0.5 : 0.01});
  const Square m = Spai(matrix_of<double>(entries), {.longest_row = 5});
  CHECK(std::count(&m.values[59 * 60], &m.values[59 * 60] + 60, 0.0) == 55);
  CHECK(m(59, 7) != 0.0);
  CHECK(m(59, 58) != 0.0);
}

SCALAR_TEST_CASE("Schwarz adds up the inverses of overlapping subdomains", "[preconditioners]") {
  const Triplets entries = general<TestType>({4, 8});
  const auto matrix = matrix_of<TestType>(entries);
  const Square a = entries;
  for (const int overlap : {0, 1, 2}) {
    Square additive(a.n), restricted(a.n);
    for (const auto& range : {std::pair(0, 11), std::pair(11, 22), std::pair(22, 32)}) {
      const auto owns = [&](Index i, Index) { return i >= range.first && i < range.second; };
      std::vector<bool> has(a.n);
      for (Index i = 0; i < a.n; ++i) has[i] = owns(i, i);
      for (int layer = 0; layer < overlap; ++layer)
        for (const std::vector<bool> before = has; const Entry& entry : entries.entries)
          if (before[entry.row]) has[entry.col] = true;
      const auto inside = [&](Index i, Index j) { return has[i] && has[j]; };
      const Square local =
          a.where([&](Index i, Index j) { return i == j || inside(i, j); }).inverse().where(inside);
      additive = additive + local, restricted = restricted + local.where(owns);
    }
    CHECK(distance(Schwarz(matrix, {3, overlap}, exactly<TestType>()), additive) < rounding<TestType>);
    CHECK(distance(RestrictedSchwarz(matrix, {3, overlap}, exactly<TestType>()), restricted) <
          rounding<TestType>);
  }
}

SCALAR_TEST_CASE("Multi-elimination that drops nothing is a direct solver", "[preconditioners]") {
  const Triplets entries = general<TestType>({9, 8});
  const auto a = matrix_of<TestType>(entries);
  Index left = 0;
  const InverseFactory<TestType> last = [&](const auto& part) {
    return left = part.rows(), exactly<TestType>()(part);
  };
  CHECK(inversion_error(entries, MultiElimination(a, {3, 0}, last)) < rounding<TestType>);
  CHECK(left < a.rows() / 2);
  CHECK(inversion_error(entries, MultiElimination(a, {3, 0.05}, last)) > 1e-3);
}

SCALAR_TEST_CASE("The full Schur form inverts a saddle point whose first block is diagonal",
                 "[preconditioners]") {
  Triplets entries{30, 30};
  for (Index i = 0; i < 20; ++i) entries.entries.push_back({i, i, 1 + i % 7});
  for (Index k = 0; k < 10; ++k)
    entries.entries.insert(entries.entries.end(),
                           {{20 + k, k, 1}, {k, 20 + k, 2}, {20 + k, k + 3, 0.5}, {20 + k, 20 + k, 5}});
  const auto a = matrix_of<TestType>(entries);
  const auto diagonal = [](const auto& block) { return std::make_shared<Jacobi<TestType>>(block); };
  CHECK(inversion_error(entries, Schur<TestType>(a, SchurForm::full, diagonal, exactly<TestType>(), 20)) <
        rounding<TestType>);
  CHECK_THAT(error_of([&] { Schur<TestType>(a, SchurForm::full, nullptr, nullptr, 30).prepare(1); }),
             ContainsSubstring("row 30"));
}

SCALAR_TEST_CASE("A field split is block Jacobi or block Gauss-Seidel over the fields", "[preconditioners]") {
  const Triplets entries = general<TestType>({7, 5});
  const auto matrix = matrix_of<TestType>(entries);
  const auto exact = [](Index, const auto& block) { return exactly<TestType>()(block); };
  const auto check = [&](const auto& layout, const std::function<Index(Index)>& field) {
    const auto part = [&](auto compare) {
      return Square(entries).where([&](Index i, Index j) { return compare(field(i), field(j)); });
    };
    const Square d = part(std::equal_to<>()), forward = part(std::greater_equal<>()).inverse();
    CHECK(distance(FieldSplit<TestType>(matrix, layout, FieldForm::additive, exact), d.inverse()) <
          rounding<TestType>);
    CHECK(distance(FieldSplit<TestType>(matrix, layout, FieldForm::multiplicative, exact), forward) <
          rounding<TestType>);
    CHECK(distance(FieldSplit<TestType>(matrix, layout, FieldForm::symmetric, exact),
                   part(std::less_equal<>()).inverse() * d * forward) < rounding<TestType>);
  };
  check(FieldLayout{.count = 3}, [](Index i) { return i % 3; });
  check(FieldLayout{.split = 9}, [](Index i) { return i >= 9; });
  std::vector<Index> labels(entries.rows);
  for (Index i = 0; i < entries.rows; ++i) labels[i] = i * i % 7;
  check(Array<Index>(labels), [&](Index i) { return labels[i]; });
  labels[4] = -1;
  CHECK_THAT(error_of([&] { FieldSplit<TestType>(matrix, Array<Index>(labels)).prepare(1); }),
             ContainsSubstring("fields"));
}

SCALAR_TEST_CASE("CPR corrects the decoupled pressure, and then the rest", "[preconditioners]") {
  const Triplets entries = general<TestType>({6, 6});
  const auto nothing_more = [](const auto& part) { return std::make_shared<Jacobi<TestType>>(part); };
  const Square a = entries, decoupler = a.where([](Index i, Index j) { return i / 3 == j / 3; }).inverse();
  const auto pressures = [](Index i, Index j) { return i % 3 == 1 && j % 3 == 1; };
  const Square first = (decoupler * a)
                           .where([&](Index i, Index j) { return i == j || pressures(i, j); })
                           .inverse()
                           .where(pressures) *
                       decoupler;
  CHECK(distance(Cpr<TestType>(matrix_of<TestType>(entries), {3, 1}, exactly<TestType>(), nothing_more),
                 first + decoupler * (Square::identity(a.n) + a * first * -1)) < rounding<TestType>);
  CHECK_THAT(error_of([&] { Cpr(matrix_of<TestType>(entries), {5}).prepare(1); }),
             ContainsSubstring("cells of 5"));
}

SCALAR_TEST_CASE("A variable preconditioner takes turns, and each solve starts with the first",
                 "[preconditioners]") {
  const System<TestType> system(hermitian<TestType>({6, 5}));
  const Jacobi first(system.a);
  const Ilu second(system.a);
  const Variable<TestType> m({&first, &second});
  const Square odd = second;
  CHECK(distance(m, Square(first).map(
                        [&](Index i, Index j, Number even) { return j % 2 ? odd(i, j) : even; })) == 0);
  const Gmres solver(system.a, m);
  CHECK(system.check(solver) < system.check(Gmres(system.a, first)));
  LocalVector<TestType> x, y;
  CHECK(solver.solve(system.b, x).history == solver.solve(system.b, y).history);
  CHECK(system.check(Cg(system.a, m)) > 0);
}

TEMPLATE_TEST_CASE("Defect correction reaches double precision from single, at any scale",
                   "[preconditioners]", double, ComplexDouble) {
  for (const double size : {1.0, 1e-100, 1e100}) {
    const System<TestType> system(scaled(hermitian<TestType>({17, 13}), size));
    LocalVector<TestType> x;
    const SolveResult result =
        solve(system.a, system.b, x,
              {Method::richardson, Preconditioner::mixed_precision, {.relative_tolerance = 1e-13}});
    check_solved(result, system.reference, system.rhs, x, 1e-13);
    CHECK(result.iterations <= 5);
  }
}

TEST_CASE("Every preconditioner takes a matrix with no rows or one", "[preconditioners]") {
  const SolveOptions jacobi{.preconditioner = Preconditioner::jacobi};
  for (std::size_t k = 0; k < preconditioner_names.size(); ++k) {
    INFO(preconditioner_names[k]);
    const SolveOptions options{
        .preconditioner = static_cast<Preconditioner>(k), .inner = jacobi, .variable = {jacobi, jacobi}};
    LocalVector<double> none(0, 0, tested()), x(0, 0, tested());
    CHECK(solve(matrix_of<double>({0, 0}), none, x, options).converged());
    x = {};
    CHECK(solve(matrix_of<double>({1, 1, {{0, 0, 4}}}), vector_of<double>({2}), x, options).converged());
    CHECK(std::abs(x.get(0) - 0.5) < 1e-12);
  }
}

TEST_CASE("FSAI suits CG on a matrix with Dirichlet rows", "[preconditioners]") {
  const System<double> system(with_dirichlet_rows(scaled(diffusion({14, 13}), 100), 30));
  LocalVector<double> x;
  check_solved(solve(system.a, system.b, x, {Method::cg, Preconditioner::fsai}), system.reference, system.rhs,
               x);
}

TEST_CASE("A full row and column make no preconditioner dense", "[preconditioners]") {
  Triplets arrow = chain(5000);
  for (Index i = 2; i < arrow.rows; ++i)
    arrow.entries.insert(arrow.entries.end(), {{i, 0, 1e-6}, {0, i, 1e-6}});
  const auto a = matrix_of<double>(arrow);
  CHECK_THAT(error_of([&] { Spai(a).prepare(1); }), ContainsSubstring("full column"));
  CHECK_THAT(error_of([&] { Fsai(a, {.power = 2}).prepare(1); }), ContainsSubstring("full column"));
  CHECK(inversion_error(arrow, Ilut(a, {.pivot = false})) == inversion_error(arrow, Ilu(a)));
}

}  // namespace krylith::testing
