cmake_minimum_required(VERSION 3.16)
project(gridmate_example LANGUAGES CXX)

find_package(gridmate 0.1 REQUIRED)

add_executable(outcomes outcomes.cpp)
target_link_libraries(outcomes PRIVATE gridmate::gridmate)
