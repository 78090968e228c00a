#pragma once

// A slab is many boards turned on their side: for each square and kind of man, a bit for
// each board. One instruction then asks a question of them all. Loops visit only the squares where
// some board has such a man, so any boards will do, but those that are alike are quickest.

#include "core/board/board.hpp"
#include "host/cpu/slab/lanes.hpp"

namespace gridmate::slab {

/// One side's men: as Lanes, those on one square; as Bitboards, where any board has them.
template <class Set>
struct Men {
  Set all, pawns, knights, diagonal, straight, kings, castling_rooks;

  GM_INLINE static Men among(const Planes<Set>& planes, const Set& all) {
    return {all,
            all & planes.pawns(),
            all & planes.knights(),
            all & planes.template sliders<Slide::kDiagonal>(),
            all & planes.template sliders<Slide::kStraight>(),
            all & planes.kings(),
            all & planes.castling_rooks()};
  }

  template <Slide S>
  GM_INLINE const Set& sliders() const {
    return S == Slide::kDiagonal ? diagonal : straight;
  }

  template <class Other, class Visit>
  GM_INLINE void zip(const Men<Other>& other, Visit visit) {
    visit(all, other.all);
    visit(pawns, other.pawns);
    visit(knights, other.knights);
    visit(diagonal, other.diagonal);
    visit(straight, other.straight);
    visit(kings, other.kings);
    visit(castling_rooks, other.castling_rooks);
  }
};

/// What is known of all boards at once. The loops run over these sets.
struct Occupancy {
  Men<Bitboard> somewhere[2]{};
  Bitboard everywhere[2]{};  ///< the squares that a side holds on every board
  Bitboard walls = 0;        ///< those that are empty on none
  Bitboard en_passant = 0;

  template <Side S>
  GM_INLINE const Men<Bitboard>& of() const {
    return somewhere[static_cast<int>(S)];
  }

  template <Side S>
  GM_INLINE Bitboard held_by() const {
    return everywhere[static_cast<int>(S)];
  }

  GM_INLINE Bitboard occupied() const { return somewhere[0].all | somewhere[1].all; }
};

template <class Isa>
class Slab {
 public:
  using Lanes = slab::Lanes<Isa>;

  /// One square of all boards.
  struct Cell {
    Men<Lanes> men[2];
    Lanes empty;

    Cell() = default;
    GM_INLINE explicit Cell(const Planes<Lanes>& planes)
        : men{Men<Lanes>::among(planes, planes.template pieces<Side::kMover>()),
              Men<Lanes>::among(planes, planes.template pieces<Side::kWaiter>())},
          empty(~planes.occupied()) {}

    template <Side S>
    GM_INLINE const Men<Lanes>& of() const {
      return men[static_cast<int>(S)];
    }
  };

  /// For an Edit: a man that only stands in the way. No move ends with a right to castle.
  static constexpr Piece kScreen = Piece::kCastlingRook;

  /// Puts one of the mover's men on a square of every board, or none, for as long as it lives.
  class Edit {
   public:
    GM_INLINE Edit(Slab& slab, Square square, Piece piece = Piece::kNone)
        : slab_(slab), square_(square), cell_(slab.cells_[square]), occupancy_(slab.occupancy_) {
      slab.put(square, piece);
    }
    Edit(const Edit&) = delete;
    Edit& operator=(const Edit&) = delete;
    GM_INLINE ~Edit() {
      slab_.cells_[square_] = cell_;
      slab_.occupancy_ = occupancy_;
    }

    GM_INLINE Square square() const { return square_; }
    GM_INLINE const Cell& cell_before() const { return *cell_; }
    GM_INLINE const Occupancy& occupancy_before() const { return occupancy_; }

   private:
    Slab& slab_;
    Square square_;
    const Cell* cell_;
    Occupancy occupancy_;
  };

