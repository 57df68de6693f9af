add_library(policy STATIC
  aftermath.cpp
  plan.cpp
  model/cluster.cpp
  model/configuration.cpp
  model/rule.cpp
  model/score.cpp
  model/scores.cpp
  model/time.cpp
  readers/cib.cpp
  readers/cib_constraints.cpp
  readers/cib_dates.cpp
  readers/cib_history.cpp
  readers/cib_resources.cpp
  readers/cib_rules.cpp
  readers/clustat.cpp
  readers/read.cpp
  readers/reading.cpp
  readers/rgmanager.cpp
  unpack/fail_counts.cpp
  unpack/history.cpp
  unpack/nodes.cpp
  unpack/own_scores.cpp
  unpack/relations.cpp
  unpack/replay.cpp
  unpack/unpack.cpp
  placement/clones.cpp
  placement/colocation.cpp
  placement/colour.cpp
  placement/descent.cpp
  placement/promotion.cpp
  search/board.cpp
  search/branch.cpp
  search/problem.cpp
  search/repair.cpp
  search/roles.cpp
  search/search.cpp
  transition/agenda.cpp
  transition/graph.cpp
  transition/reasons.cpp
  transition/schedule.cpp
  transition/sequences.cpp
  transition/transition.cpp
  reports/dot.cpp
  reports/json.cpp
  reports/text.cpp
)
target_link_libraries(policy PUBLIC support PRIVATE Boost::boost nlohmann_json::nlohmann_json)

sharedroot_program(recovery_plan cli/main.cpp)
target_link_libraries(recovery_plan PRIVATE policy)
install(TARGETS recovery_plan)
