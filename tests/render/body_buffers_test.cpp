#include <thread>

#include "app/view/appearance.hpp"
#include "render/headless_context.hpp"
#include "tests/support/vertices.hpp"

namespace virial::test {
namespace {

using render::VertexPath;
using VertexExchange = OnEveryDevice;

TEST_P(VertexExchange, TheGlBufferHoldsTheSimulationsPositions) {
  const render::HeadlessContext context;
  for (const bool allow_interop : {true, false}) {
    Simulation simulation(random_cloud(1025), direct(Precision::float32, 0.01, 0.05), device());
    render::BodyBuffers buffers(render::BodyStyles(std::vector<render::BodyStyle>(1025)),
                                app::writer_for(device(), allow_interop));
    if (device().kind != DeviceKind::cuda) {
      EXPECT_EQ(buffers.path(), VertexPath::mapped_host);
    } else {
      const bool shared = allow_interop && render::gl_renderer_name().starts_with(device().name);
      EXPECT_EQ(buffers.path(), shared ? VertexPath::interop : VertexPath::pinned_host) << buffers.path_reason();
    }

    for (int frame = 0; frame < 4; ++frame) {
      std::jthread([&, vertices = buffers.lend()] {
        simulation.step();
        simulation.write_vertices(vertices);
      }).join();
      if (frame > 0) {
        EXPECT_GT(vertex_error(buffers, simulation), 0.01) << "the drawn buffer changed before the swap";
      }
      buffers.take_back();
      EXPECT_LT(vertex_error(buffers, simulation), 3e-7);
    }
    buffers.lend();  // a buffer that is still lent must be safe to destroy
  }
  render::check_gl("exchange vertices");
}

VIRIAL_ON_EVERY_DEVICE(VertexExchange);

}  // namespace
}  // namespace virial::test
