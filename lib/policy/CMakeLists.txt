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
  questions/causes.cpp
  questions/changes.cpp
  questions/explain.cpp
  questions/failures.cpp
  questions/names.cpp
  questions/rehearse.cpp
  questions/remedy.cpp
  questions/service.cpp
  questions/storage.cpp
  questions/what_if.cpp
  editing/fail_count.cpp
  editing/saved_file.cpp
  editing/xml_editor.cpp
  tuning/criteria.cpp
  tuning/excerpt.cpp
  tuning/rules.cpp
  tuning/tune.cpp
  reports/answers_json.cpp
  reports/commands.cpp
  reports/dot.cpp
  reports/explanation_text.cpp
  reports/failures_text.cpp
  reports/json.cpp
  reports/rehearsal_text.cpp
  reports/table.cpp
  reports/text.cpp
  reports/tuning_text.cpp
)
target_link_libraries(policy PUBLIC support PRIVATE Boost::boost deps::xml nlohmann_json::nlohmann_json)

# Only the command line reaches the disks.
add_library(policy_cli STATIC cli/failcount.cpp cli/program.cpp cli/questions.cpp cli/request.cpp cli/storage.cpp)
target_link_libraries(policy_cli PUBLIC policy host)

sharedroot_program(recovery_plan cli/main.cpp)
target_link_libraries(recovery_plan PRIVATE policy_cli)
install(TARGETS recovery_plan)
