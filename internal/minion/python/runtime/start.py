"""Makes the runtime's files importable as the package gosalt, and serves gosalt until it goes away.

The bootstrap in child.go has defined `files` and `pipe`.
"""
import sys
import types


def install(name):
    module = sys.modules["gosalt." + name] = types.ModuleType("gosalt." + name)
    setattr(package, name, module)
    exec(compile(files[name], "<gosalt>/" + name, "exec"), vars(module))


package = sys.modules["gosalt"] = types.ModuleType("gosalt")
for part in "wire errors link loader objects imports installed differ standins pyobjects operations".split():
    install(part)
package.operations.main(pipe)
