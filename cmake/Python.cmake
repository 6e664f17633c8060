# Debian's modules belong to the system's interpreter, which need not be the first python3 on PATH.
find_program(ORRERY_PYTHON python3 HINTS /usr/bin REQUIRED DOC "Python 3.11 or later that sees the system's modules")
