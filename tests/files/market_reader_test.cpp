#include <cmath>
#include <limits>

#include "../support/environment.hpp"
#include "scratch.hpp"

namespace krylith::files::testing {
namespace {

using namespace std::complex_literals;

std::string market(const std::string& rest) { return "%%MatrixMarket matrix " + rest; }
std::string general(const std::string& rest) { return market("coordinate real general\n" + rest); }
Dense matrix(const std::string& rest) { return dense(read_bytes(market(rest))); }

// Several blocks of text. Entry k, from 1, is (k, 1) and has the value k.
constexpr int long_count = 300000;
std::string long_body(const std::string& line_end) {
  std::string body;
  for (int k = 1; k <= long_count; ++k)
    body.append(std::to_string(k)).append(" 1 ").append(std::to_string(k)).append(line_end);
  return body;
}

bool counts_up(const Contents& file) {
  for (Count k = 0; k < file.entries; ++k)
    if (file.values[k] != k + 1.0 || (file.row_indices && file.row_indices[k] != k)) return false;
  return file.entries == long_count && file.rows == long_count;
}

}  // namespace

TEST_CASE("Matrix Market coordinates are read in every field and symmetry", "[files]") {
  CHECK(matrix("coordinate double general\n1 2 2\n1 2 .5\n1 2 1") == Dense{{0, 1.5}});
  CHECK(matrix("coordinate pattern symmetric\n2 2 2\n1 1\n2 1") == Dense{{1, 1}, {1, 0}});
  CHECK(matrix("coordinate integer skew-symmetric\n2 2 2\n2 1 3\n1 1 0") == Dense{{0, -3}, {3, 0}});
  CHECK(matrix("coordinate complex symmetric\n2 2 1\n2 1 1 2") == Dense{{0, 1. + 2i}, {1. + 2i, 0}});
  CHECK(matrix("coordinate complex skew-symmetric\n2 2 1\n2 1 1 2") == Dense{{0, -1. - 2i}, {1. + 2i, 0}});
  CHECK(matrix("coordinate complex hermitian\n2 2 1\n1 2 1 2") == Dense{{0, 1. + 2i}, {1. - 2i, 0}});
  CHECK(matrix("coordinate real symmetric\n3 3 3\n1 2 1\n3 1 2\n1 2 4") ==
        Dense{{0, 5, 2}, {5, 0, 0}, {2, 0, 0}});
  CHECK(matrix("coordinate real general\n1 2 0") == Dense{{0, 0}});
}

TEST_CASE("Matrix Market arrays are read column by column in every symmetry", "[files]") {
  CHECK(matrix("array real general\n2 2\n1\n2\n3\n4") == Dense{{1, 3}, {2, 4}});
  CHECK(matrix("array real symmetric\n2 2\n1\n2\n3") == Dense{{1, 2}, {2, 3}});
  CHECK(matrix("array real skew-symmetric\n2 2\n2") == Dense{{0, -2}, {2, 0}});
  CHECK(matrix("array complex hermitian\n2 2\n1 0\n2 1\n3 0") == Dense{{1, 2. - 1i}, {2. + 1i, 3}});
}

TEST_CASE("Vector objects and plain columns of numbers are read as one column", "[files]") {
  const Dense expected{{1}, {0}, {3}};
  CHECK(dense(read_bytes("%%MatrixMarket vector array real general\n3\n1\n0\n3\n")) == expected);
  CHECK(dense(read_bytes("%%MatrixMarket vector coordinate real general\n3 2\n3 3\n1 1\n")) == expected);
  CHECK(dense(read_bytes("\n1\n0\n\n3")) == expected);
  std::string column;
  for (int k = 1; k <= long_count; ++k) column.append(std::to_string(k)).append(".000000000\n");
  CHECK(counts_up(read_bytes(column, 1)));
}

TEST_CASE("The spelling of a Matrix Market file does not change its reading", "[files]") {
  const std::string text = GENERATE(
      as<std::string>(), "%%MatrixMarket matrix coordinate real general\r\n1 2 2\r\n1 1 15\r\n1 2 -2\r\n",
      "%%MatrixMarket matrix coordinate real general\r%\r1 2 2\r1 1 15\r1 2 -2\r",
      "\xEF\xBB\xBF%%matrixmarket MATRIX Coordinate REAL General\n1 2 2\n1 1 15\n1 2 -2",
      "\n %MatrixMarket\tmatrix coordinate real general \n\n1\t2 2\n\n 1\t1  15 \n% note\n1 2 -2 % note\n\n",
      "%%MatrixMarket matrix coordinate real general\n1 2 2\n+1 01 +1.5D+01\n1 2 -.2d1\n");
  CHECK(dense(read_bytes(text)) == Dense{{15, -2}});
}

TEST_CASE("Infinity and NaN are read as such, and underflow gives zero", "[files]") {
  const Contents file = read_bytes("inf\n-Infinity\nNaN\n1e-999\n5e-324\n");
  CHECK(file.values[0] == std::numeric_limits<double>::infinity());
  CHECK(file.values[1] == -std::numeric_limits<double>::infinity());
  CHECK(std::isnan(file.values[2]));
  CHECK(file.values[3] == 0);
  CHECK(file.values[4] == std::numeric_limits<double>::denorm_min());
}

TEST_CASE("A refused Matrix Market file is reported with its line and cause", "[files]") {
  const std::pair<std::string, std::string> cases[] = {
      {"", ":1: the file is empty"},
      {std::string("\xFF\xFE%\0%\0", 6), ":1: the file looks like UTF-16"},
      {std::string("PK\3\4\0\0", 6), ":1: the file is neither text nor"},
      {"%%MatrixMarkt vector array real general\n1\n1\n", ":1: expected a banner"},
      {"2 2 1\n1 1 1\n", ":1: extra field '2'; expected one number a line"},
      {market("coordinate float general\n"), ":1: the banner's field is 'float'"},
      {market("array pattern general\n"), ":1: an array cannot be a pattern"},
      {market("array real symmetric\n2 3\n"), ":2: a matrix with a symmetry must be square"},
      {general("%\n"), ":3: the file ends before the size line"},
      {general("2147483648 1 0\n"), ":2: the number of rows is 2147483648"},
      {general("1 1 99999999999999999999\n"), ":2: '99999999999999999999' is too large"},
      {general("2 2 1\n0 1 1\n"), ":3: row index 0: Matrix Market counts from 1"},
      {general("2 2 1\n1 3 1\n"), ":3: column index 3 is outside 1 to 2"},
      {general("2 2 1\n1 1.5\n"), ":3: '1.5' is not an integer"},
      {general("2 2 1\n1 1 1,5\n"), ":3: '1,5' has a comma"},
      {general("2 2 1\n1 1 +-1\n"), ":3: '+-1' is not a number"},
      {general("2 2 1\n1 1 1e999\n"), ":3: '1e999' overflows"},
      {general("2 2 1\n1 1 -1D999\n"), ":3: '-1D999' overflows"},
      {general("2 2 1\n1 1 1 2\n"), ":3: extra field '2'"},
      {general("2 2 2\n1 1\n2 2 1\n"), ":3: missing field"},
      {general("2 2 2\n1 1 1\n"), ":4: the file ends after 1 of 2 entries"},
      {general("2 2 1\n1 1 1\n\n2 2 1\nx\n"), ":5: more than 1 entries"},
      {market("coordinate real skew-symmetric\n2 2 1\n1 1 1\n"), ":3: nonzero diagonal"},
      {market("coordinate real symmetric\n2 2 4\n2 1 1\n%\n1 1 1\n1 2 1\nx\n"),
       ":6: entries (1, 2) and (2, 1)"},
      {general("1 1 1\n" + std::string(2 << 20, ' ') + "1 1 1\n"), ":3: the line is longer than the limit"}};
  for (const auto& item : cases) CHECK_THAT(refusal(item.first), ContainsSubstring(item.second));
}

TEST_CASE("A size line that promises more than the file holds claims no memory", "[files]") {
  const std::string text = general("9 9 9000000000000000\n1 1 1\n");
  CHECK_THAT(refusal(text), ContainsSubstring("ends after 1 of"));
  CHECK_THAT(refusal(gzip(text)), ContainsSubstring("ends after 1 of"));
  CHECK_THROWS_AS(read_piped(text), FileError);
  CHECK_THAT(refusal(market("array real symmetric\n9000000 9000000\n1\n")),
             ContainsSubstring("ends after 1 of"));
}

TEST_CASE("Entry order and the reported line do not depend on the thread count", "[files]") {
  const std::string line_end = GENERATE(as<std::string>(), "\n", "\r\n", "\r");
  std::string text = general("300000 1 300000\n" + long_body(line_end));
  for (const int threads : {1, 3}) CHECK(counts_up(read_bytes(text, threads)));

  text.insert(text.find("100000 1 "), "% note" + line_end);
  text.insert(text.find("200000 1 "), "x");
  text.insert(text.find("290000 1 "), "y");
  for (const int threads : {1, 3})
    CHECK_THAT(refusal(text, threads), ContainsSubstring(":200003: 'x200000'"));
}

TEST_CASE("A CR LF that straddles two blocks is one line end", "[files]") {
  for (const std::string_view indent : {"", " ", "  "}) {
    std::string text(indent);
    for (int k = 0; k < 800000; ++k) text += "1\r\n";
    CHECK_THAT(refusal(text.append("x")), ContainsSubstring(":800001: 'x'"));
  }
}

TEST_CASE("Gzip and pipes give the same entries as a plain file", "[files]") {
  const std::string text = general("300000 1 300000\n" + long_body("\n")), packed = gzip(text);
  CHECK(counts_up(read_bytes(packed)));
  CHECK(counts_up(read_piped(text)));
  CHECK(counts_up(read_piped(packed)));
}

TEST_CASE("Truncated or corrupt gzip data is refused", "[files]") {
  std::string packed = gzip(general("300000 1 300000\n" + long_body("\n")));
  CHECK_THAT(refusal(packed.substr(0, packed.size() / 2)), ContainsSubstring("gzip data is truncated"));
  CHECK_THAT(refusal(packed.substr(0, packed.size() - 1)), ContainsSubstring("gzip data is truncated"));
  packed[packed.size() / 2] ^= 0x10;
  CHECK_THAT(refusal(packed), ContainsSubstring("gzip data is corrupt"));
}

TEST_CASE("A missing file or a folder is refused with the system's reason", "[files]") {
  const Scratch scratch;
  CHECK_THROWS_WITH(read(scratch / "none", 1), ContainsSubstring("none: cannot open"));
  CHECK_THROWS_WITH(read(scratch / ".", 1), ContainsSubstring("cannot read"));
}

TEST_CASE("Other projects' Matrix Market files are read or refused as their index says", "[collection]") {
  const auto collection = krylith::testing::shared_folder("matrix-market");
  if (!collection) return;
  const fs::path& folder = *collection;
  std::ifstream index(folder / "INDEX.tsv");
  REQUIRE(index.is_open());
  std::string line;
  std::getline(index, line);
  while (std::getline(index, line)) {
    std::string name, verdict;
    Count rows = 0, cols = 0, nonzeros = 0;
    double frobenius = 0, squares = 0;
    std::istringstream(line) >> name >> verdict >> rows >> cols >> nonzeros >> frobenius;
    INFO(name);
    REQUIRE(fs::exists(folder / name));
    if (verdict == "invalid") {
      CHECK_THROWS_AS(read(folder / name, 2), FileError);
      continue;
    }
    const Contents file = read(folder / name, 2);
    Count found = 0;
    for (const auto& row : dense(file))
      for (const auto& value : row) found += value != 0.0, squares += std::norm(value);
    CHECK(file.rows == rows);
    CHECK(file.cols == cols);
    CHECK(found == nonzeros);
    CHECK(std::abs(std::sqrt(squares) - frobenius) <= 1e-14 * frobenius);
  }
}

}  // namespace krylith::files::testing
