#include "c_api.hpp"

namespace krylith::testing {

TEST_CASE("C assembles elements by rows or by columns, and drops an index below the base", "[c-api]") {
  const int base = GENERATE(0, 1), by_columns = GENERATE(0, 1);
  const std::vector<Count> elements = {base, base + 1, base + 1, base + 2, base + 2, base - 1};
  std::vector<double> values = {1, 2, 3, 4, 10, 20, 30, 40, 100, 200, 300, 400}, y(3);
  if (by_columns)
    for (const int first : {0, 4, 8}) std::swap(values[first + 1], values[first + 2]);
  const Array<Count> on_device = array_of(elements);
  krylith_array list = GENERATE(false, true) ? described(on_device) : described(elements);
  list.rows = 2, list.columns = 3;

  Owned<krylith_assembler> assembler;
  Owned<krylith_matrix> a;
  fails(krylith_assembler_from_elements(2, list, base, by_columns, &assembler.handle), "of elements");
  succeeds(krylith_assembler_from_elements(3, list, base, by_columns, &assembler.handle));
  succeeds(krylith_assembler_matrix(assembler, described(std::vector<double>(12)), &a.handle));
  succeeds(krylith_matrix_move_to_accelerator(a));
  fails(krylith_assembler_refill(assembler, krylith_doubles(values.data(), 11), a), "11");
  succeeds(krylith_assembler_refill(assembler, described(values), a));
  succeeds(krylith_matrix_apply(a, described(std::vector<double>{1, 0, 1}), described(y)));
  CHECK(y == std::vector<double>{1, 3 + 20, 40 + 100});
  succeeds(
      krylith_assembler_vector(assembler, described(std::vector<double>{1, 2, 3, 4, 5, 6}), described(y)));
  CHECK(y == std::vector<double>{1, 5, 9});
}

TEST_CASE("Dirichlet conditions from C follow new values in the caller's array", "[c-api]") {
  CallersSystem<double> s(1);
  // Then elimination must add an entry, and the matrix cannot stay in the caller's arrays.
  if (GENERATE(false, true)) s.columns[0] = s.columns[1];
  const std::vector<double> original = s.values, given = {s.exact[0], s.exact[7]};
  Owned<krylith_matrix> a;
  Owned<krylith_dirichlet> conditions;
  succeeds(s.make(&a.handle));
  succeeds(krylith_matrix_move_to_accelerator(a));
  fails(krylith_dirichlet_create(a, described(std::vector<Index>{0}), 1, &conditions.handle), "of fixed");
  succeeds(krylith_dirichlet_create(a, described(std::vector<Index>{1, 8}), 1, &conditions.handle));
  for (const double factor : {1, 3}) {
    std::vector<double> b = s.b;
    for (double& value : b) value *= factor;
    for (std::size_t k = 0; k < original.size(); ++k) s.values[k] = factor * original[k];
    b[0] = b[7] = 99;
    succeeds(krylith_matrix_values_changed(a));
    succeeds(krylith_dirichlet_eliminate(conditions));
    fails(krylith_dirichlet_impose(conditions, described(b), described(b)), "2 fixed unknowns");
    succeeds(krylith_dirichlet_impose(conditions, described(given), described(b)));
    succeeds(krylith_solve(a, nullptr, described(b), described(s.x), nullptr));
    CHECK(s.is_solved());
  }
}

}  // namespace krylith::testing
