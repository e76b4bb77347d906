#include <sys/mman.h>

#include <sstream>

#include "../files/scratch.hpp"
#include "support.hpp"

namespace krylith::testing {
namespace {

template <class T>
std::string printed(const LocalMatrix<T>& a) {
  std::ostringstream text;
  text << a;
  return text.str();
}

SCALAR_TEST_CASE("A dense matrix multiplies, converts and moves in either order, with gaps", "[dense]") {
  Random random(is_complex<TestType>);
  for (const auto& [rows, cols] : {std::pair{0, 3}, {3, 0}, {1, 1}, {37, 21}, {530, 9}, {5, 2100}}) {
    const Table table = random_table(random, rows, cols);
    const Triplets reference = triplets_of(table);
    for (const Placement placement : std::span(all_placements).subspan(1)) {
      CAPTURE(rows, cols, placement.order, placement.gap);
      auto a = stored<TestType>(table, placement);
      check_all_products(a, reference);
      check_fused_product(a, reference);
      CHECK(a.product_bytes() == Count{rows} * cols * Count{sizeof(TestType)});
      CHECK(table_of(a.clone()) == table);
      a.move_to_host();
      CHECK(table_of(a) == table);
      a = stored<TestType>(table, placement);
      a.convert_to(Format::csr);
      check_entries(a, reference);
    }
  }
}

TEST_CASE("A dense buffer is used in place, given back, and freed once", "[dense]") {
  const Array<double> memory = array_of<double>({1, 2, -9, 3, 4, -9, 5, 6});  // The last column has no gap.
  int releases = 0;
  {
    const auto adopted = [&] {
      return Array<double>::adopt(
          memory.data(), 8, [&](double*) { ++releases; }, tested());
    };
    LocalMatrix a(Dense<double>{2, 3, adopted(), Order::column_major, 3});
    const LocalMatrix<double> copy = a.clone();
    a *= 2;
    CHECK(memory.to_vector() == std::vector<double>{2, 4, -9, 6, 8, -9, 10, 12});
    CHECK(table_of(copy) == Table{2, 3, {1, 3, 5, 2, 4, 6}});

    const auto back = a.release<Dense>();
    CHECK((back.values.data() == memory.data() && back.order == Order::column_major &&
           back.leading_dimension == 3));
    CHECK((a.rows() == 0 && releases == 0));
  }
  CHECK(releases == 1);
}

TEST_CASE("A dense matrix's leading dimension and size are checked", "[dense]") {
  const auto error = [](Index rows, Index cols, Count size, Order order, Index leading) {
    return error_of([&] { LocalMatrix(Dense<float>{rows, cols, {size, tested()}, order, leading}); });
  };
  CHECK_THAT(error(2, 3, 6, Order::row_major, 2), ContainsSubstring("each row has 3"));
  CHECK_THAT(error(3, 2, 6, Order::column_major, -3), ContainsSubstring("each column has 3"));
  CHECK_THAT(error(2, 3, 6, Order::row_major, 4), ContainsSubstring("at least 7"));
  CHECK_THAT(error(2, 3, 6, static_cast<Order>(2), 0), ContainsSubstring("order"));
  // Both sizes are zero in 32 bits.
  CHECK_THAT(error(65536, 65536, 0, Order::row_major, 0), ContainsSubstring("4294967296"));
  CHECK_THAT(error(65537, 1, 1, Order::row_major, 65536), ContainsSubstring("4294967297"));
}

TEST_CASE("Entries of a dense matrix may lie more than 2^31 apart", "[dense]") {
  constexpr Index stride = (1 << 30) + 5;
  constexpr Count size = 2 * Count{stride} + 3;
  // A device must find room for all 8 GiB, where the host backs only the pages that are used.
  if (!tested()->is_host() && tested()->info().memory_bytes < Count{32} << 30) return;
  Array<float> memory;
  if (tested()->is_host()) {
    void* pages =
        mmap(nullptr, size * 4, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(pages != MAP_FAILED);
    memory =
        Array<float>::adopt(static_cast<float*>(pages), size, [](float* done) { munmap(done, size * 4); });
  } else {
    memory = {size, tested()};
  }
  const Table table{3, 3, {0, 2, 1, 4, 1, 0, 1, 0, 8}};
  for (const Order order : {Order::row_major, Order::column_major}) {
    LocalMatrix a(Dense<float>{3, 3, memory, order, stride});
    transpose(stored<float>(table), a, Transpose::none);
    CHECK(memory.get(size - 1) == 8);
    CHECK(table_of(a * a) == table * table);
    CHECK(table_of(transpose(a) + a) == apply(Transpose::plain, table) + table);
    CHECK(one_norm(a) == 9);
    check_product(a, triplets_of(table));
    CHECK(distance(table_of(inverse(a)) * table, identity_table(3)) < 1e-6);
  }
}

TEST_CASE("What lies in the gaps does not stop a change of precision", "[dense]") {
  const LocalMatrix a(Dense<double>{2, 1, array_of<double>({1, 1e300, 2}), Order::row_major, 2});
  CHECK(table_of(a.clone<float>()) == Table{2, 1, {1, 2}});
}

TEST_CASE("A dense matrix is printed and written with all its digits", "[dense]") {
  const Table table{2, 3, {1 + 0x1p-52, -2, 1e-300, 0.1, 30, 0}};
  for (const Placement placement : all_placements) {
    const auto a = stored<double>(table, placement);
    CHECK(printed(a) ==
          "2 x 3 dense matrix\n"
          "  1.0000000000000002  -2  1e-300\n"
          "                 0.1  30       0");
    const files::testing::Scratch scratch;
    write_matrix(scratch / "a.mtx", a);
    CHECK(table_of(read_matrix<double>(scratch / "a.mtx")) == table);
  }
  CHECK(printed(stored<ComplexFloat>({1, 1, {{0.1, -2}}})) == "1 x 1 dense matrix\n  (0.1,-2)");
  CHECK(printed(stored<float>({2, 0})) == "2 x 0 dense matrix");
  CHECK(printed(matrix_of<float>({2, 3, {{1, 2, 0.5}, {0, 1, 7}}})) ==
        "2 x 3 csr matrix\n  (0, 1)  7\n  (1, 2)  0.5");
}

}  // namespace
}  // namespace krylith::testing
