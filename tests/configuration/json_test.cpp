// Options to and from JSON and text.
#include "../files/scratch.hpp"
#include "../support/support.hpp"

namespace krylith::testing {
namespace {

std::string refusal(const std::string& json) {
  return error_of([&] { parse_options(json); });
}

std::string repeated(const std::string& text, int times) {
  return times == 0 ? "" : text + repeated(text, times - 1);
}

TEST_CASE("Each key reaches its own member, and is written back", "[configuration]") {
  const SolveOptions read = parse_options(R"({
    "solver": "fgmres", "preconditioner": "schur",
    "iteration": {"relative_tolerance": 0.30000000000000004, "absolute_tolerance": 1e-300, "max_iterations": 1e3,
                  "restart": 7, "weighted_test": false, "scale_rows": true},
    "amg": {"coarsening": "pairwise", "cycle": "f", "smoother": {"kind": "l1_jacobi", "sweeps": 3},
            "strength_threshold": 0.5, "aggressive_levels": 0, "max_interpolation": 5, "block_size": 6,
            "coarsest_rows": 8, "max_levels": 9, "reduced_precision": false},
    "ilut": {"drop_tolerance": 0.25, "max_fill": 2.5, "reorder": false},
    "direct": {"allowed": false, "max_bytes": 1e12},
    "schur": {"form": "diagonal", "primary": {"smoother": {"preconditioner": "ilu"}}, "complement": {}},
    "inner": {"solver": "minres"}})");
  for (const SolveOptions& o :
       {read, parse_options(to_json(read)), parse_options(to_json(read, Keys::all))}) {
    CHECK((o.solver == Method::fgmres && o.preconditioner == Preconditioner::schur));
    const IterationOptions& i = o.iteration;
    CHECK((i.relative_tolerance == 0.30000000000000004 && i.absolute_tolerance == 1e-300));
    CHECK((i.max_iterations == 1000 && i.restart == 7 && !i.weighted_test && i.scale_rows == true));
    CHECK((o.amg ==
           AmgOptions{Coarsening::pairwise, Cycle::f, {Smoother::l1_jacobi, 3}, 0.5, 0, 5, 6, 8, 9, false}));
    CHECK((o.ilut == IlutOptions{0.25, 2.5, false}));
    CHECK((!o.direct.allowed && o.direct.max_bytes == 1e12 && o.schur.form == SchurForm::diagonal));
    REQUIRE((o.schur.primary.get() && o.schur.primary.get()->smoother.get() && o.inner.get()));
    CHECK((o.schur.primary.get()->smoother.get()->preconditioner == Preconditioner::ilu));
    CHECK((o.schur.complement.get() && !o.smoother.get() && o.inner.get()->solver == Method::minres));
  }
}

TEST_CASE("The JSON holds the method, and only what else differs from the defaults", "[configuration]") {
  std::string json = to_json(
      {.iteration = {.monitor_interval = 4}, .amg = {.smoother = {.sweeps = 1}}, .save_failures = "here"});
  std::erase_if(json, [](char c) { return c == ' ' || c == '\n'; });
  CHECK(json == R"({"solver":"auto","preconditioner":"auto","amg":{"smoother":{"sweeps":1}}})");
}

TEST_CASE("A file may have comments, a byte-order mark and CRLF, and its errors name it", "[configuration]") {
  const files::testing::Scratch scratch;
  CHECK(read_options(scratch.file("\xEF\xBB\xBF// a\r\n{/* b */ \"solver\": \"cg\" // c\r\n}\r\n// d"))
            .solver == Method::cg);
  CHECK_THAT(error_of<FileError>([&] { read_options(scratch.file("{\n,}", "bad.json")); }),
             ContainsSubstring("bad.json: ") && ContainsSubstring("line 2"));
  CHECK_THAT(error_of<FileError>([&] { read_options(scratch.file(std::string(17 << 20, ' '))); }),
             ContainsSubstring("16 MiB"));
}

TEST_CASE("A bad configuration is refused with its cause, and the nearest name", "[configuration]") {
  const std::pair<std::string, std::string> cases[] = {
      {R"({"precondtioner": "amg"})", R"(did you mean "preconditioner")"},
      {R"({"iteration": {"rtol": 1}})", R"(did you mean "iteration.relative_tolerance")"},
      {R"({"inner": {"sweeps": 1}})", R"("inner.sweeps"; did you mean "inner.amg.smoother.sweeps")"},
      {R"({"solver": "BiCGStab"})", R"(did you mean "bicgstab")"},
      {R"({"solver": "gmers"})", R"(did you mean "gmres")"},
      {R"({"schur": {"primary": {"ilut": {"max_fill": 0}}}})",
       "schur.primary.ilut.max_fill must be a number from 1 to 1000"},
      {R"({"iteration": {"restart": 4097}})", "1 to 4096, not 4097"},
      {R"({"iteration": {"restart": null}})", "not null"},
      {R"({"direct": {"max_bytes": 1e999}})", "1e999"},
      {R"({"amg": {"cycle": "v", "smoother": {}, "cycle": "w"}})", R"("cycle" is given twice)"},
      {R"({"save_failures": "there"})", "save_failures cannot be set"},
      {R"({"inner": {"save_failures": "there"}})", "inner.save_failures cannot be set"},
      {std::string("{}\0{", 4), "zero byte"},
      {std::string(100000, '['), "more than 16 deep"},
      {"", "end of input"}};
  for (const auto& [json, message] : cases) CHECK_THAT(refusal(json), ContainsSubstring(message));
}

TEST_CASE("Options nest up to the limit, in a file and by name", "[configuration]") {
  const auto nest = [](int depth) {
    return repeated(R"({"inner":)", depth - 1) + "{}" + repeated("}", depth - 1);
  };
  CHECK(refusal(nest(max_configuration_depth)).empty());
  CHECK_THAT(refusal(nest(max_configuration_depth + 1)), ContainsSubstring("nest"));
  SolveOptions options;
  set_option(options, repeated("inner.", max_configuration_depth - 1) + "solver", "cg");
  CHECK(refusal(to_json(options)).empty());
  CHECK_THROWS_AS(set_option(options, repeated("inner.", max_configuration_depth) + "solver", "cg"),
                  InvalidArgument);
}

TEST_CASE("One option is set by name, and the others stay", "[configuration]") {
  SolveOptions options{.inner = SolveOptions{.solver = Method::cg}};
  const SolveOptions copy = options;
  set_option(options, "inner.iteration.relative_tolerance", ".5");
  set_option(options, "direct.allowed", "false");
  set_option(options, "save_failures", "007");
  CHECK((options.inner.get()->solver == Method::cg &&
         options.inner.get()->iteration.relative_tolerance == 0.5));
  CHECK((!options.direct.allowed && options.save_failures == "007"));
  CHECK(!copy.inner.get()->iteration.relative_tolerance);

  for (const char* bad : {"", "nan", "-1", "1e-3x", "true"})
    CHECK_THROWS_AS(set_option(options, "iteration.relative_tolerance", bad), InvalidArgument);
  for (const char* bad : {"", "amg", "amg.", "solver.kind", "save_failures.x"})
    CHECK_THROWS_AS(set_option(options, bad, "1"), InvalidArgument);
  CHECK(!options.iteration.relative_tolerance);
  set_option(options, "inner", "null");
  CHECK(options.inner.get() == nullptr);
}

TEST_CASE("A solve checks even the options that it would not come to use", "[configuration]") {
  const auto a = matrix_of<double>(laplacian({3, 3}));
  CHECK_THAT(error_of([&] { Solver<double>(a, {.smoother = SolveOptions{.ilut = {.max_fill = 0.5}}}); }),
             ContainsSubstring("smoother.ilut.max_fill is 0.5"));
  CHECK_THAT(error_of([&] { to_json({.solver = static_cast<Method>(99)}); }),
             ContainsSubstring("solver is 99"));
  CHECK_THROWS_AS(Ilut<double>(a, {.drop_tolerance = 2}), InvalidArgument);
  CHECK_THROWS_AS(Direct<double>(a, {.max_bytes = -1}), InvalidArgument);
}

}  // namespace
}  // namespace krylith::testing
