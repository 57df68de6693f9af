#pragma once

#include <cstddef>

/// Each is far above real use. Input past one is refused, so that no file can exhaust memory or the stack.
namespace sharedroot::policy::limits {

inline constexpr std::size_t file_mebibytes = 1024;      ///< Once unpacked.
inline constexpr std::size_t report_mebibytes = 16'384;  ///< All that is unpacked of one folder or tarball.
inline constexpr std::size_t report_files = 200'000;     ///< In a folder.
inline constexpr std::size_t configuration_elements = 2'000'000;
inline constexpr std::size_t expansions = 4'000'000;  ///< Readings of what a reference or default repeats.
inline constexpr std::size_t nodes = 256;
inline constexpr std::size_t resources = 50'000;
inline constexpr std::size_t clone_instances = 4096;
inline constexpr std::size_t instances = 100'000;             ///< After clones are expanded.
inline constexpr std::size_t constraints = 1'000'000;         ///< After sets, tags and patterns are expanded.
inline constexpr std::size_t dependency_depth = 1000;         ///< Of a chain of colocations.
inline constexpr std::size_t colocation_steps = 200'000'000;  ///< In weighing dependants' scores.
inline constexpr std::size_t capacity_kinds = 64;
inline constexpr std::size_t graph_edges = 20'000'000;

}  // namespace sharedroot::policy::limits
