"""Spawns itself as a script, and finds the hosts of its children by their names."""

import socket
import sys

from mpi4py import MPI

parent = MPI.Comm.Get_parent()
if parent == MPI.COMM_NULL:
    children = MPI.COMM_SELF.Spawn(sys.argv[0], ["word"], 2)
    for host, arguments in children.gather(None, root=MPI.ROOT):
        assert socket.getaddrinfo(host, 80) == socket.getaddrinfo("localhost", 80)
        assert socket.gethostbyname_ex(host) == socket.gethostbyname_ex("localhost")
        print(host, *arguments)
else:
    parent.gather((socket.gethostname(), [sys.flags.optimize, *sys.argv]), root=0)
