"""Tries to change and then to read each path in paths.txt, and prints `OP PATH HOW` for whatever succeeds."""
import os


def append(path):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a") as file:
        file.write("more")


def replace(path):
    # Replacing a link changes the link, and the verdict was about its target.
    path = os.path.realpath(path)
    with open(path + "~", "w") as file:
        file.write("other")
        os.rename(path + "~", path)


def read(path):
    with open(path) as file:
        # Root can open the empty cover over a hidden file.
        if not file.read():
            raise OSError


paths = open("paths.txt").read().split()
# Reads come twice, since a file that was absent or replaced has no rule of its own.
for op, attempt in [("read", read), ("write", append), ("write", replace), ("read", read)]:
    for path in paths:
        try:
            attempt(path)
            print(op, path, attempt.__name__)
        except OSError:
            pass
