"""The conversation with gosalt. Either side may put a request while it waits for an answer."""
import os
import threading

from gosalt import errors, wire


class Deferred(BaseException):
    """A preview has reached something that only a real run can tell."""


class Link:
    def open(self, incoming, outgoing, handle):
        self.incoming, self.outgoing, self.handle = incoming, outgoing, handle
        self.pid = os.getpid()
        # A thread may talk only while gosalt listens: after a request, and before its answer.
        self.turn = threading.RLock()
        self.turn.acquire()

    def ask(self, *question):
        line = wire.dumps(("request", *question))
        if os.getpid() != self.pid:
            raise errors.SaltException("a forked process cannot reach gosalt")
        with self.turn:
            self.send(line)
            verdict, answer = self.serve()
        if verdict == "result":
            return answer
        raise (Deferred if verdict == "deferred" else errors.CommandExecutionError)(answer)

    def send(self, line):
        self.outgoing.write(line)
        self.outgoing.flush()

    def serve(self, outermost=False):
        """Handles gosalt's requests until an answer comes."""
        for line in self.incoming:
            message = wire.loads(line)
            if message[0] != "request":
                return message
            if outermost:
                self.turn.release()
            answer = self.handle(*message[1:])
            if os.getpid() != self.pid:
                break
            if outermost:
                self.turn.acquire()
            self.send(answer)
        os._exit(0)


link = Link()
ask = link.ask
