// Matrices and vectors through files. The file formats themselves are tested in ../files.
#include "../files/scratch.hpp"
#include "../support/support.hpp"

namespace krylith::testing {

using files::testing::Scratch;

SCALAR_TEST_CASE("A matrix in any format is written and read back bit for bit", "[objects]") {
  const Scratch scratch;
  const Triplets reference = Random(is_complex<TestType>).sparse(14, 9);
  for (const char* name : {"a.mtx", "a.mtx.gz", "a.petsc"}) {
    for (const Format format : all_formats) {
      CAPTURE(name, format);
      write_matrix(scratch / name, matrix_of<TestType>(reference, format));
      const auto back = read_matrix<TestType>(scratch / name);
      CHECK(back.backend() == host_backend());
      check_entries(back, reference);
    }
  }
}

SCALAR_TEST_CASE("A vector or a block is written and read back bit for bit", "[objects]") {
  const Scratch scratch;
  for (const char* name : {"x.mtx", "x.petsc"}) {
    for (const Index columns : {1, 3}) {
      CAPTURE(name, columns);
      const auto x = vector_of<TestType>(Random(is_complex<TestType>).numbers(12), columns);
      write_vector(scratch / name, x);
      const auto back = read_vector<TestType>(scratch / name);
      CHECK((back.columns() == columns && numbers_of(back) == numbers_of(x)));
    }
  }
}

TEST_CASE("Coordinates are read as CSR and an array as DENSE, and either as a vector", "[objects]") {
  const Scratch scratch;
  const auto coordinates =
      scratch.file("%%MatrixMarket matrix coordinate real general\n3 2 3\n3 2 1\n1 1 2\n3 2 4\n", "c");
  const auto array = scratch.file("%%MatrixMarket matrix array real general\n3 2\n2\n0\n0\n0\n0\n5\n", "a");
  CHECK(read_matrix<double>(coordinates).format() == Format::csr);
  CHECK(read_matrix<double>(array).format() == Format::dense);
  for (const auto& path : {coordinates, array}) {
    check_entries(read_matrix<ComplexFloat>(path), {3, 2, {{0, 0, 2}, {2, 1, 5}}});
    CHECK(numbers_of(read_vector<double>(path)) == Numbers{2, 0, 0, 0, 0, 5});
    CHECK((read_any_matrix(path).index() == 0 && read_any_vector(path).index() == 0));
  }
}

TEST_CASE("Values that the scalar type cannot hold are not read into it", "[objects]") {
  const Scratch scratch;
  const auto path = scratch.file("%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 1e39 2\n");
  CHECK_THAT(error_of<Error>([&] { read_matrix<double>(path); }), ContainsSubstring("complex"));
  CHECK_THAT(error_of<Error>([&] { read_vector<double>(path); }), ContainsSubstring("complex"));
  CHECK_THROWS_AS(read_matrix<ComplexFloat>(path), Error);
  CHECK((read_any_matrix(path).index() == 1 && read_any_vector(path).index() == 1));
}

TEST_CASE("A matrix with no entries keeps its shape through a file", "[objects]") {
  const Scratch scratch;
  for (const Triplets& empty : {Triplets{4, 7}, Triplets{0, 3}, Triplets{0, 0}}) {
    write_matrix(scratch / "a.mtx", matrix_of<double>(empty));
    check_entries(read_matrix<double>(scratch / "a.mtx"), empty);
  }
}

}  // namespace krylith::testing
