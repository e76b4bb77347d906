#include <bit>

#include "scratch.hpp"

namespace krylith::files::testing {
namespace {

using namespace std::complex_literals;

constexpr Count vector_id = 1211214, matrix_id = 1211216;

std::string object(int integer_bytes, const std::vector<Count>& integers, const std::vector<double>& values) {
  std::string bytes;
  const auto put = [&](Count bits, int size) {
    while (size-- > 0) bytes += static_cast<char>(bits >> (8 * size));
  };
  for (const Count integer : integers) put(integer, integer_bytes);
  for (const double value : values) put(std::bit_cast<Count>(value), 8);
  return bytes;
}

std::string sparse(int integer_bytes, const std::vector<double>& values) {
  return object(integer_bytes, {matrix_id, 2, 2, 3, 2, 1, 0, 1, 1}, values);
}

}  // namespace

TEST_CASE("PETSc objects are read with either index width, real or complex, from any source", "[files]") {
  const int width = GENERATE(4, 8);
  const std::pair<std::string, Dense> cases[] = {
      {sparse(width, {1, 2, 3}), {{1, 2}, {0, 3}}},
      {sparse(width, {1, 2, 3, 4, 5, 6}), {{1. + 2i, 3. + 4i}, {0, 5. + 6i}}},
      {object(width, {matrix_id, 1, 2, 0, 0}, {}), {{0, 0}}},
      {object(width, {vector_id, 2}, {1, 2}), {{1}, {2}}},
      {object(width, {vector_id, 1}, {1, 2}), {{1. + 2i}}},
      {object(width, {matrix_id, 2, 3, -1}, {1, 2, 3, 4, 5, 6}), {{1, 2, 3}, {4, 5, 6}}},
      {object(width, {matrix_id, 2, 2, -1}, {1, 0, 0, 2, 3, 0, 0, 4}), {{1, 2i}, {3, 4i}}}};
  for (const auto& item : cases) {
    CHECK(dense(read_bytes(item.first)) == item.second);
    CHECK(dense(read_bytes(gzip(item.first))) == item.second);
    CHECK(dense(read_piped(item.first)) == item.second);
  }
}

TEST_CASE("A PETSc matrix followed by a vector gives the matrix", "[files]") {
  const int width = GENERATE(4, 8);
  // With 32-bit indices, this file is exactly as long as the complex matrix alone.
  const Contents real = read_bytes(sparse(width, {1, 2, 3}) + object(width, {vector_id, 2}, {7, 8}));
  CHECK_FALSE(real.complex);
  CHECK(dense(real) == Dense{{1, 2}, {0, 3}});
  const Contents complex =
      read_bytes(sparse(width, {1, 0, 2, 0, 0, 3}) + object(width, {vector_id, 2}, {7, 0, 8, 0}));
  CHECK(dense(complex) == Dense{{1, 2}, {0, 3i}});
}

TEST_CASE("An inconsistent PETSc file is refused with its cause", "[files]") {
  const std::pair<std::string, std::string> cases[] = {
      {object(4, {1211218, 1, 0}, {}), "not a matrix or a vector"},
      {object(4, {matrix_id, 2}, {}), "truncated"},
      {object(4, {matrix_id, -2, 2, 0}, {}), "number of rows -2"},
      {object(8, {vector_id, max_index + 1}, {}), "number of rows 2147483648"},
      {object(8, {matrix_id, max_index, 1, Count{1} << 50}, {}), "less than its header declares"},
      {object(4, {matrix_id, 2, 2, 1, -1, 2, 0}, {1}), "row length -1"},
      {object(4, {matrix_id, 2, 2, 1, 0, 0, 0}, {1}), "the rows hold 0 entries"},
      {object(4, {matrix_id, 2, 2, 1, 1, 0, 2}, {1}), "column index 2 is outside 0 to 1"},
      {sparse(4, {1, 2}), "truncated"},
      {sparse(4, {1, 2, 3, 4}), "fits neither"},
      {sparse(4, {1, 2, 3, 4, 5, 6, 7}), "fits neither"},
      {sparse(4, {1, 2, 3}) + "\n", "stray bytes"}};
  for (const auto& item : cases) CHECK_THAT(refusal(item.first), ContainsSubstring(item.second));
}

TEST_CASE("PETSc files are written in PETSc's layout", "[files]") {
  const Scratch scratch;
  const auto written = [&](const View& view) {
    write(scratch / "a.petsc", view, 1);
    return bytes_of(scratch / "a.petsc");
  };
  const Count offsets[] = {0, 2, 3};
  const Index columns[] = {0, 1, 1};
  const double three[] = {1, 2, 3}, six[] = {1, 2, 3, 4, 5, 6};
  CHECK(written({2, 2, false, offsets, columns, three}) == sparse(4, {1, 2, 3}));
  CHECK(written({3, 1, false, {}, {}, three}) == object(4, {vector_id, 3}, {1, 2, 3}));
  CHECK(written({2, 3, false, {}, {}, six}) == object(4, {matrix_id, 2, 3, -1}, {1, 3, 5, 2, 4, 6}));
}

}  // namespace krylith::files::testing
