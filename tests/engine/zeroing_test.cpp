// Kernels that zero their own result.
#include "operator/zeroing.hpp"

#include <random>
#include <sinter/physics/diffusion.hpp>

#include "fields.hpp"
#include "test_physics.hpp"

namespace sinter::testing {
namespace {

using kernel::Timetable;

/// Goes through a grid in its order. No block may wait for a later one, or add into a piece that it has not waited for.
void expect_safe(const Timetable& table, const std::vector<std::int32_t>& order,
                 const std::vector<std::int32_t>& first_use, std::int64_t blocks) {
  ASSERT_GE(1LL * table.pieces * table.piece_size, table.size);
  ASSERT_LT((table.pieces - 1LL) * table.piece_size, table.size);
  std::vector<int> zeroed(table.stages), needed(blocks + 1);
  for (int rank = 0; rank < table.pieces; rank++) {
    int& stage = needed[first_use[order[rank]]];
    stage = std::max(stage, table.stage_of(rank));
  }
  zeroed[0] = table.lead;
  int rank = table.lead, block = 0;
  for (int turn = 0; turn <= table.turn_of(blocks - 1); turn++) {
    if (table.is_piece(turn)) {
      if (rank < table.pieces) zeroed.at(table.stage_of(rank++))++;
      continue;
    }
    const int awaited = std::min(table.stage_before(turn), table.stages - 1);
    ASSERT_EQ(table.turn_of(block), turn);
    ASSERT_EQ(zeroed[awaited], table.pieces_of(awaited));
    ASSERT_LE(needed[block++], awaited);
  }
  EXPECT_EQ(rank, table.pieces);
}

TEST(Zeroing, NoBlockWaitsForALaterOneOrAddsBeforeItsZeros) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 300; trial++) {
    const std::int64_t size = 1 + random() % (1 << (1 + trial % 25)), blocks = 1 + random() % (1 << (1 + trial % 14));
    SCOPED_TRACE(std::to_string(size) + " entries, " + std::to_string(blocks) + " blocks");
    std::optional<Timetable> table = cut_into_pieces(size, trial % 2 == 0 ? 4 : 8, blocks);
    if (!table) continue;
    // One or several parts are swept in step, with some pieces used early, and some never.
    const int parts = 1 + trial % 3, part = (table->pieces + parts - 1) / parts;
    std::vector<std::int32_t> first_use(table->pieces);
    for (int piece = 0; piece < table->pieces; piece++) {
      const auto kind = trial % 5 == 0 ? random() % 10 : 2;
      first_use[piece] = static_cast<int>(kind == 0   ? random() % blocks
                                          : kind == 1 ? blocks
                                                      : piece % part * blocks / part);
    }
    const std::vector<std::int32_t> order = shorten_lead(*table, first_use);
    expect_safe(*table, order, first_use, blocks);
    if (trial % 5 != 0) {
      EXPECT_LT(table->lead, 110);
    }
  }
}

/// The nodes are far apart, as [component][node], so that the vector has many pieces though the cells are few.
Problem spread_out(const Box& box, int degree, int gap) {
  const Quadrature rule = quadrature(box.shape, degree + 1);
  spec::Element field = box.element(degree, 2, rule);
  spec::Restriction layout = *field.restriction;
  for (std::int32_t& offset : layout.offsets) offset = offset % 7 == 0 ? -1 : offset / 2 * gap;
  layout.size *= gap;
  layout.component_stride = layout.size / 2;
  field.restriction = std::make_shared<spec::Restriction>(std::move(layout));
  return {spec::weak_form({.name = "spread out",
                           .physics = {physics::VectorDiffusion<2>(), {1.0, 2.0}},
                           .tangent = true,
                           .coordinates = box.element(1, box.dim(), rule),
                           .trial = {field},
                           .state = {field.in(state_array)},
                           .test = {field}}),
          {box.coordinates(1, 0.1), Values(field.restriction->size)}};
}

void expect_overwritten(const Problem& problem, int launches) {
  const codegen::KernelPlan plan =
      codegen::plan(problem.spec, Action::apply, {hopper_limits}, problem.choices).kernels.at(0);
  EXPECT_TRUE(plan.zeroes);
  const Values expected = result(*problem.make(reference_backend()), Action::apply);
  const auto op = problem.make(backends().back());
  for (int launch = 0; launch < launches; launch++) {
    ASSERT_LT(relative_error(overwritten(op), expected), 1e-12) << "launch " << launch;
    // One that adds must leave the counters alone.
    if (launch == 0) {
      EXPECT_LT(relative_error(result(*op, Action::apply), expected), 1e-12);
    }
  }
}

TEST(Zeroing, AVectorOfManyPiecesIsZeroedInStages) {
  Problem problem = spread_out({Shape::quadrilateral, {16, 20, 1}}, 2, 500);
  problem.choices = {.thread_a_cell = false, .cells_a_block = 1};
  expect_overwritten(problem, 2);
}

TEST(Zeroing, IsLeftToTheCallerOfAKernelThatAddsWhileAtItsPoints) {
  const Box box{Shape::quadrilateral};
  const spec::Element u = box.element(1, 1, quadrature(box.shape, 2));
  for (const spec::Eval eval : {spec::Eval::value, spec::Eval::none}) {
    const spec::Field field{"u", eval, u.restriction, eval == spec::Eval::none ? nullptr : u.basis};
    const spec::Operator op{"copy", {field}, {field}, qfunction(Copy, Copy_loc)};
    EXPECT_EQ(codegen::plan(op, Action::apply, {hopper_limits}).kernels.at(0).zeroes, eval == spec::Eval::value);
    EXPECT_FALSE(codegen::plan(op, Action::apply, {cdna_limits}).kernels.at(0).zeroes);
  }
}

TEST(Zeroing, LongRunsOfLaunchesGiveTheSameResult) {
  const bool on_gpu = backends().back().engine().resource.kind != Resource::Kind::emulator;
  expect_overwritten(spread_out({Shape::quadrilateral, {150, 100, 1}}, 1, 50), on_gpu ? 100 : 2);
  if (on_gpu) expect_overwritten(spread_out({Shape::quadrilateral, {300, 300, 1}}, 3, 1), 100);
}

}  // namespace
}  // namespace sinter::testing
