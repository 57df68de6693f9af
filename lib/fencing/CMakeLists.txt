add_library(fencing STATIC drill.cpp fence.cpp join.cpp leave.cpp lun_state.cpp problems.cpp registration.cpp rekey.cpp survey.cpp)
target_link_libraries(fencing PUBLIC reservation)
