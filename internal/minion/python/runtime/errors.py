"""The exceptions that formulas import from salt.exceptions."""


class SaltException(Exception):
    def __init__(self, message="", info=None):
        super().__init__(message)
        self.message = self.strerror = self.error = str(message)
        self.info = info


class SaltInvocationError(SaltException, TypeError):
    pass


def derive(base, names):
    for name in names.split():
        globals()[name] = type(name, (globals()[base],), {})


derive("SaltException", """AuthenticationError AuthorizationError CommandExecutionError CommandNotFoundError FileLockError
    LoaderError MinionError PkgParseError SaltCacheError SaltClientError SaltCloudException SaltConfigurationError
    SaltMasterError SaltRenderError SaltReqTimeoutError SaltRunnerError TemplateError TimedProcTimeoutError""")
derive("CommandExecutionError", "ArgumentValueError CheckError InvalidConfigError InvalidEntityError")
derive("SaltCloudException", "SaltCloudConfigError SaltCloudExecutionFailure SaltCloudNotFound SaltCloudSystemExit")
