add_library(fencing STATIC fence.cpp join.cpp leave.cpp problems.cpp registration.cpp rekey.cpp survey.cpp)
target_link_libraries(fencing PUBLIC scsi)
