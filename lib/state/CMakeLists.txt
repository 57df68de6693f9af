add_library(state STATIC known_nodes.cpp record.cpp record_format.cpp record_format_1.cpp stock_files.cpp store.cpp)
target_link_libraries(state PUBLIC cluster PRIVATE nlohmann_json::nlohmann_json)
