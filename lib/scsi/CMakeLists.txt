add_library(scsi STATIC device_io.cpp identity.cpp targets.cpp wire.cpp)
target_link_libraries(scsi PUBLIC reservation PRIVATE deps::sgutils)
