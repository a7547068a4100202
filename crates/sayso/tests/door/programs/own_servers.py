"""What a test suite does: starts servers of its own and talks to them."""
import os
import socket
import tempfile

with tempfile.TemporaryDirectory() as folder:
    for family, address in [
        (socket.AF_INET, ("127.0.0.1", 0)),
        (socket.AF_UNIX, os.path.join(folder, "own.sock")),
        (socket.AF_UNIX, "own.sock"),
    ]:
        with socket.socket(family) as server, socket.socket(family) as client:
            server.bind(address)
            server.listen()
            client.connect(server.getsockname())
            client.sendall(b"heard")
            print(server.accept()[0].recv(5).decode())
os.remove("own.sock")
