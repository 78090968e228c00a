#pragma once

// A test on a row, as steps on a stack. The host has checked the types.

#include "core/rows/labels.hpp"
#include "core/rows/term.hpp"

namespace gridmate {

struct FilterStep {
  enum Order : std::uint8_t { kLess = 1, kEqual = 2, kGreater = 4 };

  /// Set in the `detail` of a comparison of tags with each other, which may be numbers or not.
  static constexpr std::uint32_t kAmongTags = 8;

  /// They stand in the order of how many terms they take.
  enum Action : std::uint8_t {
    kConstant,
    kColumn,
    kInSet,  ///< whether the value under it is among the `detail` kItems that follow, which rise

    kItem,
    kToNumber,
    kNot,
    kIsNull,
    kCountBits,

    kRequire,  ///< ends the test unless it takes a truth
    kAnd,
    kOr,
    kCompare,     ///< `detail` has the Orders that pass
    kLike,        ///< `detail` is 1 if case does not count
    kArithmetic,  ///< `detail` is its sign
    kBitwise,     ///< `detail` is the first character of its sign; '~' is exclusive or
    kDropUnder,

    kOrEqual,  ///< of a value, a truth and an item, for what a set cannot hold; it leaves the value
    kBetween,  ///< the `detail` of these two is kEqual, as for kCompare
  };

  Action action = kConstant;
  std::uint32_t detail = 0;
  Term constant{};
  Subject subject{};  ///< these three are of a column
  Type type = Type::kText;
  std::uint32_t room = 0;  ///< where it is spelt, if it must be

  /// How it changes the height of the stack.
  constexpr int growth() const {
    return action <= kInSet ? 1 : action <= kCountBits ? 0 : action <= kOrEqual ? -1 : -2;
  }
};

inline constexpr int kDeepestFilter = 16;

/// A test, and how it divides the room that it is given: first the columns, then the stack.
struct FilterSteps {
  const FilterStep* steps = nullptr;
  std::uint32_t size = 0;
  std::uint32_t stack_offset = 0;
};

namespace detail {

GM_OUTLINED Term compared(const Term& a, const Term& b, std::uint32_t orders) {
  if (a.kind == Term::kNull || b.kind == Term::kNull) return {};
  const auto verdict = [orders](int order) { return Term::truth((orders >> order & 1) != 0); };
  if (orders & FilterStep::kAmongTags) {
    const Term x = number_in(a.text);
    const Term y = number_in(b.text);
    if (x.kind != Term::kNull && y.kind != Term::kNull) return verdict(order_of(x, y));
    // A rating differs from "?", but is neither above nor below it.
    const bool asks_for_order = verdict(0).is_true() != verdict(2).is_true();
    if (x.kind != y.kind && asks_for_order) return {};
  }
  return verdict(order_of(a, b));
}

GM_OUTLINED Term is_in_set(const Term& value, const FilterStep* items, std::uint32_t count) {
  if (value.kind == Term::kNull) return {};
  for (std::uint32_t low = 0; low < count;) {
    const std::uint32_t middle = (low + count) / 2;
    const int order = order_of(value, items[middle].constant);
    if (order == 1) return Term::truth(true);
    if (order == 0) count = middle;
    if (order == 2) low = middle + 1;
  }
  return Term::truth(false);
}

GM_INLINE Term combined(const FilterStep& step, const Term& a, const Term& b) {
  switch (step.action) {
    case FilterStep::kAnd: return both(a, b);
    case FilterStep::kOr: return either(a, b);
    case FilterStep::kCompare: return compared(a, b, step.detail);
    case FilterStep::kBitwise: return bitwise(a, b, static_cast<char>(step.detail));
    default: break;
  }
  if (a.kind == Term::kNull || b.kind == Term::kNull) return {};
  if (step.action == FilterStep::kLike)
    return Term::truth(is_like(a.text, b.text, step.detail != 0));
  return calculated(a, b, static_cast<char>(step.detail));
}

}  // namespace detail

/// Runs the steps, with room for kDeepestFilter terms. `load(step)` gives the row's value of a
/// column.
template <class Load>
GM_INLINE bool passes(const FilterStep* step, const FilterStep* end, Term* stack, Load load) {
  for (int height = 0; step != end; ++step) {
    height += step->growth();
    if (step->action == FilterStep::kRequire) {
      if (!stack[height].is_true()) return false;
      continue;
    }
    Term* const top = stack + height - 1;
    switch (step->action) {
      case FilterStep::kConstant: top->become(step->constant); break;
      case FilterStep::kColumn: top->become(load(*step)); break;
      case FilterStep::kInSet:
        top->become(detail::is_in_set(top[-1], step + 1, step->detail));
        step += step->detail;
        break;
      case FilterStep::kToNumber:
        top->become(top->kind == Term::kText ? number_in(top->text) : Term{});
        break;
      case FilterStep::kNot: top->number = top->number == 0 ? 1 : 0; break;
      case FilterStep::kIsNull: top->become(Term::truth(top->kind == Term::kNull)); break;
      case FilterStep::kCountBits: top->become(detail::bit_count(*top)); break;
      case FilterStep::kOrEqual:
        top->become(detail::either(*top, detail::compared(top[-1], top[1], step->detail)));
        break;
      case FilterStep::kBetween:
        top->become(
            detail::both(detail::compared(*top, top[1], step->detail | FilterStep::kGreater),
                         detail::compared(*top, top[2], step->detail | FilterStep::kLess)));
        break;
      case FilterStep::kDropUnder: top->become(top[1]); break;
      default: top->become(detail::combined(*step, *top, top[1]));
    }
  }
  return stack[0].is_true();
}

GM_OUTLINED std::string_view spelt_in(char* room, Cell cell, Type type) {
  Pen pen{room};
  spell(pen, cell, type);
  return text_between(room, pen.at);
}

/// `room` takes the characters of a cell that has none yet.
GM_INLINE Term term_of(const Cell& cell, Type type, char* room) {
  if (cell.kind == Cell::kNull) return {};
  if (cell.kind == Cell::kWord || cell.kind == Cell::kText) return Term::words(cell.text);
  if (type == Type::kUint) return Term::whole(cell.number);
  if (cell.kind != Cell::kNumber) return Term::words(spelt_in(room, cell, type));
  return Term::of(type == Type::kReal ? cell.real() : static_cast<double>(cell.number));
}

/// `row` is as for label_cell().
template <class Row>
GM_INLINE bool row_passes(FilterSteps test, const Row& row, char* room) {
  // Most plies fail a test that starts with a pattern, and that takes no stack to see.
  const Subject first = test.steps[0].subject;
  if (first.fact == Fact::kHasPattern &&
      (test.size == 1 || test.steps[1].action == FilterStep::kRequire) &&
      row.scope() >= Scope::kPosition &&
      !row.rules().patterns[first.which].stands_in(row.position()))
    return false;
  const auto load = [&](const FilterStep& step) __attribute__((always_inline)) {
    return term_of(label_cell(step.subject, row), step.type, room + step.room);
  };
  return passes(test.steps, test.steps + test.size,
                reinterpret_cast<Term*>(room + test.stack_offset), load);
}

}  // namespace gridmate
