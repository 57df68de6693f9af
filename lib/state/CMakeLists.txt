add_library(state STATIC record.cpp stock_files.cpp store.cpp)
target_link_libraries(state PUBLIC cluster PRIVATE nlohmann_json::nlohmann_json)
