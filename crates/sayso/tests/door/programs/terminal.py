"""terminal.py CUE KEYS PROGRAM...: runs a program on a new terminal, types KEYS once CUE shows, and prints the screen."""
import os
import pty
import signal
import sys

cue, keys, *program = sys.argv[1:]
child, terminal = pty.fork()
if child == 0:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A background job inherits it ignored.
    os.execvp(program[0], program)
screen = b""
try:
    while shown := os.read(terminal, 4096):
        screen += shown
        if keys and cue.encode() in screen:
            os.write(terminal, keys.encode())
            keys = ""
except OSError:  # Linux reports a closed terminal as an error.
    pass
print(screen.decode().replace("\r\n", "\n"), end="")
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
