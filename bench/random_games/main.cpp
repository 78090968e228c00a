// Prints some megabytes of seeded games, for the GPU bundle.

#include <iostream>

#include "tests/support/games.hpp"

int main() { std::cout << gridmate::test::to_pgn(gridmate::random_games(1, 2048, 100)); }
