"""The exceptions that formulas import from salt.exceptions."""


class SaltException(Exception):
    def __init__(self, message="", info=None):
        super().__init__(message)
        self.message = self.strerror = self.error = str(message)
        self.info = info


class CommandExecutionError(SaltException):
    pass


class CommandNotFoundError(SaltException):
    pass


class SaltInvocationError(SaltException, TypeError):
    pass


class ArgumentValueError(CommandExecutionError):
    pass


class MinionError(SaltException):
    pass


class SaltConfigurationError(SaltException):
    pass


class SaltRenderError(SaltException):
    pass
