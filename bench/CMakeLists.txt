add_executable(vnet-peak peak.cpp)
target_link_libraries(vnet-peak PRIVATE Threads::Threads)
target_compile_options(vnet-peak PRIVATE -ffp-contract=fast)
