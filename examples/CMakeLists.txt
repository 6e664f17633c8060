# Every C file here is one program, built as build/examples/NAME.
orrery_programs(example)
