# Every C file here is one program, built as build/bench/NAME.
orrery_programs(bench)
