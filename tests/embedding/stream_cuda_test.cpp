// Solves on a caller's CUDA streams, which still hold the work that makes the operands.
#include <atomic>
#include <thread>

#include "krylith/gpu/interop.hpp"
#include "solvers/system.hpp"

namespace krylith::testing {
namespace {

using namespace std::chrono_literals;

using Stream = std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>;

Stream independent_stream() {
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  return {stream, cudaStreamDestroy};
}

/// Queues a copy behind a pause, so that work which is not ordered after it sees the old values.
void copy_late(const LocalVector<double>& from, LocalVector<double>& to, cudaStream_t stream) {
  const auto pause = [](void*) { std::this_thread::sleep_for(100ms); };
  REQUIRE(cudaLaunchHostFunc(stream, pause, nullptr) == cudaSuccess);
  REQUIRE(cudaMemcpyAsync(to.data(), from.data(), from.array().bytes(), cudaMemcpyDefault, stream) ==
          cudaSuccess);
}

/// The first solve loads the kernels, which waits for the whole device and would hide a missing order.
void check_late_solve(const BackendPtr& backend,
                      const std::function<void(System<double>&, LocalVector<double>&)>& fill_b) {
  System<double> system(laplacian({120, 120}), backend);
  Solver<double> solver(system.a, {.preconditioner = Preconditioner::amg});
  LocalVector<double> b(system.a.rows(), 0, backend), warm, x;
  REQUIRE(solver.solve(system.b, warm).converged());
  fill_b(system, b);
  check_solved(solver.solve(b, x), system.reference, system.rhs, x);
}

}  // namespace

TEST_CASE("A solve follows the work on the caller's stream, of any kind", "[backends]") {
  if (tested()->info().name != "gpu") return;
  const Stream own = independent_stream();
  for (cudaStream_t stream : {own.get(), cudaStreamLegacy, cudaStreamPerThread, cudaStream_t{}}) {
    CAPTURE(stream);
    const BackendPtr backend = make_backend("gpu", {.stream = stream});
    CHECK((stream == nullptr || cuda_stream(*backend) == stream));
    check_late_solve(backend, [&](auto& system, auto& b) { copy_late(system.b, b, stream); });
  }
}

TEST_CASE("A backend and another stream can wait for each other", "[backends]") {
  if (tested()->info().name != "gpu") return;
  const Stream other = independent_stream();
  check_late_solve(tested(), [&](auto& system, auto& b) {
    copy_late(system.b, b, other.get());
    wait_for_stream(*tested(), other.get());
  });

  LocalVector<double> ones(1, 1, tested()), x(1, 0, tested());
  copy_late(ones, x, cuda_stream(*tested()));
  make_stream_wait(other.get(), *tested());
  double seen = 0;
  REQUIRE(cudaMemcpyAsync(&seen, x.data(), sizeof(seen), cudaMemcpyDefault, other.get()) == cudaSuccess);
  REQUIRE(cudaStreamSynchronize(other.get()) == cudaSuccess);
  CHECK(seen == 1);
}

TEST_CASE("A solve on the caller's stream does not wait for the default stream", "[backends]") {
  if (tested()->info().name != "gpu") return;
  const Stream own = independent_stream();
  std::atomic<bool> solved = false;
  const auto hold = [](void* flag) {
    for (int i = 0; i < 3000 && !*static_cast<std::atomic<bool>*>(flag); ++i)
      std::this_thread::sleep_for(1ms);
  };
  const System<double> system(laplacian({120, 120}), make_backend("gpu", {.stream = own.get()}));
  LocalVector<double> warm, x;
  REQUIRE(solve(system.a, system.b, warm).converged());
  REQUIRE(cudaLaunchHostFunc(cudaStreamLegacy, hold, &solved) == cudaSuccess);
  CHECK(solve(system.a, system.b, x).converged());
  CHECK(cudaStreamQuery(cudaStreamLegacy) == cudaErrorNotReady);
  solved = true;
  cudaStreamSynchronize(cudaStreamLegacy);
}

TEST_CASE("A backend on one thread's default stream refuses another thread", "[backends]") {
  if (tested()->info().name != "gpu") return;
  LocalVector<double> x(10, 1, make_backend("gpu", {.stream = cudaStreamPerThread}));
  std::string message;
  std::thread([&] { message = error_of([&] { x.fill(2); }); }).join();
  CHECK(message.find("another thread's default stream") != std::string::npos);
}

}  // namespace krylith::testing