  Slab() {
    for (int code = 0; code < 8; ++code) {
      const auto plane = [code](int which) { return (code >> which) & 1 ? ~Lanes{} : Lanes{}; };
      uniform_[code] = Cell({plane(0), plane(1), plane(2), ~Lanes{}});
    }
    uniform_[static_cast<int>(kScreen)].men[0] = {};
  }

  /// Takes 1 to kBoards boards. The last stands in for those that are missing.
  void load(const Board* boards, std::size_t size) {
    Words<Isa> planes[4];
    for (std::size_t lane = 0; lane < kBoards; ++lane) {
      const Board& board = boards[lane < size ? lane : size - 1];
      planes[0].of_boards()[lane] = board.straight;
      planes[1].of_boards()[lane] = board.diagonal;
      planes[2].of_boards()[lane] = board.special;
      planes[3].of_boards()[lane] = board.mover;
    }
    for (Words<Isa>& plane : planes) plane.transpose();

    occupancy_ = {};
    for (Square square = 0; square < 64; ++square) {
      const Planes<Lanes> here{planes[0].rows[square], planes[1].rows[square],
                               planes[2].rows[square], planes[3].rows[square]};
      if (const Piece piece = boards[0].piece_on(square); is_uniform(here, piece)) {
        put(square, piece);
        continue;
      }
      const Cell& cell = loaded_[square] = Cell(here);
      cells_[square] = &cell;
      const auto note = [square](Bitboard& squares, const Lanes& lanes) {
        squares |= Bitboard{lanes.any()} << square;
      };
      for (int side = 0; side < 2; ++side) {
        occupancy_.somewhere[side].zip(cell.men[side], note);
        occupancy_.everywhere[side] |= Bitboard{!(~cell.men[side].all).any()} << square;
      }
      occupancy_.walls |= Bitboard{!cell.empty.any()} << square;
      if (rank_of(square) == 5)
        note(occupancy_.en_passant, en_passant_[file_of(square)] = here.en_passant());
    }
  }

  GM_INLINE const Occupancy& occupancy() const { return occupancy_; }
  GM_INLINE const Cell& operator[](Square square) const { return *cells_[square]; }
  GM_INLINE const Lanes& en_passant(Square square) const { return en_passant_[file_of(square)]; }

  template <Side S>
  GM_INLINE const Men<Lanes>& men(Square square) const {
    return cells_[square]->template of<S>();
  }

  /// Those of `lanes` in which all of `squares` are empty.
  GM_INLINE Lanes where_empty(Bitboard squares, Lanes lanes) const {
    for (const Square square : Squares(squares & occupancy_.occupied()))
      lanes &= cells_[square]->empty;
    return lanes;
  }

 private:
  /// Whether all boards have this man of the mover, or none. They then share a cell.
  GM_INLINE static bool is_uniform(const Planes<Lanes>& here, Piece piece) {
    const auto differs = [](const Lanes& plane, bool set) { return set ? ~plane : plane; };
    const int code = static_cast<int>(piece);
    return piece != kScreen &&
           !(differs(here.straight, code & 1) | differs(here.diagonal, code & 2) |
             differs(here.special, code & 4) | differs(here.mover, code != 0))
                .any();
  }

  GM_INLINE void put(Square square, Piece piece) {
    Board lone;
    lone.put(piece, square);
    const Bitboard here = lone.occupied();
    const auto replace = [square](Bitboard& squares, Bitboard fresh) {
      squares = (squares & ~bit(square)) | fresh;
    };
    cells_[square] = &uniform_[static_cast<int>(piece)];
    occupancy_.somewhere[0].zip(Men<Bitboard>::among(lone, here), replace);
    occupancy_.somewhere[1].zip(Men<Bitboard>{}, replace);
    replace(occupancy_.everywhere[0], here);
    replace(occupancy_.everywhere[1], 0);
    replace(occupancy_.walls, here);
  }

  Cell loaded_[64];
  Cell uniform_[8];  ///< for each Piece, the mover's on every board
  Lanes en_passant_[8];
  const Cell* cells_[64];
  Occupancy occupancy_;
};

}  // namespace gridmate::slab
